"""Following and steering runs."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Header, Query
from fastapi.responses import FileResponse
from pydantic import Field

from sayso.api.deps import Space, User
from sayso.api.pages import download
from sayso.api.routing import Body, Count, api_router
from sayso.api.streams import Event, EventStream, event_stream
from sayso.service import runs, workflows
from sayso.service.actors import Actor
from sayso.service.runs import access, continuing, history, inbox, questions, traces, undoing, unverified, uploads
from sayso.service.runs.continuing import Continuation
from sayso.service.runs.history import RunLine
from sayso.service.runs.results import Result
from sayso.service.runs.traces import TracedStep
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store.runs import ENDED, stamps

router = api_router("runs")

_STEPS_AT_ONCE = 200
_LOOK_EVERY_S = 0.15

Limit = Annotated[int, Query(ge=1, le=1000)]


def _readable(run_id: str, space: Space, actor: User) -> str:
    return access.readable_run(space, actor, run_id).id


def _steerable(run_id: str, space: Space, actor: User) -> str:
    return access.steerable_run(space, actor, run_id).id


ReadableRun = Annotated[str, Depends(_readable)]
SteerableRun = Annotated[str, Depends(_steerable)]


class GivenAnswer(Body):
    choice: Any = Field(description="One of the question's choices, or the value that it asks for.")
    question: str | None = Field(None, description="The question's id. Needed if several are open.")
    note: str | None = Field(None, max_length=10_000)
    values: dict[str, Any] | None = Field(
        None,
        description="A review's corrections by name. A table is all its rows, each as `row` (or null) and `cells`.",
    )


class ResumeRequest(Body):
    latest: bool = Field(default=False, description="Go on with the workflow's newest saved version.")
    version: Count | None = Field(default=None, description="The version that a preview showed. 409 if it is another.")
    document: Any = Field(default=None, description="Go on with this unsaved document. Only for a builder.")
    input: dict[str, Any] = Field(default={}, description="Inputs to replace. A file is the id of an upload.")
    consent: bool = Field(default=False, description="Consent to every irreversible step, changed ones included.")


class UndoRequest(Body):
    latest: bool = Field(default=False, description="Take the undo steps from the newest saved version.")


_AS_IT_WAS = ResumeRequest()


@router.get("/runs")
def list_runs(space: Space, actor: User, search: Annotated[history.Search, Query()]) -> list[RunLine]:
    """The runs that fit all that is given, newest first."""
    return history.lines(space, actor, search)


@router.get("/runs/{run_id}")
def get_run(id: ReadableRun, space: Space) -> Result:
    """The result so far."""
    return runs.result(space, id)


@router.get("/runs/{run_id}/trace")
def get_trace(id: ReadableRun, space: Space, after: Count = 0, limit: Limit = 1000) -> list[TracedStep]:
    """Steps in the order of their last change. `after` is the `seq` of the last one seen."""
    return traces.trace(space, id, after, limit)


@router.get("/runs/{run_id}/document")
def get_run_document(id: ReadableRun, space: Space) -> dict[str, Any]:
    """The workflow that the run works on."""
    return history.document_of(space, id)


@router.get("/runs/{run_id}/file", response_class=FileResponse)
def get_run_file(id: ReadableRun, path: str, space: Space) -> FileResponse:
    """Download a file that the result's `artifacts` lists."""
    return download(history.artifact(space, id, path))


@router.get("/runs/{run_id}/events", response_class=EventStream)
async def follow_run(
    id: ReadableRun, space: Space, after: Count = 0, last_event_id: Annotated[Count | None, Header()] = None
) -> EventStream:
    """Events: `step` for each change to a step, `result` for each change to the result, and `end`."""
    return event_stream(_events(space, id, last_event_id or after))


async def _events(space: Workspace, run_id: str, after: int) -> AsyncIterator[Event]:
    told = None
    with space.watcher(stamps).watch(run_id) as watch:
        while True:
            # Read first, so that the steps read after it are all that an ended run has.
            result = await asyncio.to_thread(runs.result, space, run_id)
            steps = await asyncio.to_thread(traces.trace, space, run_id, after, _STEPS_AT_ONCE)
            for step in steps:
                after = step.seq
                yield Event("step", step, after)
            if result != told:
                told = result
                yield Event("result", result)
            if len(steps) == _STEPS_AT_ONCE:
                continue
            if result.status in ENDED:
                yield Event("end")
                return
            await asyncio.sleep(_LOOK_EVERY_S)
            await watch.changed()


@router.post("/runs/{run_id}/answer")
def answer_run(id: ReadableRun, body: GivenAnswer, space: Space, actor: User) -> Result:
    """Answer a question. 409 if it is already settled, which changes nothing."""
    given: dict[str, Any] = {"question_id": body.question, "note": body.note, "values": body.values}
    if not questions.answer(space, id, body.choice, actor=actor, **given):
        raise inbox.already_settled()
    return runs.result(space, id)


@router.post("/runs/{run_id}/pause")
def pause_run(id: SteerableRun, space: Space) -> Result:
    """Pause a run."""
    runs.pause(space, id)
    return runs.result(space, id)


@router.post("/runs/{run_id}/stop")
def stop_run(id: SteerableRun, space: Space) -> Result:
    """Stop a run."""
    runs.stop(space, id)
    return runs.result(space, id)


@router.post("/runs/{run_id}/resume")
def resume_run(id: SteerableRun, space: Space, actor: User, body: ResumeRequest = _AS_IT_WAS) -> Result:
    """Continue a paused or failed run, or redo the failed items of a partial one. The body can change it first."""
    if body == _AS_IT_WAS:
        runs.resume(space, id)
    else:
        if body.consent:
            access.check_may_consent(actor)
        continuing.continue_run(space, id, *_changed(space, actor, id, body), consent=body.consent, actor=actor)
    return runs.result(space, id)


@router.post("/runs/{run_id}/resume/preview")
def preview_resume(id: SteerableRun, body: ResumeRequest, space: Space, actor: User) -> Continuation:
    """What resuming with this body would keep, redo and send. Changes nothing."""
    return continuing.preview(space, id, *_changed(space, actor, id, body))


def _changed(space: Workspace, actor: Actor, run_id: str, body: ResumeRequest) -> tuple[Pinned, dict[str, Any]]:
    pinned = continuing.latest(space, run_id) if body.latest else continuing.present(space, run_id)
    if body.document is not None:
        access.check_may_edit(actor)
        pinned = workflows.pin_unsaved(space, body.document)
    elif body.version not in (None, pinned.version):
        raise continuing.saved_meanwhile(pinned)
    return pinned, uploads.resolve(space, pinned.document(space), body.input)


@router.post("/runs/{run_id}/ask")
def ask_about_run(id: SteerableRun, space: Space) -> Result:
    """After VERIFY_FAILED: go on, and ask whether each such step is done or is to be sent again."""
    unverified.ask_about(space, id)
    return runs.result(space, id)


@router.post("/runs/{run_id}/undo")
def undo_run(id: SteerableRun, space: Space, actor: User, body: UndoRequest = UndoRequest()) -> Result:  # noqa: B008
    """Run the undo of each finished step, last first. The run then counts as failed."""
    undoing.undo(space, id, continuing.latest(space, id) if body.latest else None, actor=actor)
    return runs.result(space, id)
