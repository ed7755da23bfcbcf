"""Answering what runs ask."""

import time
from typing import Any

from sayso.errors import ForbiddenError, NotFoundError, RequestError
from sayso.flow.inputs import convert
from sayso.flow.questions import Answer, Question
from sayso.service.actors import OWNER, Actor, spelled
from sayso.service.runs.steering import go_on
from sayso.service.workspace import Workspace
from sayso.store import questions, runs
from sayso.store.questions import Asked
from sayso.text import Text, suggest


def may_answer(actor: Actor, question: Question, started_by: str) -> bool:
    if actor == OWNER:
        return True
    if question.approvers or question.groups:
        is_named = actor.name in map(spelled, question.approvers)
        return is_named or not actor.groups.isdisjoint(map(spelled, question.groups))
    return actor.name == started_by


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
) -> bool:
    """False if the question was already settled, which changes nothing.

    With no id it is the one question that was open at `as_of`, so a slow second answer cannot land on the next one.
    """
    now = time.time()
    run = runs.get(space.store, run_id)
    asked = _meant(questions.of_run(space.store, run_id), question_id, as_of or now)
    if asked is None or not asked.is_open or (asked.expires_at and asked.expires_at <= now):
        return False
    if not may_answer(actor, asked.question, run.started_by):
        named = ", ".join([*asked.question.approvers, *asked.question.groups]) or run.started_by
        raise ForbiddenError("FORBIDDEN", Text(f"This question is for: {named}.", f"此问题应由以下人员处理：{named}。"))
    given = Answer(choice=_value(asked.question, choice), by=by or actor.name, at=now, note=note)
    settled = questions.settle(space.store, asked, given)
    go_on(space, run_id)
    return settled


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
