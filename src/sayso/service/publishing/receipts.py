"""What the sender of a form may know of it afterwards.

A receipt is the run's id for someone who was signed in, and a secret for anyone else. It outlasts the form's link.
"""

import datetime as dt
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from sayso.drivers.tables import StoredTables
from sayso.engine.documents import load_document
from sayso.errors import ConflictError, NotFoundError
from sayso.flow.cells import unique
from sayso.flow.inputs import input_fields
from sayso.flow.questions import Answer
from sayso.flow.values import digest, to_json
from sayso.service import runs
from sayso.service.actors import Actor
from sayso.service.errors import UnidentifiedError
from sayso.service.publishing import calls
from sayso.service.publishing.options import PUBLICATIONS, Form
from sayso.service.runs import questions
from sayso.service.runs.results import OpenQuestion, Result, results_of
from sayso.service.workspace import Workspace
from sayso.store import calls as stored_calls
from sayso.store import questions as stored_questions
from sayso.store import runs as stored_runs
from sayso.store.files import decode
from sayso.store.questions import Asked
from sayso.store.runs import ENDED, Run
from sayso.text import Text

Standing = Literal["running", "asking", "waiting", "done", "partly", "rejected", "expired", "stopped", "failed"]

_DECISIONS = {"approve": "approved", "reject": "rejected", "timeout": "expired"}


class FormDecision(BaseModel):
    decision: Literal["approved", "rejected", "expired"]
    # Only a colleague is told names.
    by: str | None
    note: str | None
    at: dt.datetime


class Submission(BaseModel):
    reference: str
    title: str
    status: Standing
    sent_at: dt.datetime


class Receipt(Submission):
    values: dict[str, Any]
    decisions: list[FormDecision]
    waiting_for: list[str]
    question: OpenQuestion | None
    output: Any
    files: list[str]


def thread_of_person(name: str) -> str:
    return f"sent by {name}"


def thread_of_secret(secret: str) -> str:
    return f"receipt {digest(secret)}"


def run_behind(space: Workspace, receipt: str, actor: Actor | None) -> Run:
    if found := stored_calls.in_thread(space.store, thread_of_secret(receipt), 1):
        return found[0]
    missing = NotFoundError(
        "NOT_FOUND",
        Text("There is no such submission. Check that the address is whole.", "找不到这份提交，请确认网址完整。"),
    )
    if not receipt.startswith("r"):
        raise missing
    if actor is None:
        raise UnidentifiedError("NOT_SIGNED_IN", Text("Sign in to see what you sent.", "请登录后查看你的提交。"))
    try:
        run = stored_runs.get(space.store, receipt)
    except NotFoundError:
        raise missing from None
    if run.trigger != "form" or run.terms.sender != actor.name:
        raise missing
    return run


def _form(space: Workspace, run: Run) -> Form:
    publication = PUBLICATIONS.find(space.store, run.workflow)
    return (publication and publication.options.form) or Form(shows_output=False)


def _decided(space: Workspace, run: Run) -> list[Asked]:
    asked = stored_questions.of_run(space.store, run.id)
    return [each for each in asked if each.answer and each.question.kind not in ("ask", "handover", "unknown_outcome")]


def _standing(result: Result, decided: list[Asked]) -> Standing:
    if result.status not in ENDED:
        if any(map(calls.is_for_caller, result.next_actions)):
            return "asking"
        return "running" if result.status == "running" else "waiting"
    choices = [
        (each.answer.choice, "[" in each.path) for each in decided if each.answer and each.answer.choice in _DECISIONS
    ]
    refusals = [(choice, is_of_item) for choice, is_of_item in choices if choice in ("reject", "timeout")]
    # A workflow that has a branch for a rejection succeeds. For the sender it is a rejection all the same.
    is_of_whole = result.status == "stopped" or not result.approvals.approved
    if refusals and (is_of_whole or not refusals[-1][1]) and choices[-1] == refusals[-1]:
        return "rejected" if refusals[-1][0] == "reject" else "expired"
    if result.status in ("failed", "stopped"):
        return "failed" if result.status == "failed" else "stopped"
    return "partly" if result.status == "partial" or any(choice == "reject" for choice, _ in refusals) else "done"


def _submission(space: Workspace, run: Run, result: Result, decided: list[Asked]) -> Submission:
    title = _form(space, run).title or run.workflow
    return Submission(reference=run.id, title=title, status=_standing(result, decided), sent_at=result.started_at)


def sent_by(space: Workspace, actor: Actor, limit: int) -> list[Submission]:
    sent = stored_calls.in_thread(space.store, thread_of_person(actor.name), limit)
    pairs = zip(sent, results_of(space, sent), strict=True)
    return [_submission(space, run, result, _decided(space, run)) for run, result in pairs]


def _who(answer: Answer) -> str | None:
    return ", ".join(vote.by for vote in answer.votes) if answer.choice == "approve" and answer.votes else answer.by


def view(space: Workspace, run: Run) -> Receipt:
    result, decided = runs.result(space, run.id), _decided(space, run)
    submission, is_colleague = _submission(space, run, result, decided), bool(run.terms.sender)
    inputs = to_json(decode(run.terms.inputs, space.settings), StoredTables())
    fields = input_fields(load_document(space.store, run.terms.document))
    given = [inputs.get(field.name) for field in fields]
    is_shown = submission.status in ("done", "partly") and _form(space, run).shows_output
    decisions = [
        {
            "decision": _DECISIONS[answer.choice],
            "by": _who(answer) if is_colleague else None,
            # What one approver notes for the next is not for the sender.
            "note": answer.note if answer.choice == "reject" else None,
            "at": answer.at,
        }
        for answer in (each.answer for each in decided)
        if answer and answer.choice in _DECISIONS
    ]
    named = (name for each in result.next_actions for name in each.waiting_for)
    return Receipt(
        **dict(submission),
        values=dict(zip(unique([field.label or field.name for field in fields]), given, strict=True)),
        decisions=[FormDecision.model_validate(each) for each in decisions],
        waiting_for=list(dict.fromkeys(named)) if is_colleague else [],
        question=next(filter(calls.is_for_caller, result.next_actions), None),
        output=result.output if is_shown else None,
        files=calls.file_names(result) if is_shown else [],
    )


def file(space: Workspace, run: Run, index: int) -> Path:
    if (
        index < len(view(space, run).files)
        and (path := Path(runs.result(space, run.id).artifacts.files[index])).is_file()
    ):
        return path
    raise NotFoundError("FILE_NOT_FOUND", Text("There is no such file.", "没有这个文件。"))


def answer(space: Workspace, run: Run, question_id: str, value: Any) -> None:
    """A sender answers what an `ask` node asks of nobody in particular, and never approves."""
    asked = view(space, run).question
    as_starter, by = Actor(run.started_by, "runner"), run.terms.sender or "form"
    if not (
        asked
        and asked.id == question_id
        and questions.answer(space, run.id, value, question_id=question_id, actor=as_starter, by=by)
    ):
        raise ConflictError("ALREADY_SETTLED", Text("This was already answered.", "这个问题已经回答过了。"))
