"""Past runs: the list of them, and what each ran and made."""

import datetime as dt
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sayso.errors import NotFoundError
from sayso.service import runs
from sayso.service.actors import Actor
from sayso.service.runs import access
from sayso.service.runs.results import Approvals, UndoReport, Usage, Verdict
from sayso.service.workspace import Workspace
from sayso.store import runs as stored_runs
from sayso.store import workflows
from sayso.store.runs import Status
from sayso.text import Text


class RunLine(BaseModel):
    """A result without its output, which can be large."""

    run_id: str
    workflow: str
    version: int | None
    status: Status
    message: str
    verdict: Verdict
    approvals: Approvals
    undo: UndoReport | None
    rehearsal: bool
    usage: Usage
    trigger: str
    started_by: str
    sender: str | None
    started_at: dt.datetime
    ended_at: dt.datetime | None


def lines(space: Workspace, actor: Actor, limit: int, before: str | None, **filters: str | None) -> list[RunLine]:
    own = None if access.sees_every_run(actor) else actor.name
    results = runs.newest(space, limit, before, started_by=own, **filters)
    return [RunLine.model_validate(result, from_attributes=True) for result in results]


def document_of(space: Workspace, run_id: str) -> dict[str, Any]:
    return workflows.document(space.store, stored_runs.get(space.store, run_id).terms.document)


def artifact(space: Workspace, run_id: str, path: str) -> Path:
    """Only what the result lists, so that no request can name another file of the server."""
    made = runs.result(space, run_id).artifacts
    if path not in (*made.files, *made.screenshots, made.video_path) or not Path(path).is_file():
        message = Text(
            "The run has no such file. It may have been moved or deleted since.",
            "该运行没有这个文件，它可能已被移动或删除。",
        )
        raise NotFoundError("FILE_NOT_FOUND", message)
    return Path(path)
