"""The order of a graph's nodes: what is upstream of what, and which never run together."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar


class _HasId(Protocol):
    id: str


class _HasEnds(Protocol):
    source: str
    target: str


Node = TypeVar("Node", bound=_HasId)
Edge = TypeVar("Edge", bound=_HasEnds)

# For each branching node upstream, the labels of which it must have chosen one.
Guards = dict[str, frozenset[str]]


class Topology(Generic[Node, Edge]):
    def __init__(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> None:
        self.nodes = {node.id: node for node in nodes}
        self.incoming: dict[str, list[Edge]] = {id: [] for id in self.nodes}
        self.outgoing: dict[str, list[Edge]] = {id: [] for id in self.nodes}
        for edge in edges:
            if edge.source in self.nodes and edge.target in self.nodes:
                self.outgoing[edge.source].append(edge)
                self.incoming[edge.target].append(edge)
        self.order = self._sort()
        self.position = {id: position for position, id in enumerate(self.order)}
        # Sets of nodes are bit masks by position, which keeps a graph of thousands cheap.
        self.upstream: dict[str, int] = {}
        for id in self.order:
            mask = 0
            for edge in self.incoming[id]:
                mask |= self.upstream[edge.source] | 1 << self.position[edge.source]
            self.upstream[id] = mask

    def _sort(self) -> list[str]:
        """Upstream first. Nodes on or behind a cycle are left out."""
        unsettled = {id: len(edges) for id, edges in self.incoming.items()}
        ready = deque(id for id, count in unsettled.items() if not count)
        order = []
        while ready:
            order.append(ready.popleft())
            for edge in self.outgoing[order[-1]]:
                unsettled[edge.target] -= 1
                if not unsettled[edge.target]:
                    ready.append(edge.target)
        return order

    def is_upstream(self, earlier: str, later: str) -> bool:
        return earlier in self.position and bool(self.upstream[later] >> self.position[earlier] & 1)

    def downstream(self, ids: Iterable[str]) -> set[str]:
        """These nodes, and all that come after any of them."""
        mask = sum(1 << self.position[id] for id in set(ids))
        return {id for id in self.order if (self.upstream[id] | 1 << self.position[id]) & mask}

    def cycle(self) -> list[str]:
        """The ids along one cycle, or nothing."""
        stuck = [id for id in self.nodes if id not in self.position]
        if not stuck:
            return []
        seen: dict[str, int] = {}
        current = stuck[0]
        while current not in seen:
            seen[current] = len(seen)
            current = next(edge.source for edge in self.incoming[current] if edge.source not in self.position)
        return list(seen)[seen[current] :][::-1]

    def guards(self, label_of: Callable[[Edge], str | None]) -> dict[str, Guards]:
        """For each node, the choices without which it cannot run."""
        found: dict[str, Guards] = {}
        for id in self.order:
            ways = [
                found[edge.source] | {edge.source: frozenset({label})}
                if (label := label_of(edge))
                else found[edge.source]
                for edge in self.incoming[id]
            ]
            found[id] = ways[0] if ways else {}
            for way in ways[1:]:
                found[id] = {branch: labels | way[branch] for branch, labels in found[id].items() if branch in way}
        return found


def exclusive(first: Guards, second: Guards) -> bool:
    return any(branch in second and not labels & second[branch] for branch, labels in first.items())
