"""Workflows for n8n that a trigger starts. Each posts its first items to the stand-in, under /seen."""

import io
import time

import openpyxl

from tests.importing.n8n_app_cases import id_of, signed
from tests.importing.n8n_flows import Flow

HOOKED = {"params": {"n": 1}, "json": {"who": "Li"}, "headers": {"X-Who": "me"}}
UPDATE = {"update_id": 1, "message": {"chat": {"id": 7}, "text": "你好"}}
_SAID = '={"hi": "{{ $json.body.who }}{{ $json.query.n }}", "by": "{{ $json.headers[\'x-who\'] }}"}'
_XML = {"responseHeaders": {"entries": [{"name": "Content-Type", "value": "text/xml"}]}}
REPLIES = {
    "json": {"respondWith": "json", "responseBody": _SAID, "options": {"responseCode": 201}},
    "usual": {"respondWith": "json"},
    "first": {},
    "all": {"respondWith": "allIncomingItems"},
    "text": {"respondWith": "text", "responseBody": "=<a>{{ $json.body.who }}</a>", "options": _XML},
    "none": {"respondWith": "noData"},
}
HOOKS = (*REPLIES, "lastNode", "onReceived")
POLLS = ("gmail1", "gmail1.3", "rowAdded", "rowUpdate", "anyUpdate")
_FIELDS = [
    {"fieldLabel": "Full name"},
    {"fieldLabel": "Age", "fieldType": "number"},
    {"fieldLabel": "Note", "fieldType": "textarea"},
    {"fieldLabel": "My file", "fieldType": "file", "multipleFiles": False},
]
_MINUTELY = {"item": [{"mode": "everyMinute"}]}


def _flow(name, kind, version, flags=None, shown="$json", /, **parameters):
    flow = Flow(name, started=False)
    flow.raw["settings"]["timezone"] = "Europe/Oslo"
    flow.add("trigger", kind, version, [], {"webhookId": name} | (flags or {}), **parameters)
    sent = {"sendBody": True, "specifyBody": "json", "jsonBody": f"={{{{ JSON.stringify({shown}) }}}}"}
    if shown:
        flow.add("tell", "httpRequest", 4.2, ["trigger"], method="POST", url=f"BASE/seen/{name}", **sent)
    return flow


def _hook(name):
    mode = "responseNode" if name in REPLIES else name
    flow = _flow(name, "webhook", 2, None, "", path=name, httpMethod="POST", responseMode=mode)
    code = "const {body, query, params, headers} = $input.first().json\n"
    code += "return [{body, query, params, headers: {'x-who': headers['x-who']} }, {}].map((json) => ({json}))"
    flow.add("two", "code", 2, ["trigger"], jsCode=code)
    if name in REPLIES:
        flow.add("reply", "respondToWebhook", 1.1, ["two"], **REPLIES[name])
    return flow


def triggered():
    sheet = {"documentId": id_of("WATCHED"), "sheetName": id_of("S", "name"), "pollTimes": _MINUTELY}
    mail = {"pollTimes": _MINUTELY, "filters": {"readStatus": "unread"}}
    form = {"path": "form", "formTitle": "T", "formFields": {"values": _FIELDS}}
    of_form = "{...$json, submittedAt: $json.submittedAt.replace(/\\d/g, 0), file: $binary.My_file.fileName}"
    flows = [
        *map(_hook, HOOKS),
        _flow("telegram", "telegramTrigger", 1.2, signed("telegramApi"), updates=["message"]),
        _flow("chat", "ai.chatTrigger", 1.1, None, "{...$json, sessionId: typeof $json.sessionId}", public=True),
        _flow("form", "formTrigger", 2.2, None, of_form, **form),
        _flow("schedule", "scheduleTrigger", 1.2, rule={"interval": [{"field": "seconds", "secondsInterval": 20}]}),
        _flow("cron", "cron", 1, None, "{item: $json}", triggerTimes=_MINUTELY),
        *(_flow(f"gmail{it}", "gmailTrigger", it, signed("gmailOAuth2"), **mail) for it in (1, 1.3)),
        *(
            _flow(it, "googleSheetsTrigger", 1, signed("googleSheetsTriggerOAuth2Api"), event=it, **sheet)
            for it in POLLS[2:]
        ),
    ]
    return {flow.raw["name"]: flow.raw for flow in flows}


def watched(remote, *, has_changed):
    """The routes of a mailbox and a sheet, before or after something happens in them."""
    before, book, content = [["id", "name"], [1, "Li"], [2, "Ng"]], openpyxl.Workbook(), io.BytesIO()
    grid = [before[0], [1, "Wu"], before[2], [3]] if has_changed else before
    book.active.title = "S"
    for row in before:
        book.active.append(row)
    book.save(content)
    link = {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": f"{remote.url}/revision"}
    mails = {"in": ["INBOX"], "draft": ["DRAFT"], "sent": ["SENT"], "self": ["SENT", "INBOX"]} if has_changed else {}
    about = {"internalDate": str(int(time.time() + 1) * 1000), "payload": {"headers": [{"name": "To", "value": "a"}]}}
    gmail, sheet = "/gmail/v1/users/me/messages", "/v4/spreadsheets/WATCHED"

    def search(call):
        hides_drafts = "-in:draft" in call.query["q"][0]
        assert "is:unread" in call.query["q"][0]
        return {"messages": [{"id": id} for id in mails if not (hides_drafts and id == "draft")]}

    return {
        gmail: search,
        "/botapp-token/getWebhookInfo": {"ok": True, "result": {"url": ""}},
        **{f"{gmail}/{id}": about | {"id": id, "labelIds": labels} for id, labels in mails.items()},
        sheet: {"sheets": [{"properties": {"sheetId": 0, "title": "S"}}]},
        **{f"{sheet}/values/{area}": {"values": grid} for area in ("%27S%27", "S!A1:ZZZ", "S!A:ZZZ", "S!A1:ZZZ1")},
        "/drive/v3/files/WATCHED/revisions": {"revisions": [{"id": str(1 + has_changed), "exportLinks": link}]},
        "/revision": content.getvalue(),
    }


def seen(remote, name):
    return [
        {field: its for field, its in call.json.items() if field != "internalDate"}
        for call in remote.calls_to(f"/seen/{name}")
    ]


def answered(reply):
    kind = reply.headers.get("content-type", "").partition(";")[0] if reply.content else None
    return [reply.status_code, kind, reply.json() if kind == "application/json" else reply.text]
