"""Fits a run's journal to another version of its workflow, before the run goes on with that version.

This settles what the two documents show. Whether a step's inputs have changed shows only in the walk: see `review`.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from sayso.engine import paths
from sayso.engine.paths import Segment
from sayso.engine.revisions.versions import Version
from sayso.flow.declaration import SCREEN_FAMILIES, Catalog
from sayso.flow.document import Document, Graph, Node
from sayso.flow.tags import cut
from sayso.flow.templates import is_template
from sayso.store.journal import Entry

_CONTAINERS = ("foreach", "loop")


@dataclass(frozen=True)
class _Pair:
    """A node of the old version, and the one that it has become."""

    old: Node
    new: Node
    old_graph: Graph
    new_graph: Graph


def carry_over(entries: list[Entry], old: Version, new: Version, catalog: Catalog) -> list[Entry]:
    """The same entries in the same order, under their new paths and with what is known about each."""
    matcher = _Matcher(old, new)
    on_screens = [each for each in entries if each.type in catalog and catalog[each.type].family in SCREEN_FAMILIES]
    final = _led_to_a_send(entries, on_screens)
    has_new_inputs = any(new.terms.inputs.get(name, value) != value for name, value in old.terms.inputs.items())
    finished_items = {f"{entry.path}/" for entry in entries if _is_finished_item(entry)}
    carried = []
    for entry in entries:
        path, pair = matcher.follow(entry.path)
        moved = replace(entry, path=path, is_final=entry.is_final or entry.path in final)
        if path != entry.path and entry.kind != "memo":
            moved.identity = entry.identity or entry.path
        if paths.is_removed(path):
            moved.is_dropped = True
        elif pair and entry.kind != "memo":
            moved.node = pair.new.id
            if not paths.split(path)[1] and entry.kind != "item":
                moved.name = pair.new.name
                moved.is_edited |= _is_edited(entry, pair, old, new, catalog)
        if entry.type == "approval" and paths.prefix_of(entry.path) not in finished_items:
            # What was approved is the run as it was. Its details may show only a part of that.
            moved.is_edited |= has_new_inputs or not entry.settled
        carried.append(moved)
    return carried


def _is_finished_item(entry: Entry) -> bool:
    return entry.kind == "item" and entry.status == "done" and not entry.incomplete


def _led_to_a_send(entries: list[Entry], on_screens: list[Entry]) -> set[str]:
    """Typing again into a form that was sent, or planning again around a tool call, would be for something else."""
    last_click: dict[str, float] = {}
    for click in (entry for entry in on_screens if entry.was_sent):
        for prefix in paths.prefixes(click.path):
            last_click[prefix] = max(last_click.get(prefix, 0), click.started_at or 0)
    own_clicks = {paths.prefix_of(entry.path) for entry in on_screens if entry.was_sent}
    callers = {paths.join(paths.split(entry.path)[0]) for entry in entries if entry.was_sent and "/#" in entry.path}
    typed = {
        entry.path
        for entry in on_screens
        if (prefix := paths.prefix_of(entry.path)) in own_clicks
        and entry.settled
        and (entry.started_at or 0) <= last_click[prefix]
    }
    return typed | {
        entry.path
        for entry in entries
        if (_is_finished_item(entry) and f"{entry.path}/" in last_click)
        or (entry.path in callers and entry.status == "done")
    }


def _is_edited(entry: Entry, pair: _Pair, old: Version, new: Version, catalog: Catalog) -> bool:
    def unseen(node: Node, graph: Graph, version: Version) -> list[Any]:
        type = catalog[node.type]
        labels = {edge.label for edge in graph.topology.outgoing[node.id]}
        on_failure = [node.on_error, node.fallback, node.retry, node.timeout_s, graph.has_error_branch(node.id)]
        return [
            type.secrets_in(node.props),
            version.agent_of(node),
            node.type == "router" and labels,
            entry.error and on_failure,
        ]

    return unseen(pair.old, pair.old_graph, old) != unseen(pair.new, pair.new_graph, new)


class _Matcher:
    def __init__(self, old: Version, new: Version) -> None:
        self._old, self._new = old, new
        self._pairs: dict[tuple[str, ...], dict[str, _Pair]] = {}

    def follow(self, path: str) -> tuple[str, _Pair | None]:
        segments, rest = paths.split(path)
        ids, followed, pair = paths.node_ids(path), list(segments), None
        documents = self._old.document, self._new.document
        graphs: tuple[Graph, Graph] = documents
        for depth, (id, slot) in enumerate(segments):
            if ids[:depth] not in self._pairs:
                self._pairs[ids[:depth]] = _pair_up(*graphs, *documents)
            if (pair := self._pairs[ids[:depth]].get(id)) is None:
                followed[depth] = Segment(id if "~" in id else f"{id}~{self._new.terms.since_round}", slot)
                break
            followed[depth] = Segment(pair.new.id, slot)
            graphs = self._old.inside(pair.old), self._new.inside(pair.new)
            if pair.new.type == "subflow":
                documents = self._old.called(pair.old), self._new.called(pair.new)
        return paths.join(followed, rest), pair


def _pair_up(old: Graph, new: Graph, old_document: Document, new_document: Document) -> dict[str, _Pair]:
    """By old id. Each rule pairs only the nodes that it leaves no choice about."""
    old_ids, new_ids = ({node.id for node in document.walk()} for document in (old_document, new_document))
    ids = old_ids | new_ids
    rules: tuple[Callable[[Node], object], ...] = (
        lambda node: (node.id, _content(node, ids)),
        lambda node: _content(node, ids),
        lambda node: (node.id, node.type),
        # A batch knows its items by their values, so taking one batch for another confuses nothing.
        lambda node: node.type if node.type == "foreach" and node.id not in old_ids & new_ids else object(),
    )
    left, right, pairs = dict(old.topology.nodes), dict(new.topology.nodes), {}
    for rule in rules:
        alike: dict[object, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
        for side, nodes in enumerate((left, right)):
            for node in nodes.values():
                alike[rule(node)][side].append(node)
        for before, after in alike.values():
            if len(before) == len(after) == 1:
                pairs[before[0].id] = _Pair(left.pop(before[0].id), right.pop(after[0].id), old, new)
    return pairs


def _content(node: Node, ids: set[str]) -> str:
    """A node's type and props, whatever the nodes that they name are called."""

    def nameless(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: nameless(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(nameless, value))
        if not is_template(value):
            return value
        return "".join(
            piece if isinstance(piece, str) else " ".join(_nameless_tokens(piece, ids)) for piece in cut(value)
        )

    props = {name: value for name, value in node.props.items() if name != "body" or node.type not in _CONTAINERS}
    return json.dumps([node.type, nameless(props)], sort_keys=True)


def _nameless_tokens(tokens: list[str], ids: set[str]) -> Iterator[str]:
    words = [token.strip() for token in tokens]
    return ("·" if word in ids and before != "." else word for before, word in pairwise(["", *words]))
