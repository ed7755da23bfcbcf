"""Callbacks that are owed, and what became of them."""

import time
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from sayso.store.calls import ITS_RUN
from sayso.store.database import Store
from sayso.store.runs import ENDED, Run
from sayso.store.schema.publishing import calls, deliveries
from sayso.store.schema.runs import runs

KEPT_S = 30 * 86_400


@dataclass(frozen=True)
class Delivery:
    id: str
    workflow: str
    run_id: str
    body: str
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    next_at: float | None
    error: dict[str, str] | None
    created_at: float


_UNREPORTED = (
    sa.select(runs.c.id)
    .join(calls, ITS_RUN)
    .where(calls.c.is_watched == sa.true(), runs.c.status.in_(ENDED))
    .where(runs.c.ended_at > sa.func.coalesce(calls.c.reported_end, 0))
    .limit(100)
)
_DUE = sa.select(deliveries.c.id).where(deliveries.c.next_at <= sa.bindparam("now"))
_DUE = _DUE.order_by(deliveries.c.next_at).limit(sa.bindparam("most"))


def unreported(store: Store) -> list[str]:
    """Runs whose ending has no delivery yet."""
    with store.read() as db:
        return list(db.scalars(_UNREPORTED))


def owe(store: Store, run: Run, body: str) -> None:
    """Of all servers that notice an ending, one adds its delivery."""
    now = time.time()
    id = f"{run.id}-{int((run.ended_at or 0) * 1000):x}"
    delivery = Delivery(id, run.workflow, run.id, body, "pending", 0, now, None, now)
    # A failed or partial run may be resumed, and then ends once more.
    still_watched = run.status in ("failed", "partial")
    with store.write() as db:
        db.execute(store.insert(deliveries).on_conflict_do_nothing(), vars(delivery))
        its_call = calls.update().filter_by(request_key=run.request_key)
        db.execute(its_call.values(reported_end=run.ended_at, is_watched=still_watched))


def next_due(store: Store) -> float | None:
    with store.read() as db:
        moment: float | None = db.scalar(sa.select(sa.func.min(deliveries.c.next_at)))
    return moment


def claim_due(store: Store, limit: int, hold_s: float) -> list[Delivery]:
    """Each is held for a while; if this server dies, it falls due again by itself."""
    now = time.time()
    with store.read() as db:
        ids = list(db.scalars(_DUE, {"now": now, "most": limit}))
    if not ids:
        return []
    claim = deliveries.update().where(deliveries.c.id.in_(ids), deliveries.c.next_at <= now)
    with store.write() as db:
        rows = db.execute(claim.values(next_at=now + hold_s, attempts=deliveries.c.attempts + 1).returning(deliveries))
        return [Delivery(**row._asdict()) for row in rows]


def change(store: Store, which: dict[str, Any], **changes: Any) -> bool:
    with store.write() as db:
        return bool(db.execute(deliveries.update().filter_by(**which).values(changes)).rowcount)


def newest(store: Store, workflow: str, limit: int) -> list[Delivery]:
    query = sa.select(deliveries).filter_by(workflow=workflow).order_by(deliveries.c.id.desc()).limit(limit)
    with store.read() as db:
        return [Delivery(*row) for row in db.execute(query)]


def sweep(db: sa.Connection) -> None:
    long_ago = time.time() - KEPT_S
    db.execute(deliveries.delete().where(deliveries.c.created_at < long_ago, deliveries.c.status != "pending"))
    db.execute(
        calls.update().where(calls.c.is_watched == sa.true(), calls.c.reported_end < long_ago).values(is_watched=False)
    )
