"""The steps of one clause. A clause may ask for several, which always happen in the order of `act`."""

import re

from sayso.assistant.outline import gap, ref
from sayso.assistant.reading.cues import A_TEXT, REACHES_OUT
from sayso.assistant.reading.verbs import ASKS_A_PERSON, EXTRACTS, FINDS, PAUSES, SENDS, SYSTEM, TELLS, WRITES, WRITING
from sayso.assistant.reading.words import has, identifier, number, rx
from sayso.assistant.staged.calls import send
from sayso.assistant.staged.messages import tell
from sayso.assistant.staged.state import Data, Work
from sayso.text import Text

_SECONDS = {"sec|秒": 1, "min|分": 60, "hour|小时": 3600, "day|天": 86_400}


def is_action(work: Work, text: str) -> bool:
    return (
        has(rf"<U>|{ASKS_A_PERSON}|{WRITES}|{TELLS}|^wait|^等待", text)
        or (has(PAUSES, text) and not has("<C>", text) and has(REACHES_OUT, work.desk.words))
        or bool(_extraction(work, text))
        or has("<W>", text)
    )


def _extraction(work: Work, text: str) -> re.Match[str] | None:
    """The verb that asks for fields out of a text. Beside a table, the same verbs choose rows."""
    if work.sheet.is_seen:
        return None
    reads_text = work.data.kind == "text" if work.data else has(A_TEXT, work.desk.words) and not work.desk.sources
    reads_text = reads_text or has(r"\bextraction\b|\b(?:as|like) (?:\w+ )?fields\b", text)
    return rx(EXTRACTS).search(text) or (
        rx(FINDS).search(text) if reads_text and not has(ASKS_A_PERSON, text) else None
    )


def act(work: Work, text: str, sends: list[tuple[str, str]]) -> None:
    if pause := rx(PAUSES).search(text):
        count, unit = filter(None, pause.groups())
        seconds = next(seconds for pattern, seconds in _SECONDS.items() if has(pattern, unit))
        work.add("pause", "wait", seconds=(number(count) or 1) * seconds)
    _use_named(work, text)
    is_written = work.last("agent") or (
        work.data and work.data.kind == "text" and work.data.node and has(r"\bthe\b", text)
    )
    is_writing = has(WRITES, text) or (has(WRITING, text) and not is_written and not work.sheet.is_seen)
    if (verb := _extraction(work, text)) and not (work.data and work.data.kind == "table"):
        # "The date and the sum are to be extracted" names them first.
        is_passive = has(r"ed\b|dug|拆成", verb[0]) or not text[verb.end() :].strip()
        before = rx(r" (?:shall|should|must|are|is|to)(?: \w+)* $|应予|给我").sub("", text[: verb.start()])
        _extract(work, before if is_passive else text[verb.end() :])
    elif is_writing and not (
        has(r"\b(?:the|that) (?:draft|AI's)|^\w+ by (?:the )?AI$|^(?:post|send|submit)\b", text) and work.last("agent")
    ):
        _write(work, text)
    is_approval = has(ASKS_A_PERSON, text)
    if is_approval:
        approve(work, text)
    if asked := not is_approval and rx(
        r"^ask (?:me|us|them|the \w+) (?:for|to enter|to type) (.+)|^(?:问我|让我(?:输入|填写))(.+)"
    ).search(text):
        step = work.add("answer", "ask", question=work.said(asked[1] or asked[2]))
        work.data = Data(step.id, "text", node=step.id)
    send(work, text, sends)
    if sends or is_approval or has(r"^(?:ping|hit|poll) <U>", text):
        return
    if has(SENDS, text) and has(rf"(?:\bto|到|给).*(?:{SYSTEM})", text) and not work.named("channel", text):
        missing = gap(Text(f"the address for: {work.said(text)}", f"网址：{work.said(text)}"))
        work.add("send", "http_request", method="POST", url=missing, json=work.data and work.data.as_json)
    elif has(TELLS, rx(r"(?:起草|写|拟|生成)[一1]?[份封个条][一-鿿]{0,6}?(?:通知|提醒)").sub("", text)) or work.named(
        "channel", text
    ):
        tell(work, text)


