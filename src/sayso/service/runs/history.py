"""Past runs: the list of them, and what each ran and made."""

import datetime as dt
import re
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from sayso.drivers.tables import StoredTables
from sayso.errors import NotFoundError
from sayso.flow.values import to_text
from sayso.service import runs
from sayso.service.actors import Actor
from sayso.service.runs import access
from sayso.service.runs.results import Approvals, UndoReport, Usage, Verdict, results_of
from sayso.service.workspace import Workspace
from sayso.store import finding, run_words, workflows
from sayso.store import runs as stored_runs
from sayso.store.files import decode
from sayso.store.runs import Run, Status
from sayso.text import Text

_RUN_ID = re.compile(r"r[0-9a-f]{19}")
_MOST_WORDS = 30


class RunLine(BaseModel):
    """A result without its output, which can be large."""

    run_id: str
    workflow: str
    version: int | None
    status: Status
    message: str
    about: str = Field(description="Its first few inputs.")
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


class Search(BaseModel):
    workflow: str | None = None
    status: Status | None = None
    trigger: str | None = None
    text: str = Field(
        default="", max_length=200, description="Whole words of an input, a file's name or a business key."
    )
    person: str | None = Field(default=None, description="The id of someone who started it, sent it or answered in it.")
    decision: Literal["approve", "reject"] | None = None
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    before: str | None = Field(default=None, description="The last id of the previous page.")
    limit: int = Field(default=50, ge=1, le=1000)


def lines(space: Workspace, actor: Actor, search: Search) -> list[RunLine]:
    columns = search.model_dump(include={"workflow", "status", "trigger"})
    columns["started_by"] = None if access.sees_every_run(actor) else actor.name
    words = list(run_words.words_in(search.text, to_find=True))[:_MOST_WORDS]
    if _RUN_ID.fullmatch(search.text.strip()):
        columns["id"], words = search.text.strip(), []
    elif search.text.strip() and not words:
        return []
    words += [run_words.of_person(search.person)] if search.person else []
    words += [run_words.of_decision(search.decision)] if search.decision else []
    found = finding.newest(
        space.store,
        search.limit,
        words,
        columns,
        before=search.before,
        since=search.since.timestamp() if search.since else None,
        until=search.until.timestamp() if search.until else None,
        not_of=workflows.hidden.get(),
    )
    pairs = zip(found, results_of(space, found), strict=True)
    return [RunLine.model_validate(dict(result) | {"about": _about(space, run)}) for run, result in pairs]


def _about(space: Workspace, run: Run) -> str:
    values = (
        value for value in decode(run.terms.inputs, space.settings).values() if not isinstance(value, bool | list)
    )
    return " · ".join(islice(filter(None, (to_text(value, StoredTables())[:40] for value in values)), 4))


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
