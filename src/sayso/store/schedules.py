"""Schedules that are on, and the files that their watched folders have already shown."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.schedules import schedules, seen_files


@dataclass(frozen=True)
class Schedule:
    workflow: str
    version: int
    digest: str
    subflows: dict[str, str]
    inputs: dict[str, Any]
    consent: bool
    set_by: str
    watches: bool
    next_at: float | None
    # Why the last due time or file started no run.
    notice: dict[str, str] | None = None


_ALL = sa.select(schedules)
_DUE = _ALL.where(schedules.c.next_at <= sa.bindparam("now"))
_WATCHING = _ALL.where(schedules.c.watches)


def _select(store: Store, query: sa.Select[Any], **values: float) -> list[Schedule]:
    with store.read() as db:
        return [Schedule(**row._asdict()) for row in db.execute(query, values)]


def all_on(store: Store) -> list[Schedule]:
    return _select(store, _ALL)


def due(store: Store, now: float) -> list[Schedule]:
    return _select(store, _DUE, now=now)


def next_due(store: Store) -> float | None:
    with store.read() as db:
        moment: float | None = db.scalar(sa.select(sa.func.min(schedules.c.next_at)))
    return moment


def watching(store: Store) -> list[Schedule]:
    return _select(store, _WATCHING)


def put(store: Store, schedule: Schedule, already_there: dict[str, str]) -> None:
    with store.write() as db:
        db.execute(store.upsert(schedules), vars(schedule))
        db.execute(seen_files.delete().filter_by(workflow=schedule.workflow))
        if already_there:
            rows = [{"path": path, "stamp": stamp} for path, stamp in already_there.items()]
            db.execute(seen_files.insert().values(workflow=schedule.workflow), rows)


def remove(store: Store, workflow: str) -> bool:
    with store.write() as db:
        db.execute(seen_files.delete().filter_by(workflow=workflow))
        return bool(db.execute(schedules.delete().filter_by(workflow=workflow)).rowcount)


def change(store: Store, schedule: Schedule, **values: Any) -> None:
    """Unless another server has moved it on meanwhile."""
    unchanged = {"workflow": schedule.workflow, "digest": schedule.digest, "next_at": schedule.next_at}
    with store.write() as db:
        db.execute(schedules.update().filter_by(**unchanged).values(values))


def seen(store: Store, workflow: str) -> dict[str, str]:
    with store.read() as db:
        return {row.path: row.stamp for row in db.execute(sa.select(seen_files).filter_by(workflow=workflow))}


def mark_seen(store: Store, workflow: str, path: str, stamp: str) -> None:
    with store.write() as db:
        db.execute(store.upsert(seen_files), {"workflow": workflow, "path": path, "stamp": stamp})
