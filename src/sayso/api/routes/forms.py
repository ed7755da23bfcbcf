"""The form of a published workflow, and the page on which its sender follows the outcome."""

import asyncio
from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel

from sayso.api.deps import Anyone, Space, User
from sayso.api.pages import app_page, download
from sayso.api.routing import Body, Count, api_router
from sayso.service.publishing import forms, receipts
from sayso.service.publishing.forms import MAX_FILES, MAX_FORM_BYTES, FormPage, OfferedForm, OpenForm
from sayso.service.publishing.receipts import Receipt, Submission
from sayso.store.runs import Run

filling = api_router("forms", role=None, prefix="/published/{name}/form/{token}", max_bytes=MAX_FORM_BYTES)
following = api_router("forms", role=None, prefix="/receipts/{receipt}")
signed_in = api_router("forms")
routers = [filling, following, signed_in]


def _form(name: str, token: str, space: Space, actor: Anyone) -> OpenForm:
    return OpenForm.behind(space, name, token, actor)


def _run(receipt: str, space: Space, actor: Anyone) -> Run:
    return receipts.run_behind(space, receipt, actor)


TheForm = Annotated[OpenForm, Depends(_form)]
SentRun = Annotated[Run, Depends(_run)]
SubmissionKey = Annotated[str | None, Header(min_length=20, description="Random. A repeat gives the same receipt.")]


class Submitted(BaseModel):
    receipt: str


class SenderAnswer(Body):
    question: str
    choice: Any


@filling.get("", include_in_schema=False)
def open_form_page() -> FileResponse:
    return app_page()


@filling.get("/fields")
def get_form(form: TheForm) -> FormPage:
    """The form's words and fields."""
    return form.page()


@filling.post("", status_code=201)
async def submit_form(form: TheForm, request: Request, idempotency_key: SubmissionKey = None) -> Submitted:
    """Start a run. The body is multipart, with a part for each input. It is read only if the link is right."""
    async with request.form(max_files=MAX_FILES) as parts:
        typed = {name: part for name, part in parts.multi_items() if isinstance(part, str)}
        files = [
            (name, part.filename or "", part.file) for name, part in parts.multi_items() if not isinstance(part, str)
        ]
        return Submitted(receipt=await asyncio.to_thread(form.submit, idempotency_key, typed, files))


@following.get("/status")
def get_receipt(run: SentRun, space: Space) -> Receipt:
    """What was sent, and what has become of it."""
    return receipts.view(space, run)


@following.post("/answer", status_code=204)
def answer_as_sender(run: SentRun, body: SenderAnswer, space: Space) -> None:
    """Answer the receipt's `question`."""
    receipts.answer(space, run, body.question, body.choice)


@following.get("/files/{index}", response_class=FileResponse)
def get_receipt_file(run: SentRun, index: Count, space: Space) -> FileResponse:
    """Download one of the receipt's `files`."""
    return download(receipts.file(space, run, index))


@signed_in.get("/forms")
def list_forms(space: Space, actor: User) -> list[OfferedForm]:
    """The forms that the caller may fill in."""
    return forms.offered_to(space, actor)


@signed_in.get("/submissions")
def list_submissions(space: Space, actor: User, limit: Annotated[int, Query(ge=1, le=200)] = 50) -> list[Submission]:
    """What the caller has sent through forms, newest first. A `reference` is also the receipt."""
    return receipts.sent_by(space, actor, limit)
