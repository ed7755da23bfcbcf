"""A step of any type in the catalog. Code wires in its files, and the type's declaration says what else to ask for."""

from pathlib import PurePath

from sayso.assistant.ground.expressions import member
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.files import Source
from sayso.assistant.outline import as_text, flattened, gap, ref
from sayso.assistant.propose.data import Data
from sayso.assistant.propose.draft import Draft
from sayso.assistant.propose.moves import CUED_NODES, FILE_WORK, NAMED, ONLINE, Move, meant
from sayso.assistant.words import has, identifier, key, pattern
from sayso.flow.editing import Json, fields_of
from sayso.text import Text

# No model is asked about these.
_WIRED_IN_FULL = {"subflow", "docx_fill", "pdf_fill", "excel_fill", "review", "webhook_reply", *ONLINE} - {
    "online_sheet_update"
}
_RECONCILED = {
    "matched": Text("Matched", "已匹配"),
    "doubtful": Text("Doubtful", "存疑"),
    "unmatched": Text("Unmatched", "未匹配"),
    "other_unmatched": Text("Unmatched in the other table", "另一张表中未匹配"),
}


async def use(draft: Draft, move: Move) -> None:
    type, prop = NAMED.get(move.kind, (move.about, ""))
    props: Json = {prop: [move.about] if prop == "knowledge" else move.about} if prop else {}
    if type == "subflow":
        props["inputs"] = _subflow_inputs(draft, move.about)
    elif wire := _WIRINGS.get(type):
        props = wire(draft, type)
    earlier = list(flattened(draft.steps))
    step = draft.add(identifier(move.about.removeprefix("table_"), "step"), type, **props)
    if not (props and type in _WIRED_IN_FULL):
        # "Google Sheet" says where the rows are, and names no sheet of the workbook.
        await draft.reader.settings(step, earlier, pattern(cues.ONLINE_SHEET).sub("", draft.job.request.said))
    draft.tables = {}
    gives = draft.job.context.space.catalog[type].output
    if gives.kind == "file":
        draft.files = [step.id]
    elif type == "review" and draft.data and draft.data.kind == "record":
        draft.data = Data(step.id, "record", {name: member(step.id, name) for name in draft.data.fields})
    elif type == "review":
        draft.data = Data(step.id, "table")
    elif type == "mail_read":
        draft.data = Data(f"{step.id}.messages", "reply")
    elif type not in ("memory_save", "webhook_reply"):
        draft.data = Data(step.id, "table" if gives.kind == "table" else "record")
    if type == "table_reconcile":
        sheets = {str(title): ref(f"{step.id}.{name}") for name, title in _RECONCILED.items()}
        path = draft.file_name(".xlsx") or f"{Text('reconciled', '对账结果')}.xlsx"
        draft.files = [draft.add("saved", "excel_write", sheets=sheets, path=path).id]


def _subflow_inputs(draft: Draft, name: str) -> Json:
    fields = fields_of(draft.job.context.inventory.known("workflow")[name]["nodes"])
    return {each["name"]: ref(draft.asked_for(each["name"], each.get("type", "text"))) for each in fields}


def _data_props(draft: Draft, type: str) -> Json:
    if (data := draft.data) is None:
        return {}
    if type == "webhook_reply":
        return {"body": data.payload}
    return {"values" if type == "review" and data.kind == "record" else "table": ref(data.expression)}


def _online_props(draft: Draft, type: str) -> Json:
    """A place is taken only as the person wrote it, as a path or a file's name."""
    request = draft.job.request
    attached = {f"input.{each.input}": each.file.name for each in draft.job.context.sources}
    places = [as_text(name) for name in map(request.phrase, request.file_names) if name not in attached.values()]
    prop = "book" if type.startswith("online_sheet") else "file" if type == "drive_download" else "folder"
    props: Json = {
        "connection": meant(draft.job, "connection") or gap(Text("the connection", "要使用的连接")),
        prop: places[0] if len(places) == 1 else gap(Text("its path or link", "它的路径或链接")),
    }
    if type == "drive_upload":
        if not draft.files and draft.last("table_query"):
            # What goes up is the rows that were chosen, and not the file that they came from.
            draft.files = [draft.add("saved", "excel_write", table=draft.table, path="result.xlsx").id]
        return props | {"file": ref(next(iter(draft.files or attached), None) or draft.asked_for("file", "file"))}
    return props | ({"table": draft.table} if type in ("online_sheet_append", "online_sheet_update") else {})


