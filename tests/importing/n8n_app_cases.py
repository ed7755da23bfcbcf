"""More workflows for n8n: dates, loops, files, apps and tools. Every host is led to the one stand-in."""

import base64
import json

from tests.importing.n8n_flows import Flow, when
from tests.support.remote import Reply

_TOKEN = {"clientId": "a", "clientSecret": "b", "oauthTokenData": {"access_token": "app-token", "token_type": "Bearer"}}
# By n8n's type of credential: its data, and the path of Sayso's connection.
CREDENTIALS = {
    "openAiApi": ({"apiKey": "app-token", "url": "BASE/v1"}, "/v1"),
    "slackApi": ({"accessToken": "app-token"}, "/api"),
    "telegramApi": ({"accessToken": "app-token"}, ""),
    "whatsAppApi": ({"accessToken": "app-token", "businessAccountId": "1"}, "/v13.0"),
    "airtableTokenApi": ({"accessToken": "app-token"}, "/v0"),
    "nocoDbApiToken": ({"apiToken": "app-token", "host": "BASE"}, ""),
    "supabaseApi": ({"serviceRole": "app-token", "host": "BASE"}, ""),
    "wordpressApi": ({"username": "a", "password": "b", "url": "BASE"}, ""),
    "dropboxApi": ({"accessToken": "app-token", "accessType": "folder"}, "/2"),
    "microsoftOutlookOAuth2Api": (_TOKEN, "/v1.0"),
    "serpApi": ({"apiKey": "app-token"}, ""),
    "gmailOAuth2": (_TOKEN, ""),
} | {f"google{app}OAuth2Api": (_TOKEN, "") for app in ("Sheets", "SheetsTrigger", "Drive", "Calendar", "Docs")}
PAGE = (
    '<h1>News</h1><div class="a"><p>One <a href="/1">link</a>, and '
    + "many words " * 9
    + "</p><ul><li>x</li><li>y</li></ul>"
    '<i>ad</i></div><div class="a"> two\n lines</div>'
)


def signed(type):
    return {"credentials": {type: {"id": type, "name": type}}}


def id_of(value, mode="id"):
    return {"__rl": True, "mode": mode, "value": value}


def columns(*keys, **values):
    way = "defineBelow" if values else "autoMapInputData"
    return {"mappingMode": way, "value": values, "matchingColumns": keys, "schema": []}


