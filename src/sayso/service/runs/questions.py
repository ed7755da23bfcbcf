"""Answering what runs ask."""

import time
from collections.abc import Callable
from typing import Any

from sayso.errors import ForbiddenError, NotFoundError, RequestError
from sayso.flow.inputs import convert
from sayso.flow.questions import Answer, Question, Vote
from sayso.flow.reviews import read_edits
from sayso.service.accounts.directory import Directory
from sayso.service.actors import OWNER, Actor
from sayso.service.runs.deciders import Deciders
from sayso.service.runs.steering import go_on
from sayso.service.workspace import Workspace
from sayso.store import questions, runs
from sayso.store.questions import Asked
from sayso.text import Text, suggest


def answer(
    space: Workspace,
    run_id: str,
    choice: Any,
    *,
    question_id: str | None = None,
    actor: Actor = OWNER,
    by: str | None = None,
    note: str | None = None,
    as_of: float | None = None,
    values: dict[str, Any] | None = None,
) -> bool:
    """False if the question was already settled, which changes nothing.

    With no id it is the one question that was open at `as_of`, so a slow second answer cannot land on the next one.
    `values` are a review's corrections.
    """
    now = time.time()
    run = runs.get(space.store, run_id)
    asked = _meant(questions.of_run(space.store, run_id), question_id, as_of or now)
    if asked is None or not asked.is_open or (asked.expires_at and asked.expires_at <= now):
        return False
    people = Directory(space.store).loaded()

    def judge(current: Asked, others: Callable[[], list[Asked]]) -> Answer | Vote:
        deciders = Deciders(people, run, current, others)
        if isinstance(say := deciders.say_of(actor), Text):
            raise ForbiddenError("FORBIDDEN", say)
        value = _value(current.question, choice)
        vote = Vote(by=by or actor.name, at=now, note=note, seats=say.seats, in_place_of=say.in_place_of)
        votes = (*current.votes, vote)
        if value == "approve" and not (say.is_final or deciders.is_complete(votes)):
            return vote
        is_reviewed = current.question.kind == "review" and value == "confirm"
        edits = read_edits(current.question.details, values or {}) if is_reviewed else {}
        return Answer(choice=value, by=vote.by, at=now, note=note, votes=votes, edits=edits)

    counted = questions.decide(space.store, asked, judge)
    go_on(space, run_id)
    return counted


def _meant(asked: list[Asked], question_id: str | None, as_of: float) -> Asked | None:
    if question_id:
        if found := next((each for each in asked if each.id == question_id), None):
            return found
        cause = Text(f'The run has no question "{question_id}".', f"该运行没有问题“{question_id}”。")
        raise NotFoundError(
            "UNKNOWN_QUESTION", cause + suggest(question_id, (each.id for each in asked if each.is_open))
        )
    was_open = [each for each in asked if each.asked_at <= as_of < (each.closed_at or float("inf"))]
    if len(was_open) > 1:
        listed = ", ".join(f"{each.id} ({each.node})" for each in was_open)
        message = Text(
            f"Several questions are open. Say which with --question: {listed}.",
            f"有多个问题待回答，请用 --question 指明：{listed}。",
        )
        raise RequestError("WHICH_QUESTION", message)
    return was_open[0] if was_open else None


def _value(question: Question, choice: Any) -> Any:
    if choice is None:
        raise RequestError("BAD_ANSWER", Text("The answer is null. Give a value.", "回答不能为 null，请提供一个值。"))
    try:
        return convert(choice, "select" if question.choices else question.value_type, list(question.choices))
    except ValueError as error:
        raise RequestError("BAD_ANSWER", Text.plain(error.args[0])) from None
