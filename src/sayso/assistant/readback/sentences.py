"""A step in a person's words. They are made from the node, so they cannot promise what the node does not do."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from sayso.assistant.conditions import conditions_in
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.readback.conditions import (
    AND,
    OR,
    condition_words,
    expression_words,
    order_words,
    plain,
    query_words,
)
from sayso.errors import RequestError
from sayso.flow.declaration import Catalog, NodeType
from sayso.flow.editing import Json
from sayso.text import Text

GAP = re.compile(r"""\{\{ *gap\(["'](.*?)["']\) *\}\}""")

# Each prop in words. One that is not given is empty.
_Shown = defaultdict[str, str]

_LONGEST_VALUE = 300
_SENTENCES = {
    "excel_read": Text("Read the table", "读取表格"),
    "excel_write": Text("Save it as {path}", "保存为 {path}"),
    "table_append": Text("Put the tables one under another", "把几张表上下合并"),
    "table_compute": Text("Add the column {name} = {formula}", "新增一列 {name} = {formula}"),
    "table_pick": Text("Keep the columns {columns}", "保留这些列：{columns}"),
    "table_join": Text("Match the tables by {column}, and keep {keep}", "按 {column} 关联两张表，保留{keep}"),
    "docx_fill": Text("Fill in the Word template, and save it as {path}", "填写 Word 模板，保存为 {path}"),
    "pdf_fill": Text("Fill in the PDF form, and save it as {path}", "填写 PDF 表单，保存为 {path}"),
    "excel_fill": Text("Put the rows into the template, and save it as {path}", "把数据填入模板，保存为 {path}"),
    "foreach": Text("For each one:", "对其中每一项："),
    "approval": Text("Wait for approval: {title}", "等待审批：{title}"),
    "agent": Text("Ask the AI: {prompt}", "请 AI 处理：{prompt}"),
    "extract": Text("Have the AI pick out {fields}", "请 AI 提取 {fields}"),
    "message_send": Text("Send a message to {channel} {to}", "向 {channel} {to} 发送消息"),
}
_FUNCTIONS = {
    "sum": Text("Add up {}", "对 {} 求和"),
    "average": Text("Average {}", "求 {} 的平均值"),
    "count": Text("Count the rows where {} is not empty", "统计 {} 不为空的行数"),
    "count_distinct": Text("Count the different values of {}", "统计不同 {} 的个数"),
    "min": Text("Take the lowest {}", "取 {} 的最小值"),
    "max": Text("Take the highest {}", "取 {} 的最大值"),
    "median": Text("Take the median of {}", "取 {} 的中位数"),
}


def shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(shown(each.get("name", each) if isinstance(each, dict) else each) for each in value)
    text = value if isinstance(value, str) else compact(value)
    return plain(GAP.sub("(?)", text)).split("\n\n")[0][:_LONGEST_VALUE]


def sentence(catalog: Catalog, node: Json) -> str:
    name, raw = node["type"], node.get("props", {})
    if name not in catalog:
        return str(name)
    written = raw | {"keep": raw.get("keep", "all")} if name == "table_join" else raw
    props = defaultdict(str, {key: _choice(catalog[name], key, each) for key, each in written.items() if key != "body"})
    if name in _MADE:
        return str(_MADE[name](raw, props))
    if name in _SENTENCES:
        return " ".join(str(_SENTENCES[name]).format_map(props).split())
    details = [value for key, value in props.items() if key not in ("table", "tables", "other", "code") and value][:3]
    return ": ".join(filter(None, [str(catalog[name].label), ", ".join(details)]))


def _choice(type: NodeType, name: str, value: Any) -> str:
    labels = type.props.model_json_schema()["properties"].get(name, {}).get("x-choices", {})
    return str(Text(**labels[value])).lower() if isinstance(value, str) and value in labels else shown(value)


def _schedule(raw: Json, _: _Shown) -> Text | str:
    from sayso.service import schedules

    try:
        return schedules.preview(raw).words
    except RequestError:
        return Text("On a schedule", "定时")


def _request(raw: Json, props: _Shown) -> Text:
    method, url = str(raw.get("method", "GET")).upper(), props["url"]
    if method == "GET":
        return Text(f"Fetch {url}", f"读取 {url}")
    return Text(f"{method} to {url}", f"向 {url} 发送 {method} 请求")


def _filter(raw: Json, _: _Shown) -> Text:
    conditions = conditions_in({"type": "table_filter", "props": raw})
    words = str(OR if raw.get("match") == "any" else AND).join(map(condition_words, conditions))
    return Text(f"Keep the rows where {words}", f"保留这些行：{words}")


def _condition(raw: Json, props: _Shown) -> Text:
    words = props["question"] or expression_words(GAP.sub("(?)", str(raw.get("expression"))))
    return Text(f"Check whether {words}", f"判断：{words}")


def _figure(raw: Json) -> str:
    function, column = str(raw.get("function", "sum")), shown(raw.get("column") or "")
    counts_rows = function == "count" and not column
    return str(Text("Count the rows", "统计行数") if counts_rows else _FUNCTIONS.get(function, "{}")).format(column)


def _totals(raw: Json, props: _Shown) -> Text | str:
    what = "; ".join(_figure(each) for each in [raw, *raw.get("also", [])] if isinstance(each, dict))
    by = props["by"] + (f" ({props['period']})" if props["period"] else "")
    return Text(f"{what} per {by}", f"按 {by} {what}") if by else what


def _ranking(raw: Json, props: _Shown) -> Text:
    order, limit, per = order_words(bool(raw.get("descending"))), props["limit"], props["per"]
    ties = Text(", with any ties", "（含并列）") if raw.get("keep_ties") else ""
    kept = Text(
        f", and keep {limit}{per and ' per ' + per}{ties}", f"，{per and '每个 ' + per + ' '}保留前 {limit} 行{ties}"
    )
    return Text(
        f"Sort by {props['column']}, {order}{limit and kept}", f"按 {props['column']} {order}排序{limit and kept}"
    )


def _reconciling(_: Json, props: _Shown) -> Text:
    compared = (name for name in ("amount", "date", "name", "reference") if props[name])
    pairs = ", ".join(f"{props[name]} ↔ {props['other_' + name] or props[name]}" for name in compared)
    words = Text(f"Reconcile the tables by {pairs}", f"按 {pairs} 对账")
    if amount := props["tolerance"]:
        words = Text(f"{words.en}; amounts may differ by {amount}", f"{words.zh}，金额允许相差 {amount}")
    if days := props["date"] and (props["days"] or "30"):
        words = Text(f"{words.en}; dates may differ by {days} days", f"{words.zh}，日期允许相差 {days} 天")
    return words


_MADE: dict[str, Callable[[Json, _Shown], Text | str]] = {
    "trigger_schedule": _schedule,
    "http_request": _request,
    "table_filter": _filter,
    "table_query": lambda raw, _: query_words(GAP.sub("(?)", str(raw.get("sql", "")))),
    "condition": _condition,
    "table_group": _totals,
    "table_sort": _ranking,
    "table_reconcile": _reconciling,
}
