"""Table steps that combine tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.shapes import Shape, table_shape
from sayso.flow.templates import is_template
from sayso.nodes import Props, Step, Table, Text, prop
from sayso.nodes.builtin.table_props import (
    Aliases,
    Columns,
    TableProps,
    aliases_prop,
    columns_of,
    derive,
    listed,
    shape_with,
    table_node,
)

if TYPE_CHECKING:
    from sayso.drivers.tables.operands import Operands


class JoinProps(TableProps):
    other: Table = prop("Other table", "另一张表")
    column: Columns = prop("Match by", "匹配列", min_length=1)
    other_column: Annotated[list[str], BeforeValidator(listed)] = prop(
        "Its name in the other table",
        "另一张表中的匹配列",
        [],
        widget="other-column",
        help=Text("Empty: the same name.", "留空则为同名列。"),
    )
    keep: Literal["all", "matching", "unmatched", "both"] = prop(
        "Keep",
        "保留",
        "all",
        choices={
            "all": Text("Every row of the first table", "第一张表的所有行"),
            "matching": Text("Rows with a match", "匹配上的行"),
            "unmatched": Text("Rows without a match", "没匹配上的行"),
            "both": Text("Every row of both tables", "两张表的所有行"),
        },
    )


def _other_keys(site: Site) -> list[str]:
    keys: list[str] = listed(site.node.props.get("other_column") or site.node.props["column"])
    return keys


def _shape_of_join(site: Site) -> Shape:
    mine, theirs, keys = columns_of(site), columns_of(site, "other"), _other_keys(site)
    if site.node.props.get("keep") == "unmatched":
        return table_shape(mine)
    if mine is None or theirs is None or any(map(is_template, keys)):
        return table_shape()
    return shape_with(*mine, *(name for name in theirs if name not in keys))


def _check_join(site: Site) -> Iterator[Problem]:
    keys = _other_keys(site)
    if len(keys) != len(listed(site.node.props["column"])):
        message = Text('Give as many names as "column" has.', "列名的个数应与“column”相同。")
        yield site.problem("BAD_PROP", message, "other_column")
    for name in keys:
        yield from site.missing_column(name, site.node.props["other"], "other_column")


@table_node(
    "table_join",
    label=Text("Join tables", "关联表格"),
    summary=Text("Add columns from another table, matching rows by a key.", "按关键列匹配，把另一张表的列补充进来。"),
    keywords="lookup vlookup match missing 匹配 核对 查找",
    shape=_shape_of_join,
    check=_check_join,
    example={"table": "{{ orders }}", "other": "{{ customers }}", "column": ["CustomerID"]},
)
def table_join(props: JoinProps, step: Step) -> Table:
    from sayso.drivers.tables.operands import Operands
    from sayso.drivers.tables.steps import joined

    def join(it: "Operands") -> Table:
        keys = list(zip(props.column, props.other_column or props.column, strict=True))
        return joined(it, Operands(it.session, props.other), keys, props.keep)

    if not props.table.columns and props.keep == "both":
        return props.other
    result = derive(step, props.table, join)
    if props.keep == "all" and (extra := result.count - props.table.count):
        notice = Text(
            f"The other table repeats some keys, which added {extra:,} rows. "
            "Remove its duplicates first if that is not meant.",
            f"另一张表的匹配列有重复值，因此多出了 {extra:,} 行。如非本意，请先对它去重。",
        )
        step.note(notices=[notice])
    return result


class AppendProps(Props):
    tables: list[Table] = prop("Tables", "表格")
    aliases: Aliases = aliases_prop()


def _shape_of_append(site: Site) -> Shape:
    if site.node.props.get("aliases"):
        return table_shape()
    tables = site.node.props["tables"]
    each = [site.shape(table).columns for table in tables] if isinstance(tables, list) else [None]
    names: dict[str, str] = {}
    for name in (name for columns in each for name in columns or ()):
        names.setdefault(name.lower(), name)
    return table_shape(None if None in each else names.values())


@table_node(
    "table_append",
    label=Text("Append tables", "合并表格"),
    summary=Text("Put tables one under another, matching columns by name.", "把多张表上下拼接，按列名对齐。"),
    keywords="union stack concatenate combine 追加 拼接",
    shape=_shape_of_append,
    example={"tables": ["{{ march }}", "{{ april }}"]},
)
def table_append(props: AppendProps, step: Step) -> Table:
    from sayso.drivers.tables.session import Session
    from sayso.drivers.tables.steps import appended

    with Session(step.files.scratch(".parquet"), step.on_cancel) as session:
        return appended(session, props.tables, props.aliases)
