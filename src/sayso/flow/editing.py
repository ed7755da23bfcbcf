"""Changes to a document as it is stored. Every other node stays as it was, hand edits and positions included."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sayso.flow.declaration import Catalog
from sayso.flow.props import Kind
from sayso.flow.tags import cut
from sayso.flow.templates import is_template

Json = dict[str, Any]


class Exit(NamedTuple):
    """Where a next node attaches: a node, and the label of the edge from it."""

    node: str
    label: str | None = None


class Fragment(NamedTuple):
    """Nodes to insert, with the edges among them, the nodes that begin them and the ways out."""

    nodes: list[Json]
    edges: list[Json]
    entries: list[str]
    exits: list[Exit]


def graphs_of(graph: Json) -> Iterator[Json]:
    """A graph and every body inside it."""
    yield graph
    for node in graph.get("nodes", []):
        if node.get("type") in ("foreach", "loop") and isinstance(body := node.get("props", {}).get("body"), dict):
            yield from graphs_of(body)


def nodes_of(graph: Json) -> Iterator[Json]:
    return (node for inner in graphs_of(graph) for node in inner.get("nodes", []))


def find(document: Json, id: str) -> tuple[Json, Json]:
    """The node and the graph that holds it. Raises KeyError."""
    for graph in graphs_of(document):
        for node in graph.get("nodes", []):
            if node["id"] == id:
                return node, graph
    raise KeyError(id)


def downstream(document: Json, id: str) -> set[str]:
    """The nodes that follow it, with those in their bodies."""
    found, graph = {id}, find(document, id)[1]
    while more := {edge["to"] for edge in graph.get("edges", []) if edge["from"] in found} - found:
        found |= more
    return {node["id"] for node in nodes_of({"nodes": [n for n in graph["nodes"] if n["id"] in found - {id}]})}


def upstream(document: Json, id: str) -> list[Json]:
    """The nodes that it follows, in its own graph and in those around it."""
    return [node for node in nodes_of(document) if id in downstream(document, node["id"])]


def fields_of(nodes: Iterable[Json]) -> list[Json]:
    """The fields that the input nodes among these declare, as far as they can be read."""
    lists = ((node.get("props") or {}).get("fields") for node in nodes if node.get("type") == "input")
    fields = (field for each in lists if isinstance(each, list) for field in each)
    return [field for field in fields if isinstance(field, dict) and "name" in field]


def connect(graph: Json, exits: Sequence[Exit], targets: Sequence[str]) -> None:
    edges = graph.setdefault("edges", [])
    for source, label in exits:
        for target in targets:
            if (edge := {"from": source, "to": target} | ({"label": label} if label else {})) not in edges:
                edges.append(edge)


def insert_after(document: Json, catalog: Catalog, after: Exit, fragment: Fragment) -> None:
    node, graph = find(document, after.node)
    leaving = [e for e in graph.get("edges", []) if e["from"] == after.node and _label(catalog, node, e) == after.label]
    _splice(graph, graph["nodes"].index(node) + 1, fragment, leaving, [after], [edge["to"] for edge in leaving])


def insert_before(document: Json, id: str, fragment: Fragment) -> None:
    node, graph = find(document, id)
    arriving = [edge for edge in graph.get("edges", []) if edge["to"] == id]
    _splice(graph, graph["nodes"].index(node), fragment, arriving, _sources(arriving), [id])


def insert_first(document: Json, fragment: Fragment) -> None:
    targets = {edge["to"] for edge in document.get("edges", [])}
    _splice(document, 0, fragment, [], [], [node["id"] for node in document["nodes"] if node["id"] not in targets])


def _splice(graph: Json, at: int, fragment: Fragment, old: list[Json], exits: list[Exit], targets: list[str]) -> None:
    if not fragment.nodes:
        return
    graph["nodes"][at:at] = fragment.nodes
    graph["edges"] = [edge for edge in graph.get("edges", []) if edge not in old]
    connect(graph, exits, fragment.entries)
    graph["edges"] += fragment.edges
    connect(graph, fragment.exits, targets)


def _sources(edges: list[Json]) -> list[Exit]:
    return [Exit(edge["from"], edge.get("label")) for edge in edges]


def _label(catalog: Catalog, node: Json, edge: Json) -> str | None:
    branches = catalog[node["type"]].branches if node["type"] in catalog else None
    return edge.get("label") or (branches.unlabelled if branches else None)


def remove(document: Json, catalog: Catalog, id: str, keep: str | None = None) -> None:
    """Take a node out and join its neighbours.

    What a branching node guards goes with it, except on the branch `keep`. Otherwise it would now always run.
    """
    node, graph = find(document, id)
    edges = graph.get("edges", [])
    arriving = [edge for edge in edges if edge["to"] == id]
    leaving = {_label(catalog, node, edge) for edge in edges if edge["from"] == id}
    reached = {label: _reached(catalog, node, graph, label) for label in leaving}
    kept = set().union(*(reached.get(label, set()) for label in (None, keep)))
    if len(reached) > 1:
        kept |= set.intersection(*reached.values())
    gone = {id}
    for _ in graph["nodes"]:
        guarded = set().union(*reached.values()) - kept
        gone |= {each for each in guarded if all(edge["from"] in gone for edge in edges if edge["to"] == each)}
    onward = [edge["to"] for edge in edges if edge["from"] in gone and edge["to"] in kept]
    graph["nodes"] = [each for each in graph["nodes"] if each["id"] not in gone]
    graph["edges"] = [edge for edge in edges if not {edge["from"], edge["to"]} & gone]
    later = set().union(*(downstream(graph, target) for target in onward))
    connect(graph, _sources(arriving), [target for target in onward if target not in later])
    for each in nodes_of(document):
        if isinstance(each.get("readers"), list):
            each["readers"] = [reader for reader in each["readers"] if reader not in gone]


def _reached(catalog: Catalog, node: Json, graph: Json, label: str | None) -> set[str]:
    edges = graph["edges"]
    found = {edge["to"] for edge in edges if edge["from"] == node["id"] and _label(catalog, node, edge) == label}
    while more := {edge["to"] for edge in edges if edge["from"] in found} - found:
        found |= more
    return found


def redirect(document: Json, catalog: Catalog, old: str, new: str, only: Collection[str] | None = None) -> None:
    """Make the checks, and all nodes or `only` these, name `new` wherever they name `old`."""

    def in_template(source: str) -> str:
        return "".join(piece if isinstance(piece, str) else _renamed(piece, old, new) for piece in cut(source))

    def in_expression(source: str) -> str:
        return in_template(source) if is_template(source) else in_template("{{ " + source + " }}")[3:-3]

    def in_step(step: Json) -> None:
        specs = catalog[step["type"]].specs if step.get("type") in catalog else {}
        for name, value in step.get("props", {}).items():
            if name in specs and Kind.EXPRESSION in specs[name].kinds:
                step["props"][name] = map_text(value, in_expression)
            elif name in specs and specs[name].is_template:
                step["props"][name] = map_text(value, in_template)
        if "expect" in step:
            step["expect"] = map_text(step["expect"], in_expression)

    for node in (node for node in nodes_of(document) if only is None or node["id"] in only):
        for step in (node, node.get("verify"), node.get("undo")):
            if isinstance(step, dict):
                in_step(step)
        node |= {name: map_text(node[name], in_template) for name in ("once", "fallback") if name in node}
    for check in document.get("checks", []):
        in_step(check)


def _renamed(tokens: list[str], old: str, new: str) -> str:
    bare = ["", *(token.strip() for token in tokens), ""]
    # After these it is a field, a filter or a test; before "=" it is an argument.
    return "".join(
        token.replace(old, new) if word == old and before not in (".", "|", "is") and after != "=" else token
        for token, before, word, after in zip(tokens, bare, bare[1:], bare[2:], strict=False)
    )


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
