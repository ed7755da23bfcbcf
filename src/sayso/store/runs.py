"""Runs, and who owns each. A run that can go on always has an owner or a time to wake."""

import hashlib
import secrets
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from sayso.errors import NotFoundError
from sayso.store import run_words, workflows
from sayso.store.database import Store
from sayso.store.schema.runs import runs, steps
from sayso.store.schema.workspace import workflows as saved
from sayso.text import Text

Status = Literal[
    "running", "success", "partial", "failed", "waiting_human", "confirmation_required", "paused", "stopped"
]
WAITING = ("waiting_human", "confirmation_required")
ACTIVE = ("running", *WAITING)
ENDED = ("success", "partial", "failed", "stopped")
# Saved agents are pinned among the sub-flows, under names that no workflow can have.
AGENT = "agent/"


@dataclass(frozen=True)
class Terms:
    """What a run works on. Documents are named by their digests."""

    document: str
    subflows: dict[str, str]
    inputs: dict[str, Any]
    zone: str
    consent: bool = False
    rehearsal: bool = False
    approvals: Literal["ask", "approve", "reject"] = "ask"
    due_at: float | None = None
    request_digest: str | None = None
    # For a published run, whose starter is its publisher: the person who sent it, or "" if that is not known.
    sender: str | None = None
    # For a run of unsaved edits to a saved workflow, the version that they began from.
    base: int | None = None
    # Only local models are asked, whatever the document says.
    local_only: bool = False
    # For a run that went on with another version or other inputs: the round in which it did,
    # and for each earlier stretch its `version` and the terms that it had.
    since_round: int = 0
    earlier: list[dict[str, Any]] = field(default_factory=list)


@dataclass(kw_only=True)
class Run:
    id: str
    workflow: str
    version: int | None
    trigger: str
    started_by: str
    terms: Terms
    request_key: str | None = None
    status: Status = "running"
    report: dict[str, Any] = field(default_factory=dict)
    leg: int = 0
    round: int = 0
    signal: int = 0
    owner: str | None = None
    worker: str | None = None
    wake_at: float | None = None
    busy_s: float = 0
    started_at: float = field(default_factory=time.time)
    ended_at: float | None = None
    crashes: int = 0
    revision: int = 0

    @property
    def requester(self) -> str:
        return self.started_by if self.terms.sender is None else self.terms.sender


def new_id() -> str:
    """Ids sort by time, which orders the list of runs."""
    return f"r{time.time_ns() // 1000:013x}{secrets.token_hex(3)}"


def first_id_at(moment: float) -> str:
    return f"r{min(max(int(moment * 1e6), 0), 16**13 - 1):013x}"


def from_row(row: sa.Row[Any]) -> Run:
    return Run(**{**row._asdict(), "terms": Terms(**row.terms)})


_BY_ID = sa.select(runs).where(runs.c.id == sa.bindparam("id"))
_BY_KEY = sa.select(runs).where(runs.c.request_key == sa.bindparam("key"))
_INSERT = runs.insert()


def add(store: Store, run: Run) -> Future[Run]:
    """The run, or the earlier one that has its request key."""
    row = vars(run) | {"terms": vars(run.terms)}
    words = run_words.of_terms(vars(run.terms), run.started_by)

    def insert(db: sa.Connection) -> Run:
        if run.request_key is None:
            stored = run
            db.execute(_INSERT, row)
        else:
            db.execute(store.insert(runs).on_conflict_do_nothing(), row)
            stored = from_row(db.execute(_BY_KEY, {"key": run.request_key}).one())
        run_words.add(db, stored.id, words if stored.id == run.id else ())
        return stored

    return store.write_soon(insert)


def get(store: Store, id: str) -> Run:
    with store.read() as db:
        row = db.execute(_BY_ID, {"id": id}).first()
    if row is None:
        message = Text(
            f'There is no run "{id}". List them with: sayso runs', f"没有编号为“{id}”的运行。查看列表：sayso runs"
        )
        raise NotFoundError("UNKNOWN_RUN", message)
    return from_row(row)


def stored_key(request_key: str) -> str:
    return hashlib.sha256(request_key.encode(errors="replace")).hexdigest()


def with_key(store: Store, request_key: str) -> Run | None:
    with store.read() as db:
        row = db.execute(_BY_KEY, {"key": stored_key(request_key)}).first()
    return from_row(row) if row else None


def pinned_agent(store: Store, id: str, name: str) -> dict[str, Any] | None:
    """A saved agent's settings as they were pinned for the run. None if there was no such agent then."""
    digest = get(store, id).terms.subflows.get(AGENT + name)
    return workflows.document(store, digest) if digest else None


def owner_of(store: Store, id: str) -> str | None:
    with store.read() as db:
        owner: str | None = db.scalar(sa.select(runs.c.owner).filter_by(id=id))
    return owner


def newest(store: Store, limit: int, before: str | None = None, **filters: str | None) -> list[Run]:
    query = sa.select(runs).filter_by(**{name: value for name, value in filters.items() if value})
    if before:
        query = query.where(runs.c.id < before)
    with store.read() as db:
        return [from_row(row) for row in db.execute(query.order_by(runs.c.id.desc()).limit(limit))]


