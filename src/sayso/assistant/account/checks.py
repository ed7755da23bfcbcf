"""Acceptance checks, each of which holds a run to something that the request said."""

import re
from collections.abc import Collection, Iterator

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.inspect.workspace import compact
from sayso.flow.editing import Json
from sayso.text import Text


def refresh(before: Json | None, after: Json, asked_for: Collection[str]) -> None:
    """Checks for the nodes that were asked for replace those that followed from `before`. The person's own stay."""
    old = {expect: id for id, _, expect in _checks(before or {"nodes": []})}
    held = after.get("checks", [])
    own = [check for check in held if check.get("expect") not in old]
    wanted = {*asked_for, *(old[check["expect"]] for check in held if check not in own)}
    taken = {check.get("expect") for check in own}
    derived = [{"name": str(name), "expect": e} for id, name, e in _checks(after) if id in wanted and e not in taken]
    if own or derived or held:
        after["checks"] = own + derived


def _checks(document: Json) -> Iterator[tuple[str, Text, str]]:
    # Behind a branch a step may be skipped, and then has nothing to check.
    forks = {edge["from"] for edge in document.get("edges", []) if edge.get("label")}
    for node in document["nodes"]:
        if node["id"] in forks:
            return
        yield from ((node["id"], name, expect) for name, expect in _checks_of(node))


def _checks_of(node: Json) -> Iterator[tuple[Text, str]]:
    id, props = node["id"], node.get("props", {})
    if node["type"] == "table_query" and isinstance(tree := sql.parse(str(props.get("sql"))), exp.Select):
        for star in (each for each in tree.expressions if isinstance(each, exp.Star)):
            for name in (column.name for column in star.args.get("except_") or []):
                yield Text(f"{name} is left out", f"不含 {name}"), f"{compact(name)} not in {id}.columns"
    if not (source := re.fullmatch(r"\{\{ *(\w+) *\}\}", str(props.get("table")))):
        return
    table, column, function = source[1], props.get("column"), props.get("function", "sum")
    if node["type"] == "table_group" and function == "sum" and column and "{{" not in column:
        yield (
            Text(f"The totals of {column} equal those of the rows used", f"{column} 的合计与所用的行一致"),
            f"(({id} | total({compact(props.get('name') or column)})) - ({table} | "
            f"total({compact(column)}))) | abs < 0.005",
        )
    elif node["type"] == "table_group" and function == "count" and not column:
        yield (
            Text("The counts add up to the rows used", "各组行数之和等于所用的行数"),
            f"{id} | total({compact(props.get('name') or 'count')}) == {table}.count",
        )
    elif node["type"] == "table_sort" and isinstance(limit := props.get("limit"), int):
        if not (props.get("per") or props.get("keep_ties")):
            yield (
                Text(f"There are {limit} rows, or all if fewer", f"结果为 {limit} 行（不足则为全部）"),
                f"{id}.count == [{limit}, {table}.count] | min",
            )
    elif node["type"] == "table_join" and props.get("keep", "all") == "all":
        yield Text("Matching neither adds nor loses rows", "关联后行数不变"), f"{id}.count == {table}.count"
    elif (
        node["type"] == "table_pick" and isinstance(columns := props.get("columns"), list) and "{{" not in str(columns)
    ):
        shown = [props.get("rename", {}).get(each, each) for each in columns]
        listed = ", ".join(shown)
        yield (
            Text(f"Only these columns are given: {listed}", f"只含这些列：{listed}"),
            f"{id}.columns | list == {compact(shown)}",
        )
