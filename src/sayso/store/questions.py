"""Questions that runs have put to people, and their answers."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from sayso.flow.questions import Answer, Question, Vote
from sayso.store import run_words
from sayso.store.database import Store
from sayso.store.runs import nudge
from sayso.store.schema.runs import questions, runs


@dataclass
class Asked:
    id: str
    run_id: str
    path: str
    node: str
    question: Question
    is_open: bool
    answer: Answer | None
    asked_at: float
    expires_at: float | None
    closed_at: float | None = None
    votes: list[Vote] = field(default_factory=list)


def _select(store: Store, query: sa.Select[Any]) -> list[Asked]:
    with store.read() as db:
        return _read(db, query)


def _read(db: sa.Connection, query: sa.Select[Any]) -> list[Asked]:
    rows = [row._asdict() for row in db.execute(query)]
    for row in rows:
        row.update(question=Question.model_validate(row["question"]), answer=row["answer"] and Answer(**row["answer"]))
        row.update(votes=[Vote(**each) for each in row["votes"]])
    return [Asked(**row) for row in rows]


def of_run(store: Store, run_id: str) -> list[Asked]:
    return _select(store, sa.select(questions).filter_by(run_id=run_id).order_by(questions.c.asked_at))


def with_ids(store: Store, ids: Collection[str]) -> list[Asked]:
    return _select(store, sa.select(questions).where(questions.c.id.in_(ids)))


def open_in(store: Store, run_ids: Collection[str]) -> list[Asked]:
    query = sa.select(questions).where(questions.c.run_id.in_(run_ids))
    return [asked for asked in _select(store, query.order_by(questions.c.asked_at)) if asked.is_open]


def inbox(store: Store, limit: int, after: float = 0) -> list[Asked]:
    """Open questions, oldest first. Past `limit` come those that were asked at the same instant as the last."""
    waiting = (questions.c.is_open == sa.true()) & (questions.c.asked_at > after)
    instants = sa.select(questions.c.asked_at).where(waiting).order_by(questions.c.asked_at).limit(limit)
    query = sa.select(questions).where(waiting, questions.c.asked_at.in_(instants.correlate(None)))
    return _select(store, query.order_by(questions.c.asked_at))


def put(store: Store, db: sa.Connection, asked: Asked) -> None:
    """Ask, or ask again what was withdrawn."""
    row = vars(asked) | {"question": asked.question.model_dump(mode="json")}
    again = {name: row[name] for name in ("is_open", "asked_at", "expires_at", "closed_at", "votes")}
    insert = store.insert(questions).values(row)
    db.execute(insert.on_conflict_do_update(index_elements=["id"], set_=again, where=questions.c.answer.is_(None)))


def settle(store: Store, asked: Asked, answer: Answer) -> bool:
    """Record the answer and wake the run. Of many answers at once, one counts."""
    return decide(store, asked, lambda now, _: answer.model_copy(update={"votes": tuple(now.votes)}))


def decide(store: Store, asked: Asked, judge: Callable[[Asked, Callable[[], list[Asked]]], Answer | Vote]) -> bool:
    """`judge` gets the question and a way to read the run's others, while nobody else can answer any of them.

    A vote leaves the question open. False if it was no longer open.
    """
    with store.write() as db:
        # A leg locks its run's row and then its questions; the same order here avoids a deadlock.
        db.execute(runs.update().filter_by(id=asked.run_id).values(revision=runs.c.revision + 1))
        if not (found := _read(db, sa.select(questions).filter_by(id=asked.id, is_open=True))):
            return False
        given = judge(found[0], lambda: _read(db, sa.select(questions).filter_by(run_id=asked.run_id)))
        words = [run_words.of_person(given.by)] if given.by else []
        if isinstance(given, Answer) and asked.question.kind in ("approval", "review", "confirmation"):
            is_last = given.choice != "approve" or asked.question.level == asked.question.levels
            words += [run_words.of_decision(given.choice)] * is_last
        run_words.add(db, asked.run_id, words)
        change = questions.update().filter_by(id=asked.id)
        if isinstance(given, Vote):
            db.execute(change.values(votes=[each.model_dump(mode="json") for each in (*found[0].votes, given)]))
        else:
            db.execute(change.values(is_open=False, closed_at=given.at, answer=given.model_dump(mode="json")))
            nudge(db, asked.run_id)
    return True


def forget(db: sa.Connection, ids: Collection[str]) -> None:
    """With their answers, so that they are asked again."""
    db.execute(questions.delete().where(questions.c.id.in_(ids)))


def withdraw(db: sa.Connection, run_id: str, keep: Collection[str] = ()) -> None:
    stale = (questions.c.run_id == run_id) & questions.c.answer.is_(None) & questions.c.id.not_in(keep)
    db.execute(questions.update().where(stale).values(is_open=False, closed_at=time.time()))
