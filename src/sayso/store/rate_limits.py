"""Counting within windows of time. The count is in the database, so a limit holds across servers and restarts."""

import time

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.team import tallies


def count(store: Store, db: sa.Connection, subject: str, limit: int, window_s: float) -> float | None:
    """Count one more. Past the limit, gives the seconds until the window ends.

    The subject's row stays locked until the transaction ends, so whatever else it checks is not raced.
    """
    now = time.time()
    is_over = tallies.c.ends_at <= now
    again = {
        "count": sa.case((is_over, 1), else_=tallies.c.count + 1),
        "ends_at": sa.case((is_over, now + window_s), else_=tallies.c.ends_at),
    }
    first = store.insert(tallies).values(subject=subject, count=1, ends_at=now + window_s)
    counted = first.on_conflict_do_update(index_elements=["subject"], set_=again)
    so_far, ends_at = db.execute(counted.returning(tallies.c.count, tallies.c.ends_at)).one()
    return ends_at - now if so_far > limit else None


def take_back(db: sa.Connection, subject: str) -> None:
    db.execute(tallies.update().filter_by(subject=subject).values(count=tallies.c.count - 1))


def clear(db: sa.Connection, prefix: str) -> None:
    db.execute(tallies.delete().where(tallies.c.subject.startswith(prefix, autoescape=True)))


def sweep(db: sa.Connection) -> None:
    db.execute(tallies.delete().where(tallies.c.ends_at < time.time()))
