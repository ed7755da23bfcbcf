"""A document in a person's words. These are made from the nodes, so they cannot promise what the nodes do not do."""

import re
from collections.abc import Iterator
from typing import Any

from sayso.assistant.inventory import compact
from sayso.assistant.outline import Raw, nodes_of
from sayso.errors import RequestError
from sayso.flow.declaration import Catalog, NodeType
from sayso.flow.document import Effect, Graph
from sayso.text import Text

NOT_RUN = Text("It has not been run.", "尚未运行过。")

_GAP = re.compile(r"""\{\{ *gap\(["'](.*?)["']\) *\}\}""")
_BRANCHES = {
    "yes": Text("If so:", "如果是："),
    "no": Text("If not:", "如果不是："),
    "rejected": Text("If it is rejected:", "如果被拒绝："),
    "default": Text("Otherwise:", "其他情况："),
}
_SENTENCES = {
    "excel_read": Text("Read the table", "读取表格"),
    "excel_write": Text("Save it as {path}", "保存为 {path}"),
    "table_filter": Text("Keep the rows where {column}: {operator} {value}", "保留这些行：{column} {operator} {value}"),
    "table_compute": Text("Add the column {name} = {formula}", "新增一列 {name} = {formula}"),
    "table_query": Text("Query the table: {sql}", "查询表格：{sql}"),
    "table_pick": Text("Keep the columns {columns}", "保留这些列：{columns}"),
    "table_join": Text("Match the tables by {column}", "按 {column} 关联两张表"),
    "condition": Text("Check: {expression}{question}", "判断：{expression}{question}"),
    "foreach": Text("For each item of {items}:", "对 {items} 中的每一项："),
    "approval": Text("Wait for approval: {title}", "等待审批：{title}"),
    "agent": Text("Ask the AI: {prompt}", "请 AI 处理：{prompt}"),
    "extract": Text("Have the AI pick out {fields}", "请 AI 提取 {fields}"),
    "message_send": Text("Send a message to {channel}", "向 {channel} 发送消息"),
}
_FUNCTIONS = {
    "sum": Text("Add up {}", "对 {} 求和"),
    "average": Text("Average {}", "求 {} 的平均值"),
    "count": Text("Count the rows", "统计行数"),
    "count_distinct": Text("Count the different values of {}", "统计不同 {} 的个数"),
    "min": Text("Take the lowest {}", "取 {} 的最小值"),
    "max": Text("Take the highest {}", "取 {} 的最大值"),
    "median": Text("Take the median of {}", "取 {} 的中位数"),
}


class _Shown(dict[str, str]):
    def __missing__(self, _: str) -> str:
        return ""


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(_shown(each.get("name", each) if isinstance(each, dict) else each) for each in value)
    text = value if isinstance(value, str) else compact(value)
    return re.sub(r"\{\{ *(.*?) *\}\}", r"\1", _GAP.sub("(?)", text)).split("\n\n")[0][:300]


def _choice(type: NodeType, name: str, value: Any) -> str:
    labels = type.props.model_json_schema()["properties"].get(name, {}).get("x-choices", {})
    return str(Text(**labels[value])).lower() if isinstance(value, str) and value in labels else _shown(value)


def sentence(catalog: Catalog, node: Raw) -> str:
    name, raw = node["type"], node.get("props", {})
    if name not in catalog:
        return str(name)
    props = _Shown({key: _choice(catalog[name], key, value) for key, value in raw.items() if key != "body"})
    if name == "trigger_schedule":
        return _when(raw)
    if name == "http_request":
        method, url = str(raw.get("method", "GET")).upper(), props["url"]
        return str(
            Text(f"Fetch {url}", f"读取 {url}")
            if method == "GET"
            else Text(f"{method} to {url}", f"向 {url} 发送 {method} 请求")
        )
    if name == "table_group":
        figures = [each for each in [raw, *raw.get("also", [])] if isinstance(each, dict)]
        what = "; ".join(
            str(_FUNCTIONS.get(str(f.get("function", "sum")), "{}")).format(_shown(f.get("column", "")))
            for f in figures
        )
        by = props["by"] + (f" ({props['period']})" if props["period"] else "")
        return str(Text(f"{what} per {by}", f"按 {by} {what}")) if by else what
    if name == "table_sort":
        order = Text("highest first", "从高到低") if raw.get("descending") else Text("lowest first", "从低到高")
        limit, per = props["limit"], props["per"]
        kept = (
            Text(f", and keep {limit}{per and ' per ' + per}", f"，{per and '每个 ' + per + ' '}保留前 {limit} 行")
            if limit
            else ""
        )
        return str(Text(f"Sort by {props['column']}, {order}{kept}", f"按 {props['column']} {order}排序{kept}"))
    if name in _SENTENCES:
        return str(_SENTENCES[name]).format_map(props).strip()
    details = [value for key, value in props.items() if key not in ("table", "tables", "code") and value][:3]
    return ": ".join(filter(None, [str(catalog[name].label), ", ".join(details)]))


