"""Edits by conversation. An edit is a few operations on the document as it is now, never a new document."""

import copy

from sayso.assistant import builder, checks, patching
from sayso.assistant.desk import Desk
from sayso.assistant.grounding import ground
from sayso.assistant.inventory import compact
from sayso.assistant.outline import Ids, Raw, Sketch, nodes_of
from sayso.assistant.staged.edits import edit_by_words
from sayso.assistant.whole import STEPS, record, step_definition, steps_from
from sayso.errors import InvalidError, Problem
from sayso.flow.document import Document
from sayso.flow.reading import enforce_limits, read_graph
from sayso.text import Text


def require_readable(document: Raw) -> None:
    """A document under edit may have problems, but it has to be a graph."""
    enforce_limits(document)
    problems: list[Problem] = []
    read_graph(Document, document, None, problems)
    for node in [] if problems else nodes_of(document):
        if node["type"] in ("foreach", "loop") and "body" in node.get("props", {}):
            read_graph(Document, node["props"]["body"], node["id"], problems)
    if problems:
        raise InvalidError(problems)


async def edit(desk: Desk, before: Raw, request: str) -> Sketch:
    """The document is unchanged if the request was not understood."""
    desk.hooks.activity(Text("Working out the change", "正在确定改动"))
    sketch = Sketch(copy.deepcopy(before))
    if not desk.is_capable:
        sketch = await edit_by_words(desk, sketch.document, request)
    if desk.is_capable or ((sketch.unread or sketch.document == before) and desk.call_in_stronger()):
        sketch = Sketch(await _by_model(desk, before, request))
    if sketch.document != before:
        checks.refresh(before, sketch.document)
    return sketch


async def edit_and_build(desk: Desk, before: Raw, request: str) -> tuple[Sketch, list[Problem]]:
    sketch = await edit(desk, before, request)
    if sketch.tasks and desk.check(before).valid:
        sketch.document = (await builder.build(desk, sketch.document, sketch.tasks)).document
    return sketch, desk.check(sketch.document).problems


async def _by_model(desk: Desk, before: Raw, request: str) -> Raw:
    operation = record(
        ["op", "node"],
        op={"enum": ["set", "add", "remove"]},
        node={"type": "string"},
        label={"type": "string"},
        props={"type": "object"},
        options={"type": "object"},
        steps=STEPS,
    )
    schema = step_definition(desk) | record(["operations"], operations={"type": "array", "items": operation})
    inventory, known, problems = desk.inventory, set(desk.check(before).problems), ""
    about = [{"type": name} for name in inventory.node_types(request, 5)]
    for _ in range(1 + builder.MAX_REPAIRS):
        reply = await desk.ask(
            "edit",
            schema,
            summaries=inventory.summaries(request),
            references=inventory.references(about),
            listing=inventory.listing(request),
            attached=desk.attached,
            document=compact({key: before.get(key) for key in ("nodes", "edges")}),
            request=request,
            problems=problems,
        )
        after = copy.deepcopy(before)
        try:
            _operate(after, reply["operations"])
        except KeyError as unknown:
            after, faults = before, [f"There is no node {unknown}."]
        else:
            ground(desk, after, before)
            new = [p for p in desk.check(after).problems if p not in known and p.code != "GAP"]
            faults = [f"{problem.node}: {problem.message.en}" for problem in new]
            about += [node for node in nodes_of(after) if node["id"] in {problem.node for problem in new}]
        if not faults:
            break
        problems = (
            f"\nYour last operations were:\n{compact(reply)}\nGive them again with these faults mended:\n"
            + "\n".join(faults)
        )
    return after


def _operate(document: Raw, operations: list[Raw]) -> None:
    ids = Ids(document)
    for each in operations:
        if each["op"] == "set":
            patching.update(patching.find(document, each["node"])[0], each.get("props", {}), each.get("options"))
        elif each["op"] == "remove":
            patching.remove(document, each["node"])
        elif each["node"]:
            patching.insert_after(
                document, each["node"], steps_from(each.get("steps", []), ids, {}), ids, each.get("label")
            )
        else:
            patching.insert_first(document, steps_from(each.get("steps", []), ids, {}), ids)
