"""Counts of what is stored, for monitoring."""

import time
from dataclasses import dataclass

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.runs import questions, runs
from sayso.store.schema.schedules import schedules


@dataclass(frozen=True)
class Counts:
    runs_by_status: dict[str, int]
    queued_runs: int
    open_questions: int
    schedules_on: int


def counts(store: Store) -> Counts:
    count = sa.select(sa.func.count())
    is_due = sa.func.coalesce(runs.c.wake_at, 0) <= time.time()
    with store.read() as db:
        return Counts(
            {row[0]: row[1] for row in db.execute(sa.select(runs.c.status, sa.func.count()).group_by("status"))},
            db.execute(count.where(runs.c.status == "running", runs.c.owner.is_(None), is_due)).scalar_one(),
            db.execute(count.where(questions.c.is_open)).scalar_one(),
            db.execute(count.select_from(schedules)).scalar_one(),
        )
