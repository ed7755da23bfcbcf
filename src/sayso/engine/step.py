"""Gives a step its outcome: from the journal if it has one, else by running it and recording what happened."""

import time
from dataclasses import replace

from sayso.engine.attempt.props import prepared
from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.guard.effects import Guard
from sayso.engine.guard.undo_records import record_undo
from sayso.engine.review import is_unreviewed, new_identity, stands
from sayso.engine.signals import NodeError, Parked
from sayso.engine.state.scopes import NodeScope
from sayso.errors import StepError
from sayso.flow.document import Effect, Node
from sayso.flow.titles import title_of
from sayso.store.journal import Entry
from sayso.text import Text

_OF_ONE_OUTCOME = ("notices", "warnings", "done_by_run", "stopped_at_limit", "columns_left_out")


def is_current(entry: Entry, scope: NodeScope) -> bool:
    """Whether a journalled outcome stands, or the step has to run (again)."""
    context = scope.enclosing.context
    if not entry.settled or is_unreviewed(entry, context):
        return False
    if entry.irreversible or entry.is_final:
        return True
    return max(entry.round, entry.reviewed_in) >= (context.run.round if entry.incomplete else scope.upstream.round)


async def perform(
    step_class: type[RunningStep],
    scope: NodeScope,
    path: str,
    called: Node | None = None,
    caller: RunningStep | None = None,
) -> Entry:
    """The settled entry. `called` is a node that the step `caller` runs as part of itself."""
    context, node = scope.enclosing.context, called or scope.node
    assert node
    known = context.journal.get(path)
    if known and is_current(known, scope):
        return known
    if context.control.is_halted:
        raise Parked
    context.waits.forget(path)
    if (type := context.catalog.get(node.type)) is None:
        message = Text(f'The node type "{node.type}" is not installed here.', f"这里没有安装“{node.type}”节点。")
        raise NodeError(node.id, StepError("UNKNOWN_TYPE", message, halts="run"))
    label = node.worker or type.worker
    if label and not context.store.is_embedded and label not in context.worker_labels:
        context.control.wanted_worker = context.control.wanted_worker or label
        raise Parked
    parent = caller.cancellation if caller else scope.enclosing.holder
    blank = Entry(path, node.id, node.type, "inner" if called or scope.enclosing.is_inner else "step")
    if known and known.kind == "memo":
        # What it had sent has moved to another step.
        known = None
    if (
        known
        and is_unreviewed(known, context)
        and await stands(step_class(scope, node, type, replace(blank), parent), known, bool(called))
    ):
        return known
    entry = _begin(known, blank)
    title = title_of(node, context.catalog)
    entry.round, entry.name = context.run.round, title if title != node.id else None
    if not entry.attempts:
        entry.identity = new_identity(path, context)
    context.journal.put(entry)
    step = step_class(scope, node, type, entry, parent)
    try:
        if not (entry.claim or type.holds_steps):
            context.journal.refuse_if_too_large()
        await _settle(step, is_literal=called is not None)
    except Parked:
        entry.status = "waiting"
        context.journal.put(entry)
        raise
    except StepError as error:
        failure = NodeError(node.id, error)
        said = context.secrets.used.message(error.message) if step.gives_replies else error.message
        failure.message = context.secrets.pasted.message(said)
        entry.status, entry.error = "error", failure.to_json()
        has_branch = not called and scope.enclosing.graph.has_error_branch(node.id)
        if (
            (node.on_error == "fail" and not has_branch)
            or error.halts == "run"
            or error.code == "VERIFY_FAILED"
            or _halts_batch(step, error)
        ):
            await _record(step)
            raise failure from None
        if has_branch:
            entry.label, entry.output = node.error_label, {"error": {"code": error.code, "message": str(said)}}
        else:
            entry.output = await _or_record(step)
    has_output = entry.has_value and (entry.status != "skipped" or entry.withheld)
    if node.publish and has_output and not (entry.error and entry.label):
        entry.writes = entry.writes | {node.publish: entry.output}
    record_undo(step, entry)
    if entry.irreversible or entry.undo:
        entry.order = entry.order or context.journal.position
    if step.key and entry.status == "done":
        entry.business_key = entry.business_key or [step.key.scope, step.key.key]
    entry.settled = True
    await _record(step)
    return entry


def _begin(known: Entry | None, blank: Entry) -> Entry:
    if known is None:
        blank.started_at = time.time()
        return blank
    again = replace(known, status="running", settled=False, incomplete=False, ended_at=None)
    if known.status == "error" or known.settled:
        # A new go has its retries anew. What was claimed stays claimed.
        again.failures, again.retry_at, again.error, again.progress = 0, None, None, None
    if known.status in ("error", "skipped"):
        again.started_at = time.time()
    if known.settled:
        again.claim, again.output, again.writes, again.label, again.order = None, None, {}, None, 0
        again.irreversible, again.withheld, again.has_value, again.business_key = False, False, True, None
        again.notes = {name: note for name, note in known.notes.items() if name not in _OF_ONE_OUTCOME}
    return again


def _halts_batch(step: RunningStep, error: StepError) -> bool:
    return error.halts == "batch" and step.scope.enclosing.batch is not None


async def _or_record(step: RunningStep) -> object:
    """The fallback. One that cannot be worked out fails the step after all."""
    try:
        return await step.fallback()
    except StepError as error:
        await _record(step)
        raise NodeError(step.node.id, error) from None


async def _settle(step: RunningStep, is_literal: bool) -> None:
    node, type, entry = step.node, step.type, step.entry
    if step.is_rehearsal and not is_literal and _names_withheld(step):
        entry.status, entry.has_value = "skipped", False
        return
    props, real, inputs = await step.off_loop(prepared, step, is_literal)
    if not entry.claim:
        entry.inputs, entry.inputs_digest = inputs
    step.effect = node.effect or (type.effect_at_run(real, step) if type.effect_at_run else type.default_effect(real))
    if step.effect is Effect.IRREVERSIBLE and step.scope.upstream.is_refused and not entry.claim:
        entry.status = "skipped"
        return
    await Guard(step, props, real).settle()


def _names_withheld(step: RunningStep) -> bool:
    scope = step.scope
    named = [(reference.root, reference.fields) for reference in step.type.references(step.node.props)]
    if step.node.type == "merge":
        named += [(id, ()) for id in step.incoming]
    return any(scope.lacks_value(name, fields) for name, fields in named)


async def _record(step: RunningStep) -> None:
    entry, journal = step.entry, step.context.journal
    entry.ended_at, entry.progress = time.time(), None
    if "files" in vars(step):
        entry.files = [*entry.files, *step.files.written]
    journal.put(entry)
    key = step.key
    try:
        if key and entry.status == "done" and not step.is_rehearsal:
            await journal.commit(lambda db: key.finish(db, entry.output))
        elif not step.type.pure or step.effect is not Effect.READ:
            await journal.commit()
    finally:
        step.end_claim()
