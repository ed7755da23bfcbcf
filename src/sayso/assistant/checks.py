"""Acceptance checks that follow from a workflow's steps, such as that a grouping loses nothing."""

import re
from collections.abc import Iterator

from sayso.assistant.inventory import compact
from sayso.assistant.outline import Raw
from sayso.text import Text


def derived(document: Raw) -> list[Raw]:
    return [{"name": str(name), "expect": expect} for name, expect in _checks(document)]


def refresh(before: Raw, after: Raw) -> None:
    """Replace the checks that followed from `before`, unless the person had dropped them. Their own stay."""
    old = {expect for _, expect in _checks(before)}
    held = after.get("checks", [])
    own = [check for check in held if check.get("expect") not in old]
    if len(own) < len(held) or not old:
        expected = {check.get("expect") for check in own}
        checks = own + [check for check in derived(after) if check["expect"] not in expected]
        if checks or held:
            after["checks"] = checks


def _checks(document: Raw) -> Iterator[tuple[Text, str]]:
    # Behind a branch a step may be skipped, and then has nothing to check.
    forks = {edge["from"] for edge in document.get("edges", []) if edge.get("label")}
    for node in document["nodes"]:
        if node["id"] in forks:
            return
        id, props = node["id"], node.get("props", {})
        if not (source := re.fullmatch(r"\{\{ *(\w+) *\}\}", str(props.get("table")))):
            continue
        table, column, function = source[1], props.get("column"), props.get("function", "sum")
        if node["type"] == "table_group" and function == "sum" and column and "{{" not in column:
            yield (
                Text(f"The totals of {column} equal the source's", f"{column} 的合计与源数据一致"),
                f"(({id} | total({compact(props.get('name') or column)})) - ({table} | "
                f"total({compact(column)}))) | abs < 0.005",
            )
        elif node["type"] == "table_group" and function == "count" and not column:
            yield (
                Text("The counts add up to the source's rows", "各组行数之和等于源数据行数"),
                f"{id} | total({compact(props.get('name') or 'count')}) == {table}.count",
            )
        elif node["type"] == "table_sort" and isinstance(limit := props.get("limit"), int) and not props.get("per"):
            yield (
                Text(f"There are {limit} rows, or all if fewer", f"结果为 {limit} 行（不足则为全部）"),
                f"{id}.count == [{limit}, {table}.count] | min",
            )
        elif node["type"] == "table_join" and props.get("keep", "all") == "all":
            yield Text("Matching neither adds nor loses rows", "关联后行数不变"), f"{id}.count == {table}.count"