def computing():
    flow = Flow("computing")
    flow.raw["settings"]["timezone"] = "Europe/Oslo"
    flow.add("first", "limit", 1)
    day = "DateTime.fromISO('2026-03-28T23:30:05.120')"
    expressions = [
        f"{day}.plus({{days: 1}}).toISO()",
        f"{day}.plus(4, 'hours').minus({{months: 1}}).toString()",
        f"{day}.toFormat(\"cccc d LLLL yyyy, EEE MMM yy h:mm a 'at' ZZ W q o D DD T X\")",
        f"{day}.setZone('Asia/Shanghai').startOf('week').toISO() + {day}.endOf('month').toUTC().toISO()",
        f"{day}.diff(DateTime.fromISO('2025-01-31'), ['months', 'days']).toObject()",
        f"[{day}.weekday, {day}.set({{hour: 1}}).toISODate(), {day} < $now, $today.hour]",
        "DateTime.fromFormat('3 Feb 2026', 'd MMM yyyy').toSeconds() + '|' + DateTime.fromISO('x').isValid",
        "'2026-01-02T03:04:05+08:00'.toDateTime().format('yyyy-MM-dd HH:mm')",
        "[[3, 1, 3].unique(), [1, 2].max(), [1, 2, 6].average(), [1, 2, 3].chunk(2), [1, 2].difference([2])]",
        "[[{a: 1}, {b: 2}].pluck('a'), (2.345).round(1), '<b>a</b>'.removeTags(), 'A b-c!'.toSnakeCase()]",
        "[$json.home.keys(), $json.hasField('id'), '12px'.toInt(), $('people').isExecuted, $runIndex, $workflow.name]",
        "'# Hi\\n\\n**a** and _b_, [c](http://d) `e`\\n- f\\n1. g\\n> h'.removeMarkdown()",
    ]
    listed = {
        f"e{at}": f"={{{{ JSON.stringify({each} ) }}}}".replace("}})", "} })") for at, each in enumerate(expressions)
    }
    flow.set("dates", ["first"], whole=f"={{{{ {day} }}}}", inside=f"=On {{{{ {day} }}}}", **listed)
    moment = "2026-01-31T10:00:00Z"
    for operation, given in {
        "addToDate": {"magnitude": moment, "duration": 1, "timeUnit": "months"},
        "formatDate": {"date": moment, "options": {"includeInputFields": True}},
        "roundDate": {"date": moment, "mode": "roundUp"},
        "getTimeBetweenDates": {"startDate": moment, "endDate": "2026-02-02T16:00:00Z"},
        "extractDate": {"date": 1769853600, "part": "week"},
    }.items():
        flow.add(operation, "dateTime", 2, ["first"], operation=operation, **given)
    flow.add("late", "if", 2.2, ["first"], conditions=when((f"'{moment}'", "dateTime.after", "2026-01-31T10:30:00")))
    sums = [{"field": "name", "aggregation": "concatenate"}, {"field": "age", "aggregation": "sum"}, {"field": "vip"}]
    flow.add("summary", "summarize", 1.1, fieldsToSummarize={"values": sums}, fieldsToSplitBy="home.city")
    flow.add("renamed", "renameKeys", 1, keys={"key": [{"currentKey": "home.city", "newKey": "town"}]})
    flow.add("template", "html", 1.2, html="<p>{{ $json.name }}</p>")
    flow.add("older code", "function", 1, functionCode="return items.slice(1)")
    flow.add("older each", "functionItem", 1, functionCode="item.n = 1; return item")
    rules = {"rules": [{"value2": "wu", "outputKey": "a"}, {"value2": "Li", "outputKey": "b"}]}
    flow.add("switch 2", "switch", 2, dataType="string", value1="={{ $json.name }}", rules=rules)
    flow.add(
        "filter 1",
        "filter",
        1,
        conditions={"number": [{"value1": "={{ $json.age }}", "operation": "larger", "value2": 18}]},
    )
    code = {"mode": "runOnceForEachItem", "jsCode": "if ($json.id == 2) throw new Error('no'); return $input.item"}
    flow.add("tolerant", "code", 2, ["people"], {"onError": "continueErrorOutput"}, **code)
    flow.add("other", "code", 2, ["go"], jsCode="return [{id: 3, x: 1}, {id: 9}]")
    for way in ("keepNonMatches", "keepEverything"):
        flow.add(
            way, "merge", 3, [("people", 0, 0), ("other", 0, 1)], mode="combine", fieldsToMatchString="id", joinMode=way
        )
    flow.set("page", ["first"], data=PAGE)
    wanted = [
        {"key": "text", "cssSelector": "body", "skipSelectors": "i"},
        {"key": "all", "cssSelector": ".a", "returnArray": True},
        {"key": "link", "cssSelector": "a", "returnValue": "attribute", "attribute": "href"},
        {"key": "inner", "cssSelector": "ul", "returnValue": "html"},
    ]
    for version in (1, 1.2):
        flow.add(
            f"html {version}",
            "html",
            version,
            ["page"],
            operation="extractHtmlContent",
            extractionValues={"values": wanted},
        )
    flow.add("to html", "markdown", 1, ["first"], mode="markdownToHtml", markdown="# A b\n\nOne **two**\n\n- x\n- y")
    flow.add(
        "to markdown", "markdown", 1, ["first"], html='<h2>A</h2><p><b>b</b> <a href="/c">d</a></p><ul><li>e</li></ul>'
    )
    flow.set("count", ["first"], n=("number", "={{ ($json.n ?? 0) + 1 }}"), round=("number", "={{ $runIndex }}"))
    flow.add("enough", "if", 2.2, ["count"], conditions=when(("$json.n", "number.gte", 3)))
    flow.wire("count", "enough", 1)
    flow.set("counted", ["enough"], n="={{ $('count').item.json.n }} {{ $('first').item.json.name }}")
    flow.add("batches", "splitInBatches", 2, batchSize=2)
    flow.set("batch", ["batches"], last="={{ $('batches').context.noItemsLeft }}")
    flow.wire("batches", "batch")
    flow.add("all done", "noOp", 1, [("batches", 1)])
    return flow.raw


