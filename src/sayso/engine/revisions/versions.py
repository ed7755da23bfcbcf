"""The versions that a run has worked on, and which steps a change between two of them reaches."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sayso.engine import paths
from sayso.engine.documents import load_document
from sayso.flow.declaration import SCREEN_FAMILIES, Catalog
from sayso.flow.document import Document, Graph, Node
from sayso.store.database import Store
from sayso.store.runs import AGENT, Terms

# These change how a batch goes, and nothing that it sends.
_NOT_SENT = ("body", "concurrency", "on_item_error")
_ANY = "*"


@dataclass(frozen=True)
class Version:
    store: Store
    terms: Terms

    @cached_property
    def document(self) -> Document:
        return load_document(self.store, self.terms.document)

    def called(self, node: Node) -> Document:
        return load_document(self.store, self.terms.subflows[node.props["workflow"]])

    def inside(self, node: Node) -> Graph:
        if node.type == "subflow":
            return self.called(node)
        return node.body if node.type in ("foreach", "loop") else Graph(nodes=[])

    def agent_of(self, node: Node) -> str | None:
        return self.terms.subflows.get(f"{AGENT}{node.props.get('agent')}")

    def find(self, path: str) -> Node | None:
        graph: Graph = self.document
        node = None
        for id in paths.node_ids(path):
            if (node := graph.topology.nodes.get(id)) is None:
                return None
            graph = self.inside(node)
        return node


class Changes:
    """A node is changed if it was edited, or if something changed decides its values or whether it runs."""

    def __init__(self, old: Version, new: Version, catalog: Catalog) -> None:
        self._old, self._new, self._catalog = old, new, catalog
        self._known: dict[tuple[int, int, frozenset[str]], set[str]] = {}
        before, now = old.terms.inputs, new.terms.inputs
        self._inputs = frozenset(name for name in now if name not in before or before[name] != now[name])

    def reach(self, path: str) -> bool:
        old: Graph = self._old.document
        new: Graph = self._new.document
        changed = self._in_workflow(old, new, self._inputs)
        *outer, last = paths.node_ids(path)
        for id in outer:
            before, node = old.topology.nodes.get(id), new.topology.nodes[id]
            if before is None or before.type != node.type:
                return True
            old, new = self._old.inside(before), self._new.inside(node)
            if node.type == "subflow":
                if id in changed:
                    return True
                changed = self._in_workflow(old, new, frozenset())
        return last in changed

    def _in_workflow(self, old: Graph, new: Graph, inputs: frozenset[str]) -> set[str]:
        key = id(old), id(new), inputs
        if key not in self._known:
            values = {f"input.{name}" for name in (*inputs, _ANY)} if inputs else set()
            self._known[key] = self._in_graph(old, new, values, everything=False)
        return self._known[key]

    def _in_graph(self, old: Graph, new: Graph, values: set[str], everything: bool) -> set[str]:
        """The changed nodes, those in bodies too. `values` gathers the names whose values may differ."""
        topology, changed, steering = new.topology, set[str](), set[str]()
        guards, old_guards = (graph.topology.guards(lambda edge: edge.label) for graph in (new, old))
        for id in topology.order:
            node, before = topology.nodes[id], old.topology.nodes.get(id)
            sources = {edge.source for edge in topology.incoming[id]}
            is_changed = (
                everything
                or before is None
                or _settings(before, self._old) != _settings(node, self._new)
                or guards[id] != old_guards.get(id)
                or not steering.isdisjoint(sources)
                or not values.isdisjoint(self._names(node, sources))
            )
            type = self._catalog[node.type]
            if not steering.isdisjoint(sources) or (
                is_changed and ((type.branches and node.type != "approval") or type.family in SCREEN_FAMILIES)
            ):
                steering.add(id)
            inner = set[str]()
            if before and not is_changed and node.type == "subflow":
                gives_other = bool(self._in_workflow(self._old.called(before), self._new.called(node), frozenset()))
            else:
                if type.is_container:
                    body = self._old.inside(before) if before else Graph(nodes=[])
                    if inner := self._in_graph(body, node.body, values, is_changed):
                        # A later item or round sees what an earlier one gave.
                        values.add("previous")
                        inner = self._in_graph(body, node.body, values, is_changed)
                gives_other = bool(inner)
            changed |= inner | ({id} if is_changed else set())
            if is_changed or gives_other:
                values |= {id, *_variables(node)}
        return changed

    def _names(self, node: Node, sources: Iterable[str]) -> set[str]:
        type, names = self._catalog[node.type], set[str]()
        for named in type.references(node.props):
            is_group = named.root in ("input", "vars")
            names.add(f"{named.root}.{(*named.fields, _ANY)[0]}" if is_group else named.root)
        if node.type == "function" and type.reads_scope(node.props):
            names.add(f"vars.{_ANY}")
        if node.type in ("input", "trigger_file", "trigger_mail"):
            names.add(f"input.{_ANY}")
        return names | set(sources) if node.type == "merge" else names


def _settings(node: Node, version: Version) -> tuple[Any, ...]:
    props = {name: value for name, value in node.props.items() if not (name in _NOT_SENT and node.type == "foreach")}
    if node.type == "loop":
        del props["body"]
    return node.type, props, node.effect, node.once, node.undo, node.publish, node.fallback, version.agent_of(node)


def _variables(node: Node) -> list[str]:
    written = [*filter(None, [node.publish]), *(node.props["values"] if node.type == "set_var" else ())]
    return [f"vars.{name}" for name in (*written, _ANY)] if written else []


class Revisions:
    """Every version of a run, oldest first."""

    def __init__(self, store: Store, terms: Terms, catalog: Catalog) -> None:
        # The round in which the run took its present version; 0 if it has had no other.
        self.round = terms.since_round
        self.versions = [*(Version(store, Terms(**each["terms"])) for each in terms.earlier), Version(store, terms)]
        self._changes = [Changes(old, self.versions[-1], catalog) for old in self.versions[:-1]]

    def in_round(self, round: int) -> Version:
        return next(version for version in reversed(self.versions) if version.terms.since_round <= round)

    def _unchanged_in(self, path: str) -> list[Version]:
        count = len(self._changes)
        while count and not self._changes[count - 1].reach(path):
            count -= 1
        return self.versions[count:]

    def changed_in(self, path: str) -> int:
        """The round since which this step has been as it is now."""
        return self._unchanged_in(path)[0].terms.since_round

    def has_consent(self, path: str) -> bool:
        """Consent to a whole run holds for each step until that step is changed."""
        return any(version.terms.consent for version in self._unchanged_in(path))
