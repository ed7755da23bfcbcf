"""What waits for a person, and the files that come with it."""

from pathlib import Path
from typing import Annotated, Literal

import fastapi
from fastapi import Depends, Query, Response
from fastapi.responses import FileResponse
from pydantic import Field

from sayso.api.deps import Space, User
from sayso.api.pages import download
from sayso.api.routes.runs import Limit, ReadableRun
from sayso.api.routing import Body, Count, api_router
from sayso.service.runs import attachments, inbox
from sayso.service.runs.attachments import AttachmentPreview
from sayso.service.runs.inbox import Decided, Inbox

router = api_router("runs")

_ATTACHMENT = "/runs/{run_id}/questions/{question}/files/{index}"


class Decisions(Body):
    questions: list[str] = Field(min_length=1, max_length=500, description="The ids of approvals.")
    choice: Literal["approve", "reject"]
    note: str | None = Field(None, max_length=10_000)


def _attachment(id: ReadableRun, question: str, index: Count, space: Space) -> Path:
    return attachments.path_of(space, id, question, index)


Attachment = Annotated[Path, Depends(_attachment)]


@router.get("/inbox")
def get_inbox(
    space: Space,
    actor: User,
    after: Annotated[float, Query(ge=0, le=1e12, description="The `next` of the previous page.")] = 0,
    limit: Limit = 50,
) -> Inbox:
    """The open questions that the caller may answer, oldest first."""
    return inbox.of(space, actor, limit, after)


@router.post("/inbox/answers")
def answer_several(body: Decisions, space: Space, actor: User) -> list[Decided]:
    """Approve or reject several approvals. One that is refused does not hold back the others."""
    return inbox.decide_each(space, actor, body.questions, body.choice, body.note)


@router.get(_ATTACHMENT, response_class=FileResponse)
def get_attachment(path: Attachment) -> FileResponse:
    """Download one of a question's `attachments`."""
    return download(path)


@router.get(f"{_ATTACHMENT}/preview")
def preview_attachment(path: Attachment) -> AttachmentPreview:
    """How it can be shown on a page."""
    return attachments.preview(path)


@router.get(_ATTACHMENT + "/pages/{number}", response_class=Response)
def get_attachment_page(path: Attachment, number: Annotated[int, fastapi.Path(ge=1, le=100_000)]) -> Response:
    """A picture of one page."""
    content = attachments.picture(path, number)
    return Response(content, media_type="image/png" if content.startswith(b"\x89PNG") else "image/jpeg")
