"""Graphs inside a step: a body for each item, a body again and again, and a saved workflow."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Container
from dataclasses import replace
from functools import partial
from typing import Any

from sayso.engine import paths
from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.documents import load_document
from sayso.engine.review import drop, is_unreviewed, restore
from sayso.engine.signals import NodeError
from sayso.engine.state.scopes import Batch, GraphScope, NodeScope
from sayso.engine.step import is_current
from sayso.engine.walk.task_group import Job, TaskGroup
from sayso.engine.walk.verdict import check_faults
from sayso.errors import InvalidError, StepError
from sayso.flow.declaration import SCREEN_FAMILIES
from sayso.flow.document import Graph
from sayso.flow.inputs import bind_inputs, input_fields
from sayso.flow.templates import Names, evaluate
from sayso.flow.titles import title_of
from sayso.flow.values import digest, leave_loop_if_large
from sayso.store.journal import Entry
from sayso.text import Text

Walk = Callable[[GraphScope], Awaitable[None]]


def _body(step: RunningStep, slot: int, names: dict[str, Any], batch: Batch | None) -> GraphScope:
    scope = step.scope
    return GraphScope(
        step.context,
        step.node.body,
        f"{step.entry.path}[{slot}]/",
        names,
        scope.upstream,
        holder=step.cancellation,
        outer=scope,
        batch=batch,
        is_inner=scope.enclosing.is_inner,
        local_only=scope.enclosing.local_only,
    )


def _take_note(step: RunningStep, body: GraphScope) -> None:
    step.entry.incomplete |= body.incomplete
    step.entry.wrote_in = max(step.entry.wrote_in, body.wrote_in)


def _marks(items: list[Any]) -> list[str]:
    leave_loop_if_large(items)
    return [digest(item)[:16] for item in items]


def _slots(step: RunningStep, marks: list[str]) -> list[int]:
    """Where each item's steps are journalled: at its index, unless an earlier round had other items.

    Then each item keeps the place that it had, or a payment made for one item would count for another.
    """
    earlier: dict[str, list[int]] = defaultdict(list)
    count = 0
    while entry := step.context.journal.get(f"{step.entry.path}[{count}]"):
        earlier[entry.notes["item"]].append(count)
        count += 1
    unused = iter(range(count, count + len(marks)))
    places = {mark: iter(slots) for mark, slots in earlier.items()}
    return [slot if (slot := next(places.get(mark, iter(())), None)) is not None else next(unused) for mark in marks]


def _drives_a_screen(step: RunningStep, graph: Graph) -> bool:
    context = step.context
    return any(
        _drives_a_screen(step, load_document(context.store, context.run.terms.subflows[node.props["workflow"]]))
        if node.type == "subflow"
        else node.type in context.catalog and context.catalog[node.type].family in SCREEN_FAMILIES
        for node in graph.walk()
    )


async def run_each(
    walk: Walk, step: RunningStep, items: list[Any], name: str, concurrency: int, keep_going: bool
) -> list[Any]:
    context, node = step.context, step.node
    if len(items) > (limit := context.document.limits.max_items):
        message = Text(
            f"There are {len(items):,} items and the limit is {limit:,}, so none was started. Split them into batches.",
            f"共有 {len(items):,} 项，超过 {limit:,} 的上限，因此没有开始处理。请分批运行。",
        )
        raise StepError("LIMIT_EXCEEDED", message)
    is_on_screen = (concurrency > 1 or context.run.round > 0) and _drives_a_screen(step, node.body)
    if is_on_screen:
        concurrency = 1
    marks = await step.off_loop(_marks, items)
    slots = _slots(step, marks)
    batch = step.scope.enclosing.batch or Batch(
        step.entry.path, len(items), digest(marks, node.props["body"]), marks, slots
    )
    if context.revisions.round:
        _drop_all_but(step, set(slots))
    progress = step.entry.batch = {"total": len(items), "done": 0, "left_out": 0, "failed": list[Any]()}
    context.journal.put(step.entry)
    results: list[Any] = [None] * len(items)

    async def run_item(index: int) -> None:
        path = f"{step.entry.path}[{slots[index]}]"
        entry = context.journal.get(path)
        if entry and entry.is_final:
            restore(context, context.journal.within(path))
        elif entry is None or not is_current(entry, step.scope):
            notes: dict[str, Any] = {"item": marks[index]}
            if is_on_screen and entry and _has_lost_its_page(step, entry):
                notes["starts_over"] = context.run.round
            entry = Entry(path, node.id, node.type, "item", round=context.run.round, notes=notes)
            context.journal.put(entry)
            previous = results[index - 1] if index and concurrency == 1 else None
            body = _body(step, slots[index], {name: items[index], "index": index, "previous": previous}, batch)
            if "starts_over" in notes:
                body.upstream = replace(body.upstream, round=entry.round, wrote_in=entry.round)
            try:
                await walk(body)
                entry.status, entry.output, entry.incomplete = "done", body.output, body.incomplete
                entry.wrote_in = body.wrote_in
                if body.is_left_out:
                    entry.status, entry.output = "skipped", None
            except NodeError as error:
                entry.status, entry.error, entry.incomplete = "error", error.to_json(), True
                if error.halts or not keep_going:
                    progress["failed"].append(entry.error | {"index": index})
                    context.journal.put(entry)
                    raise
            entry.settled = True
            context.journal.put(entry)
        results[index] = entry.output
        step.entry.incomplete |= entry.incomplete
        step.entry.wrote_in = max(step.entry.wrote_in, entry.wrote_in)
        if entry.error:
            progress["failed"].append(entry.error | {"index": index})
        else:
            progress["left_out" if entry.status == "skipped" else "done"] += 1

    waiting = iter(range(len(items)))

    def next_job() -> Job | None:
        return None if (index := next(waiting, None)) is None else partial(run_item, index)

    try:
        await TaskGroup(context, f"{step.entry.path}[", concurrency).work(next_job)
    finally:
        if progress["failed"]:
            listed = paths.items_of(step.entry.path, context.run.round)
            context.journal.put(Entry(listed, kind="memo", status="done", output=dict.fromkeys(marks)))
    return results


def _has_lost_its_page(step: RunningStep, item: Entry) -> bool:
    """An item that failed while its batch went on: what it had typed is gone from the screen."""
    if item.notes.get("starts_over") == step.context.run.round:
        return True
    has_sent = any(entry.was_sent for entry in step.context.journal.within(item.path))
    return bool(item.settled and item.error) and (is_unreviewed(item, step.context) or not has_sent)


def _drop_all_but(step: RunningStep, slots: Container[int]) -> None:
    """The items or rounds that an earlier version had, and this one has not."""
    prefix = f"{step.entry.path}["
    earlier = step.context.journal.under(prefix)
    drop(step.context, (each for each in earlier if int(each.path[len(prefix) :].partition("]")[0]) not in slots))


async def run_until(walk: Walk, step: RunningStep, until: str | None, max_iterations: int) -> tuple[Any, bool]:
    output, carried, has_held = None, dict[str, Any](), False
    for index in range(max_iterations):
        body = _body(step, index, {"index": index, "previous": output}, batch=None)
        body.carried = carried
        await walk(body)
        output, carried = body.output, carried | body.final_writes()
        _take_note(step, body)
        # A rehearsal cannot tell when to stop if the body's steps were withheld.
        is_blind = not all(outcome.has_value for outcome in body.outcomes.values())
        scope = Names({"result": output}, step.tables, NodeScope(body, None, body.upstream))
        if has_held := is_blind or bool(until and await step.off_loop(evaluate, until, scope)):
            break
    if step.context.revisions.round:
        _drop_all_but(step, range(index + 1))
    step.set_vars(carried)
    return output, has_held


async def run_workflow(walk: Walk, step: RunningStep, name: str, inputs: dict[str, Any]) -> Any:
    context, around = step.context, step.scope.enclosing
    document = await asyncio.to_thread(load_document, context.store, context.run.terms.subflows[name])
    try:
        names = {"input": bind_inputs(input_fields(document), inputs), "run": step.lookup("run")}
    except InvalidError as error:
        raise StepError(error.code, error.message) from None
    for resource in sorted(document.resources):
        await step.hold(resource)
    body = GraphScope(
        context,
        document,
        f"{step.entry.path}/",
        names,
        step.scope.upstream,
        holder=step.cancellation,
        batch=around.batch,
        is_inner=True,
        local_only=around.local_only or document.local_only,
    )
    try:
        await walk(body)
    except NodeError as error:
        # The inner node is not in the caller's document, so the error is laid at the step that is.
        at = next((title_of(node, context.catalog) for node in document.walk() if node.id == error.node), error.node)
        where = Text(f'In "{name}", at "{at}":', f"子流程“{name}”的“{at}”处：")
        raise StepError(error.code, where + error.message, transient=error.transient, halts=error.halts) from None
    _take_note(step, body)
    if not step.is_rehearsal and (fault := next(filter(None, await step.off_loop(check_faults, document, body)), None)):
        raise StepError("CHECK_FAILED", Text(f'In "{name}":', f"子流程“{name}”中：") + fault)
    return body.output
