"""More workflows for n8n: the rarer operations, mail, other workflows, and the agent's other tools."""

import base64
import json

from tests.importing.n8n_app_cases import id_of, signed
from tests.importing.n8n_flows import Flow, pairs, when
from tests.support.remote import Reply

# The items of a node whose name starts so have fields that Sayso lacks. The node after it picks the others.
PARTLY = "partly "
CHILD = id_of("child", "list") | {"cachedResultName": "child"}
_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
_PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
    b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
    b"4 0 obj<</Length 43>>stream\nBT /F 10 Tf 30 800 Td (Invoice 12) Tj ET   \nendstream endobj\n"
    b"trailer<</Root 1 0 R>>\n%%EOF"
)


def child():
    flow = Flow("child", started=False)
    flow.add("called", "executeWorkflowTrigger", 1.1, [], inputSource="jsonExample", jsonExample='{"id": 1, "x": ""}')
    flow.add("young?", "if", 2.2, ["called"], conditions=when(("$json.id === 2", "boolean.true")))
    flow.add("stop", "stopAndError", 1, ["young?"], errorMessage="=No {{ $json.id }}")
    flow.set("answer", [("young?", 1)], got=("object", "={{ $json }}"), of="={{ $input.all().length }}")
    return flow.raw


def filing():
    flow = Flow("filing")
    flow.add("first", "limit", 1)
    about = "={{ $binary.data.fileName }} {{ $binary.data.mimeType }} {{ $binary.data.fileExtension }}"
    flow.set("encoded", ["first"], png=_PNG, pdf=base64.b64encode(_PDF).decode())
    flow.add("json", "convertToFile", 1.1, operation="toJson")
    flow.add("object", "convertToFile", 1.1, ["first"], operation="toText", sourceProperty="home")
    for kind in ("png", "pdf"):
        flow.add(kind, "convertToFile", 1.1, ["encoded"], operation="toBinary", sourceProperty=kind)
    for kind in ("json", "object", "png", "pdf"):
        flow.set(f"about {kind}", [kind], about=about)
    flow.add("from json", "extractFromFile", 1, ["json"], operation="fromJson", destinationKey="a.b")
    flow.add("base64", "extractFromFile", 1, ["png"], operation="binaryToPropery")
    flow.add(f"{PARTLY}pdf", "extractFromFile", 1, ["pdf"], operation="pdf")
    flow.set("pdf text", [f"{PARTLY}pdf"], text="={{ $json.numpages }} {{ $json.text.trim() }}")
    flow.add("each", "executeWorkflow", 1.3, ["people"], {"continueOnFail": True}, workflowId=CHILD, mode="each")
    flow.add("grown", "filter", 2.2, conditions=when(("$json.age", "number.gte", 18)))
    flow.add("together", "executeWorkflow", 1.1, ["grown"], workflowId=CHILD)
    return flow.raw


