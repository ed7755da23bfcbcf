"""Starting runs."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Header, Request, Response
from pydantic import BaseModel, Field

from sayso.api.deps import Builder, Space, User, require
from sayso.api.routing import Body, Count, api_router
from sayso.service import runs, workflows
from sayso.service.actors import Actor
from sayso.service.runs import access, uploads
from sayso.service.runs.results import Result
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store.runs import Run

router = api_router("runs")

_LOOK_FOR_CALLER_EVERY_S = 1
_SMALL_BYTES = 10_000


class RunRequest(Body):
    input: dict[str, Any] = Field(default={}, description="A file input is the id of an upload, or a list of them.")
    wait: bool = Field(default=True, description="Answer when the run ends or waits for a person.")
    rehearse: bool = Field(default=False, description="Only read, and list what would be sent.")
    consent: bool = Field(default=False, description="Consent to every irreversible step of this run.")


class SavedRunRequest(RunRequest):
    version: Count | None = Field(default=None, description="The latest, if not given. Only a builder may choose.")


class UnsavedRunRequest(RunRequest):
    document: Any
    base: Count | None = Field(default=None, description="The saved version that it is an edit of.")


class Started(BaseModel):
    run_id: str


RequestKey = Annotated[str | None, Header(description="A repeated key gives the run that it started before.")]
_REPLIES: dict[int | str, dict[str, Any]] = {
    200: {"model": Result},
    202: {"model": Started, "description": "The run goes on."},
}


@router.post("/workflows/{name}/runs", responses=_REPLIES)
async def start_run(
    name: str,
    request: Request,
    space: Space,
    actor: User,
    body: SavedRunRequest = SavedRunRequest(),  # noqa: B008
    idempotency_key: RequestKey = None,
) -> Response:
    """Run a saved workflow."""
    if body.version is not None:
        # An earlier version may lack an approval that was added since.
        await require(request, "builder")
    return await _run(
        request, space, actor, lambda: workflows.pin_saved(space, name, body.version), body, idempotency_key
    )


@router.post("/runs", responses=_REPLIES)
async def start_unsaved_run(
    body: UnsavedRunRequest, request: Request, space: Space, actor: Builder, idempotency_key: RequestKey = None
) -> Response:
    """Run a document without saving it."""
    return await _run(request, space, actor, lambda: workflows.pin_unsaved(space, body.document), body, idempotency_key)


async def _run(
    request: Request, space: Workspace, actor: Actor, pin: Callable[[], Pinned], body: RunRequest, key: str | None
) -> Response:
    """200 with the result. 202 with the id if the caller does not wait, or the server stops first."""

    def prepared() -> Run | str:
        if body.consent:
            access.check_may_consent(actor)
        pinned = pin()
        return runs.prepare(
            space,
            pinned,
            uploads.resolve(space, pinned.document(space), body.input),
            actor=actor,
            consent=body.consent,
            rehearse=body.rehearse,
            trigger="api" if "authorization" in request.headers else "manual",
            base=body.base if isinstance(body, UnsavedRunRequest) else None,
            request_key=key and f"{actor.name}:{key}",
        )

    is_small = isinstance(body, SavedRunRequest) and len(await request.body()) < _SMALL_BYTES
    run_id, waits = await runs.start_async(space, prepared, is_small=is_small), body.wait
    while waits:
        if result := await runs.wait_within(space, run_id, _LOOK_FOR_CALLER_EVERY_S):
            return Response(result.model_dump_json(), media_type="application/json")
        waits = not (space.is_stopping() or await request.is_disconnected())
    return Response(Started(run_id=run_id).model_dump_json(), 202, media_type="application/json")