def _when(props: Raw) -> str:
    from sayso.service import schedules

    try:
        preview = schedules.preview(props)
    except RequestError:
        return str(Text("On a schedule", "定时"))
    return preview.words


def steps(catalog: Catalog, graph: Raw, tasks: dict[str, str], depth: int = 0) -> Iterator[tuple[str, int, str]]:
    """Each line of a plan: its words, its indent and its node type."""
    bare = Graph.model_validate(
        {"nodes": [{"id": n["id"], "type": n["type"]} for n in graph["nodes"]], "edges": graph.get("edges", [])}
    )
    guards = bare.topology.guards(lambda edge: edge.label)
    exits = {id: {edge.label for edge in edges} for id, edges in bare.topology.outgoing.items()}
    shown: list[tuple[str, str]] = []
    for node in graph["nodes"]:
        if node["type"] in ("input", "output"):
            continue
        ways = [
            (fork, min(labels))
            for fork, labels in guards.get(node["id"], {}).items()
            if len(labels) == 1 and labels != {"approved"} and exits[fork]
        ]
        for level, way in enumerate(ways):
            if shown[level : level + 1] != [way]:
                shown[level:] = [way]
                yield str(_BRANCHES.get(way[1], f"{way[1]}:")), depth + level, ""
        shown = ways
        words = sentence(catalog, node)
        # A task's words are the model's, so what it does outside is also said in ours.
        if task := tasks.get(node["id"]):
            words = f"{task} ({words})" if is_outward(catalog, node) else task
        yield words, depth + len(ways), node["type"]
        if isinstance(body := node.get("props", {}).get("body"), dict) and "nodes" in body:
            yield from steps(catalog, body, tasks, depth + len(ways) + 1)


def is_outward(catalog: Catalog, node: Raw) -> bool:
    """Whether the node may change anything but the run's own files."""
    type, props = catalog.get(node["type"]), node.get("props", {})
    if type is None or type.effect_at_run or node["type"] == "subflow" or props.get("tools") or props.get("agent"):
        return True
    return not type.may_rehearse(type.default_effect(props), props) or node.get("effect") == Effect.IRREVERSIBLE


def effects(catalog: Catalog, document: Raw) -> list[str]:
    found = [sentence(catalog, node) for node in nodes_of(document) if is_outward(catalog, node)]
    if any(node["type"].startswith(("browser_", "desktop_", "android_")) for node in nodes_of(document)):
        from sayso.service.browser.pages import PERMISSION

        found.append(str(PERMISSION))
    return found


def outputs(document: Raw) -> list[str]:
    written = ("excel_write", "report", "chart", "file_write", "file_zip", "excel_fill", "browser_screenshot")
    files = [
        _shown(node.get("props", {}).get("path", node["type"]))
        for node in nodes_of(document)
        if node["type"] in written
    ]
    has_result = any(node["type"] == "output" for node in document["nodes"])
    return files or [str(Text("The result, shown with the run", "结果（显示在运行记录中）"))] * has_result


def gaps(document: Raw) -> list[str]:
    return list(dict.fromkeys(_GAP.findall(compact(document["nodes"]).replace('\\"', '"'))))


def unverified(catalog: Catalog, document: Raw) -> list[Text]:
    """What passing the checker does not show."""
    found = [NOT_RUN]
    for node in nodes_of(document):
        words, type = sentence(catalog, node), catalog.get(node["type"])
        if node["type"] == "trigger_schedule":
            found.append(Text("The schedule stays off until you turn it on.", "定时需要你手动开启后才会生效。"))
        elif is_outward(catalog, node):
            found.append(
                Text(f"Not tried, and a rehearsal will not try it: {words}", f"未经尝试，演练也不会执行：{words}")
            )
        elif node["type"] == "http_request":
            found.append(
                Text(
                    f"The reply may differ from what later steps expect: {words}",
                    f"返回内容可能与后续步骤的预期不同：{words}",
                )
            )
        elif type and type.family == "models":
            found.append(Text(f"A model's answer can be wrong: {words}", f"模型的回答可能有误：{words}"))
    if not document.get("checks"):
        found.append(Text("No check tests the result.", "没有用于核对结果的检查。"))
    return found