def operating():
    flow, plain = Flow("operating"), {"appendAttribution": False}
    flow.add("first", "limit", 1)
    flow.add("file", "convertToFile", 1.1, ["first"], operation="toText", sourceProperty="name")

    def app(kind, version, credential):
        return lambda called, after="first", **given: flow.add(
            called, kind, version, [after], signed(credential), **given
        )

    sheets = app("googleSheets", 4.5, "googleSheetsOAuth2Api")
    where = {"documentId": id_of("BOOK"), "sheetName": id_of("gid=0", "list"), "operation": "clear"}
    sheets("clear", **where)
    sheets("clear some", clear="specificRange", range="B2:C3", **where)
    drive, folder = app("googleDrive", 3, "googleDriveOAuth2Api"), {"folderId": id_of("DIR")}
    drive("upload", "file", name="b.txt", **folder)
    drive("write", operation="createFromText", content="Hi")
    drive("move", operation="move", fileId=id_of("NEW"), **folder)
    drive("export", operation="download", fileId=id_of("DOC"))
    flow.set("exported", ["export"], about="={{ $binary.data.fileName }} {{ $binary.data.mimeType }}")
    thread = {"includeLinkToWorkflow": False, "thread_ts": {"replyValues": {"thread_ts": "1.5"}}}
    blocks = {"messageType": "block", "blocksUi": '{"blocks": [{"type": "divider"}]}', "text": "Hi"}
    app("slack", 2.2, "slackApi")("blocks", select="user", user=id_of("li", "username"), otherOptions=thread, **blocks)
    gmail = app("gmail", 2.1, "gmailOAuth2")
    gmail("draft", resource="draft", subject="S", message="M", options={"sendTo": "a@example.com"})
    more = {"senderName": "Li", "bccList": "c@example.com", "replyTo": "d@example.com"}
    more["attachmentsUi"] = {"attachmentsBinary": [{}]}
    gmail("attach", "file", sendTo="a@example.com", subject="S", emailType="text", message="M", options=plain | more)
    for operation in ("markAsRead", "markAsUnread"):
        gmail(operation, operation=operation, messageId="m1")
    gmail("unlabel", operation="removeLabels", messageId="m1", labelIds=["L"])
    app("googleCalendar", 1.3, "googleCalendarOAuth2Api")(
        "cancel", operation="delete", calendar=id_of("a@example.com"), eventId="e", options={"sendUpdates": "all"}
    )
    telegram = app("telegram", 1.2, "telegramApi")
    keys = {"rows": [{"row": {"buttons": [{"text": "Yes", "additionalFields": {"callback_data": "y"}}]}}]}
    telegram("keys", chatId="7", text="Hi", additionalFields=plain, replyMarkup="inlineKeyboard", inlineKeyboard=keys)
    for markup, its in (("forceReply", {"force_reply": True}), ("replyKeyboardRemove", {"remove_keyboard": True})):
        telegram(markup, chatId="7", text="Hi", additionalFields=plain, replyMarkup=markup, **{markup: its})
    telegram("edit", operation="editMessageText", chatId="7", messageId="3", text="Ho")
    telegram("delete", operation="deleteMessage", chatId="7", messageId="3")
    for kind in ("Audio", "Video", "Animation", "Sticker"):
        telegram(kind, operation=f"send{kind}", chatId="7", file="F")
    telegram("answer", resource="callback", queryId="q", additionalFields={"text": "Done"})
    telegram("chat", resource="chat", chatId="7")
    outlook = app("microsoftOutlook", 2, "microsoftOutlookOAuth2Api")
    outlook("file away", operation="move", messageId=id_of("m1"), folderId=id_of("DIR"))
    more = {"attachments": {"attachments": [{"binaryPropertyName": "data"}]}, "ccRecipients": "b@example.com"}
    outlook("enclose", "file", toRecipients="a@example.com", subject="S", bodyContent="B", additionalFields=more)
    wanted = {"conditions": [{"keyName": "id", "keyValue": "1"}]}
    app("supabase", 1, "supabaseApi")("supa one", operation="get", tableId="t", filters=wanted)
    app("wordpress", 1, "wordpressApi")("post", operation="get", postId="4")
    openai = app("ai.openAi", 1.8, "openAiApi")
    openai(f"{PARTLY}speech", resource="audio", input="Hi", voice="nova")
    flow.set("spoken", [f"{PARTLY}speech"], about="={{ $json.fileName }} {{ $binary.data.mimeType }}")
    openai("translate", "file", resource="audio", operation="translate")
    look = {"resource": "image", "operation": "analyze", "modelId": id_of("gpt-4o")}
    openai("look", imageUrls="https://example.com/a.png", **look)
    openai("look at file", "file", inputType="base64", **look)
    smtp, sender = app("emailSend", 2.1, "smtp"), {"fromEmail": "Bot <bot@example.com>", "subject": "你好"}
    copies = {"ccEmail": "c@example.com", "bccEmail": "d@example.com", "replyTo": "e@example.com"}
    to = '"Wu, Li" <a@example.com>, b@example.com'
    smtp(f"{PARTLY}mail", toEmail=to, html="<b>Hi</b>", options=plain | copies | {"attachments": "data"}, **sender)
    both = {"emailFormat": "both", "text": "Hi", "html": "<i>Hi</i>", "options": plain | {"attachments": "data"}}
    smtp(f"{PARTLY}both", "file", toEmail="a@example.com", **both, **sender)
    flow.set("mailed", [f"{PARTLY}mail"], to=("array", "={{ [$json.accepted, $json.rejected, $json.envelope] }}"))
    return flow.raw


