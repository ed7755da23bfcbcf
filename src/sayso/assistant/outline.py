"""Steps as they are said: in sequence, in branches, for each item, or side by side. Code derives the graph."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sayso.text import Text

Raw = dict[str, Any]
# Where the next node attaches: a node, and the label of the edge from it.
End = tuple[str, str | None]

# Not a node type: its branches start together, and what follows waits for all of them.
PARALLEL = "parallel"
_LABELS = {"file": Text("File", "文件"), "text": Text("Text", "文本"), "user": Text("User name", "用户名")}


@dataclass
class Step:
    id: str
    type: str
    props: Raw = field(default_factory=dict)
    options: Raw = field(default_factory=dict)
    branches: dict[str, list["Step"]] = field(default_factory=dict)
    body: list["Step"] = field(default_factory=list)


@dataclass
class Sketch:
    """A document as far as the planner settles it, and what the person should know about it."""

    document: Raw = field(default_factory=dict)
    # Nodes that the builder has still to configure, each with what it should do.
    tasks: dict[str, str] = field(default_factory=dict)
    assumptions: list[Text] = field(default_factory=list)
    questions: list[Text] = field(default_factory=list)
    # Clauses that asked for something and got no step.
    unread: list[str] = field(default_factory=list)


class Ids:
    def __init__(self, document: Raw | None = None) -> None:
        self._taken = {"input", "vars", "secrets", "item", "index", "previous", "run", "result"}
        self._taken |= {node["id"] for node in nodes_of(document or {})}

    def new(self, wanted: str) -> str:
        candidates = (wanted if count == 1 else f"{wanted}_{count}" for count in range(1, len(self._taken) + 2))
        id = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(id)
        return id


def ref(expression: str) -> str:
    return "{{ " + expression + " }}"


def gap(missing: Text) -> str:
    return ref('gap("{}")'.format(str(missing).translate({ord(mark): None for mark in "\"'\\{}"})))


def input_field(name: str, type: str) -> Raw:
    label = _LABELS.get(name)
    return {"name": name, "type": type} | ({"label": str(label)} if label else {})


def unread_steps(clauses: list[str], ids: Ids) -> list[Step]:
    """A clause that got no step has to block running, or the draft would be valid and wrong."""
    gaps = (gap(Text(f"a step for: {clause}", f"这句话对应的步骤：{clause}")) for clause in clauses)
    return [Step(ids.new("todo"), "set_var", {"values": {"todo": missing}}) for missing in gaps]


def graphs_of(graph: Raw) -> Iterator[Raw]:
    """A raw graph and every body inside it."""
    yield graph
    for node in graph.get("nodes", []):
        if isinstance(body := node.get("props", {}).get("body"), dict) and "nodes" in body:
            yield from graphs_of(body)


def nodes_of(graph: Raw) -> Iterator[Raw]:
    return (node for inner in graphs_of(graph) for node in inner.get("nodes", []))


def connect(graph: Raw, ends: list[End], target: str) -> None:
    for source, label in dict.fromkeys(ends):
        graph.setdefault("edges", []).append({"from": source, "to": target} | ({"label": label} if label else {}))


def lay(graph: Raw, steps: list[Step], ends: list[End], ids: Ids) -> list[End]:
    """Add steps to a graph after `ends`, and give the ends that they leave."""
    for step in steps:
        if step.type == PARALLEL:
            ends = [end for branch in step.branches.values() for end in lay(graph, branch, ends, ids)]
            continue
        props = step.props | ({"body": _body(step, ids)} if step.body else {})
        graph["nodes"].append({"id": step.id, "type": step.type, "props": props, **step.options})
        connect(graph, ends, step.id)
        ends = _branch_out(graph, step, ids)
    return ends


def _branch_out(graph: Raw, step: Step, ids: Ids) -> list[End]:
    goes_on = {"condition": ["yes", "no"], "approval": ["approved"], "router": [*step.branches, "default"]}
    labels = goes_on.get(step.type, list(step.branches))
    ends = {
        label: lay(graph, step.branches.get(label, []), [(step.id, label)], ids)
        for label in dict.fromkeys([*labels, *step.branches])
    }
    # What follows an approval must not be reachable through its rejection.
    return [end for label in dict.fromkeys(labels) for end in ends[label]] or [(step.id, None)]


def _body(step: Step, ids: Ids) -> Raw:
    body: Raw = {"nodes": [], "edges": []}
    finish(body, lay(body, step.body, [], ids), result_of(step.body) or ref("index"), ids.new(f"{step.id}_result"))
    return body


def result_of(steps: list[Step]) -> Any:
    """What a sequence gives: its last table if it ends by writing one, else its last value."""
    for step in reversed(steps):
        if step.type in ("excel_write", "chart") and step.props.get("table"):
            return step.props["table"]
        if step.type == PARALLEL:
            return {branch[-1].id: result_of(branch) for branch in step.branches.values() if branch}
        if step.type == "http_request" and "on_error" not in step.options:
            return ref(f"{step.id}.body")
        if step.type not in ("wait", "input", "trigger_schedule", "browser_input", "browser_click", "http_request"):
            return ref(step.id)
    return None


def finish(graph: Raw, ends: list[End], value: Any, id: str) -> None:
    if value is not None and not any(node["type"] == "output" for node in graph["nodes"]):
        graph["nodes"].append({"id": id, "type": "output", "props": {"value": value}})
        connect(graph, ends, id)


def assemble(name: str, goal: str, fields: list[Raw], steps: list[Step], ids: Ids, result: Any = None) -> Raw:
    triggers = [step for step in steps if step.type.startswith("trigger_")]
    asking = [Step(ids.new("start"), "input", {"fields": fields})] if fields else []
    document: Raw = {"version": 1, "name": name, "description": goal, "nodes": [], "edges": []}
    ends = lay(document, [*triggers, *asking, *(step for step in steps if step not in triggers)], [], ids)
    finish(document, ends, result or result_of(steps), ids.new("done"))
    return document