def newest_of_each(store: Store) -> dict[str, sa.Row[str, str, str, float]]:
    """The newest run of each saved workflow."""
    last = sa.select(sa.func.max(runs.c.id)).where(runs.c.workflow == saved.c.name).correlate(saved)
    ids = sa.select(last.scalar_subquery()).select_from(saved)
    query = sa.select(runs.c.workflow, runs.c.id, runs.c.status, runs.c.started_at).where(runs.c.id.in_(ids))
    with store.read() as db:
        return {row.workflow: row for row in db.execute(query)}


def release(store: Store, executor: str, id: str | None = None, delay_s: float = 0) -> None:
    """Give up an executor's runs, or one of them, for anyone to take. Its late writes are refused."""
    with store.write() as db:
        release_in(db, executor, id, delay_s)


def release_in(db: sa.Connection, executor: str, id: str | None, delay_s: float) -> None:
    owned = (runs.c.owner == executor) & (sa.true() if id is None else runs.c.id == id)
    wake_at = sa.case((runs.c.status.in_(ACTIVE), time.time() + delay_s), else_=None)
    db.execute(runs.update().where(owned).values(owner=None, leg=runs.c.leg + 1, wake_at=wake_at))


def nudge(db: sa.Connection, id: str, among: tuple[str, ...] = ACTIVE, **changes: Any) -> bool:
    """Have the run look again at what it waits for, whether or not it has an owner now."""
    wake_at = sa.case((runs.c.owner.is_(None), time.time()), else_=None)
    values = {"status": "running", "signal": runs.c.signal + 1, "wake_at": wake_at, "ended_at": None, "crashes": 0}
    values |= changes
    return bool(db.execute(runs.update().where((runs.c.id == id) & runs.c.status.in_(among)).values(values)).rowcount)


def reopen(db: sa.Connection, run: Run, **changes: Any) -> bool:
    """Give a run that nobody owns its next round. False if anything has happened to it since it was read."""
    unchanged = (runs.c.id == run.id) & (runs.c.signal == run.signal) & (runs.c.leg == run.leg) & runs.c.owner.is_(None)
    if db.scalar(sa.select(runs.c.id).where(unchanged).with_for_update()) is None:
        return False
    if "terms" in changes:
        run_words.add(db, run.id, run_words.of_terms(changes["terms"], run.started_by))
    return nudge(db, run.id, (run.status,), round=run.round + 1, busy_s=0, **changes)


def broken_off(store: Store, workflow: str, since: float, limit: int) -> list[Run]:
    """The newest runs that ended short of success, and may have sent something."""
    query = sa.select(runs).where(
        runs.c.workflow == workflow,
        runs.c.status.in_(("failed", "partial", "stopped")),
        runs.c.ended_at > since,
        # A run that was stopped from outside, or by an earlier release, has no count to go by.
        (runs.c.status == "stopped") | (sa.func.coalesce(runs.c.report["sent"].as_integer(), 1) > 0),
    )
    with store.read() as db:
        return [from_row(row) for row in db.execute(query.order_by(runs.c.id.desc()).limit(limit))]


def pause(store: Store, id: str) -> None:
    with store.write() as db:
        nudge(db, id, status="paused", wake_at=None)


_OWNED = sa.select(runs.c.id, runs.c.leg, runs.c.signal, runs.c.crashes).where(runs.c.owner == sa.bindparam("me"))
_LAST_SEQ = sa.select(sa.func.max(steps.c.seq)).where(steps.c.run_id == runs.c.id).scalar_subquery()
_STAMPS = sa.select(runs.c.id, runs.c.status, runs.c.revision, _LAST_SEQ)
_STAMPS = _STAMPS.where(runs.c.id.in_(sa.bindparam("ids", expanding=True)))


def stamps(store: Store, ids: list[str]) -> dict[str, Any]:
    """For each run, a row that is another whenever the run or its journal has changed. It has the `status`."""
    with store.read() as db:
        return {row.id: row for row in db.execute(_STAMPS, {"ids": ids})}


def owned_by(store: Store, executor: str) -> dict[str, sa.Row[Any]]:
    with store.read() as db:
        return {row.id: row for row in db.execute(_OWNED, {"me": executor})}


_MINE = (runs.c.id == sa.bindparam("run")) & (runs.c.leg == sa.bindparam("number")) & runs.c.owner.is_not(None)
_FENCE = sa.select(runs.c.signal).where(_MINE).with_for_update()
_UPDATE = runs.update().where(_MINE)
_UPDATE_UNLESS_SIGNALLED = _UPDATE.where(runs.c.signal == sa.bindparam("seen"))


def lock_if_owned(db: sa.Connection, run: Run) -> bool:
    """False if this leg is no longer the run's."""
    return db.scalar(_FENCE, {"run": run.id, "number": run.leg}) is not None


def update_if_owned(db: sa.Connection, run: Run, values: dict[str, Any], signal: int | None) -> bool:
    """With a `signal`, only if the run's counter is still that."""
    given = {"run": run.id, "number": run.leg} | values
    done = (
        db.execute(_UPDATE, given) if signal is None else db.execute(_UPDATE_UNLESS_SIGNALLED, given | {"seen": signal})
    )
    return bool(done.rowcount)
