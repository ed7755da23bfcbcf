"""What the table steps share."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from sayso.errors import Problem
from sayso.flow.cells import unique
from sayso.flow.declaration import Site
from sayso.flow.shapes import Shape, table_shape
from sayso.flow.templates import is_template
from sayso.nodes import Column, Props, Step, Table, Text, node, prop

# Large files take minutes.
TABLE_TIMEOUT_S = 1800


def listed(value: Any) -> Any:
    """One name may be written without the brackets of a list."""
    return [value] if isinstance(value, str) else value


Columns = Annotated[list[Column], BeforeValidator(listed)]
PERIODS = {
    "day": Text("Day", "日"),
    "week": Text("Week", "周"),
    "month": Text("Month", "月"),
    "quarter": Text("Quarter", "季度"),
    "year": Text("Year", "年"),
}
Aliases = dict[str, Annotated[list[str], BeforeValidator(listed)]]


def aliases_prop() -> Any:
    return prop(
        "Other names of a column",
        "列的其他名称",
        {},
        help=Text(
            'For files whose headers differ, such as {"Amount": ["Amt", "Value"]}.',
            '用于表头不一致的文件，例如 {"金额": ["销售额", "金额(元)"]}。',
        ),
    )


class TableProps(Props):
    table: Table = prop("Table", "表格")


def table_node(type: str, **traits: Any) -> Callable[[Callable[..., Table]], Callable[..., Table]]:
    return node(type, family="tables", timeout_s=TABLE_TIMEOUT_S, **traits)


def words_of(props: Mapping[str, Any]) -> str | None:
    """For a step that reads only the columns which its settings name."""
    formula = re.sub(r"\[[\w ]+\]", " a ", str(props.get("formula") or ""))
    if formula and not words_of_sql({"sql": f"SELECT ({formula}\n)"}):
        return None
    return json.dumps(props, ensure_ascii=False)


def words_of_sql(props: Mapping[str, Any]) -> str | None:
    from sayso.drivers.tables.query import names_its_columns

    sql = str(props["sql"])
    # A placeholder is only a value.
    return sql if "{%" not in sql and names_its_columns(re.sub(r"\{\{.*?\}\}", "NULL", sql)) else None


def derive(step: Step, table: Table, work: Callable[..., Table], *arguments: Any) -> Table:
    from sayso.drivers.tables.operands import Operands
    from sayso.drivers.tables.session import Session

    # An empty list of objects has no columns to find fault with.
    if not table.columns:
        return table
    with Session(step.files.scratch(".parquet"), step.on_cancel, step.warn) as session:
        return work(Operands(session, table), *arguments)


def shape_with(*names: Any) -> Shape:
    """A table of these columns, unless a template decides one of them."""
    return table_shape(
        unique(names) if all(isinstance(name, str) and not is_template(name) for name in names) else None
    )


def columns_of(site: Site, name: str = "table") -> tuple[str, ...] | None:
    return site.shape(site.node.props[name]).columns


def same_shape(site: Site) -> Shape:
    return table_shape(columns_of(site))


def needs(site: Site, name: str, reason: str) -> Iterator[Problem]:
    if site.node.props.get(name) is None:
        yield site.problem("MISSING_PROP", Text(f'"{reason}" needs "{name}".', f"“{reason}”需要填写“{name}”。"), name)
