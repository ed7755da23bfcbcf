"""The processes that run legs, whether each is alive, and what they hold."""

import secrets
import time
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from sayso.store.database import Store
from sayso.store.runs import ENDED, release
from sayso.store.schema.runs import executors, leases, paces, runs

HEARTBEAT_S = 2
SILENT_FOR_S = 15


def _lock_path(store: Store, id: str) -> Path:
    return store.settings.home / "executors" / f"{id}.lock"


class Executor:
    """This process. It holds a file lock, which the system lets go the moment that it dies."""

    def __init__(self, store: Store, serves: bool, labels: tuple[str, ...]) -> None:
        self.store = store
        self.id = secrets.token_hex(8)
        self.serves = serves
        self.labels = labels
        _lock_path(store, self.id).parent.mkdir(exist_ok=True)
        self._lock = FileLock(_lock_path(store, self.id), thread_local=False)
        self._lock.acquire()
        self.beat()

    def beat(self) -> None:
        row = {"id": self.id, "serves": self.serves, "labels": self.labels, "seen_at": _now(self.store)}
        with self.store.write() as db:
            db.execute(self.store.upsert(executors).values(row))

    def leave(self) -> None:
        try:
            bury(self.store, self.id)
        finally:
            self._lock.release()


def _now(store: Store) -> float | sa.ColumnElement[float]:
    # The machines of a fleet may disagree about the time, so the database's clock is used.
    return time.time() if store.is_embedded else sa.cast(sa.extract("epoch", sa.func.now()), sa.Double)


def _holds_lock(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def roll_call(store: Store) -> dict[str, bool]:
    """Whether each known executor is alive."""
    with store.read() as db:
        rows = db.execute(sa.select(executors.c.id, (_now(store) - executors.c.seen_at).label("silent_s"))).all()
    alive = {}
    for id, silent_s in rows:
        path = _lock_path(store, id)
        if store.is_embedded:
            alive[id] = _holds_lock(path)
        else:
            alive[id] = silent_s < SILENT_FOR_S and (not path.exists() or _holds_lock(path))
    return alive


def is_alive(store: Store, id: str | None) -> bool:
    return id is not None and roll_call(store).get(id, False)


def someone_serves(store: Store) -> bool:
    with store.read() as db:
        serving = list(db.scalars(sa.select(executors.c.id).where(executors.c.serves)))
    return bool(serving) and any(map(roll_call(store).get, serving))


def bury(store: Store, id: str) -> None:
    """Free whatever an executor that is gone still holds."""
    release(store, id)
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