def apps():
    flow = Flow("apps")
    flow.raw["settings"]["timezone"] = "Europe/Oslo"
    flow.add("first", "limit", 1)

    def app(kind, version, credential):
        return lambda called, after="first", **given: flow.add(
            called, kind, version, [after], signed(credential), **given
        )

    sheets = app("googleSheets", 4.5, "googleSheetsOAuth2Api")
    where = {"documentId": id_of("BOOK"), "sheetName": id_of("gid=0", "list")}
    sheets("rows", **where)
    sheets("found", filtersUI={"values": [{"lookupColumn": "id", "lookupValue": "={{ $json.id }}"}]}, **where)
    sheets("append", "people", operation="append", columns=columns(name="={{ $json.name }}"), **where)
    sheets("widen", operation="append", columns=columns(), **where)
    sheets("update", "people", operation="update", columns=columns("id", id="={{ $json.id }}", name="x"), **where)
    sheets(
        "upsert", "people", operation="appendOrUpdate", columns=columns("id", id="={{ $json.id }}", name="y"), **where
    )
    slack = app("slack", 2.2, "slackApi")
    channel = {"select": "channel", "channelId": id_of("C1")}
    slack(
        "post",
        text="=Hi {{ $json.name }}",
        otherOptions={"includeLinkToWorkflow": False, "sendAsUser": "Bot"},
        **channel,
    )
    slack("unpost", operation="delete", timestamp="1.5", **channel)
    drive = app("googleDrive", 3, "googleDriveOAuth2Api")
    drive("download", operation="download", fileId=id_of("FILE"))
    drive("search", resource="fileFolder", filter={"folderId": id_of("DIR"), "whatToSearch": "files"})
    flow.add("csv", "extractFromFile", 1, ["download"])
    flow.add("text", "extractFromFile", 1, ["download"], operation="text")
    flow.add("as file", "convertToFile", 1.1, ["first"], operation="toText", sourceProperty="name")
    flow.add(
        "send file",
        "httpRequest",
        4.2,
        ["as file"],
        method="POST",
        url="BASE/echo",
        sendBody=True,
        contentType="binaryData",
        inputDataFieldName="data",
    )
    flow.add(
        "fetch",
        "httpRequest",
        4.2,
        ["first"],
        url="BASE/a.csv",
        options={"response": {"response": {"responseFormat": "file"}}},
    )
    flow.set("fetched", ["fetch"], n="={{ $json.name }} {{ $binary.data.fileName }} {{ $binary.data.mimeType }}")
    app("dropbox", 1, "dropboxApi")("dropbox", operation="download", path="/a.csv")
    app("googleDocs", 2, "googleDocsOAuth2Api")("document", operation="get", documentURL="DOC")
    telegram, plain = app("telegram", 1.2, "telegramApi"), {"appendAttribution": False}
    telegram("tell", chatId="7", text="Hi", additionalFields=plain)
    telegram("photo", operation="sendPhoto", chatId="7", file="https://example.com/a.png")
    telegram("attach", "download", operation="sendDocument", chatId="7", binaryData=True)
    telegram("typing", operation="sendChatAction", chatId="7")
    telegram("get file", resource="file", fileId="F")
    app("whatsApp", 1, "whatsAppApi")(
        "whatsapp", operation="send", phoneNumberId="5", recipientPhoneNumber="+47-1", textBody="Hi"
    )
    airtable, table = app("airtable", 2.1, "airtableTokenApi"), {"base": id_of("app1"), "table": id_of("tbl1")}
    airtable("records", operation="search", filterByFormula="{a}=1", options={"fields": ["a"]}, **table)
    airtable("record", id="rec1", **table)
    for operation in ("create", "update", "upsert"):
        airtable(f"{operation} record", operation=operation, columns=columns("a", a=1, b="x"), **table)
    fields = {"fieldValues": [{"fieldName": "a", "fieldValue": "={{ $json.name }}"}]}
    app("nocoDb", 3, "nocoDbApiToken")(
        "noco", authentication="nocoDbApiToken", operation="create", projectId="p", table="t", fieldsUi=fields
    )
    supabase = app("supabase", 1, "supabaseApi")
    supabase("supa add", tableId="t", dataToSend="autoMapInputData", inputsToIgnore="home, tags")
    supabase("supa all", operation="getAll", tableId="t")
    wordpress = app("wordpress", 1, "wordpressApi")
    wordpress("posts", operation="getAll", returnAll=True)
    wordpress("new post", title="T", additionalFields={"content": "c", "status": "draft"})
    wordpress("edit post", operation="update", postId="4", updateFields={"categories": [2]})
    gmail = app("gmail", 2.1, "gmailOAuth2")
    gmail(
        "mail", sendTo="a@example.com", subject="你好", message="<b>Hi</b>", options=plain | {"ccList": "b@example.com"}
    )
    gmail("mails", operation="getAll", limit=1, filters={"sender": "a@example.com"})
    gmail("whole mail", operation="get", messageId="m1", simple=False)
    gmail("label", operation="addLabels", messageId="m1", labelIds=["L"])
    outlook = app("microsoftOutlook", 2, "microsoftOutlookOAuth2Api")
    outlook(
        "outlook",
        toRecipients="a@example.com",
        subject="S",
        bodyContent="B",
        additionalFields={"bodyContentType": "html"},
    )
    outlook("flag", operation="update", messageId=id_of("m1"), updateFields={"importance": "High"})
    calendar, mine = app("googleCalendar", 1.2, "googleCalendarOAuth2Api"), id_of("a@example.com", "list")
    more = {"summary": "S", "attendees": ["a@example.com, b@example.com"]}
    calendar(
        "event",
        calendar=mine,
        start="2026-03-01T10:00:00",
        end="2026-03-01T11:00:00Z",
        useDefaultReminders=False,
        additionalFields=more,
    )
    calendar("events", operation="getAll", calendar=mine, options={"timeMin": "2026-03-01T10:00:00"})
    openai = app("ai.openAi", 1.8, "openAiApi")
    openai("transcribe", "download", resource="audio", operation="transcribe")
    openai("upload", "download", resource="file")
    openai("draw", resource="image", prompt="A cat", options={"returnImageUrls": True})
    return flow.raw


