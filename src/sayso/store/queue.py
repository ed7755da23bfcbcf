"""The queue: the runs that have no owner and whose time has come."""

import time
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.runs import ACTIVE, Run, from_row
from sayso.store.schema.runs import runs

_LOOKS_AHEAD = 256

# `worker` is a label, or @ID for the executor that holds the run's screen.
_FITS = runs.c.worker.is_(None) | runs.c.worker.in_(sa.bindparam("names", expanding=True))
_IS_FREE = runs.c.owner.is_(None) & runs.c.status.in_(ACTIVE) & runs.c.wake_at.is_not(None) & _FITS
# Without the status, whose index would lead through every run that waits for a person.
_FIRST = sa.select(runs.c.id, runs.c.worker, runs.c.wake_at, runs.c.crashes).where(runs.c.wake_at.is_not(None), _FITS)
_FIRST = _FIRST.order_by(runs.c.wake_at)
_DUE = _FIRST.where(runs.c.wake_at <= sa.bindparam("now")).limit(_LOOKS_AHEAD)
_NEXT = _FIRST.with_only_columns(runs.c.wake_at).limit(1)
_UNDER_WAY = sa.select(sa.func.count()).where(runs.c.owner.is_not(None))
_CHOSEN = (
    sa.select(runs.c.id)
    .where(runs.c.id.in_(sa.bindparam("ids", expanding=True)), _IS_FREE, runs.c.wake_at <= sa.bindparam("now"))
    .order_by(runs.c.wake_at)
    .limit(sa.bindparam("most"))
    .with_for_update(skip_locked=True)
    # As a subquery, PostgreSQL may choose anew for each row, and pass the limit.
    .cte()
)
_TAKE = (
    runs.update()
    .where(runs.c.id.in_(sa.select(_CHOSEN.c.id)))
    .values(leg=runs.c.leg + 1, owner=sa.bindparam("me"), wake_at=None, status="running")
    .returning(runs)
)


def due(store: Store, names: Collection[str]) -> list[sa.Row[Any]]:
    """The first in the queue, of those for anyone or for one of these `names`."""
    with store.read() as db:
        return list(db.execute(_DUE, {"now": time.time(), "names": list(names)}))


def next_due(store: Store, names: Collection[str]) -> float | None:
    with store.read() as db:
        moment: float | None = db.scalar(_NEXT, {"names": list(names)})
    return moment


def under_way(store: Store) -> int:
    """How many runs have an owner, in all processes."""
    with store.read() as db:
        return db.execute(_UNDER_WAY).scalar_one()


def take(store: Store, ids: Collection[str], most: int, executor: str, names: Collection[str]) -> list[Run]:
    """Become the owner of up to `most` of these for a leg. Of all who try for a run, one succeeds."""
    if not ids or most <= 0:
        return []
    given = {"ids": list(ids), "most": most, "me": executor, "names": list(names), "now": time.time()}
    with store.write() as db:
        rows = db.execute(_TAKE, given).all()
    return [from_row(row) for row in rows]
