"""Steps whose fields the request lists: those that a model extracts, and those that each run is given."""

from collections.abc import Iterable

from sayso.assistant.ground.expressions import member
from sayso.assistant.inspect import cues
from sayso.assistant.outline import ref
from sayso.assistant.propose.data import Data
from sayso.assistant.propose.draft import Draft
from sayso.assistant.propose.moves import Move
from sayso.assistant.words import has, identifier, occurrences, stems, words
from sayso.flow.editing import Json
from sayso.text import Text

_FIGURES = r"amount|total|price|quantity|count|sum|金额|数量|价|合计"
_USUAL_COLUMNS = Text("description, quantity, unit price, amount", "名称, 数量, 单价, 金额")


async def extract(draft: Draft, _: Move) -> None:
    names, columns = await _named(draft, "fields"), list[str]()
    if has(cues.LINE_ITEMS, draft.job.request.rest):
        columns = await _columns(draft)
        names = [name for name in names if name not in columns and not has(cues.LINE_ITEMS, name)]
    fields, lines = _typed(names), str(Text("lines", "明细")) if columns else None
    if lines:
        fields.append({"name": lines, "type": "table", "columns": _typed(columns)})
    # Given the file itself, the step can say on which page each value stands.
    is_read = lines and draft.block and draft.block[-1].type == "document_read"
    source = {"document": draft.block.pop().props["path"]} if is_read else {"text": draft.material()}
    step = draft.add("found", "extract", **source, fields=fields)
    draft.data = Data(step.id, "record", {each["name"]: member(step.id, each["name"]) for each in fields}, lines=lines)


async def ask_for(draft: Draft, _: Move) -> None:
    if not {"ai", "extract", "classify"} & {move.kind for move in draft.moves}:
        typed = _typed(await _named(draft, "fields"))
        draft.data = Data("input", "record", {each["name"]: draft.asked_for(**each) for each in typed})


def sheets(data: Data) -> Json:
    """A workbook of a document's line items, its other values, and whatever is doubtful."""
    values = {name: ref(path) for name, path in data.fields.items() if name != data.lines}
    found: Json = {str(data.lines): ref(data.fields[str(data.lines)])}
    found |= {str(Text("Values", "字段")): [values]} if values else {}
    return found | {str(Text("Doubtful", "存疑")): ref(f"{data.expression}.doubtful")}


async def _named(draft: Draft, of: str) -> list[str]:
    return await draft.reader.names(of, draft.words_for(draft.job.request.said))


async def _columns(draft: Draft) -> list[str]:
    heard = words(draft.job.request.rest)
    named = await _named(draft, "columns of a line item")
    if said := [name for name in named if occurrences(stems(name), heard) and not has(cues.LINE_ITEMS, name)]:
        return said
    draft.assumptions.append(Text(f"Each line has: {_USUAL_COLUMNS.en}.", f"每行明细包含：{_USUAL_COLUMNS.zh}。"))
    return str(_USUAL_COLUMNS).split(", ")


def _typed(names: Iterable[str]) -> list[Json]:
    types = {identifier(name, "field"): "number" if has(_FIGURES, name) else "text" for name in names}
    return [{"name": name, "type": type} for name, type in types.items()]
