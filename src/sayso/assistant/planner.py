"""The planner: looks at what there is, and proposes steps. It can read, and change nothing."""

import re

from sayso.assistant import checks
from sayso.assistant.desk import Desk
from sayso.assistant.grounding import ground
from sayso.assistant.outline import Ids, Raw, Sketch, Step, assemble, input_field, nodes_of, unread_steps
from sayso.assistant.reading.columns import Sheet
from sayso.assistant.retrieval import nearest, overlap, terms
from sayso.assistant.staged.state import Work
from sayso.assistant.staged.structure import Reader
from sayso.assistant.whole import plan_whole
from sayso.text import Text

_FITS = 0.6
_NAME_LENGTH = 40


async def plan(desk: Desk, request: str) -> Sketch:
    desk.hooks.activity(Text("Planning", "正在制定方案"))
    if desk.is_capable:
        sketch = await _by_model(desk, request)
    else:
        sketch = await _clause_by_clause(desk, request)
    if sketch.unread and desk.call_in_stronger():
        sketch = await _by_model(desk, request)
    if desk.local_only:
        sketch.document["local_only"] = True
    checks.refresh({"nodes": []}, sketch.document)
    sketch.questions += [question for source in desk.sources for question in source.questions]
    for source in desk.sources:
        if source.options.get("skip_totals"):
            sketch.assumptions.append(
                Text("The file's closing row of totals is left out.", "文件末尾的合计行不参与计算。")
            )
    return sketch


async def _by_model(desk: Desk, request: str) -> Sketch:
    sketch = await plan_whole(desk, request, _name(request))
    ground(desk, sketch.document)
    return sketch


def sheet_of(desk: Desk) -> Sheet:
    """The columns of every attached table, as they will be once matched or stacked."""
    sheets = [source.sheet() for source in desk.sources if source.profile]
    if not sheets:
        return Sheet(is_seen=False)
    columns = {column.name: column for sheet in reversed(sheets) for column in sheet.columns}
    ordered = dict.fromkeys(column.name for sheet in sheets for column in sheet.columns)
    return Sheet([columns[name] for name in ordered], sheets[0].holding)


async def _clause_by_clause(desk: Desk, request: str) -> Sketch:
    work = Work(desk, Ids(), sheet_of(desk), fields=[input_field(source.input, "file") for source in desk.sources])
    steps = await Reader(work).read(request)
    if all(step.type in ("excel_read", "trigger_schedule") for step in steps):
        work.sketch.unread = work.sketch.unread or [request]
        work.sketch.assumptions.clear()
    steps += unread_steps(work.sketch.unread, work.ids)
    if work.last("trigger_file"):
        work.fields = [field for field in work.fields if field["name"] != "file"]
    work.sketch.document = assemble(_name(request, steps), request, work.fields, steps, work.ids)
    return work.sketch


def _name(request: str, steps: list[Step] | None = None) -> str:
    for step in steps or []:
        if step.type == "table_group" and step.props.get("by") and "{{" not in step.props["name"]:
            name, by = step.props["name"], "-".join(step.props["by"])
            return re.sub(r"[\W_]+", "-", str(Text(f"{name} per {by}".lower(), f"按{by}统计{name}")))[:100]
    words = re.sub(r"https?://[^/\s]+|\b(?:the|an?|and|to|it|of|from|please|me|at)\b", " ", request.lower())
    name = "-".join(re.findall(r"[^\W_]+", words)[:6])
    return name[: _NAME_LENGTH if name.isascii() else _NAME_LENGTH // 2].strip("-") or "workflow"


def saved_that_fits(desk: Desk, request: str) -> str | None:
    """A saved workflow that was made for much the same words, and that the attached table could feed."""
    saved = desk.inventory.known("workflow")
    about = {name: f"{name} {document.get('description') or ''}" for name, document in saved.items()}
    for name in nearest(request, about, 3):
        sentences = re.split(r"[.。;；]\s*", saved[name].get("description") or "")
        is_named = len(terms(name)) > 1 and set(terms(name)) <= set(terms(request))
        is_alike = max(overlap(request, words) for words in (about[name], sentences[0])) >= _FITS
        if (is_named or is_alike) and _takes(desk, saved[name]):
            return name
    return None


def _takes(desk: Desk, document: Raw) -> bool:
    reads = any(node["type"] in ("excel_read", "document_read") for node in nodes_of(document))
    return not desk.sources or (reads and desk.check(document).valid)
