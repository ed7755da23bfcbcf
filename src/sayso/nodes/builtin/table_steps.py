"""Table steps that keep rows as rows, and SQL for everything else."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import PositiveInt

from sayso.errors import Problem, StepError
from sayso.flow.declaration import Site
from sayso.flow.props import Fixed
from sayso.flow.shapes import Shape, table_shape
from sayso.flow.statement import Statement
from sayso.flow.templates import is_template
from sayso.nodes import Column, Props, Step, Table, Text, prop
from sayso.nodes.builtin.table_props import (
    PERIODS,
    Columns,
    TableProps,
    columns_of,
    derive,
    listed,
    needs,
    same_shape,
    shape_with,
    table_node,
    words_of,
    words_of_sql,
)


class QueryProps(Props):
    tables: dict[str, Table] = prop(
        "Tables", "表格", help=Text("Each table's name in the SQL.", "每张表格在 SQL 中使用的名称。")
    )
    sql: Statement = prop(
        "SQL", "SQL", help=Text("One SELECT, in DuckDB's dialect.", "一条 SELECT 语句（DuckDB 语法）。")
    )


@table_node(
    "table_query",
    label=Text("Query tables with SQL", "用 SQL 查询表格"),
    summary=Text("Make a table from others with an SQL query.", "用 SQL 查询从已有表格生成新表格。"),
    column_words=words_of_sql,
    keywords="sql select duckdb 查询",
    example={
        "tables": {"orders": "{{ orders }}"},
        "sql": "SELECT Country, sum(Quantity) AS sold FROM orders GROUP BY 1",
    },
)
def table_query(props: QueryProps, step: Step) -> Table:
    from sayso.drivers.tables.query import run_query

    try:
        return run_query(props.tables, props.sql, step.files.scratch(".parquet"), step.on_cancel, step.warn)
    except StepError as error:
        # An empty list of objects has no columns to find fault with.
        if error.code == "BAD_REFERENCE" and props.tables and not any(each.columns for each in props.tables.values()):
            return next(iter(props.tables.values()))
        raise


_OPERATORS = {
    "equals": Text("is", "等于"),
    "not_equals": Text("is not", "不等于"),
    "greater_than": Text("is greater than", "大于"),
    "at_least": Text("is at least", "大于等于"),
    "less_than": Text("is less than", "小于"),
    "at_most": Text("is at most", "小于等于"),
    "contains": Text("contains", "包含"),
    "not_contains": Text("does not contain", "不包含"),
    "starts_with": Text("starts with", "开头是"),
    "not_starts_with": Text("does not start with", "开头不是"),
    "ends_with": Text("ends with", "结尾是"),
    "one_of": Text("is one of", "是其中之一"),
    "none_of": Text("is none of", "不是其中任何一个"),
    "is_empty": Text("is empty", "为空"),
    "not_empty": Text("is not empty", "不为空"),
}


class ConditionProps(Props):
    column: Column = prop("Column", "列")
    operator: Literal[
        "equals", "not_equals", "greater_than", "at_least", "less_than", "at_most", "contains", "not_contains",
        "starts_with", "not_starts_with", "ends_with", "one_of", "none_of", "is_empty", "not_empty",
    ] = prop("Keep rows where it", "保留的条件", "equals", choices=_OPERATORS)  # fmt: skip
    value: Any = prop(
        "Value",
        "值",
        None,
        help=Text("Upper and lower case count as the same. A later date is greater.", "不区分大小写；日期越晚越大。"),
    )


class FilterProps(ConditionProps, TableProps):
    also: list[ConditionProps] = prop("More conditions", "更多条件", [])
    match: Literal["all", "any"] = prop(
        "A row has to meet",
        "需要满足",
        "all",
        choices={"all": Text("All conditions", "全部条件"), "any": Text("Any condition", "任一条件")},
    )


def _check_filter(site: Site) -> Iterator[Problem]:
    props, comparing = site.node.props, [name for name in _OPERATORS if name not in ("is_empty", "not_empty")]
    if (operator := props.get("operator", "equals")) in comparing:
        yield from needs(site, "value", operator)
    for condition in props["also"] if isinstance(props.get("also"), list) else []:
        if isinstance(condition, dict):
            yield from site.missing_column(condition.get("column"), props["table"], "also")
            if condition.get("operator", "equals") in comparing and condition.get("value") is None:
                yield site.problem("BAD_PROP", Text("Give each condition a value.", "请为每个条件填写值。"), "also")


@table_node(
    "table_filter",
    label=Text("Filter rows", "筛选"),
    summary=Text("Keep only the rows that meet one or more conditions.", "只保留符合条件的行。"),
    column_words=words_of,
    passes_columns=True,
    keywords="where only keep exclude remove drop 过滤 只要 排除 去掉",
    shape=same_shape,
    check=_check_filter,
    example={"table": "{{ orders }}", "column": "Quantity", "operator": "greater_than", "value": 0},
)
def table_filter(props: FilterProps, step: Step) -> Table:
    from sayso.drivers.tables.steps import filtered

    conditions = [(each.column, each.operator, each.value) for each in (props, *props.also)]
    return derive(step, props.table, filtered, conditions, props.match)


_OPERATIONS = {
    "add": Text("plus", "加"),
    "subtract": Text("minus", "减"),
    "multiply": Text("times", "乘以"),
    "divide": Text("divided by", "除以"),
    "percent_of": Text("as a percentage of (empty: its total)", "占比（留空则为占本列合计）"),
    "join_text": Text("joined with", "拼接"),
    "days_since": Text("days until (empty: today)", "距某日的天数（留空则为今天）"),
    "round": Text("rounded to decimals", "四舍五入到几位小数"),
    **PERIODS,
}


class ComputeProps(TableProps):
    exactly_one = ("operation", "formula")

    name: str = prop("New column", "新列名称", min_length=1)
    column: Column | None = prop("Column", "列", None)
    operation: Literal[
        "add", "subtract", "multiply", "divide", "percent_of", "join_text", "days_since", "round",
        "year", "quarter", "month", "week", "day",
    ] | None = prop("Operation", "运算", None, choices=_OPERATIONS)  # fmt: skip
    other: Column | None = prop("Another column", "另一列", None)
    value: Any = prop("Or a value", "或一个值", None)
    formula: Annotated[str | None, Fixed] = prop(
        "Or a formula",
        "或公式",
        None,
        min_length=1,
        help=Text("Such as Quantity * [Unit Price]", "例如 数量 * [含税 单价]"),
    )


def _shape_of_compute(site: Site) -> Shape:
    columns, name = columns_of(site), site.node.props["name"]
    return table_shape(columns) if columns is None or name in columns else shape_with(*columns, name)


def _check_compute(site: Site) -> Iterator[Problem]:
    props = site.node.props
    if operation := props.get("operation"):
        yield from needs(site, "column", operation)
        if operation in ("add", "subtract", "multiply", "divide") and props.get("value") is None:
            yield from needs(site, "other", operation)
    elif is_template(props["formula"]):
        message = Text(
            'A formula cannot hold a placeholder. Use "operation" with "value", or table_query.',
            "公式中不能使用占位符。请改用“operation”和“value”，或使用 table_query。",
        )
        yield site.problem("BAD_PROP", message, "formula")


@table_node(
    "table_compute",
    label=Text("Add a computed column", "添加计算列"),
    summary=Text("Add a column that is worked out from others.", "根据已有的列计算出新的一列。"),
    column_words=words_of,
    passes_columns=True,
    keywords="calculate formula multiply times revenue amount share 公式 乘 金额 占比 新增列",
    shape=_shape_of_compute,
    check=_check_compute,
    example={
        "table": "{{ orders }}",
        "name": "Revenue",
        "column": "Quantity",
        "operation": "multiply",
        "other": "Price",
    },
)
def table_compute(props: ComputeProps, step: Step) -> Table:
    from sayso.drivers.tables.steps import computed, with_formula

    if props.formula:
        return derive(step, props.table, with_formula, props.name, props.formula)
    return derive(
        step, props.table, computed, props.name, props.column or "", props.operation, props.other, props.value
    )


class SortProps(TableProps):
    column: Column = prop("Sort by", "排序依据")
    descending: bool = prop("Largest first", "从大到小", False)
    limit: PositiveInt | None = prop("Keep only the first", "只保留前几行", None)
    per: Columns = prop("Within each", "在每组内", [])
    keep_ties: bool = prop(
        "Keep ties",
        "保留并列",
        False,
        help=Text("Also keep rows that equal the last one.", "与最后一名相同的行也保留。"),
    )


@table_node(
    "table_sort",
    label=Text("Sort rows", "排序"),
    summary=Text("Order rows by a column, and optionally keep only the first few.", "按某一列排序，可只保留前几名。"),
    keywords="order top rank largest smallest highest lowest best 排名 前几 最高 最低 最多",
    shape=same_shape,
    example={"table": "{{ totals }}", "column": "Revenue", "descending": True, "limit": 10},
)
def table_sort(props: SortProps, step: Step) -> Table:
    from sayso.drivers.tables.steps import sorted_by

    return derive(step, props.table, sorted_by, props.column, props.descending, props.limit, props.per, props.keep_ties)


class DedupeProps(TableProps):
    columns: Columns = prop("Same in", "判断重复的列", [], help=Text("Empty: the whole row.", "留空则比较整行。"))
    keep: Literal["first", "last"] = prop(
        "Keep", "保留", "first", choices={"first": Text("The first", "第一条"), "last": Text("The last", "最后一条")}
    )


@table_node(
    "table_dedupe",
    label=Text("Remove duplicates", "去重"),
    summary=Text("Keep one of each set of rows that are the same.", "重复的行只保留一条。"),
    keywords="duplicate unique distinct deduplicate 重复 唯一",
    shape=same_shape,
    example={"table": "{{ orders }}", "columns": ["InvoiceNo"]},
)
def table_dedupe(props: DedupeProps, step: Step) -> Table:
    from sayso.drivers.tables.steps import deduplicated

    return derive(step, props.table, deduplicated, props.columns, props.keep)


class PickProps(TableProps):
    columns: Columns = prop(
        "Columns", "保留的列", [], help=Text("In this order. Empty: all.", "按此顺序排列；留空则全部保留。")
    )
    rename: dict[str, str] = prop("New names", "重命名", {})


def _shape_of_pick(site: Site) -> Shape:
    columns, rename = listed(site.node.props.get("columns")) or columns_of(site), site.node.props.get("rename") or {}
    if columns is None or not isinstance(rename, dict):
        return table_shape()
    return shape_with(*{str(rename.get(name, name)).lower(): rename.get(name, name) for name in columns}.values())


def _check_pick(site: Site) -> Iterator[Problem]:
    rename = site.node.props.get("rename")
    for name in rename if isinstance(rename, dict) else ():
        yield from site.missing_column(name, site.node.props["table"], "rename")


@table_node(
    "table_pick",
    label=Text("Pick columns", "选择列"),
    summary=Text("Keep some columns, in a chosen order and under new names.", "只保留部分列，可调整顺序和名称。"),
    keywords="select keep rename reorder columns 保留列 重命名 字段",
    shape=_shape_of_pick,
    check=_check_pick,
    example={"table": "{{ orders }}", "columns": ["Country", "Quantity"]},
)
def table_pick(props: PickProps, step: Step) -> Table:
    from sayso.drivers.tables.steps import picked

    return derive(step, props.table, picked, props.columns, props.rename)
