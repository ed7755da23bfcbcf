"""What starts an n8n workflow."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sayso.service.importing.n8n_apps import app_work
from sayso.service.importing.n8n_work import kind_of, one_of, only, refuse_others
from sayso.service.importing.translation import CHAT_FIELDS, Node, literal, unsupported
from sayso.text import Text

POLLING = ("googleSheetsTrigger", "gmailTrigger")
# Whoever starts the run can say which of these is meant.
BY_HAND = ("executeWorkflowTrigger", "manualTrigger", "start")
TRIGGERS = ("webhook", "telegramTrigger", "chatTrigger", "formTrigger", "scheduleTrigger", "cron", *POLLING, *BY_HAND)
_FORM_TYPES = {"email": "text", "dropdown": "select"} | {
    it: it for it in ("text", "textarea", "number", "date", "file")
}
_OF_A_REQUEST = ["body", "query", "headers"]
_PAGE_LOOKS = (
    "appendAttribution buttonLabel customCss ignoreBots path title subtitle inputPlaceholder showWelcomeScreen "
    "allowedOrigins"
)
_TURN_ON = Text("Turn its schedule on under Settings → Schedules.", "请在“设置 → 定时任务”中开启定时。")


@dataclass
class Start:
    # An expression for the first items.
    given: str = "{}"
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    context: dict[str, str] = field(default_factory=dict)
    before: list[Node] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)


def start_of(node: Node, raw: dict[str, Any], new_id: Callable[[str], str]) -> Start:
    kind, parameters = kind_of(node), node.get("parameters", {})
    if kind in ("scheduleTrigger", "cron", *POLLING):
        return _timed(kind, node, raw, new_id)
    if kind in BY_HAND:
        return _called(parameters) if kind == "executeWorkflowTrigger" else Start()
    if kind in ("webhook", "telegramTrigger"):
        start = _webhook(kind, parameters, new_id)
    else:
        start = _chat(parameters) if kind == "chatTrigger" else _form(parameters, new_id)
    if (way := parameters.get("authentication", "none")) != "none":
        start.notes.append(
            Text(
                f'"{node["name"]}" let callers in by {way}, which was not imported. Limit who may use it here.',
                f"“{node['name']}”原来用 {way} 验证调用方，这一项没有导入。发布时请设置谁可以使用。",
            )
        )
    return start


def _called(parameters: dict[str, Any]) -> Start:
    source = one_of(parameters, "inputSource", "workflowInputs", "jsonExample", "passthrough")
    declared = [each["name"] for each in parameters.get("workflowInputs", {}).get("values", ())]
    if source == "jsonExample":
        declared = [*json.loads(parameters["jsonExample"]).keys()]
    fields = {"items": {"type": "textarea", "label": "Items (JSON)", "default": "[{}]"}}
    return Start("input['items']", fields, {"only": declared} if declared and source != "passthrough" else {})


def _chat(parameters: dict[str, Any]) -> Start:
    options = parameters.get("options", {})
    only(options, f"{_PAGE_LOOKS} allowFileUploads allowedFilesMimeTypes loadPreviousSession responseMode")
    one_of(options, "responseMode", "lastNode", "streaming")
    said = Text(
        "Publish it, and turn on its chat page. That keeps the history, and sessionId is new for each message.",
        "请发布它，并开启对话页。对话记录由对话页保存，每条消息的 sessionId 都不同。",
    )
    given = "{'chatInput': input.message, 'action': 'sendMessage', 'sessionId': run.id}"
    start = Start(given, {"message": CHAT_FIELDS[0]}, notes=[said])
    if options.get("allowFileUploads"):
        start.fields["file"], start.files["data0"] = {"type": "file", "required": False}, "{{ input.file }}"
    return start


def _webhook(kind: str, parameters: dict[str, Any], new_id: Callable[[str], str]) -> Start:
    parts = _OF_A_REQUEST if kind == "webhook" else ["body"]
    fields = {part: {"type": "textarea"} | ({} if part == "body" else {"default": "{}"}) for part in parts}
    command = "sayso publication webhook NAME --scheme token " + " ".join(f"--input {part}={part}" for part in parts)
    if kind == "telegramTrigger":
        only(parameters.get("additionalFields"), "")
        updates = json.dumps([each for each in parameters.get("updates", []) if each != "*"])
        said = Text(
            f"Publish it, and give Telegram's setWebhook allowed_updates={updates} and the address of: {command}",
            f"请发布它，再调用 Telegram 的 setWebhook，传入 allowed_updates={updates} 和这条命令给出的地址：{command}",
        )
        return Start("input.body", fields, notes=[said])
    only(parameters.get("options"), "")
    one_of(parameters, "responseData", "firstEntryJson")
    one_of(parameters, "multipleMethods", False)
    one_of(parameters, "responseCode", 200)
    mode = one_of(parameters, "responseMode", "onReceived", "lastNode", "responseNode")
    if (method := parameters.get("httpMethod", "GET")) != "POST":
        raise unsupported(f"httpMethod = {method}")
    if ":" in parameters.get("path", ""):
        raise unsupported(f"path = {parameters['path']}")
    said = Text(
        f"Publish it, and have its sender POST to the webhook that this opens: {command}",
        f"请发布它，并让对方向这条命令开启的 Webhook 发送 POST：{command}",
    )
    given = "{'body': input.body, 'query': input.query, 'headers': input.headers, 'params': {} }"
    start = Start(given, fields, {"json": parts}, notes=[said])
    if mode == "onReceived":
        props = {"body": {"message": "Workflow was started"}}
        start.before.append({"id": new_id("received"), "type": "webhook_reply", "props": props})
    return start


def _form(parameters: dict[str, Any], new_id: Callable[[str], str]) -> Start:
    start, pairs = Start(parameters={"uploads": []}), []
    only(parameters.get("options"), f"{_PAGE_LOOKS} useWorkflowTimezone respondWithOptions")
    refuse_others(parameters.get("options", {}).get("respondWithOptions"), "values.formSubmittedText")
    one_of(parameters, "responseMode", "onReceived", "lastNode")
    for each in parameters["formFields"]["values"]:
        only(each, "fieldLabel fieldType fieldOptions requiredField multipleFiles acceptFileTypes placeholder")
        kind, label = one_of(each, "fieldType", "text", *_FORM_TYPES), each["fieldLabel"]
        options = [option["option"] for option in each.get("fieldOptions", {}).get("values", ())]
        asked = {
            "type": _FORM_TYPES[kind],
            "label": literal(label),
            "required": each.get("requiredField", False),
            "options": options,
        }
        start.fields[id := new_id(label)] = asked
        if kind == "file":
            asked["multiple"] = each.get("multipleFiles", True)
            start.files[name := re.sub(r"\W", "_", label, flags=re.ASCII)] = f"{{{{ input.{id} }}}}"
            start.parameters["uploads"].append([label, name])
        else:
            value = f"(input.{id} or {0 if kind == 'number' else repr('')})" + " | trim" * (kind == "text")
            pairs.append(f"{json.dumps(label, ensure_ascii=False)}: {value}")
    start.given = "{" + ", ".join([*pairs, "'formMode': 'production'"]) + "}"
    start.context = {"submitted": "{{ run.started_at }}", "timezone": "{{ run.timezone }}"}
    return start


def _timed(kind: str, node: Node, raw: dict[str, Any], new_id: Callable[[str], str]) -> Start:
    parameters = node.get("parameters", {})
    if kind == "scheduleTrigger":
        crons = [*map(_cron_of_rule, parameters.get("rule", {}).get("interval", [{}]))]
    else:
        times = parameters.get("triggerTimes") or parameters.get("pollTimes") or {"item": [{"mode": "everyMinute"}]}
        crons = [*map(_cron_of_time, times["item"])]
    before: list[Node] = [{"id": new_id("schedule"), "type": "trigger_schedule", "props": {"cron": it}} for it in crons]
    if kind not in POLLING:
        context = {"due": "{{ run.due_at }}", "timezone": "{{ run.timezone }}"} if kind == "scheduleTrigger" else {}
        return Start(context=context, before=before, notes=[_TURN_ON])
    work = app_work(kind, node, parameters)
    if "{{" in (written := json.dumps(parameters)) or re.search(r"\{[%#]", written):
        raise unsupported("{{ }}")
    assert work.acts
    since, poll, name = new_id("since"), new_id("poll"), f"{raw['name'][:40]} {node['name'][:39]}"
    work.acts["props"]["items"] = [{"json": {"since": f"{{{{ {since} }}}}"}, "parameters": parameters}]
    before += [
        {"id": since, "type": "cursor", "props": {"name": name, "first": "", "moves_to": "value"}},
        work.acts | {"id": poll, "name": node["name"]},
        {
            "id": new_id("reached"),
            "type": "cursor_move",
            "props": {"name": name, "value": f"{{{{ {poll}[0].json.since }}}}"},
        },
    ]
    return Start(f"{poll}[0].json.found", parameters={"whole": True}, before=before, notes=[*work.notes, _TURN_ON])


def _cron_of_rule(rule: dict[str, Any]) -> str:
    unit = rule.get("field", "days")
    if unit == "cronExpression":
        return str(rule["expression"])
    every = rule.get(f"{unit}Interval", {"seconds": 30, "minutes": 5}.get(unit, 1))
    if every != 1 and unit not in ("seconds", "minutes") and (unit != "hours" or 24 % every):
        raise unsupported(f"{unit}Interval = {every}")
    minute, hour = rule.get("triggerAtMinute", 0), rule.get("triggerAtHour", 0)
    return {
        "seconds": f"*/{every} * * * * *",
        "minutes": f"*/{every} * * * *",
        "hours": f"{minute} */{every} * * *",
        "days": f"{minute} {hour} * * *",
        "weeks": f"{minute} {hour} * * {','.join(map(str, rule.get('triggerAtDay', [0]))) or '*'}",
        "months": f"{minute} {hour} {rule.get('triggerAtDayOfMonth', 1)} * *",
    }[unit]


def _cron_of_time(time: dict[str, Any]) -> str:
    minute, hour, every = time.get("minute", 0), time.get("hour", 14), time.get("value", 2)
    return {
        "everyMinute": "* * * * *",
        "everyHour": f"{minute} * * * *",
        "everyDay": f"{minute} {hour} * * *",
        "everyWeek": f"{minute} {hour} * * {time.get('weekday', 1)}",
        "everyMonth": f"{minute} {hour} {time.get('dayOfMonth', 1)} * *",
        "everyX": f"*/{every} * * * *" if time.get("unit") == "minutes" else f"0 */{every} * * *",
        "custom": str(time.get("cronExpression")),
    }[time.get("mode", "everyDay")]
