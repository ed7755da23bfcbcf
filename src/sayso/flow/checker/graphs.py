"""Checks of a graph as a whole: ids, edges, branches, shared state and outputs."""

from collections.abc import Iterator
from functools import cache

from sayso.errors import Problem
from sayso.flow.checker.nodes import check_node, note_if_unconfigured
from sayso.flow.checker.references import check_template
from sayso.flow.checker.sites import Findings, Level, NodeSite
from sayso.flow.declaration import SCREEN_FAMILIES, Catalog
from sayso.flow.document import MAX_NESTING, Document, Edge, Graph, Node
from sayso.flow.inputs import input_fields
from sayso.flow.reading import read_graph
from sayso.flow.shapes import SCALAR, UNKNOWN, object_shape
from sayso.flow.templates import as_template
from sayso.flow.titles import title_of
from sayso.flow.topology import Guards, exclusive
from sayso.flow.when import RUN_NAMES
from sayso.text import Text, suggest

Bodies = dict[int, Graph]
_END = Node.model_construct(id="result", type="output")


def check_document(document: Document, findings: Findings) -> None:
    bodies: Bodies = {}
    _read_bodies(document, 0, bodies, findings)
    names = {
        "input": object_shape({field.name: field.shape for field in input_fields(document)}),
        "run": object_shape(dict.fromkeys(RUN_NAMES, SCALAR)),
    }
    level = Level(document, None, names)
    _check_level(level, bodies, findings)
    end = NodeSite(_END, level, findings, is_last=True)
    if document.notify:
        note_if_unconfigured(end, "channel", document.notify, "notify")
    for check in document.checks:
        for problem in check_template(end, as_template(check.expect), "checks", extra={"result": UNKNOWN}):
            where = Text(f'In the check "{check.name}":', f"检查“{check.name}”中：")
            findings.problems.append(Problem(problem.code, None, where + problem.message, "checks"))


def _read_bodies(graph: Graph, depth: int, bodies: Bodies, findings: Findings) -> None:
    """Ids are unique across the whole document, so every body is read before any is checked."""
    for node in graph.nodes:
        if node.id in findings.nodes:
            message = Text(
                f'Two nodes have the id "{node.id}". Rename one.', f"有两个节点的 id 都是“{node.id}”，请改掉一个。"
            )
            findings.problems.append(Problem("DUPLICATE_ID", node.id, message))
        findings.nodes[node.id] = node
        type = findings.catalog.get(node.type)
        if not (type and type.is_container and isinstance(node.props.get("body"), dict)):
            continue
        if depth == MAX_NESTING:
            message = Text(
                f"Containers nest deeper than the limit of {MAX_NESTING}. Move this one into a sub-flow.",
                f"容器嵌套超过 {MAX_NESTING} 层的上限。请把它移到子流程。",
            )
            findings.problems.append(Problem("BAD_DOCUMENT", node.id, message))
            continue
        bodies[id(node)] = read_graph(Graph, node.props["body"], node.id, findings.problems)
        _read_bodies(bodies[id(node)], depth + 1, bodies, findings)


def _written(node: Node, bodies: Bodies) -> set[str]:
    """The shared names that a node writes. A loop keeps its body's writes; a foreach does not."""
    names = {node.publish} if node.publish else set()
    if node.type == "set_var" and isinstance(node.props.get("values"), dict):
        names |= set(node.props["values"])
    if node.type == "loop" and id(node) in bodies:
        names = names.union(*(_written(inner, bodies) for inner in bodies[id(node)].nodes))
    return names


def _check_level(level: Level, bodies: Bodies, findings: Findings) -> None:
    topology = level.graph.topology
    for id_, position in topology.position.items():
        for name in _written(topology.nodes[id_], bodies):
            level.writers[name] = level.writers.get(name, 0) | 1 << position
    findings.problems += _check_edges(level, findings)
    for node in sorted(level.graph.nodes, key=lambda node: topology.position.get(node.id, len(topology.order))):
        site = findings.sites[node.id] = NodeSite(node, level, findings)
        findings.problems += check_node(site)
        if level.container and site.type and site.type.family == "start" and node.type != "output":
            message = Text("This node cannot stand inside a body. Move it out.", "此节点不能放在循环体内，请移到外面。")
            findings.problems.append(site.problem("BAD_DOCUMENT", message))
        if id(node) in bodies:
            _check_body(site, bodies)
    findings.problems += _check_rivals(level, findings)


def _check_body(site: NodeSite, bodies: Bodies) -> None:
    node, findings = site.node, site.findings
    names = {"index": SCALAR, "previous": UNKNOWN}
    if node.type == "foreach":
        alias = str(node.props.get("as", "item"))
        columns = site.shape(node.props.get("items")).columns
        names[alias] = UNKNOWN if columns is None else object_shape(dict.fromkeys(columns, UNKNOWN))
        if alias in findings.nodes:
            message = Text(f'"{alias}" is also a node\'s id. Choose another.', f"“{alias}”与节点 id 重名，请换一个。")
            findings.problems.append(site.problem("BAD_PROP", message, "as"))
    level = Level(bodies[id(node)], site, names)
    _check_level(level, bodies, findings)
    if node.type == "loop" and isinstance(until := node.props.get("until"), str) and until.strip():
        after_body = NodeSite(node, Level(Graph(nodes=[]), site, names, carried=frozenset(level.writers)), findings)
        findings.problems += check_template(after_body, as_template(until), "until", extra={"result": UNKNOWN})


