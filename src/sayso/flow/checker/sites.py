"""Where each node stands, and so what it can see."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sayso.errors import Problem
from sayso.flow.declaration import Catalog, Known, NodeType
from sayso.flow.document import Document, Graph, Node
from sayso.flow.shapes import SCALAR, UNKNOWN, Shape, object_shape, shape_of_literal, table_shape
from sayso.flow.templates import is_placeholder, is_template
from sayso.flow.titles import title_of
from sayso.text import Text, suggest

_MOST_HINTS = 50
_DOTTED = re.compile(r"\{\{\s*(\w+(?:\.\w+)*)\s*\}\}")


@dataclass
class Findings:
    catalog: Catalog
    known: Known
    samples: Mapping[str, Shape]
    document: Document | None = None
    problems: list[Problem] = field(default_factory=list)
    # Things that this workspace lacks. The document is sound, and may be meant for another.
    warnings: list[Problem] = field(default_factory=list)
    shapes: dict[str, Shape] = field(default_factory=dict)
    sites: dict[str, "NodeSite"] = field(default_factory=dict)
    nodes: dict[str, Node] = field(default_factory=dict)

    @property
    def valid(self) -> bool:
        return not self.problems

    def title(self, id: str) -> str:
        return title_of(self.nodes[id], self.catalog) if id in self.nodes else id

    def suggest(self, name: str, known: Callable[[], Iterable[str]]) -> Text:
        """Finding the nearest of thousands of ids is slow, so a document that is all faults gets only some hints."""
        return suggest(name, known()) if len(self.problems) < _MOST_HINTS else Text("", "")

    def to_json(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "problems": [problem.to_json() for problem in self.problems],
            "warnings": [warning.to_json() for warning in self.warnings],
        }


@dataclass
class Level:
    """One graph: the document's own, or a container's body."""

    graph: Graph
    container: "NodeSite | None"
    names: dict[str, Shape]
    # For each shared name, the nodes that write it, as a mask of positions.
    writers: dict[str, int] = field(default_factory=dict)
    # What an earlier round of a loop may have written.
    carried: frozenset[str] = frozenset()


@dataclass
class NodeSite:
    node: Node
    level: Level
    findings: Findings
    # A workflow's checks stand after every node.
    is_last: bool = False

    @property
    def type(self) -> NodeType | None:
        return self.findings.catalog.get(self.node.type)

    @property
    def labels(self) -> tuple[str, ...]:
        edges = self.level.graph.topology.outgoing.get(self.node.id, [])
        return tuple(dict.fromkeys(edge.label for edge in edges if edge.label))

    def known(self, kind: str) -> Mapping[str, Any] | None:
        return self.findings.known(kind)

    def problem(self, code: str, message: Text, prop: str | None = None) -> Problem:
        return Problem(code, None if self.is_last else self.node.id, message, prop)

    def outwards(self) -> Iterator["NodeSite"]:
        """This site, then each container around it."""
        site: NodeSite | None = self
        while site:
            yield site
            site = site.level.container

    def _upstream_mask(self) -> int:
        # Behind a cycle the order is unknown, and guessing would bury the real problem in false ones.
        return -1 if self.is_last else self.level.graph.topology.upstream.get(self.node.id, -1)

    def source(self, id: str) -> Node | None:
        """The node with this id, if its output can be named from here."""
        for site in self.outwards():
            topology = site.level.graph.topology
            if id in topology.nodes:
                mask = site._upstream_mask()
                return topology.nodes[id] if mask == -1 or topology.is_upstream(id, site.node.id) else None
        return None

    def name(self, root: str) -> Shape | None:
        """The shape of what a name gives here, or None if there is no such name."""
        for site in self.outwards():
            if root in site.level.names:
                return site.level.names[root]
        return self.findings.shapes.get(root, UNKNOWN) if self.source(root) else None

    def names(self) -> list[str]:
        names = [name for site in self.outwards() for name in (*site.level.names, *site.level.graph.topology.nodes)]
        return [name for name in names if self.name(name)]

    def sees_variable(self, name: str) -> bool:
        return any(
            site.level.writers.get(name, 0) & site._upstream_mask() or name in site.level.carried
            for site in self.outwards()
        )

    def variables(self) -> list[str]:
        return [name for site in self.outwards() for name in site.level.writers if self.sees_variable(name)]

    def shape(self, value: Any) -> Shape:
        if isinstance(value, dict):
            return object_shape({name: self.shape(inner) for name, inner in value.items()})
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            return Shape("list", {}, table_shape(dict.fromkeys(key for row in value for key in row)).columns)
        if not is_template(value):
            return shape_of_literal(value)
        if not (dotted := _DOTTED.fullmatch(value.strip())):
            return UNKNOWN if is_placeholder(value) else SCALAR
        root, *fields = dotted[1].split(".")
        shape = self.name(root) or UNKNOWN
        for name in fields:
            shape = (shape.fields or {}).get(name, UNKNOWN)
        return shape

    def missing_column(self, name: Any, table: Any, prop: str) -> Iterator[Problem]:
        columns = self.shape(table).columns
        if columns is not None and isinstance(name, str) and not is_template(name) and name not in columns:
            source = table.strip("{} ") if isinstance(table, str) else "table"
            cause = Text(f'No column "{name}" in "{source}".', f"“{source}”中没有列“{name}”。")
            yield self.problem("BAD_REFERENCE", cause + suggest(name, columns), prop)
