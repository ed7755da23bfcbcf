"""Requests to published workflows. A call and its run share a request key."""

import time
from dataclasses import dataclass, field

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.runs import Run, from_row
from sayso.store.schema.publishing import calls
from sayso.store.schema.runs import runs

# A call with no run after this long never will have one: its server died in between.
STARTS_WITHIN_S = 60

ITS_RUN = calls.c.request_key == runs.c.request_key


@dataclass(frozen=True)
class Call:
    request_key: str
    workflow: str
    caller: str
    thread: str | None
    is_watched: bool
    called_at: float = field(default_factory=time.time)


def add(store: Store, db: sa.Connection, call: Call) -> bool:
    """False if it is a repeat."""
    insert = store.insert(calls).values(vars(call)).on_conflict_do_nothing()
    return db.scalar(insert.returning(calls.c.request_key)) is not None


def under_way(db: sa.Connection, caller: str) -> int:
    """The caller's runs that are running or about to. One that waits for a person takes no room."""
    is_theirs = sa.exists().where(ITS_RUN, calls.c.caller == caller)
    running = sa.select(sa.func.count()).select_from(runs).where(runs.c.status == "running", is_theirs)
    starting = sa.select(sa.func.count()).select_from(calls).filter_by(caller=caller)
    starting = starting.where(calls.c.called_at > time.time() - STARTS_WITHIN_S, ~sa.exists().where(ITS_RUN))
    return int(db.scalar(sa.select(running.scalar_subquery() + starting.scalar_subquery())) or 0)


def drop_unstarted(store: Store, request_key: str) -> None:
    with store.write() as db:
        db.execute(calls.delete().filter_by(request_key=request_key).where(~sa.exists().where(ITS_RUN)))


def runs_of(
    store: Store, caller: str, limit: int, *, thread: str | None = None, run_id: str | None = None
) -> list[tuple[Run, str | None]]:
    """The caller's newest runs, each with its thread."""
    query = sa.select(runs, calls.c.thread).join(calls, ITS_RUN).where(calls.c.caller == caller)
    if thread is not None:
        query = query.where(calls.c.thread == thread)
    if run_id is not None:
        query = query.where(runs.c.id == run_id)
    with store.read() as db:
        found = db.execute(query.order_by(runs.c.id.desc()).limit(limit)).freeze()
    return list(zip(map(from_row, found().columns(*runs.c.keys())), found().scalars("thread"), strict=True))


def forget_thread(store: Store, caller: str, thread: str) -> None:
    with store.write() as db:
        db.execute(calls.update().filter_by(caller=caller, thread=thread).values(thread=None))


def sweep(db: sa.Connection) -> None:
    """Calls whose runs were never started, or have since been pruned."""
    db.execute(calls.delete().where(calls.c.called_at < time.time() - 86_400, ~sa.exists().where(ITS_RUN)))


def in_thread(store: Store, thread: str, limit: int) -> list[Run]:
    """The newest runs of a thread that is not one caller's."""
    query = sa.select(runs).join(calls, ITS_RUN).where(calls.c.thread == thread)
    with store.read() as db:
        return [from_row(row) for row in db.execute(query.order_by(runs.c.id.desc()).limit(limit))]


def audience_of(store: Store, run_id: str) -> str | None:
    """Who a run talks to, if that is one among many who share a way in."""
    query = sa.select(runs.c.trigger, runs.c.terms, calls.c.thread).outerjoin(calls, ITS_RUN).where(runs.c.id == run_id)
    with store.read() as db:
        row = db.execute(query).first()
    if row is None:
        return None
    return row.terms.get("sender") or (row.thread or run_id if row.trigger in ("chat", "form") else None)