def _use_named(work: Work, text: str) -> None:
    if (name := work.named("workflow", text)) and has(
        r"\b(?:run|call|start|use|execute|trigger)\b|运行|调用|执行", text
    ):
        nodes = work.desk.inventory.known("workflow")[name]["nodes"]
        wanted = [f for n in nodes if n["type"] == "input" for f in n.get("props", {}).get("fields", [])]
        inputs = {}
        for field in (field for field in wanted if field.get("required", True) and field.get("default") is None):
            if field.get("type") == "file" and work.files:
                inputs[field["name"]] = ref(work.files[-1])
                continue
            work.fields += [] if any(own["name"] == field["name"] for own in work.fields) else [field]
            inputs[field["name"]] = ref(f"input.{field['name']}")
        step = work.add(identifier(name), "subflow", workflow=name, inputs=inputs)
        work.data = Data(step.id, "reply", node=step.id)
    elif name := work.named("knowledge", text):
        question = work.material().expression
        step = work.add("passages", "retrieve", knowledge=name, query=ref(question))
        work.data = Data(f'{question} ~ "\\n\\n" ~ {step.id}.text', "text", node=step.id)
        if has(r"\b(?:answer|reply)\b|回答|回复", text) and not has(WRITES, text):
            _write(work, text)
    for kind, type in (("tool", "tool"), ("database", "sql_query"), ("mailbox", "mail_read")):
        if name := work.named(kind, text):
            if kind == "database" and has(r"\b(?:insert|write|save|store|load)\b.*\b(?:to|into)\b|写入|存入", text):
                type = "sql_insert"
            step = work.add(identifier(name), type, **{kind: name})
            work.sketch.tasks[step.id] = work.said(text)
            expression = f"{step.id}.messages" if kind == "mailbox" else step.id
            work.data = Data(expression, "table" if type == "sql_query" else "reply", node=step.id)


def _extract(work: Work, listed: str) -> None:
    listed = rx(
        r"\b(?:from|out of|in) (?:it|them|the|an?|each|this|<U>).*|\bwith (?:the )?AI\b| as (?:\w+ )?(?:data|fields"
        r"|json)|^(?:其中|里面)的?"
    ).sub("", listed)
    nouns = [
        rx(r"^(?:(?:the|an?|its|their|any|\w+'s) )+").sub("", part.strip())
        for part in rx(r",|\band\b|[、和与及]").split(listed)
    ]
    names = [work.said(noun).strip("\"'“”") for noun in nouns if noun.strip()] or [str(Text("details", "要点"))]
    numeric = r"amount|total|price|quantity|count\b|cost|sum\b|\bage\b|score|number of|金额|数量|价格|总额|单价"
    fields = [
        {"name": identifier(name.lower()), "type": "number" if has(numeric, name) else "text", "description": name}
        for name in dict.fromkeys(names)
    ]
    step = work.add("details", "extract", text=ref(work.material().expression), fields=fields)
    work.data = Data(step.id, "record", tuple(field["name"] for field in fields), step.id)


def _write(work: Work, text: str) -> None:
    task = rx(
        r"^(?:have|let|ask|get|use) (?:the |an )?(?:AI|LLM|model|agent) (?:to )?|^[让请用由] ?(?:AI|大?模型) ?"
    ).sub("", text)
    has_material = (
        work.data
        or work.desk.sources
        or has(
            r"summar|translat|rewrit|rephras|proofread|reply|\b(?:it|this|text)\b|总结|概括|翻译|润色|回复|摘要", text
        )
    )
    task = rx(r"(?:之?后)?再?(?:发[给到送]|推送|提交).*").sub("", task) or task
    material = f"\n\n{ref(work.material().expression)}" if has_material else ""
    step = work.add("written", "agent", prompt=work.said(rx(r"(?: to| at| from| of)? ?<U>").sub("", task)) + material)
    work.data = Data(step.id, "text", node=step.id)


def approve(work: Work, text: str) -> None:
    said = work.said(rx(r"^(?:once|after|if|when) ").sub("", text))
    work.add("approval", "approval", title=said[:1].upper() + said[1:], details=work.data and ref(work.data.expression))
