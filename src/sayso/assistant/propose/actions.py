"""The step for each move that acts on the data in hand."""

import json
import re
from collections.abc import Awaitable, Callable

from sayso.assistant.ground.expressions import member
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.request import Address
from sayso.assistant.outline import Step, as_text, gap, ref
from sayso.assistant.propose import catalog, fields
from sayso.assistant.propose.data import Data
from sayso.assistant.propose.draft import Draft
from sayso.assistant.propose.moves import Move, meant
from sayso.assistant.words import has, identifier, key, pattern
from sayso.flow.editing import Json, map_text
from sayso.text import Text

_TO_EACH_ONE = r"\b(?:to|mail) (?:each|every|them|their|that|its)\b|本人|各自|每个?[人位]|对应|他们"
_RETRIES = 3


async def add(draft: Draft, move: Move) -> None:
    await _MOVES.get(move.kind, catalog.use)(draft, move)


def url_of(draft: Draft, address: Address | None) -> str:
    """`{id}` in an address stands for that field of the item."""
    if address is None:
        return gap(Text("the address to send it to", "要发送到的网址"))
    data = draft.data

    def field(found: re.Match[str]) -> str:
        if data is None or data.kind == "text":
            return ref(draft.asked_for(identifier(found[1], "value"), "text"))
        known = (path for name, path in data.fields.items() if key(name) == key(found[1]))
        return ref(next(known, member(data.sent_as or data.expression, found[1])))

    return re.sub(r"\{+ *(\w+) *\}+", field, address.url)


async def _send(draft: Draft, move: Move) -> None:
    address = draft.address(move)
    method = (address and address.method) or "POST"
    props: Json = {"method": method, "url": url_of(draft, address)}
    if method != "DELETE" and (payload := _payload(draft)) is not None:
        props["json"] = payload
    block = _branch_for(draft, address.span[0]) if address else draft.block
    block.append(Step(draft.ids.new(move.about.removeprefix("url_") or "send"), "http_request", props))


def _payload(draft: Draft) -> object:
    request = draft.job.request
    for found in re.finditer(r"\{(?=\s*\")", request.text):
        try:
            return map_text(json.JSONDecoder().raw_decode(request.text, found.start())[0], as_text)
        except ValueError:
            continue
    if draft.data:
        return draft.data.payload
    if typed := [each["name"] for each in draft.fields if each["type"] != "file"]:
        return {name: ref(f"input.{name}") for name in typed}
    return next(({"text": as_text(request.phrase(span)[1:-1])} for span in request.quotations), None)


def _branch_for(draft: Draft, at: int) -> list[Step]:
    """After a router, a step belongs to the kind that is named last before it in its clause."""
    if not (draft.block and (router := draft.block[-1]).type == "router"):
        return draft.block
    start = next((start for start, end in draft.clauses() if start <= at < end), 0)
    text = draft.job.request.text[start:at].casefold()
    label = max(router.branches, key=lambda each: text.rfind(each.casefold()))
    return router.branches[label] if label.casefold() in text else draft.block


async def _approval(draft: Draft, _: Move) -> None:
    draft.add("approval", "approval", title=as_text(draft.next_words(cues.APPROVAL)))


async def _ai(draft: Draft, _: Move) -> None:
    said = draft.next_words(f"{cues.AI}|{cues.SUMMARY}")
    for address in draft.job.request.addresses:
        said = said.replace(address.url, str(Text("the text below", "以下内容")))
    draft.data = Data(draft.add("written", "agent", prompt=f"{as_text(said)}\n\n{draft.material()}").id, "text")


async def _classify(draft: Draft, _: Move) -> None:
    labels = await draft.reader.names("kinds", draft.words_for(draft.job.request.said))
    step = draft.add("kind", "router", prompt=f"{as_text(draft.next_words(cues.CLASSIFY))}\n\n{draft.material()}")
    step.branches = {as_text(label): [] for label in labels}


