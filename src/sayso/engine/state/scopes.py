"""What each node can see, and what lies upstream of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sayso.engine.state.cancellation import Cancellation
from sayso.engine.state.context import RunContext
from sayso.flow.document import Edge, Graph, Node
from sayso.flow.values import TableReader


@dataclass(frozen=True, slots=True)
class Upstream:
    """What lies upstream of a step."""

    # The round by which an approval was approved on every live path to it; -1 if none was.
    approved_in: int = -1
    rejections: frozenset[str] = frozenset()
    # The rejections whose own branch leads here.
    heeded: frozenset[str] = frozenset()
    # The latest round in which anything upstream ran. An older outcome is out of date.
    round: int = 0
    # The latest round in which something upstream wrote outside, once the run has changed version.
    wrote_in: int = 0

    @property
    def is_refused(self) -> bool:
        return not self.rejections <= self.heeded


@dataclass(frozen=True, slots=True)
class Outcome:
    upstream: Upstream
    output: Any = None
    ran: bool = True
    label: str | None = None
    # False for what a rehearsal withheld, and for whatever named that.
    has_value: bool = True


@dataclass(frozen=True)
class Batch:
    """The foreach whose one confirmation covers the steps inside it."""

    path: str
    count: int
    digest: str
    marks: list[str]
    slots: list[int]


@dataclass
class GraphScope:
    """One pass through a graph: the workflow, a sub-flow, or a body for one item."""

    context: RunContext
    graph: Graph
    prefix: str
    names: dict[str, Any]
    upstream: Upstream
    # Of the step that holds this graph. A sub-flow has one, but sees nothing of it.
    holder: Cancellation | None = None
    outer: "NodeScope | None" = None
    batch: Batch | None = None
    is_inner: bool = False
    local_only: bool = False
    carried: Mapping[str, Any] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    writes: dict[str, list[tuple[str, Any]]] = field(default_factory=dict)
    output_node: str | None = None
    incomplete: bool = False
    # An item whose approval was rejected.
    is_left_out: bool = False
    wrote_in: int = 0

    @property
    def output(self) -> Any:
        return self.outcomes[self.output_node].output if self.output_node in self.outcomes else None

    def final_writes(self) -> dict[str, Any]:
        return {name: writes[-1][1] for name, writes in self.writes.items()}

    def is_live(self, edge: Edge) -> bool:
        outcome = self.outcomes[edge.source]
        if not outcome.ran or outcome.label is None:
            return outcome.ran and edge.label != self.graph.topology.nodes[edge.source].error_label
        branches = self.context.catalog[self.graph.topology.nodes[edge.source].type].branches
        return outcome.label == (edge.label or (branches and branches.unlabelled))

    def arrive(self, node: Node) -> tuple[bool, Upstream]:
        """Whether the node runs, now that its incoming edges are settled, and on what terms."""
        edges = self.graph.topology.incoming[node.id]
        if not edges:
            return True, self.upstream
        if len(edges) == 1 and self.is_live(edges[0]):
            return True, self.outcomes[edges[0].source].upstream
        every = [self.outcomes[edge.source].upstream for edge in edges]
        live = [self.outcomes[edge.source].upstream for edge in edges if self.is_live(edge)]
        return bool(live), Upstream(
            approved_in=min((upstream.approved_in for upstream in live), default=-1),
            rejections=frozenset[str]().union(*(upstream.rejections for upstream in every)),
            heeded=frozenset[str]().union(*(upstream.heeded for upstream in live)),
            round=max(upstream.round for upstream in every),
            wrote_in=max(upstream.wrote_in for upstream in every),
        )


def after_approval(upstream: Upstream, path: str, label: str | None, round: int) -> Upstream:
    if label == "approved":
        return replace(upstream, approved_in=max(upstream.approved_in, round))
    return replace(upstream, rejections=upstream.rejections | {path}, heeded=upstream.heeded | {path})


@dataclass(slots=True)
class NodeScope:
    """The scope of one node, or, with no node, of what comes after them all."""

    enclosing: GraphScope
    node: Node | None
    upstream: Upstream

    @property
    def tables(self) -> TableReader:
        return self.enclosing.context.tables

    def outwards(self) -> Iterator["NodeScope"]:
        scope: NodeScope | None = self
        while scope:
            yield scope
            scope = scope.enclosing.outer

    def lookup(self, name: str) -> Any:
        if name == "vars":
            return _Variables(self)
        for scope in self.outwards():
            if name in scope.enclosing.names:
                return scope.enclosing.names[name]
            if name in scope.enclosing.outcomes:
                return scope.enclosing.outcomes[name].output
        raise KeyError(name)

    def lacks_value(self, name: str, fields: tuple[str, ...]) -> bool:
        """Whether a rehearsal withheld what this name would have given."""
        for scope in self.outwards():
            outcomes = scope.enclosing.outcomes
            if name in outcomes:
                return not outcomes[name].has_value
            if name == "vars" and fields and fields[0] not in _Variables(self):
                return True
        return False


class _Variables(Mapping[str, Any]):
    """The latest upstream write of each name, whatever a parallel branch has done meanwhile."""

    def __init__(self, scope: NodeScope) -> None:
        self._scope = scope

    def __getitem__(self, name: str) -> Any:
        for scope in self._scope.outwards():
            topology = scope.enclosing.graph.topology
            for writer, value in reversed(scope.enclosing.writes.get(name, ())):
                if scope.node is None or topology.is_upstream(writer, scope.node.id):
                    return value
            if name in scope.enclosing.carried:
                return scope.enclosing.carried[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        names = (
            name for scope in self._scope.outwards() for name in (*scope.enclosing.writes, *scope.enclosing.carried)
        )
        return (name for name in dict.fromkeys(names) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
