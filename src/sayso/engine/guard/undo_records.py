"""What a finished step leaves for its undo, which may run long after the walk that knew the step's scope."""

from collections.abc import Mapping
from typing import Any

from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.guard.consent import has_consent
from sayso.flow.templates import Reference
from sayso.store.journal import Entry

# These are at hand whenever a run is undone.
_NOT_KEPT = ("result", "secrets", "run")


def record_undo(step: RunningStep, entry: Entry) -> None:
    """Secrets stay templates, so the undo's props are kept unfilled, with the values that they name."""
    undo = step.node.undo
    if undo is None or entry.status != "done" or entry.is_held or step.is_rehearsal:
        return
    names: dict[str, Any] = {}
    type = step.context.catalog.get(undo.type)
    # Shortest first: a value that is kept whole has its parts.
    for named in sorted(type.references(undo.props) if type else (), key=lambda named: len(named.fields)):
        if named.root not in _NOT_KEPT:
            _keep(step, named, names)
    is_as_before = entry.undo and entry.undo["step"] == undo.model_dump()
    is_confirmed = entry is step.entry and "confirmed_by" in entry.notes
    entry.undo = {
        "step": undo.model_dump(),
        "names": entry.undo["names"] if entry.undo and is_as_before else names,
        "consent": bool(is_confirmed or has_consent(step) or (entry.undo and is_as_before and entry.undo["consent"])),
        "worker": step.node.worker,
        "local_only": step.local_only,
    }


def _keep(step: RunningStep, named: Reference, names: dict[str, Any]) -> None:
    try:
        value = step.lookup(named.root)
    except KeyError:
        return
    holder, key = names, named.root
    for field in named.fields:
        if holder.get(key) is value:
            return
        if not (isinstance(value, Mapping) and field in value):
            break
        holder, key, value = holder.setdefault(key, {}), field, value[field]
    holder[key] = dict(value) if isinstance(value, Mapping) and not isinstance(value, dict) else value
