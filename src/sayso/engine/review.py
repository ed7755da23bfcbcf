"""After a change of version: whether an earlier outcome stands, and what the run no longer passes."""

from collections.abc import Iterable

from sayso.engine import paths
from sayso.engine.attempt.props import masked_props, shown, traced
from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.guard.earlier_sends import warn_of_kept
from sayso.engine.guard.undo_records import record_undo
from sayso.engine.state.context import RunContext
from sayso.errors import StepError
from sayso.flow.usage import is_used
from sayso.store.journal import Entry

# Their outcomes do not depend on what lies outside the run.
_SELF_CONTAINED = ("start", "logic", "people")


def is_unreviewed(entry: Entry, context: RunContext) -> bool:
    return max(entry.round, entry.reviewed_in) < context.revisions.round


async def stands(step: RunningStep, known: Entry, is_literal: bool) -> bool:
    """`step` is only looked at, and has an entry of its own. If not, `known` is left ready to run again."""
    context, type, node = step.context, step.type, step.node
    try:
        inputs = await step.off_loop(lambda: traced(shown(step, node.props if is_literal else masked_props(step))))
    except StepError:
        inputs = None, None
    is_same = inputs == (known.inputs, known.inputs_digest)
    is_outdated = step.scope.upstream.wrote_in > max(known.round, known.reviewed_in)
    is_changed = (
        not is_same
        or _lacks_columns(step, known)
        or known.is_edited
        or (is_outdated and type.family not in _SELF_CONTAINED)
    )
    known.reviewed_in, known.is_edited, known.is_dropped, known.replaced_by = context.revisions.round, False, False, []
    if known.was_sent or known.is_final:
        warn_of_kept(step, known, inputs[0])
        earlier = [each for each in known.notes.get("warnings", ()) if each["code"] != "KEPT_DIFFERS"]
        known.notes = {name: note for name, note in known.notes.items() if name != "warnings"}
        if warnings := [*earlier, *step.entry.notes.get("warnings", ())]:
            known.notes["warnings"] = warnings
        is_kept = known.settled
    elif is_changed:
        known.changed_in, known.notes, known.files, known.shown = context.run.round, {}, [], []
        if not is_same:
            # A target may have tied the old key to the request that it refused.
            known.identity = new_identity(known.path, context)
        drop(context, context.journal.under(f"{known.path}/#"))
        is_kept = False
    else:
        looks_again = type.holds_steps or (type.pure and type.reads_scope(node.props))
        is_kept = known.settled and not (looks_again or known.is_held or known.status == "skipped")
    if is_kept:
        if node.type != "set_var":
            known.writes = {}
        if node.publish and known.label != node.error_label:
            known.writes = known.writes | {node.publish: known.output}
        record_undo(step, known)
        context.journal.put(known)
    return is_kept


def _lacks_columns(step: RunningStep, known: Entry) -> bool:
    """Whether it left out a column of its table that this version uses."""
    return any(is_used(name, step.words_about_columns()) for name in known.notes.get("columns_left_out", ()))


def new_identity(path: str, context: RunContext) -> str | None:
    """A step that is new must not get the Idempotency-Key of one that had its path before."""
    return f"{path}@{context.revisions.round}" if context.revisions.round else None


def drop(context: RunContext, entries: Iterable[Entry], replaced_by: Iterable[str] = ()) -> None:
    """Mark what the run no longer passes. It stays in the journal, since what it sent has happened."""
    for entry in entries:
        if is_unreviewed(entry, context) and not entry.is_dropped:
            entry.is_dropped, entry.replaced_by = True, list(replaced_by) if entry.was_sent else []
            context.journal.put(entry)


def restore(context: RunContext, entries: Iterable[Entry]) -> None:
    for entry in entries:
        if entry.is_dropped and not paths.is_removed(entry.path):
            entry.is_dropped = False
            context.journal.put(entry)
