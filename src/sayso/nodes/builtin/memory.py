"""Remembering between runs."""

import asyncio
import datetime as dt
from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BeforeValidator, StringConstraints

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.props import Kind
from sayso.flow.shapes import Shape, table_shape
from sayso.flow.values import all_rows
from sayso.nodes import Column, Effect, Props, Step, StepError, Table, Text, node, prop
from sayso.text import suggest

# It has to fit in a route.
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^[^/\\\x00-\x1f]*$")
]
Key = Annotated[list[Column], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
_SHARED = Text("Workflows that give the same name share it.", "名称相同的工作流共用它。")
_KEY_HELP = Text("The columns that tell rows apart", "用来区分各行的列")


def _require(columns: Any, present: Any) -> None:
    for column in columns:
        if column not in present:
            cause = Text(f'The table has no column "{column}".', f"表格中没有“{column}”列。")
            raise StepError("BAD_REFERENCE", cause + suggest(column, present))


class SaveProps(Props):
    table: Table = prop("Rows", "要保存的表格")
    name: Name = prop("Saved table", "数据表", help=Text("It is made if it is not there.", "不存在时会自动新建。"))
    key: Annotated[Key, Kind.ASKED] = prop("Key columns", "关键列", [], help=_KEY_HELP)


class Saved(TypedDict):
    added: int
    changed: int
    unchanged: int


@node(
    "memory_save",
    label=Text("Save rows for later", "存入数据表"),
    summary=Text(
        "Add rows to a saved table, and update those that it has already.", "把各行存入数据表：没有的新增，已有的更新。"
    ),
    family="tables",
    keywords="upsert remember store keep sync ledger 记住 台账 同步 更新 保存",
    effect=Effect.WRITE,
    example={"table": "{{ orders }}", "name": "orders", "key": ["id"]},
)
def memory_save(props: SaveProps, step: Step) -> Saved:
    from sayso.store.memory import tables

    _require(props.key if props.table.count else (), props.table.columns)
    return tables.upsert(step.store, props.name, props.key, props.table.columns, all_rows(props.table, step.tables))


class ReadProps(Props):
    name: Name = prop("Saved table", "数据表", names="memory_table")
    where: dict[str, Any] = prop(
        "Only rows with", "只取这些行", {}, help=Text("A column, and its value", "列名及其取值")
    )


@node(
    "memory_read",
    label=Text("Look up saved rows", "查询数据表"),
    summary=Text("Read a saved table, or the rows of it that have given values.", "读取数据表，或其中取值相符的行。"),
    family="tables",
    keywords="lookup recall find saved ledger 查找 台账 记住",
    example={"name": "suppliers", "where": {"id": "{{ input.supplier }}"}},
)
def memory_read(props: ReadProps, step: Step) -> Table:
    from sayso.drivers.tables import stored
    from sayso.drivers.tables.session import Session
    from sayso.store.memory import tables

    heading = tables.HEADINGS.get(step.store, props.name)
    _require(props.where, heading.columns)
    rows = tables.rows(step.store, props.name, heading, props.where)
    with Session(step.files.scratch(".parquet")) as session:
        return stored.from_records(session, heading.columns, ([*map(row.get, heading.columns)] for row in rows))


class OnlyNewProps(Props):
    table: Table = prop("Table", "表格")
    key: Key = prop("Key columns", "关键列", help=_KEY_HELP, min_length=1)
    name: Name = prop("Remember them as", "名单名称", help=_SHARED)


def _same_shape(site: Site) -> Shape:
    return table_shape(site.shape(site.node.props["table"]).columns)


@node(
    "only_new",
    label=Text("Only rows not seen before", "只保留新的行"),
    summary=Text("Drop the rows that an earlier run has dealt with.", "去掉以前的运行已经处理过的行。"),
    family="tables",
    keywords="duplicate dedupe seen already processed new 重复 去重 已处理 新增",
    shape=_same_shape,
    example={"table": "{{ invoices }}", "key": ["number"], "name": "invoices"},
)
def only_new(props: OnlyNewProps, step: Step) -> Table:
    from sayso.drivers.tables import stored
    from sayso.drivers.tables.session import Session
    from sayso.store.memory import seen
    from sayso.store.memory.keys import key_of

    table = props.table
    if not table.count:
        return table
    _require(props.key, table.columns)
    keys = [key_of(row, props.key, number) for number, row in enumerate(all_rows(table, step.tables), 1)]
    distinct = list(dict.fromkeys(keys))
    if step.is_rehearsal:
        taken = seen.peek(step.store, props.name, distinct)
    else:
        step.keep("holds_rows", True)
        taken = seen.take(step.store, props.name, distinct, step.run_id, step.idempotency_key)
    for run_id, count in taken.stuck.items():
        message = Text(
            f"Rows left out, since run {run_id} did not finish them: {count:,}. Continue or undo that run.",
            f"有 {count:,} 行已由运行 {run_id} 开始处理但没有完成，本次没有包含。请继续或撤销那次运行。",
        )
        step.warn("ROWS_HELD", message)
    for run_id, count in (+taken.dropped).items():
        message = Text(
            f"This run takes over from run {run_id}. Rows of that run that have not come again: {count:,}.",
            f"本次接手了运行 {run_id}。那次运行中还有 {count:,} 行这次没有出现，尚未处理。",
        )
        step.warn("ROWS_LEFT_OVER", message)
    if repeats := len(keys) - len(distinct):
        message = Text(
            f"Rows left out for repeating the key of a row above them: {repeats:,}.",
            f"有 {repeats:,} 行的关键列与前面的行重复，已去掉。",
        )
        step.warn("DUPLICATE_KEY", message)

    def kept() -> Iterator[Any]:
        for key, cells in zip(keys, stored.records(table), strict=True):
            if key in taken.new:
                taken.new.remove(key)
                yield cells

    with Session(step.files.scratch(".parquet")) as session:
        return stored.from_records(session, table.columns, kept())


class CursorProps(Props):
    name: Name = prop("Name", "名称", help=_SHARED)
    first: Any = prop("The first time", "第一次的取值", "1970-01-01T00:00:00Z")
    moves_to: Literal["start", "value"] = prop(
        "After a successful run, move it to",
        "运行成功后移到",
        "start",
        choices={
            "start": Text("The time when that run began", "那次运行开始的时间"),
            "value": Text("What a Move the cursor step gives", "“移动游标”步骤给出的值"),
        },
    )


def _move(step: Step, name: str, value: Any) -> None:
    step.keep("cursors", (step.recall("cursors") or {}) | {name: value})


@node(
    "cursor",
    label=Text("Since the last run", "上次同步到哪里"),
    summary=Text(
        "Give the time or value that the last successful run reached, to fetch only what is new.",
        "给出上一次成功运行到达的时间或取值，以便只获取新的数据。",
    ),
    family="logic",
    keywords="cursor incremental sync watermark since last 增量 同步 游标 上次",
    example={"name": "orders"},
)
async def cursor(props: CursorProps, step: Step) -> Any:
    from sayso.store.memory.cursors import CURSORS

    saved = await asyncio.to_thread(CURSORS.find, step.store, props.name)
    if props.moves_to == "start":
        began = dt.datetime.fromisoformat(step.lookup("run")["started_at"]).astimezone(dt.UTC)
        _move(step, props.name, f"{began:%Y-%m-%dT%H:%M:%SZ}")
    return saved.value if saved else props.first


class MoveProps(Props):
    name: Name = prop("Name", "名称")
    value: Any = prop("To", "移到", help=Text("An empty value leaves it where it is.", "取值为空时不移动。"))


def _has_value(site: Site) -> Iterator[Problem]:
    if site.shape(site.node.props["value"]).kind in ("table", "file", "list", "object"):
        yield site.problem("BAD_PROP", _ONE_VALUE, "value")


_ONE_VALUE = Text("A cursor is one number or text.", "游标只能是一个数字或一段文字。")


@node(
    "cursor_move",
    label=Text("Move the cursor", "移动游标"),
    summary=Text(
        "Say where the next run is to begin, if this one succeeds.", "指定下一次运行从哪里开始，本次成功后生效。"
    ),
    family="logic",
    keywords="cursor incremental sync watermark 增量 游标",
    check=_has_value,
    example={"name": "orders", "value": "{{ newest.rows[0].id }}"},
)
async def cursor_move(props: MoveProps, step: Step) -> None:
    if not isinstance(props.value, str | int | float | None):
        raise StepError("BAD_PROP", _ONE_VALUE)
    if props.value not in (None, ""):
        _move(step, props.name, props.value)
