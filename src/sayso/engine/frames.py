"""One pass through a graph, and what each of its nodes can see."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sayso.flow.document import Edge, Graph, Node
from sayso.flow.values import TableReader

if TYPE_CHECKING:
    from sayso.engine.leg import Leg
    from sayso.engine.step import RunningStep


@dataclass(frozen=True, slots=True)
class Standing:
    """What lies upstream of a step."""

    # An approval was approved on every live path to it.
    approved: bool = False
    rejections: frozenset[str] = frozenset()
    # The rejections whose own branch leads here.
    heeded: frozenset[str] = frozenset()
    # The latest round in which anything upstream ran. An older outcome is out of date.
    round: int = 0

    @property
    def is_refused(self) -> bool:
        return not self.rejections <= self.heeded


@dataclass(frozen=True, slots=True)
class Outcome:
    standing: Standing
    output: Any = None
    ran: bool = True
    label: str | None = None
    # False for what a rehearsal withheld, and for whatever named that.
    has_value: bool = True


@dataclass(frozen=True)
class Batch:
    """The foreach whose one confirmation covers the steps inside it."""

    step: "RunningStep"
    count: int
    digest: str


@dataclass
class Frame:
    leg: "Leg"
    graph: Graph
    prefix: str
    names: dict[str, Any]
    standing: Standing
    # The step that holds this graph. A sub-flow has one, but sees nothing of it.
    holder: "RunningStep | None" = None
    outer: "Place | None" = None
    batch: Batch | None = None
    is_inner: bool = False
    local_only: bool = False
    carried: Mapping[str, Any] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    writes: dict[str, list[tuple[str, Any]]] = field(default_factory=dict)
    output_node: str | None = None
    incomplete: bool = False

    @property
    def output(self) -> Any:
        return self.outcomes[self.output_node].output if self.output_node in self.outcomes else None

    def final_writes(self) -> dict[str, Any]:
        return {name: writes[-1][1] for name, writes in self.writes.items()}

    def is_live(self, edge: Edge) -> bool:
        outcome = self.outcomes[edge.source]
        if not outcome.ran or outcome.label is None:
            return outcome.ran
        branches = self.leg.catalog[self.graph.topology.nodes[edge.source].type].branches
        return outcome.label == (edge.label or (branches and branches.unlabelled))

    def arrive(self, node: Node) -> tuple[bool, Standing]:
        """Whether the node runs, now that its incoming edges are settled, and on what terms."""
        edges = self.graph.topology.incoming[node.id]
        if not edges:
            return True, self.standing
        if len(edges) == 1 and self.is_live(edges[0]):
            return True, self.outcomes[edges[0].source].standing
        every = [self.outcomes[edge.source].standing for edge in edges]
        live = [self.outcomes[edge.source].standing for edge in edges if self.is_live(edge)]
        return bool(live), Standing(
            approved=all(standing.approved for standing in live),
            rejections=frozenset[str]().union(*(standing.rejections for standing in every)),
            heeded=frozenset[str]().union(*(standing.heeded for standing in live)),
            round=max(standing.round for standing in every),
        )


def after_approval(standing: Standing, path: str, label: str | None) -> Standing:
    if label == "approved":
        return replace(standing, approved=True)
    return replace(standing, rejections=standing.rejections | {path}, heeded=standing.heeded | {path})


@dataclass(slots=True)
class Place:
    """The scope of one node, or, with no node, of what comes after them all."""

    frame: Frame
    node: Node | None
    standing: Standing

    @property
    def tables(self) -> TableReader:
        return self.frame.leg.tables

    def outwards(self) -> Iterator["Place"]:
        place: Place | None = self
        while place:
            yield place
            place = place.frame.outer

    def lookup(self, name: str) -> Any:
        if name == "vars":
            return _Variables(self)
        for place in self.outwards():
            if name in place.frame.names:
                return place.frame.names[name]
            if name in place.frame.outcomes:
                return place.frame.outcomes[name].output
        raise KeyError(name)

    def lacks_value(self, name: str, fields: tuple[str, ...]) -> bool:
        """Whether a rehearsal withheld what this name would have given."""
        for place in self.outwards():
            outcomes = place.frame.outcomes
            if name in outcomes:
                return not outcomes[name].has_value
            if name == "vars" and fields and fields[0] not in _Variables(self):
                return True
        return False


class _Variables(Mapping[str, Any]):
    """The latest upstream write of each name, whatever a parallel branch has done meanwhile."""

    def __init__(self, place: Place) -> None:
        self._place = place

    def __getitem__(self, name: str) -> Any:
        for place in self._place.outwards():
            topology = place.frame.graph.topology
            for writer, value in reversed(place.frame.writes.get(name, ())):
                if place.node is None or topology.is_upstream(writer, place.node.id):
                    return value
            if name in place.frame.carried:
                return place.frame.carried[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        names = (name for place in self._place.outwards() for name in (*place.frame.writes, *place.frame.carried))
        return (name for name in dict.fromkeys(names) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