def template_of(draft: Draft, type: str) -> Source | None:
    """Of several workbooks, the template is the one that is called so, or else has the fewest rows."""

    def unlikeness(source: Source) -> tuple[bool, int]:
        rows = sum(sheet.sample.table.count for sheet in source.sheets if sheet.sample.table)
        return not (source.blanks or has(cues.TEMPLATE, source.file.name)), rows

    return min(_attached(draft, type), key=unlikeness, default=None)


def _attached(draft: Draft, type: str) -> list[Source]:
    return [each for each in draft.job.context.sources if each.file.path.suffix.lower() in FILE_WORK[type].takes]


def _file_props(draft: Draft, type: str) -> Json:
    if type == "file_delete":
        named = [draft.job.request.phrase(span) for span in draft.job.request.file_names]
        return {"path": named[0] if len(named) == 1 else gap(Text("the file to delete", "要删除的文件"))}
    if type == "excel_split":
        return {"table": draft.table, "path": draft.file_name(".xlsx", ".csv") or "result.xlsx"}
    if type.endswith("_fill"):
        return _filling(draft, type)
    attached = [f"input.{each.input}" for each in _attached(draft, type)]
    files = draft.files or attached or [draft.asked_for("file", "file")]
    saved = {"path": name} if (name := draft.file_name(".pdf")) else {}
    if type == "pdf_merge":
        # It joins what a batch has made, so the batch ends here.
        if batch := next((step for step in draft.steps if step.body is draft.block), None):
            draft.block, files = draft.steps, [batch.id]
        return {"files": ref(files[0]) if len(files) == 1 else list(map(ref, files))} | saved
    file = ref(files[0]) if len(files) == 1 else gap(Text("which of the files to use", "要使用哪一个文件"))
    return {"path": file} if type == "file_unzip" else {"file": file} | saved


def _filling(draft: Draft, type: str) -> Json:
    source, suffix = template_of(draft, type), FILE_WORK[type].takes[0]
    template = ref(f"input.{source.input}" if source else draft.asked_for("template", "file"))
    suffix = ".pdf" if type == "docx_fill" and has("pdf", draft.job.request.text) else suffix
    name = PurePath(draft.file_name(suffix) or f"{Text('filled', '已填写')}{suffix}")
    if type == "excel_fill":
        return {"template": template, "table": draft.table, "path": str(name)}
    fields = draft.data.fields if draft.data else {}
    if draft.data and draft.data.expression == "item":
        # The row's number keeps two people of one name apart.
        name = name.with_stem(" ".join([ref("index + 1"), *map(ref, list(fields.values())[:1])]))
    values = dict(_value(draft, blank) for blank in source.blanks) if source and source.blanks else None
    whole = ref(draft.data.expression) if draft.data else gap(Text("the values to fill in", "要填入的内容"))
    return {"template": template, "values": values or whole, "path": str(name)}


def _value(draft: Draft, blank: str) -> tuple[str, str]:
    """A blank that no column answers to is asked for at each run."""
    data, (name, _, inner) = draft.data, blank.partition(".")
    fields = {key(column): path for column, path in (data.fields if data else {}).items()}
    if key(blank) in fields:
        return blank, ref(fields[key(blank)])
    if data and (key(inner) in fields or (inner == "*" and data.kind == "table")):
        return name, ref(data.expression)
    return name if inner == "*" else blank, ref(draft.asked_for(identifier(blank, "value"), "text"))


_WIRINGS = (
    dict.fromkeys(FILE_WORK, _file_props)
    | dict.fromkeys(ONLINE, _online_props)
    | dict.fromkeys(CUED_NODES, _data_props)
)
