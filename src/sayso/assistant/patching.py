"""Changes to a raw document that leave every other node as it was, hand edits and positions included."""

import re
from collections.abc import Callable
from typing import Any

from sayso.assistant.outline import End, Ids, Raw, Step, connect, graphs_of, lay, nodes_of

OPTIONS = ("retry", "timeout_s", "on_error", "fallback", "once", "verify", "effect")


def find(document: Raw, id: str) -> tuple[Raw, Raw]:
    """The node and the graph that holds it. Raises KeyError."""
    for graph in graphs_of(document):
        for node in graph["nodes"]:
            if node["id"] == id:
                return node, graph
    raise KeyError(id)


def update(node: Raw, props: Raw, options: Raw | None = None) -> None:
    """None removes a prop or an option. A container keeps its body."""
    given = {
        name: value for name, value in props.items() if not (name == "body" and node["type"] in ("foreach", "loop"))
    }
    for target, changes in (
        (node.setdefault("props", {}), given),
        (node, {k: v for k, v in (options or {}).items() if k in OPTIONS}),
    ):
        for name, value in changes.items():
            if value is None:
                target.pop(name, None)
            else:
                target[name] = value


def insert_after(document: Raw, id: str, steps: list[Step], ids: Ids, label: str | None = None) -> None:
    node, graph = find(document, id)
    label = label or {"condition": "yes", "approval": "approved"}.get(node["type"])
    unlabelled = "approved" if node["type"] == "approval" else None
    cut = [edge for edge in graph.get("edges", []) if edge["from"] == id and edge.get("label", unlabelled) == label]
    _splice(graph, graph["nodes"].index(node) + 1, steps, [(id, label)], cut, [edge["to"] for edge in cut], ids)


def insert_before(document: Raw, id: str, steps: list[Step], ids: Ids) -> None:
    node, graph = find(document, id)
    cut = [edge for edge in graph.get("edges", []) if edge["to"] == id]
    _splice(
        graph, graph["nodes"].index(node), steps, [(edge["from"], edge.get("label")) for edge in cut], cut, [id], ids
    )


def insert_first(document: Raw, steps: list[Step], ids: Ids) -> None:
    targets = {edge["to"] for edge in document.get("edges", [])}
    _splice(document, 0, steps, [], [], [node["id"] for node in document["nodes"] if node["id"] not in targets], ids)


def _splice(
    graph: Raw, at: int, steps: list[Step], starts: list[End], cut: list[Raw], targets: list[str], ids: Ids
) -> None:
    added: Raw = {"nodes": [], "edges": [edge for edge in graph.get("edges", []) if edge not in cut]}
    ends = lay(added, steps, starts, ids)
    for target in targets:
        connect(added, ends, target)
    graph["nodes"][at:at] = added["nodes"]
    graph["edges"] = added["edges"]


def remove(document: Raw, id: str) -> None:
    """What named a removed table step names that step's own table instead."""
    node, graph = find(document, id)
    edges = graph.get("edges", [])
    graph["nodes"].remove(node)
    graph["edges"] = [edge for edge in edges if id not in (edge["from"], edge["to"])]
    starts = [(edge["from"], edge.get("label")) for edge in edges if edge["to"] == id]
    leaving = [edge for edge in edges if edge["from"] == id]
    main = [edge for edge in leaving if edge.get("label") not in ("no", "rejected", "timeout")] or leaving
    for edge in main:
        connect(graph, [start for start in starts if not _joins(graph, start, edge["to"])], edge["to"])
    for edge in leaving:
        # A side branch with no way left into it would otherwise start with the run.
        if edge not in main and not any(other["to"] == edge["to"] for other in graph["edges"]):
            _remove_branch(graph, edge["to"])
    props = node.get("props", {})
    source = (
        props.get("table") or next(iter(props.get("tables", {}).values()), None)
        if node["type"] != "table_append"
        else None
    )
    if named := re.fullmatch(r"\{\{ *(\w+) *\}\}", str(source)):
        redirect(document, id, named[1])


def _joins(graph: Raw, start: End, target: str) -> bool:
    return any((edge["from"], edge.get("label"), edge["to"]) == (*start, target) for edge in graph["edges"])


def _remove_branch(graph: Raw, id: str) -> None:
    following = [edge["to"] for edge in graph["edges"] if edge["from"] == id]
    graph["nodes"] = [node for node in graph["nodes"] if node["id"] != id]
    graph["edges"] = [edge for edge in graph["edges"] if edge["from"] != id]
    for target in following:
        if not any(edge["to"] == target for edge in graph["edges"]):
            _remove_branch(graph, target)


def downstream(document: Raw, id: str) -> set[str]:
    found, graph = {id}, find(document, id)[1]
    while more := {edge["to"] for edge in graph.get("edges", []) if edge["from"] in found} - found:
        found |= more
    return found - {id}


def redirect(document: Raw, old: str, new: str, only: set[str] | None = None) -> None:
    """Make nodes that name `old` name `new`."""
    name = re.compile(rf"(?<![\w.\"']){re.escape(old)}(?!\w)")

    def in_tags(text: str) -> str:
        return re.sub(r"\{\{.*?\}\}", lambda tag: name.sub(new, tag[0]), text)

    for node in nodes_of(document) if only is None else (find(document, id)[0] for id in only):
        for prop, value in node.get("props", {}).items():
            node["props"][prop] = name.sub(new, value) if prop == "expression" else map_text(value, in_tags)


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