def consulting():
    flow = Flow("consulting")
    flow.add("first", "limit", 1)
    flow.add("model", "ai.lmChatOpenAi", 1, [], signed("openAiApi"), model="gpt-4o")
    mapped = {"mappingMode": "defineBelow", "value": {"x": "={{ $fromAI('x') }}"}}
    mapped["schema"] = [{"id": "x", "displayName": "x", "type": "string"}]
    posted = {"method": "POST", "sendBody": True, "bodyParameters": pairs(who="={{ $fromAI('who') }}")}
    tools = {
        "post": ("httpRequestTool", 4.2, {}, {"toolDescription": "d", "url": "BASE/list"} | posted),
        "think": ("ai.toolThink", 1, {}, {}),
        "wikipedia": ("ai.toolWikipedia", 1, {}, {}),
        "mcp": ("ai.mcpClientTool", 1.1, {}, {"endpointUrl": "BASE/mcp", "serverTransport": "httpStreamable"}),
        "flow": ("ai.toolWorkflow", 2.2, {}, {"description": "d", "workflowId": CHILD, "workflowInputs": mapped}),
        "older": ("ai.toolWorkflow", 2, {}, {"name": "older", "description": "d", "workflowId": CHILD}),
        "request": ("httpRequestTool", 4.2, {}, {"toolDescription": "d", "url": "=BASE/list?who={{ $fromAI('who') }}"}),
    } | {gl: ("ai.toolSerpApi", 1, signed("serpApi"), {"options": {"gl": gl}}) for gl in _SEARCHES}
    for name, (kind, version, flags, given) in tools.items():
        flow.add(f"use {name}", "ai.agent", 1.7, ["first"], promptType="define", text="Use the tool")
        flow.add(name, kind, version, [], flags, **given)
        flow.wire(f"use {name}", name, kind="ai_tool")
        flow.wire(f"use {name}", "model", kind="ai_languageModel")
    # n8n hands the model the list that the server gave, and Sayso the text in it.
    flow.raw = json.loads(json.dumps(flow.raw).replace("use mcp", f"{PARTLY}use mcp"))
    flow.set("echoed", [f"{PARTLY}use mcp"], said="={{ $json.output.match(/echo.*3'/)[0] }}")
    return flow.raw


def _mcp(call):
    if call.method != "POST":
        return Reply(b"", 405)
    if "id" not in (asked := call.json):
        return Reply(b"", 202)
    given, about = asked.get("params", {}), {"name": "echo", "version": "1"}
    schema = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
    result = {
        "initialize": {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}}, "serverInfo": about},
        "tools/list": {"tools": [{"name": "echo", "description": "d", "inputSchema": schema}]},
        "tools/call": {"content": [{"type": "text", "text": f"echo {given.get('arguments')}"}]},
    }.get(asked["method"])
    unknown = {"error": {"code": -32601, "message": "Method not found"}}
    return {"jsonrpc": "2.0", "id": asked["id"]} | ({"result": result} if result else unknown)


_SEARCHES = {
    "us": {"answer_box": {"title": "T", "link": "https://example.com", "list": [1]}},
    "no": {"jobs_results": {"jobs": [{"title": "J"}]}},
    "cn": {"shopping_results": [{"title": name} for name in "abcd"]},
    "de": {
        "knowledge_graph": {"title": "T", "description": "D", "born": "1990", "a_link": "x"},
        "organic_results": [{"snippet": "one"}, {"snippet": "two"}],
        "local_results": {"places": [{"title": "P"}]},
    },
    "fr": {},
}
MORE_ROUTES = {
    "/mcp": _mcp,
    "/search": lambda call: _SEARCHES[call.query["gl"][0]],
    "/w/api.php": {"query": {"search": [{"title": "Six"}], "pages": {"1": {"extract": "A number."}}}},
    "/drive/v3/files/DOC": {"name": "Plan", "mimeType": "application/vnd.google-apps.document"},
    "/drive/v3/files/DOC/export": Reply(b"words", headers={"Content-Type": "application/msword"}),
    "/upload/drive/v3/files": {"id": "NEW"},
    "/drive/v3/files/NEW": lambda call: (
        {"id": "NEW", "parents": ["OLD"]} | ({"webViewLink": "link"} if call.query.get("fields") == ["*"] else {})
    ),
    "/gmail/v1/users/me/profile": {"emailAddress": "me@example.com"},
    "/v1/audio/speech": b"sound",
}