def helping():
    flow, key = Flow("helping"), signed("openAiApi")
    flow.add("first", "limit", 1)
    flow.add("model", "ai.lmChatOpenAi", 1, [], key, model="gpt-4o")
    categories = {"categories": [{"category": "Bad", "description": "b"}, {"category": "Good", "description": "g"}]}
    flow.add("sort", "ai.textClassifier", 1, ["first"], inputText="Sort this", categories=categories)
    flow.add("mood", "ai.sentimentAnalysis", 1, ["first"], inputText="Sort this", options={"categories": "Bad, Good"})
    flow.add(
        "summary",
        "ai.chainSummarization",
        2,
        ["first"],
        options={
            "summarizationMethodAndPrompts": {"values": {"prompt": "{text}\nSum up", "combineMapPrompt": "{text}"}}
        },
    )
    tools = {
        "calculator": ("ai.toolCalculator", 1, {}, {}),
        "doubler": ("ai.toolCode", 1.1, {}, {"name": "doubler", "description": "d", "jsCode": "return query + query"}),
        "lookup": (
            "ai.toolHttpRequest",
            1.1,
            {},
            {
                "toolDescription": "d",
                "url": "BASE/list?who={who}",
                "placeholderDefinitions": {"values": [{"name": "who", "description": "w", "type": "string"}]},
            },
        ),
        "note": (
            "telegramTool",
            1.2,
            signed("telegramApi"),
            {
                "chatId": "={{ $json.id }}",
                "text": "={{ $fromAI('who') }}!",
                "additionalFields": {"appendAttribution": False},
            },
        ),
    }
    for name, (kind, version, flags, given) in tools.items():
        flow.add(f"use {name}", "ai.agent", 1.7, ["first"], promptType="define", text="Use the tool")
        flow.add(name, kind, version, [], flags, **given)
        flow.wire(f"use {name}", name, kind="ai_tool")
    flow.add("recall", "ai.agent", 1.7, promptType="define", text="=Count {{ $json.id }}")
    flow.add(
        "memory", "ai.memoryBufferWindow", 1.3, [], sessionIdType="customKey", sessionKey="k", contextWindowLength=1
    )
    flow.wire("recall", "memory", kind="ai_memory")
    for name in ("sort", "mood", "summary", "recall", *(f"use {name}" for name in tools)):
        flow.wire(name, "model", kind="ai_languageModel")
    return flow.raw


def querying():
    flow = Flow("querying")

    def sql(called, after, **given):
        flow.add(called, "postgres", 2.5, [after], signed("postgres"), **given)

    table = {"schema": id_of("public", "list"), "table": id_of("people", "list")}
    sql(
        "create",
        "go",
        operation="executeQuery",
        query="CREATE TABLE people (id int, name text, big bigint DEFAULT 5, cost numeric DEFAULT 1.50)",
    )
    sql("insert", "create", columns=columns(id=1, name="Li"), **table)
    sql("select", "insert", operation="select", where={"values": [{"column": "name", "value": "Li"}]}, **table)
    query = "SELECT id, big FROM people WHERE name = '{{ $json.name }}' AND id = $1"
    sql("query", "select", operation="executeQuery", query=query, options={"queryReplacement": "={{ $json.id }}"})
    return flow.raw


