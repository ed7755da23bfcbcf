"""A proposal: steps in sequence, in branches, for each item or side by side. Code derives the graph."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sayso.assistant.words import unique
from sayso.flow.document import RESERVED_NAMES
from sayso.flow.editing import Exit, Fragment, Json, connect, nodes_of
from sayso.text import Text

# Not a node type: its branches start together, and what follows waits for all of them.
PARALLEL = "parallel"
OPTIONS = ("name", "retry", "timeout_s", "on_error", "fallback", "once", "verify", "undo", "effect")

_LABELS = {"file": Text("File", "文件"), "text": Text("Text", "文本")}
_GIVE_NOTHING = ("wait", "input", "trigger_schedule", "browser_input", "browser_click", "http_request")


@dataclass
class Step:
    id: str
    type: str
    props: Json = field(default_factory=dict)
    options: Json = field(default_factory=dict)
    branches: dict[str, list["Step"]] = field(default_factory=dict)
    body: list["Step"] = field(default_factory=list)


@dataclass(frozen=True)
class Question:
    text: Text
    # The team's own word whose meaning is asked for.
    term: str | None = None


@dataclass
class Proposal:
    document: Json
    assumptions: list[Text] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # The exact grammar has read every word of the request.
    is_exact: bool = False
    # Its maker was shown the last doubts, and holds that the request is met.
    stands: bool = False


class Ids:
    def __init__(self, document: Json | None = None, *taken: str) -> None:
        self._taken = {*RESERVED_NAMES, *taken, *(node["id"] for node in nodes_of(document or {}))}

    def new(self, wanted: str) -> str:
        self._taken.add(id := unique(wanted, self._taken))
        return id


def ref(expression: str) -> str:
    return "{{ " + expression + " }}"


def as_text(words: str) -> str:
    """A person's words, so that they are never read as a template."""
    return words.translate({ord("{"): "(", ord("}"): ")"})


def gap(missing: Text | str) -> str:
    words = re.sub(r'"([^"]*)"', r"“\1”", str(missing)).replace("'", "’")
    return ref('gap("{}")'.format(words.translate(dict.fromkeys(map(ord, '"\\{}\n')))))


def input_field(name: str, type: str) -> Json:
    label = _LABELS.get(name)
    return {"name": name, "type": type} | ({"label": str(label)} if label else {})


def update(node: Json, props: Json, options: Json | None = None) -> None:
    """None removes a prop or an option. A container keeps its body."""
    is_container = node["type"] in ("foreach", "loop")
    given = {name: value for name, value in props.items() if not (name == "body" and is_container)}
    allowed = {name: value for name, value in (options or {}).items() if name in OPTIONS}
    for target, changes in ((node.setdefault("props", {}), given), (node, allowed)):
        for name, value in changes.items():
            if value is None:
                target.pop(name, None)
            else:
                target[name] = value


def flattened(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from flattened([*step.body, *(inner for branch in step.branches.values() for inner in branch)])


def fragment(steps: list[Step], ids: Ids) -> Fragment:
    graph: Json = {"nodes": [], "edges": []}
    exits = _lay(graph, steps, [Exit("")], ids)
    entries = [edge["to"] for edge in graph["edges"] if not edge["from"]]
    edges = [edge for edge in graph["edges"] if edge["from"]]
    return Fragment(graph["nodes"], edges, entries, [each for each in exits if each.node])


def _lay(graph: Json, steps: list[Step], exits: list[Exit], ids: Ids) -> list[Exit]:
    """Add steps to a graph after `exits`, and give the exits that they leave."""
    for step in steps:
        if step.type == PARALLEL:
            exits = [end for branch in step.branches.values() for end in _lay(graph, branch, exits, ids)]
            continue
        props = step.props | ({"body": _body(step, ids)} if step.body else {})
        graph["nodes"].append({"id": step.id, "type": step.type, "props": props, **step.options})
        connect(graph, exits, [step.id])
        exits = _branch_out(graph, step, ids)
    return exits


def _branch_out(graph: Json, step: Step, ids: Ids) -> list[Exit]:
    # What follows an approval must not be reachable through its rejection.
    goes_on: dict[str, list[str | None]] = {
        "condition": ["yes", "no"],
        "approval": ["approved"],
        "router": [*step.branches, "default"],
    }
    labels = goes_on.get(step.type, [None])
    exits = {
        label: _lay(graph, step.branches.get(label or "", []), [Exit(step.id, label)], ids)
        for label in dict.fromkeys([*labels, *step.branches])
    }
    return [each for label in dict.fromkeys(labels) for each in exits[label]]


def _body(step: Step, ids: Ids) -> Json:
    body: Json = {"nodes": [], "edges": []}
    for inner in flattened(step.body) if step.type == "foreach" else ():
        # One item's rejection should not stop the rest of the batch.
        if inner.type == "approval" and not inner.branches.get("rejected"):
            inner.props.setdefault("on_reject", "skip_item")
    _finish(body, _lay(body, step.body, [], ids), result_of(step.body) or ref("index"), ids.new(f"{step.id}_result"))
    return body


def result_of(steps: list[Step]) -> Any:
    """What a sequence gives: its last table if it ends by writing one, else its last value."""
    for step in reversed(steps):
        if step.type in ("excel_write", "chart", "report") and step.props.get("table"):
            return step.props["table"]
        if step.type == "excel_write" and step.props.get("sheets"):
            return step.props["sheets"]
        if step.type == PARALLEL:
            return {branch[-1].id: result_of(branch) for branch in step.branches.values() if branch}
        if step.type == "http_request" and "on_error" not in step.options:
            return ref(f"{step.id}.body")
        if step.type not in _GIVE_NOTHING:
            return ref(step.id)
    return None


def _finish(graph: Json, exits: list[Exit], value: Any, id: str) -> None:
    if value is not None and not any(node["type"] == "output" for node in graph["nodes"]):
        graph["nodes"].append({"id": id, "type": "output", "props": {"value": value}})
        connect(graph, exits, [id])


def assemble(fields: list[Json], steps: list[Step], ids: Ids, result: Any = None) -> Json:
    triggers = [step for step in steps if step.type.startswith("trigger_")]
    asking = [Step(ids.new("start"), "input", {"fields": fields})] if fields else []
    document: Json = {"version": 1, "nodes": [], "edges": []}
    exits = _lay(document, [*triggers, *asking, *(step for step in steps if step not in triggers)], [], ids)
    _finish(document, exits, result or result_of(steps), ids.new("done"))
    return document
