"""The processes that run legs, whether each is alive, and what they hold."""

import secrets
import time
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from sayso.store import crashes
from sayso.store.database import Store
from sayso.store.runs import ENDED, release
from sayso.store.schema.runs import executors, leases, paces, runs

HEARTBEAT_S = 2
SILENT_FOR_S = 15


def _lock_path(store: Store, id: str) -> Path:
    return store.settings.home / "executors" / f"{id}.lock"


class Executor:
    """This process. It holds a file lock, which the system lets go the moment that it dies."""

    def __init__(self, store: Store, serves: bool, labels: tuple[str, ...], has_api: bool = False) -> None:
        self.store = store
        self.id = secrets.token_hex(8)
        self.serves = serves
        self.labels = labels
        self.has_api = has_api
        # What a run's `worker` may be, for it to be taken here.
        self.names = (*labels, f"@{self.id}")
        _lock_path(store, self.id).parent.mkdir(exist_ok=True)
        self._lock = FileLock(_lock_path(store, self.id), thread_local=False)
        self._lock.acquire()
        self.beat()

    def beat(self) -> None:
        row = {"id": self.id, "serves": self.serves, "labels": self.labels, "has_api": self.has_api}
        with self.store.write_apart() as db:
            db.execute(self.store.upsert(executors).values(row | {"seen_at": _now(self.store)}))

    def leave(self) -> None:
        try:
            release(self.store, self.id)
            _strike_off(self.store, self.id)
        finally:
            self._lock.release()


@dataclass(frozen=True)
class Member:
    id: str
    serves: bool
    labels: list[str]
    has_api: bool
    is_alive: bool


def _now(store: Store) -> float | sa.ColumnElement[float]:
    # The machines of a fleet may disagree about the time, so the database's clock is used.
    return time.time() if store.is_embedded else sa.cast(sa.extract("epoch", sa.func.now()), sa.Double)


def _holds_lock(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def members(store: Store) -> list[Member]:
    def is_alive(id: str, silent_s: float) -> bool:
        path = _lock_path(store, id)
        if store.is_embedded:
            return _holds_lock(path)
        return silent_s < SILENT_FOR_S and (not path.exists() or _holds_lock(path))

    with store.read() as db:
        rows = db.execute(sa.select(executors, (_now(store) - executors.c.seen_at).label("silent_s"))).all()
    return [Member(row.id, row.serves, row.labels, row.has_api, is_alive(row.id, row.silent_s)) for row in rows]


def roll_call(store: Store) -> dict[str, bool]:
    """Whether each known executor is alive."""
    return {member.id: member.is_alive for member in members(store)}


def is_alive(store: Store, id: str | None) -> bool:
    return id is not None and roll_call(store).get(id, False)


def someone_serves(store: Store) -> bool:
    return any(member.serves and member.is_alive for member in members(store))


def bury(store: Store, id: str) -> None:
    """Free whatever an executor that has died still holds."""
    crashes.record(store, id)
    _strike_off(store, id)


def _strike_off(store: Store, id: str) -> None:
    with store.write() as db:
        db.execute(runs.update().where(runs.c.status.not_in(ENDED)).filter_by(worker=f"@{id}").values(worker=None))
        db.execute(leases.delete().filter_by(executor=id))
        db.execute(executors.delete().filter_by(id=id))


def lease(store: Store, resource: str, run_id: str, executor: str) -> bool:
    """Take a named resource for a run, unless another run has it in a live process."""
    with store.read() as db:
        held = db.execute(sa.select(leases).filter_by(resource=resource)).first()
    if held and held.run_id != run_id and is_alive(store, held.executor):
        return False
    row = {"resource": resource, "run_id": run_id, "executor": executor}
    with store.write() as db:
        if held:
            return bool(db.execute(leases.update().filter_by(**held._asdict()).values(row)).rowcount)
        insert = store.insert(leases).values(row).on_conflict_do_nothing()
        return db.scalar(insert.returning(leases.c.resource)) is not None


def end_leases(db: sa.Connection, run_id: str) -> None:
    db.execute(leases.delete().filter_by(run_id=run_id))


def next_turn(store: Store, workflow: str, gap_s: float) -> float:
    """Book the next moment at which any run of the workflow may act."""
    now = time.time()
    later = sa.case((paces.c.next_at > now, paces.c.next_at), else_=now) + gap_s
    book = store.insert(paces).values(workflow=workflow, next_at=now + gap_s)
    book = book.on_conflict_do_update(index_elements=["workflow"], set_={"next_at": later})
    with store.write() as db:
        return float(db.execute(book.returning(paces.c.next_at)).scalar_one()) - gap_s
