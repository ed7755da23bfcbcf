"""Whether a field of the source reaches a step unchanged, followed back through the steps that feed it."""

import re
from typing import Any

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.words import key, name_stems
from sayso.errors import StepError
from sayso.flow.editing import Json, nodes_of
from sayso.flow.templates import references, templates_in

_WHOLE = ("rows", "body")
_PASSES_ALL = (
    "table_filter",
    "table_sort",
    "table_dedupe",
    "table_compute",
    "table_join",
    "table_append",
    "set_var",
    "merge",
)


def is_meant(field: str, name: str) -> bool:
    return key(field) == key(name) or name_stems(field) == name_stems(name)


def carried_as(document: Json, value: Any, field: str, depth: int = 0) -> set[str]:
    """The names under which the field's own cells are in this prop's value."""
    found: set[str] = set()
    nodes = list(nodes_of(document))
    for source in templates_in(value) if depth <= len(nodes) else ():
        try:
            named = references(re.sub(r"\S+ is mapping", "true", source))
        except StepError:
            continue
        for each in named:
            items = (n for n in nodes if n["type"] == "foreach" and n["props"].get("as", "item") == each.root)
            if loop := next(items, None):
                names = carried_as(document, loop["props"].get("items"), field, depth + 1)
            else:
                node = next((n for n in nodes if n["id"] == each.root), None)
                names = _given_by(document, node, field, depth + 1) if node else set()
            picked = next((name for name in each.fields if name not in _WHOLE), None)
            found |= {name for name in names if picked is None or is_meant(name, picked)}
    return found


def _given_by(document: Json, node: Json, field: str, depth: int) -> set[str]:
    props = node.get("props", {})
    if not node["type"].startswith("table_") and node["type"] not in _PASSES_ALL:
        return set() if node["type"] in ("function", "agent", "extract", "approval") else {field}
    names = carried_as(document, [props.get(name) for name in ("table", "tables", "other", "values")], field, depth)
    if node["type"] in _PASSES_ALL:
        return names
    if node["type"] == "table_query":
        return _selected(sql.parse(str(props.get("sql"))), names)
    kept = props.get("columns" if node["type"] == "table_pick" else "by") or (
        names if node["type"] == "table_pick" else []
    )
    return {props.get("rename", {}).get(column, column) for column in kept if any(is_meant(n, column) for n in names)}


def _selected(tree: exp.Expr | None, names: set[str]) -> set[str]:
    if not isinstance(tree, exp.Select):
        return names
    found = set()
    for each in tree.expressions:
        if each.is_star and (star := each.find(exp.Star)):
            reworked = (part for part in star.args.get("replace") or [] if not sql.bare_column(part.unalias()))
            changed = [part.alias_or_name for part in (*(star.args.get("except_") or []), *reworked)]
            found |= {name for name in names if not any(is_meant(name, column) for column in changed)}
        elif (column := sql.bare_column(each.unalias())) and any(is_meant(name, column.name) for name in names):
            found.add(each.alias_or_name)
    return found