async def _message(draft: Draft, _: Move) -> None:
    request, said = draft.job.request, draft.next_words(f"{cues.MESSAGE}|{cues.SEND}")
    quoted = [request.phrase(span)[1:-1] for span in request.quotations if request.phrase(span) in said]
    text = (
        as_text(quoted[0]) if quoted else draft.material() if draft.data and not draft.files else as_text(request.said)
    )
    channel = meant(draft.job, "channel", said) or gap(Text("the channel to send it through", "发送消息的渠道"))
    props: Json = {"channel": channel, "text": text} | (
        {"attachments": list(map(ref, draft.files))} if draft.files else {}
    )
    if addresses := pattern(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+").findall(request.text):
        props["to"] = addresses
    elif draft.data and draft.data.expression == "item" and has(_TO_EACH_ONE, said):
        found = [path for name, path in draft.data.fields.items() if has(r"mail|邮", name)]
        props["to"] = [ref(found[0]) if len(found) == 1 else gap(Text("each one's address", "每个人的邮箱"))]
    _branch_for(draft, request.text.find(said) + len(said) - 1).append(
        Step(draft.ids.new("message"), "message_send", props)
    )


async def _wait(draft: Draft, _: Move) -> None:
    spans = [max(each.values) for each in numerals(draft.next_words(cues.WAIT))]
    draft.add("pause", "wait", seconds=sum(spans) if spans else gap(Text("how long to wait", "等待多久")))


async def _retry(draft: Draft, _: Move) -> None:
    counts = [min(each.values) for each in numerals(draft.next_words(cues.RETRY))]
    if step := draft.last("http_request") or next(iter(draft.block[-1:]), None):
        step.options["retry"] = {"count": int(counts[0]) if counts else _RETRIES}


async def _save(draft: Draft, _: Move) -> None:
    if draft.data and draft.data.kind == "text":
        step = draft.add(
            "saved", "file_write", text=draft.material(), path=draft.file_name(".txt", ".md") or "result.txt"
        )
    elif draft.data and draft.data.lines:
        step = draft.add(
            "saved", "excel_write", sheets=fields.sheets(draft.data), path=draft.file_name(".xlsx") or "result.xlsx"
        )
    else:
        usual = "result.csv" if has(r"\bcsv\b", draft.job.request.rest) else "result.xlsx"
        step = draft.add("saved", "excel_write", table=draft.table, path=draft.file_name(".xlsx", ".csv") or usual)
    draft.files.append(step.id)


async def _chart(draft: Draft, _: Move) -> None:
    table, text = draft.bench().table(draft.table), draft.job.request.rest
    label, *figures = table.columns if table else [gap(Text("the columns to draw", "要绘制的列"))] * 2
    kind = "pie" if has(r"\bpie\b|饼", text) else "line" if has(r"\bline (?:chart|graph)|线图", text) else "bar"
    step = draft.add("chart", "chart", table=draft.table, kind=kind, label_column=label, value_columns=figures[-1:])
    draft.files.append(step.id)


async def _report(draft: Draft, _: Move) -> None:
    props = {"text": draft.material()} if draft.data is None or draft.data.kind == "text" else {"table": draft.table}
    props |= {"chart": ref(chart.id)} if (chart := draft.last("chart")) else {}
    path = (
        draft.file_name(".docx", ".html", ".pdf") or f"report.{'pdf' if has('pdf', draft.job.request.rest) else 'docx'}"
    )
    draft.files = [draft.add("report", "report", title=str(Text("Report", "报告")), path=path, **props).id]


_MOVES: dict[str, Callable[[Draft, Move], Awaitable[None]]] = {
    "send to": _send,
    "approval": _approval,
    "ai": _ai,
    "extract": fields.extract,
    "input": fields.ask_for,
    "classify": _classify,
    "message": _message,
    "wait": _wait,
    "retry": _retry,
    "save": _save,
    "chart": _chart,
    "report": _report,
}
