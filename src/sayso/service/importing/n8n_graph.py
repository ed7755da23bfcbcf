"""The connections of an n8n workflow: its order, its loops, and what is attached to its model nodes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from sayso.service.importing.n8n_work import kind_of
from sayso.service.importing.translation import Node


class Wire(NamedTuple):
    source: str
    output: int
    target: str
    input: int


class N8nGraph:
    def __init__(self, raw: dict[str, Any]) -> None:
        self.nodes: dict[str, Node] = {each["name"]: each for each in raw["nodes"] if kind_of(each) != "stickyNote"}
        self.wires: list[Wire] = []
        self.attached: dict[str, list[str]] = defaultdict(list)
        for source, kinds in (raw["connections"] or {}).items():
            for kind, outputs in kinds.items():
                for output, ends in enumerate(outputs or ()):
                    for end in (each for each in ends or () if {source, each["node"]} <= self.nodes.keys()):
                        if kind == "main":
                            self.wires.append(Wire(source, output, end["node"], end.get("index", 0)))
                        else:
                            self.attached[end["node"]].append(source)
        # n8n takes branches from the top of the canvas down.
        self.wires.sort(key=lambda wire: self.nodes[wire.target].get("position", [0, 0])[::-1])
        self._leaving: dict[str, list[Wire]] = defaultdict(list)
        for wire in self.wires:
            self._leaving[wire.source].append(wire)
        # The wires that close a circle.
        self.returns: list[Wire] = []
        self.order = self._ordered()
        place = {name: number for number, name in enumerate(self.order)}
        self.wires = sorted(
            (wire for wire in self.wires if wire not in self.returns), key=lambda wire: place[wire.source]
        )

    def _ordered(self) -> list[str]:
        finished: dict[str, None] = {}
        path: set[str] = set()

        def visit(name: str) -> None:
            path.add(name)
            for wire in reversed(self._leaving[name]):
                if wire.target in path:
                    self.returns.append(wire)
                elif wire.target not in finished:
                    visit(wire.target)
            path.remove(name)
            finished[name] = None

        fed = {wire.target for wire in self.wires}
        for name in reversed(
            [*(name for name in self.nodes if name in fed), *(name for name in self.nodes if name not in fed)]
        ):
            if name not in finished:
                visit(name)
        return list(reversed(finished))

    def with_attached(self, names: set[str]) -> set[str]:
        while more := {each for name in names for each in self.attached.get(name, ())} - names:
            names = names | more
        return names

    def circle_of(self, name: str, among: set[str]) -> set[str]:
        """The nodes that it leads to, and that lead back to it."""
        wires = [(w.source, w.target) for w in (*self.wires, *self.returns) if {w.source, w.target} <= among]

        def along(pairs: list[tuple[str, str]]) -> set[str]:
            found = {name}
            while more := {target for source, target in pairs if source in found} - found:
                found |= more
            return found

        return along(wires) & along([(target, source) for source, target in wires])

    def reached(self, starts: Iterable[str], back: bool = False) -> set[str]:
        found, waiting = set(), list(starts)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += [wire.target for wire in self._leaving[name] if back or wire not in self.returns]
        return found

    def body_of(self, loop: str) -> set[str] | None:
        """The nodes that a Loop Over Items repeats. None if wires lead into or out of them."""
        inner, after = ([w.target for w in self._leaving[loop] if w.output == output] for output in (1, 0))
        body = self.reached(inner)
        is_fed = any(wire.target in body and wire.source not in {*body, loop} for wire in self.wires)
        is_left = any(wire.source in body and wire.target not in {*body, loop} for wire in self.returns)
        comes_back = [wire.source in body for wire in self.returns if wire.target == loop]
        return None if is_fed or is_left or body & self.reached(after) or not (comes_back and all(comes_back)) else body