def _check_edges(level: Level, findings: Findings) -> Iterator[Problem]:
    topology = level.graph.topology
    for edge in level.graph.edges:
        for end, other in ((edge.source, edge.target), (edge.target, edge.source)):
            if end not in topology.nodes:
                cause = Text(
                    f'The edge from "{edge.source}" to "{edge.target}" names "{end}", which is not in this graph.',
                    f"从“{edge.source}”到“{edge.target}”的连线中，“{end}”不在本图内。",
                )
                at = other if other in topology.nodes else None
                yield Problem("UNKNOWN_NODE", at, cause + findings.suggest(end, topology.nodes.keys))
        if edge.source in topology.nodes and (fault := _label_fault(edge, topology.nodes[edge.source], findings)):
            yield Problem("BAD_BRANCH", edge.source, fault)
    if cycle := topology.cycle():
        ring = " → ".join(map(findings.title, [*cycle, cycle[0]]))
        message = Text(
            f"These nodes wait for each other: {ring}. Remove a connection. To repeat steps, use a Repeat node.",
            f"这些节点互相等待：{ring}。请删除一条连线；如需重复执行，请使用“重复”节点。",
        )
        yield Problem("CYCLE", cycle[0], message)


def _label_fault(edge: Edge, source: Node, findings: Findings) -> Text | None:
    type = findings.catalog.get(source.type)
    if type is None or not (type.branches or edge.label) or edge.label == source.error_label:
        return None
    start, end = findings.title(source.id), findings.title(edge.target)
    if type.branches is None:
        return Text(
            f'"{start}" does not branch, so its connection to "{end}" takes no label. Remove "{edge.label}".',
            f"“{start}”不是分支节点，连到“{end}”的连线不需要标签。请去掉“{edge.label}”。",
        )
    label, allowed = edge.label or type.branches.unlabelled, type.branches.labels
    if not label:
        cause = Text(f'The connection to "{end}" needs a label.', f"连到“{end}”的连线需要标签。")
        return cause + suggest("", allowed)
    if allowed and label not in allowed:
        return Text(f'"{start}" has no branch "{label}".', f"“{start}”没有分支“{label}”。") + suggest(label, allowed)
    return None


def _check_rivals(level: Level, findings: Findings) -> Iterator[Problem]:
    """Nodes that must not both run unordered: writers of one name, and outputs."""
    topology = level.graph.topology

    def label_of(edge: Edge) -> str | None:
        type = findings.catalog.get(topology.nodes[edge.source].type)
        if type and type.branches:
            return edge.label or type.branches.unlabelled
        return edge.label or "success" if level.graph.has_error_branch(edge.source) else None

    @cache
    def guards() -> dict[str, Guards]:
        return topology.guards(label_of)

    def unordered_pairs(mask: int) -> Iterator[tuple[str, str]]:
        for id_ in _members(mask, topology.order):
            unordered = mask & ~topology.upstream[id_] & ((1 << topology.position[id_]) - 1)
            rivals = (
                other for other in _members(unordered, topology.order) if not exclusive(guards()[id_], guards()[other])
            )
            if rival := next(rivals, None):
                yield rival, id_

    for name, mask in level.writers.items():
        for rival, id_ in unordered_pairs(mask):
            first, second = findings.title(rival), findings.title(id_)
            message = Text(
                f'"{first}" and "{second}" both write "vars.{name}", in no set order. Connect them, or use two names.',
                f"“{first}”和“{second}”都写入“vars.{name}”，但先后不定。请把它们连起来，或使用不同的名称。",
            )
            yield Problem("VAR_CONFLICT", id_, message)
    for family in SCREEN_FAMILIES:
        types = {name for name, type in findings.catalog.items() if type.family == family}
        mask = sum(1 << position for id_, position in topology.position.items() if topology.nodes[id_].type in types)
        for rival, id_ in unordered_pairs(mask):
            first, second = findings.title(rival), findings.title(id_)
            message = Text(
                f'"{first}" and "{second}" share one screen, in no set order. Connect them one after the other.',
                f"“{first}”和“{second}”共用同一个界面，但先后不定。请把它们依次连接。",
            )
            findings.warnings.append(Problem("SHARED_SCREEN", id_, message))
    outputs = [id_ for id_ in topology.order if topology.nodes[id_].type == "output"]
    for position, id_ in enumerate(outputs):
        # Outputs behind unrelated conditions may never meet; if they do, the run says so.
        if twin := next((other for other in outputs[:position] if _must_meet(guards()[id_], guards()[other])), None):
            yield Problem(
                "MULTIPLE_OUTPUTS", id_, two_outputs(topology.nodes[twin], topology.nodes[id_], findings.catalog)
            )


def _members(mask: int, order: list[str]) -> Iterator[str]:
    while mask:
        position = mask.bit_length() - 1
        yield order[position]
        mask ^= 1 << position


def _must_meet(first: Guards, second: Guards) -> bool:
    return not exclusive(first, second) and (first.keys() <= second.keys() or second.keys() <= first.keys())


def two_outputs(one: Node, other: Node, catalog: Catalog) -> Text:
    first, second = title_of(one, catalog), title_of(other, catalog)
    return Text(
        f'The outputs "{first}" and "{second}" would both run. Merge them into one, or put them on different branches.',
        f"输出节点“{first}”和“{second}”都会运行。请合并为一个，或放在不同的分支上。",
    )
