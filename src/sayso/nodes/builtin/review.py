"""A person checks values against their source, and corrects them."""

import asyncio
from collections.abc import Iterator
from typing import Any

from sayso.errors import Problem
from sayso.flow import reviews
from sayso.flow.declaration import Site
from sayso.flow.inputs import TYPE_LABELS, ValueType
from sayso.flow.questions import Question
from sayso.flow.reviews import MAX_COLUMNS, MAX_ROWS, Json
from sayso.flow.shapes import UNKNOWN, Shape, object_shape, table_shape
from sayso.flow.values import File, Table
from sayso.nodes import InPath, Props, Step, StepError, Text, node, prop
from sayso.text import suggest

# What "Extract fields" adds to its values, and to each line item.
_EVIDENCE = ("sources", "doubtful")
_OF_A_ROW = ("found", "doubt")


class ReviewField(Props):
    name: str = prop("Name", "名称", help=Text("Of a value, or of a column.", "某个值或某一列的名称。"))
    label: str | None = prop("Label", "显示名称", None)
    type: ValueType | None = prop("Type", "类型", None, choices=TYPE_LABELS)
    options: list[str | int | float] = prop("Options", "选项", [])
    required: bool = prop("Required", "必填", False)


class ReviewProps(Props):
    title: str = prop("Title", "标题", "")
    values: dict[str, Any] = prop(
        "Values", "待核对的值", {}, help=Text("Such as the output of Extract fields.", "例如“提取字段”的输出。")
    )
    table: Table | None = prop("Table", "表格", None)
    document: InPath | None = prop("Source document", "原始文件", None)
    approvers: list[str] = prop("Who reviews", "核对人", [])
    groups: list[str] = prop("Groups", "核对组", [])
    doubtful: list[str] = prop(
        "Mark as doubtful",
        "标为存疑",
        [],
        help=Text("Names of values or columns. Extract fields marks its own.", "值或列的名称。“提取字段”会自行标记。"),
    )
    fields: list[ReviewField] = prop("Labels and types", "显示名称和类型", [])


def _shape(site: Site) -> Shape:
    props = site.node.props
    fields = site.shape(props.get("values", {})).fields
    if fields is None:
        return UNKNOWN
    kept = {name: shape for name, shape in fields.items() if name not in _EVIDENCE or "sources" not in fields}
    for name, shape in kept.items():
        if shape.columns and "sources" in fields:
            kept[name] = table_shape(column for column in shape.columns if column not in _OF_A_ROW)
    return object_shape(kept | ({"table": table_shape(site.shape(props["table"]).columns)} if "table" in props else {}))


def _has_something(site: Site) -> Iterator[Problem]:
    if not (site.node.props.get("values") or site.node.props.get("table")):
        yield site.problem("MISSING_PROP", Text('Give "values" or "table".', "请填写“values”或“table”。"), "values")


@node(
    "review",
    label=Text("Review values", "人工核对"),
    summary=Text(
        "Have a person check and correct values or a table, beside the document that they came from.",
        "请某人对照原始文件，核对并修改若干值或一张表。",
    ),
    family="people",
    keywords="correct verify proofread edit fix human check 校对 复核 修正 更正",
    timeout_s=None,
    shape=_shape,
    check=_has_something,
    example={"values": {"amount": "{{ input.amount }}"}},
)
async def review(props: ReviewProps, step: Step) -> dict[str, Any]:
    values, sheet = await asyncio.to_thread(_laid_out, props, step)
    question = Question(
        kind="review",
        message=Text.plain(props.title or step.node.name or Text("Check these values.", "请核对以下内容。")),
        choices=("confirm", "reject"),
        details=sheet,
        approvers=tuple(props.approvers),
        groups=tuple(props.groups),
    )
    answer = await step.ask(question)
    step.note(reviewed_by=answer.by, **({"note": answer.note} if answer.note else {}))
    if answer.choice != "confirm":
        message = Text(f"{answer.by} rejected these values.", f"{answer.by} 拒绝了这些内容。")
        raise StepError("REJECTED", message + Text.plain(answer.note or ""))
    step.note(changes=list(reviews.changes(sheet, answer.edits)))
    return await asyncio.to_thread(_corrected, step, values, sheet, answer.edits)


