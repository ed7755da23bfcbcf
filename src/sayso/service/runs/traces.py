"""A run's journal, for people to read."""

import datetime as dt
from typing import Any

from pydantic import BaseModel

from sayso.drivers.tables import StoredTables
from sayso.flow.values import to_json
from sayso.service.runs.results import Fault, Usage
from sayso.service.workspace import Workspace
from sayso.store import journal, mirror, runs
from sayso.store.journal import Entry, StepStatus
from sayso.text import Text

ROWS_IN_TRACE = 5


class TracedStep(BaseModel):
    seq: int
    path: str
    node: str
    name: str | None
    type: str
    kind: str
    status: StepStatus
    attempts: int
    withheld: bool
    is_undone: bool
    is_dropped: bool
    label: str | None
    inputs: Any
    output: Any
    error: Fault | None
    progress: str | None
    notes: dict[str, Any]
    usage: Usage
    started_at: dt.datetime | None
    ended_at: dt.datetime | None


def traced(entry: Entry) -> TracedStep:
    values = {
        name: to_json(getattr(entry, name), StoredTables(), ROWS_IN_TRACE) for name in ("inputs", "output", "notes")
    }
    worded = {
        "error": entry.error and entry.error | {"message": str(Text(**entry.error["message"]))},
        "progress": entry.progress and str(Text(**entry.progress)),
    }
    return TracedStep.model_validate({name: getattr(entry, name) for name in TracedStep.model_fields} | values | worded)


def trace(space: Workspace, run_id: str, after: int = 0, limit: int | None = None) -> list[TracedStep]:
    """Steps in the order of their last change. `after` is the `seq` of the last one seen."""
    mirror.pull(space.settings, runs.get(space.store, run_id).id)
    return [traced(entry) for entry in journal.entries(space.store, run_id, after, limit, skip_memos=True)]
