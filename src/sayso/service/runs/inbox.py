"""Everything that waits for one person, and deciding many of them at once."""

from functools import cache, partial
from typing import Literal

from pydantic import BaseModel, Field

from sayso.errors import ConflictError, RequestError
from sayso.service.accounts import audit
from sayso.service.accounts.directory import Directory
from sayso.service.actors import Actor
from sayso.service.runs.deciders import Deciders, Say
from sayso.service.runs.questions import answer
from sayso.service.runs.results import OpenQuestion, open_question
from sayso.service.workspace import Workspace
from sayso.store import questions, runs
from sayso.store.questions import Asked
from sayso.text import Text


class InboxQuestion(OpenQuestion):
    workflow: str
    started_by: str
    requester: str
    in_place_of: str | None


class Inbox(BaseModel):
    questions: list[InboxQuestion]
    # Where the next page starts, if there is one.
    next: float | None


class Decided(BaseModel):
    question: str
    refusal: str | None = Field(description="Why the answer did not count for this one.")


def of(space: Workspace, actor: Actor, limit: int, after: float = 0) -> Inbox:
    run_of, asked_in = cache(partial(runs.get, space.store)), cache(partial(questions.of_run, space.store))
    people = Directory(space.store)
    found: list[InboxQuestion] = []
    while batch := questions.inbox(space.store, limit + 1, after):
        for asked in batch:
            # Questions asked at one instant stay on one page, because the next starts after that instant.
            if len(found) >= limit and asked.asked_at > after:
                return Inbox(questions=found, next=after)
            after, run = asked.asked_at, run_of(asked.run_id)
            if isinstance(say := Deciders(people, run, asked, partial(asked_in, run.id)).say_of(actor), Say):
                origin = {"workflow": run.workflow, "started_by": run.started_by, "requester": run.requester}
                found.append(InboxQuestion.model_validate(dict(open_question(asked)) | origin | vars(say)))
    return Inbox(questions=found, next=None)


def decide_each(
    space: Workspace, actor: Actor, ids: list[str], choice: Literal["approve", "reject"], note: str | None
) -> list[Decided]:
    """Each approval stands or falls by itself."""
    known = {asked.id: asked for asked in questions.with_ids(space.store, ids)}

    def refusal(asked: Asked | None) -> Text | None:
        if asked is None:
            return already_settled().message
        if asked.question.kind != "approval" or "repeats" in asked.question.details:
            return Text("This one has to be answered by itself.", "这一项需要单独处理。")
        try:
            if not answer(space, asked.run_id, choice, question_id=asked.id, actor=actor, note=note):
                return already_settled().message
        except RequestError as error:
            return error.message
        audit.record(space, actor.name, "answer_run", asked.run_id)
        return None

    refusals = {id: refusal(known.get(id)) for id in dict.fromkeys(ids)}
    return [Decided(question=id, refusal=str(reason) if reason else None) for id, reason in refusals.items()]


def already_settled() -> ConflictError:
    message = Text(
        "This question was already answered, or has expired. Your answer changed nothing.",
        "这个问题已被回答或已过期，你的回答没有生效。",
    )
    return ConflictError("ALREADY_SETTLED", message)
