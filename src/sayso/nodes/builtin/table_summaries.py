"""Table steps that sum rows up."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.shapes import Shape, table_shape
from sayso.nodes import Column, Props, Step, Table, Text, prop
from sayso.nodes.builtin.table_props import (
    PERIODS,
    Columns,
    TableProps,
    derive,
    listed,
    needs,
    shape_with,
    table_node,
    words_of,
)

if TYPE_CHECKING:
    from sayso.drivers.tables.summaries import Measure

Period = Literal["day", "week", "month", "quarter", "year"]


class MeasureProps(Props):
    function: Literal["sum", "average", "count", "count_distinct", "min", "max", "median"] = prop(
        "Work out",
        "计算方式",
        "sum",
        choices={
            "sum": Text("Sum", "求和"),
            "average": Text("Average", "平均值"),
            "count": Text("Count", "计数"),
            "count_distinct": Text("Count of different values", "去重计数"),
            "min": Text("Smallest", "最小值"),
            "max": Text("Largest", "最大值"),
            "median": Text("Median", "中位数"),
        },
    )
    column: Column | None = prop(
        "Of the column", "计算的列", None, help=Text("Empty to count rows.", "统计行数时留空。")
    )


class NamedMeasureProps(MeasureProps):
    name: str | None = prop("Name of the result", "结果列名称", None)


def _name_of(measure: Mapping[str, Any]) -> Any:
    function, column = measure.get("function", "sum"), measure.get("column")
    return measure.get("name") or (
        column if function == "sum" else "count" if function == "count" else f"{function}_{column}"
    )


def _measure(props: MeasureProps) -> "Measure":
    from sayso.drivers.tables.summaries import Measure

    return Measure(
        props.function, props.column if props.function == "count" else props.column or "", _name_of(dict(props))
    )


def _check_measures(site: Site) -> Iterator[Problem]:
    props = site.node.props
    if (function := props.get("function", "sum")) != "count":
        yield from needs(site, "column", function)
    for measure in props["also"] if isinstance(props.get("also"), list) else []:
        if isinstance(measure, dict):
            yield from site.missing_column(measure.get("column"), props["table"], "also")
            if not measure.get("column") and measure.get("function") != "count":
                yield site.problem(
                    "BAD_PROP", Text('Each of "also" needs a "column".', "“also”的每一项都需要“column”。"), "also"
                )


class GroupProps(NamedMeasureProps, TableProps):
    by: Columns = prop(
        "For each", "分组依据", [], help=Text("Empty: one row for the whole table.", "留空则整张表汇总为一行。")
    )
    period: Period | None = prop("Group dates by", "日期按", None, choices=PERIODS)
    also: list[NamedMeasureProps] = prop("Also work out", "同时计算", [])


def _shape_of_group(site: Site) -> Shape:
    props = site.node.props
    measures = [props, *(listed(props.get("also")) or [])]
    if not all(isinstance(measure, dict) for measure in measures):
        return table_shape()
    return shape_with(*listed(props.get("by", [])), *map(_name_of, measures))


@table_node(
    "table_group",
    label=Text("Group and total", "分组汇总"),
    summary=Text("Add up, count or average a column for each group of rows.", "按分组对某一列求和、计数或求平均。"),
    column_words=words_of,
    keywords="sum total add up count average per by aggregate subtotal 求和 合计 统计 平均 计数 按",
    shape=_shape_of_group,
    check=_check_measures,
    example={"table": "{{ orders }}", "by": ["Country"], "function": "sum", "column": "Quantity"},
)
def table_group(props: GroupProps, step: Step) -> Table:
    from sayso.drivers.tables.stored import from_rows
    from sayso.drivers.tables.summaries import grouped

    measures = [_measure(measure) for measure in (props, *props.also)]
    if not props.table.columns and not props.by:
        zeros = {m.name: 0 if m.function in ("sum", "count", "count_distinct") else None for m in measures}
        return from_rows([zeros], step.files.scratch(".parquet"))
    return derive(step, props.table, grouped, props.by, props.period, measures)


class PivotProps(MeasureProps, TableProps):
    by: Columns = prop("A row for each", "行", min_length=1)
    across: Column = prop("A column for each", "列")
    period: Period | None = prop("If those are dates, by", "列为日期时按", None, choices=PERIODS)


@table_node(
    "table_pivot",
    label=Text("Pivot", "透视表"),
    summary=Text("Cross two columns, with a total in each cell.", "按行、列两个维度交叉汇总。"),
    keywords="crosstab matrix pivot table 交叉表 数据透视",
    shape=lambda _: table_shape(),
    check=_check_measures,
    example={"table": "{{ orders }}", "by": ["Country"], "across": "Date", "period": "month", "column": "Quantity"},
)
def table_pivot(props: PivotProps, step: Step) -> Table:
    from sayso.drivers.tables.summaries import pivoted

    return derive(step, props.table, pivoted, props.by, props.across, props.period, _measure(props))


class CompareProps(NamedMeasureProps, TableProps):
    date_column: Column = prop("Date column", "日期列")
    period: Period = prop("Period", "周期", "month", choices=PERIODS)
    against: Literal["previous_period", "previous_year"] = prop(
        "Compare with",
        "对比",
        "previous_period",
        choices={
            "previous_period": Text("The period before", "上一期（环比）"),
            "previous_year": Text("The same period a year before", "去年同期（同比）"),
        },
    )
    by: Columns = prop("For each", "分组依据", [])


def _shape_of_compare(site: Site) -> Shape:
    props = site.node.props
    return shape_with(*listed(props.get("by", [])), "period", _name_of(props), "previous", "change", "change_percent")


@table_node(
    "table_compare",
    label=Text("Compare with an earlier period", "环比与同比"),
    summary=Text(
        "Total each period, beside the period before or the same one a year earlier.",
        "按周期汇总，并与上一期或去年同期对比。",
    ),
    keywords="growth change trend month over month year over year previous last 环比 同比 增长 上月 去年",
    shape=_shape_of_compare,
    check=_check_measures,
    example={"table": "{{ orders }}", "date_column": "Date", "column": "Revenue", "period": "month"},
)
def table_compare(props: CompareProps, step: Step) -> Table:
    from sayso.drivers.tables.summaries import compared

    return derive(
        step, props.table, compared, props.by, props.date_column, props.period, props.against, _measure(props)
    )