_MAIL = (
    b"From: Li <a@example.com>\r\nTo: b@example.com\r\nSubject: Hi\r\n"
    b"Date: Sun, 1 Mar 2026 10:00:00 +0800\r\n\r\nOne\r\ntwo\r\n"
)
_GRID = [["id", "name", ""], [1, "Li"], [], [2, "", "", "far"]]
_CSV = Reply(b"a,b\n1,\n2,x\n", headers={"Content-Type": "text/csv"})
_RECORD = {"id": "rec1", "createdTime": "2026", "fields": {"a": 1}}


def _values(call):
    shown = (
        [[str(cell) for cell in row] for row in _GRID]
        if call.query.get("valueRenderOption") == ["FORMATTED_VALUE"]
        else _GRID
    )
    return {"values": shown}


_headers = [_GRID[:1]]


def _header(call):
    """n8n reads the header again after it has widened it."""
    if call.method == "PUT":
        _headers.append(call.json["values"])
    return {"values": _headers[-1]}


def _mail(call):
    about = {"id": "m1", "threadId": "t", "labelIds": ["L"], "sizeEstimate": 9, "internalDate": "1772330400000"}
    if call.query["format"] == ["raw"]:
        return about | {"raw": base64.urlsafe_b64encode(_MAIL).decode()}
    return about | {"payload": {"headers": [{"name": "Subject", "value": "Hi"}]}}


_BOOK, _GMAIL = "/v4/spreadsheets/BOOK", "/gmail/v1/users/me"
APP_ROUTES = {
    _BOOK: {"sheets": [{"properties": {"sheetId": 0, "title": "S"}}]},
    f"{_BOOK}/values/'S'": _values,
    f"{_BOOK}/values/%27S%27": _values,
    f"{_BOOK}/values/S!1:1": _header,
    "/api/chat.postMessage": {"ok": True, "ts": "1.5"},
    "/drive/v3/files": {"files": [{"id": "FILE", "name": "a.csv"}]},
    "/drive/v3/files/FILE": lambda call: _CSV if "alt" in call.query else {"name": "a.csv", "mimeType": "text/csv"},
    "/a.csv": _CSV,
    "/2/files/download": _CSV,
    "/v1/documents/DOC": {"body": {"content": [{"paragraph": {"elements": [{"textRun": {"content": "Hi\n"}}]}}]}},
    "/botapp-token/getFile": {"ok": True, "result": {"file_path": "docs/a.csv"}},
    "/v0/app1/tbl1": lambda call: _RECORD if call.method == "POST" else {"records": [_RECORD]},
    "/v0/app1/tbl1/rec1": _RECORD,
    "/api/v2/tables/t/records": [{"Id": 4}],
    "/rest/v1/t": [{"id": 1}],
    "/wp-json/wp/v2/posts": lambda call: (
        Reply([{"id": int(call.query["page"][0])}], headers={"X-WP-TotalPages": 2})
        if call.method == "GET"
        else {"id": 5}
    ),
    f"{_GMAIL}/messages": {"messages": [{"id": "m1"}]},
    f"{_GMAIL}/messages/m1": _mail,
    f"{_GMAIL}/labels": {"labels": [{"id": "L", "name": "Work"}]},
    "/calendar/v3/calendars/a%40example.com/events": lambda call: (
        {"items": [{"id": "e"}]} if call.method == "GET" else {"id": "e"}
    ),
    "/v1/images/generations": {"data": [{"url": "https://example.com/a.png"}]},
}


def reply_of_a_helper(asked):
    """What the model says in the `helping` case, in whichever form each product asks for."""
    said, last = json.dumps(asked["messages"]), asked["messages"][-1]
    if last["role"] == "tool":
        return {"content": "Got " + "".join(str(last["content"]).split())}
    if "Use the tool" in said:
        tool = asked["tools"][0]["function"]
        given = dict.fromkeys(list(tool["parameters"]["properties"])[:1], "2*3")
        call = {"name": tool["name"], "arguments": json.dumps(given)}
        return {"content": "", "tool_calls": [{"index": 0, "id": "c", "type": "function", "function": call}]}
    if "Sort this" in said:
        forms = {"categories": ["Good"]} if "[NAME]" in said else {"sentiment": "Good", "strength": 1, "confidence": 1}
        return {
            "content": json.dumps(forms if "[NAME]" in said or "confidence" in said else {"Bad": False, "Good": True})
        }
    if "Count " in said:
        return {"content": " ".join(str(each["content"]) for each in asked["messages"] if each["role"] == "user")}
    return {"content": last["content"].replace("\n", "|")} if "Sum up" in said else None
