"""Everything that waits for one person."""

from functools import cache, partial

from pydantic import BaseModel

from sayso.errors import ConflictError
from sayso.service.actors import Actor
from sayso.service.runs.questions import may_answer
from sayso.service.runs.results import OpenQuestion, open_question
from sayso.service.workspace import Workspace
from sayso.store import questions, runs
from sayso.text import Text


class InboxQuestion(OpenQuestion):
    workflow: str
    started_by: str


class Inbox(BaseModel):
    questions: list[InboxQuestion]
    # Where the next page starts, if there is one.
    next: float | None


def of(space: Workspace, actor: Actor, limit: int, after: float = 0) -> Inbox:
    run_of = cache(partial(runs.get, space.store))
    found: list[InboxQuestion] = []
    while batch := questions.inbox(space.store, limit + 1, after):
        for asked in batch:
            # Questions asked at one instant stay on one page, because the next starts after that instant.
            if len(found) >= limit and asked.asked_at > after:
                return Inbox(questions=found, next=after)
            after, run = asked.asked_at, run_of(asked.run_id)
            if may_answer(actor, asked.question, run.started_by):
                found.append(
                    InboxQuestion(**dict(open_question(asked)), workflow=run.workflow, started_by=run.started_by)
                )
    return Inbox(questions=found, next=None)


def already_settled() -> ConflictError:
    message = Text(
        "This question was already answered, or has expired. Your answer changed nothing.",
        "这个问题已被回答或已过期，你的回答没有生效。",
    )
    return ConflictError("ALREADY_SETTLED", message)
