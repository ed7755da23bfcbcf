"""Graphs inside a step: a body for each item, a body again and again, and a saved workflow."""

import asyncio
from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING, Any

from sayso.engine.crew import Crew, Job
from sayso.engine.documents import load_document
from sayso.engine.frames import Batch, Frame, Place
from sayso.engine.signals import NodeError
from sayso.engine.verdict import check_faults
from sayso.engine.walker import walk
from sayso.errors import InvalidError, StepError
from sayso.flow.declaration import SCREEN_FAMILIES
from sayso.flow.document import Graph
from sayso.flow.inputs import bind_inputs, input_fields
from sayso.flow.templates import Names, evaluate
from sayso.flow.values import digest
from sayso.store.journal import Entry
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.engine.step import RunningStep


def _body(step: "RunningStep", slot: int, names: dict[str, Any], batch: Batch | None) -> Frame:
    place = step.place
    return Frame(
        step.leg,
        step.node.body,
        f"{step.entry.path}[{slot}]/",
        names,
        place.standing,
        holder=step,
        outer=place,
        batch=batch,
        is_inner=place.frame.is_inner,
        local_only=place.frame.local_only,
    )


def _slots(step: "RunningStep", marks: list[str]) -> list[int]:
    """Where each item's steps are journalled: at its index, unless an earlier round had other items.

    Then each item keeps the place that it had, or a payment made for one item would count for another.
    """
    earlier: dict[str, list[int]] = defaultdict(list)
    count = 0
    while entry := step.leg.journal.get(f"{step.entry.path}[{count}]"):
        earlier[entry.notes["item"]].append(count)
        count += 1
    unused = iter(range(count, count + len(marks)))
    places = {mark: iter(slots) for mark, slots in earlier.items()}
    return [slot if (slot := next(places.get(mark, iter(())), None)) is not None else next(unused) for mark in marks]


def _drives_a_screen(step: "RunningStep", graph: Graph) -> bool:
    leg = step.leg
    return any(
        _drives_a_screen(step, load_document(leg.store, leg.run.terms.subflows[node.props["workflow"]]))
        if node.type == "subflow"
        else node.type in leg.catalog and leg.catalog[node.type].family in SCREEN_FAMILIES
        for node in graph.walk()
    )


async def run_each(step: "RunningStep", items: list[Any], name: str, concurrency: int, keep_going: bool) -> list[Any]:
    leg, node = step.leg, step.node
    if len(items) > (limit := leg.document.limits.max_items):
        message = Text(
            f"There are {len(items):,} items and the limit is {limit:,}, so none was started. Split them into batches.",
            f"共有 {len(items):,} 项，超过 {limit:,} 的上限，因此没有开始处理。请分批运行。",
        )
        raise StepError("LIMIT_EXCEEDED", message)
    if concurrency > 1 and _drives_a_screen(step, node.body):
        concurrency = 1
    marks = [digest(item)[:16] for item in items]
    slots = _slots(step, marks)
    batch = step.place.frame.batch or Batch(step, len(items), digest(marks, node.props["body"]))
    progress = step.entry.batch = {"total": len(items), "done": 0, "failed": list[Any]()}
    leg.journal.put(step.entry)
    results: list[Any] = [None] * len(items)

    async def run_item(index: int) -> None:
        path = f"{step.entry.path}[{slots[index]}]"
        entry = leg.journal.get(path)
        if entry is None or not is_current(entry, step.place):
            entry = Entry(path, node.id, node.type, "item", round=leg.run.round, notes={"item": marks[index]})
            leg.journal.put(entry)
            previous = results[index - 1] if index and concurrency == 1 else None
            frame = _body(step, slots[index], {name: items[index], "index": index, "previous": previous}, batch)
            try:
                await walk(frame)
                entry.status, entry.output, entry.incomplete = "done", frame.output, frame.incomplete
            except NodeError as error:
                entry.status, entry.error, entry.incomplete = "error", error.to_json(), True
                if error.halts or not keep_going:
                    progress["failed"].append(entry.error | {"index": index})
                    leg.journal.put(entry)
                    raise
            entry.settled = True
            leg.journal.put(entry)
        results[index] = entry.output
        step.entry.incomplete |= entry.incomplete
        if entry.error:
            progress["failed"].append(entry.error | {"index": index})
        else:
            progress["done"] += 1

    waiting = iter(range(len(items)))

    def next_job() -> Job | None:
        return None if (index := next(waiting, None)) is None else partial(run_item, index)

    await Crew(leg, f"{step.entry.path}[", concurrency).work(next_job)
    return results


def is_current(entry: Entry, place: Place) -> bool:
    """Whether a journalled outcome stands, or the step has to run (again)."""
    if not entry.settled or entry.irreversible:
        return entry.settled
    return entry.round >= (place.frame.leg.run.round if entry.incomplete else place.standing.round)


async def run_until(step: "RunningStep", until: str | None, max_iterations: int) -> tuple[Any, bool]:
    output, carried, has_held = None, dict[str, Any](), False
    for index in range(max_iterations):
        frame = _body(step, index, {"index": index, "previous": output}, batch=None)
        frame.carried = carried
        await walk(frame)
        output, carried = frame.output, carried | frame.final_writes()
        step.entry.incomplete |= frame.incomplete
        # A rehearsal cannot tell when to stop if the body's steps were withheld.
        is_blind = not all(outcome.has_value for outcome in frame.outcomes.values())
        scope = Names({"result": output}, step.tables, Place(frame, None, frame.standing))
        if has_held := is_blind or bool(until and evaluate(until, scope)):
            break
    step.set_vars(carried)
    return output, has_held


async def run_workflow(step: "RunningStep", name: str, inputs: dict[str, Any]) -> Any:
    leg, around = step.leg, step.place.frame
    document = await asyncio.to_thread(load_document, leg.store, leg.run.terms.subflows[name])
    try:
        names = {"input": bind_inputs(input_fields(document), inputs), "run": step.lookup("run")}
    except InvalidError as error:
        raise StepError(error.code, error.message) from None
    for resource in sorted(document.resources):
        await step.hold(resource)
    frame = Frame(
        leg,
        document,
        f"{step.entry.path}/",
        names,
        step.place.standing,
        holder=step,
        batch=around.batch,
        is_inner=True,
        local_only=around.local_only or document.local_only,
    )
    try:
        await walk(frame)
    except NodeError as error:
        # The inner node is not in the caller's document, so the error is laid at the step that is.
        where = Text(f'In "{name}", at "{error.node}":', f"子流程“{name}”的“{error.node}”处：")
        raise StepError(error.code, where + error.message, transient=error.transient, halts=error.halts) from None
    step.entry.incomplete |= frame.incomplete
    if not step.is_rehearsal and (fault := next(filter(None, check_faults(document, frame)), None)):
        raise StepError("CHECK_FAILED", Text(f'In "{name}":', f"子流程“{name}”中：") + fault)
    return frame.output
