"""Which waiting questions and failed unattended runs have been told to a channel, by whichever server."""

import time
from typing import Any

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.messages import notices
from sayso.store.schema.runs import questions, runs

# A failure is still told after an outage this long.
LOOKS_BACK_S = 7 * 86_400
_AT_ONCE = 200

# Built once, since an idle server asks them over and over.
_RUN = (runs.c.id.label("run_id"), runs.c.terms)
_ASKED = (
    sa.select(questions.c.id.label("subject"), *_RUN)
    .join(runs, runs.c.id == questions.c.run_id)
    .where(questions.c.is_open == sa.true(), ~sa.exists().where(notices.c.subject == questions.c.id))
)
_FAILED = sa.select(runs.c.id.label("subject"), *_RUN).where(
    runs.c.status.in_(("failed", "partial")),
    runs.c.trigger.in_(("schedule", "file", "mail", "api", "webhook", "mcp", "a2a", "chat", "form", "python")),
    runs.c.ended_at > sa.bindparam("since"),
    ~sa.exists().where(notices.c.subject == runs.c.id),
)
_UNSEEN = sa.union_all(_ASKED, _FAILED).limit(_AT_ONCE)
_DUE = sa.select(notices).where(notices.c.due_at <= sa.bindparam("now")).order_by(notices.c.due_at).limit(_AT_ONCE)


def unseen(store: Store) -> list[sa.Row[Any]]:
    """Each has a `subject`, and its run's `run_id` and `terms`."""
    with store.read() as db:
        return list(db.execute(_UNSEEN, {"since": time.time() - LOOKS_BACK_S}))


def add(store: Store, seen: list[tuple[str, str, float | None]]) -> None:
    """Each is a subject, its run's id, and when to tell a channel, if there is one."""
    rows = [{"subject": subject, "run_id": run_id, "attempts": 0, "due_at": due_at} for subject, run_id, due_at in seen]
    with store.write() as db:
        db.execute(store.insert(notices).on_conflict_do_nothing(), sorted(rows, key=lambda row: str(row["subject"])))


def due(store: Store) -> list[sa.Row[Any]]:
    with store.read() as db:
        return list(db.execute(_DUE, {"now": time.time()}))


def next_due(store: Store) -> float | None:
    with store.read() as db:
        moment: float | None = db.scalar(sa.select(sa.func.min(notices.c.due_at)))
    return moment


def take(store: Store, notice: sa.Row[Any]) -> bool:
    """Of all who try, one succeeds. It is then no longer due, so a crash while it is sent cannot repeat it."""
    untouched = notices.update().filter_by(subject=notice.subject, attempts=notice.attempts)
    with store.write() as db:
        return bool(db.execute(untouched.values(attempts=notice.attempts + 1, due_at=None)).rowcount)


def put_off(store: Store, subject: str, delay_s: float) -> None:
    with store.write() as db:
        db.execute(notices.update().filter_by(subject=subject).values(due_at=time.time() + delay_s))
