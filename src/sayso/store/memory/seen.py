"""Rows that were seen before. A run holds those that it takes, and they count as seen once it has succeeded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa
from pydantic import BaseModel

from sayso.store.database import Connection, Store
from sayso.store.memory.keys import in_batches
from sayso.store.records import Records
from sayso.store.runs import ENDED
from sayso.store.schema.memory import seen_rows
from sayso.store.schema.runs import runs
from sayso.text import Text


class SeenList(BaseModel):
    """Its record is what runs lock."""


class Takeover(BaseModel):
    by: str


LISTS = Records("seen_list", SeenList, Text("list of seen rows", "已处理名单"))
# By the id of the run that lost its rows.
TAKEOVERS = Records("takeover", Takeover, Text("run", "运行"))


@dataclass
class Taken:
    new: set[str] = field(default_factory=set)
    # By run: rows that it took, sent something for, and did not finish.
    stuck: Counter[str] = field(default_factory=Counter)
    # By run that was taken over: its rows that have not come again.
    dropped: Counter[str] = field(default_factory=Counter)


def _holders(db: Connection, name: str, keys: Sequence[str]) -> dict[str, str | None]:
    query = sa.select(seen_rows.c.key, seen_rows.c.run_id).filter_by(name=name)
    return {
        row.key: row.run_id for batch in in_batches(keys) for row in db.execute(query.where(seen_rows.c.key.in_(batch)))
    }


def _has_broken_off(db: Connection, run_id: str, *, locks: bool) -> tuple[bool, bool]:
    """Whether it has ended without success, and whether anything that it sent still stands."""
    query = sa.select(runs.c.status, runs.c.owner, runs.c.report).filter_by(id=run_id)
    run = db.execute(query.with_for_update() if locks else query).one()
    standing = run.report["undo"]["not_undone"] if "undo" in run.report else run.report.get("sent")
    return run.status in ENDED and run.owner is None, bool(standing)


def _sort(db: Connection, name: str, keys: Sequence[str], *, locks: bool) -> tuple[Taken, Counter[str]]:
    """Also gives the runs whose rows may be taken over."""
    holders = _holders(db, name, keys)
    taken, free = Taken(set(keys) - holders.keys()), Counter[str]()
    for run_id, count in sorted(Counter(filter(None, holders.values())).items()):
        has_ended, has_sent = _has_broken_off(db, run_id, locks=locks)
        if has_ended:
            (taken.stuck if has_sent else free)[run_id] = count
    taken.new |= {key for key, run_id in holders.items() if run_id in free}
    return taken, free


def peek(store: Store, name: str, keys: Sequence[str]) -> Taken:
    with store.read() as db:
        return _sort(db, name, keys, locks=False)[0]


def take(store: Store, name: str, keys: Sequence[str], run_id: str, step: str) -> Taken:
    """A step that is repeated gets the same rows again."""
    with store.write() as db:
        LISTS.change_in(store, db, name, lambda _: SeenList())
        db.execute(seen_rows.delete().filter_by(run_id=run_id, step=step))
        taken, free = _sort(db, name, keys, locks=True)
        for loser, count in free.items():
            taken.dropped[loser] = db.execute(seen_rows.delete().filter_by(run_id=loser, name=name)).rowcount - count
            TAKEOVERS.change_in(store, db, loser, lambda _: Takeover(by=run_id))
        for batch in in_batches(sorted(taken.new)):
            db.execute(seen_rows.insert().values(name=name, run_id=run_id, step=step), [{"key": key} for key in batch])
    return taken


def settle(db: Connection, run_id: str) -> None:
    db.execute(seen_rows.update().filter_by(run_id=run_id).values(run_id=None, step=None))


def counts(store: Store) -> dict[str, int]:
    with store.read() as db:
        return dict(db.execute(sa.select(seen_rows.c.name, sa.func.count()).group_by(seen_rows.c.name)).all())


def forget(store: Store, name: str) -> None:
    LISTS.get(store, name)
    with store.write() as db:
        LISTS.delete_in(db, name)
        db.execute(seen_rows.delete().filter_by(name=name))