def _rows(step: Step, name: str, value: Any) -> tuple[list[str], list[Json]] | None:
    if isinstance(value, Table):
        columns, rows = list(value.columns), step.tables.rows(value, limit=MAX_ROWS + 1)
    elif value and isinstance(value, list) and all(isinstance(row, dict) for row in value):
        columns, rows = list(dict.fromkeys(key for row in value for key in row)), value
    else:
        return None
    if len(rows) > MAX_ROWS or len(columns) > MAX_COLUMNS:
        message = Text(
            f'"{name}" is too large to review: the limit is {MAX_ROWS} rows and {MAX_COLUMNS} columns. Filter it.',
            f"“{name}”太大，最多核对 {MAX_ROWS} 行、{MAX_COLUMNS} 列。请先筛选。",
        )
        raise StepError("TOO_LARGE", message)
    return columns, rows


def _laid_out(props: ReviewProps, step: Step) -> tuple[Json, Json]:
    """The values to review, and the sheet that shows them."""
    values, declared = dict(props.values), {field.name: field for field in props.fields}
    is_extracted = all(isinstance(values.get(name), Table) for name in _EVIDENCE)
    evidence = step.tables.rows(values["sources"]) if is_extracted else []
    values = {name: value for name, value in values.items() if not (is_extracted and name in _EVIDENCE)}
    if props.table is not None:
        if "table" in values:
            raise StepError(
                "BAD_PROP", Text('A value is called "table" too. Rename it.', "有个值也叫“table”，请改名。")
            )
        values["table"] = props.table
    names: list[str] = []

    def described(name: str, cells: list[Any], path: str) -> Json:
        names.append(name)
        field = declared.get(name) or ReviewField(name=name)
        type = "select" if field.options else field.type or reviews.type_of(cells)
        sources = [each for each in evidence if each["field"] == path]
        marks = [{key: each[key] for key in ("row", "doubt", "found", "quote")} for each in sources]
        flags = {"required": field.required, "is_doubtful": name in props.doubtful}
        return {
            "name": name,
            "label": field.label or name,
            "type": type,
            "options": field.options,
            "marks": marks,
        } | flags

    sheet: Json = {"fields": [], "tables": []}
    for name, value in values.items():
        if (table := _rows(step, name, value)) is None:
            sheet["fields"].append(described(name, [value], name) | {"value": value})
            continue
        columns = [column for column in table[0] if not (is_extracted and column in _OF_A_ROW)]
        rows = [{column: row.get(column) for column in columns} for row in table[1]]
        heads = [described(column, [row[column] for row in rows], f"{name}.{column}") for column in columns]
        sheet["tables"].append(described(name, [], name) | {"columns": heads, "rows": rows})
    for name in (name for name in (*declared, *props.doubtful) if name not in names):
        cause = Text(f'There is no value or column "{name}" to review.', f"待核对的内容中没有“{name}”。")
        raise StepError("BAD_PROP", cause + suggest(name, names))
    # First, so that it is the first of the question's files.
    document = File.at(step.files.readable(props.document)) if props.document else None
    return values, {"document": document} | sheet


def _corrected(step: Step, values: Json, sheet: Json, edits: Json) -> Json:
    from sayso.drivers.tables import stored
    from sayso.drivers.tables.session import Session

    corrected = values | edits
    for table in sheet["tables"]:
        name, columns = table["name"], [column["name"] for column in table["columns"]]
        rows = [
            (table["rows"][each["row"] - 1] if each["row"] else dict.fromkeys(columns)) | each["cells"]
            for each in edits[name]
        ]
        if not isinstance(values[name], Table):
            corrected[name] = rows
        elif rows == table["rows"] and tuple(columns) == values[name].columns:
            corrected[name] = values[name]
        else:
            with Session(step.files.scratch(".parquet")) as session:
                corrected[name] = stored.from_records(session, columns, (list(row.values()) for row in rows))
    return corrected
