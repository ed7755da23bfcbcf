"""Business keys: what has been done once across all runs, and who is doing it now."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sayso.store import run_words, runs
from sayso.store.database import Store
from sayso.store.files import decode, encode
from sayso.store.schema.runs import business_keys as keys
from sayso.store.schema.runs import undone_keys


@dataclass(frozen=True)
class Holder:
    run_id: str
    path: str
    is_done: bool
    output: Any
    request: dict[str, Any] | None


@dataclass(frozen=True)
class BusinessKey:
    """A key, as one step of one run sees it."""

    store: Store
    scope: str
    key: str
    run_id: str
    path: str
    request: dict[str, Any] | None = None

    @property
    def _row(self) -> sa.ColumnElement[bool]:
        return (keys.c.scope == self.scope) & (keys.c.key == self.key)

    @property
    def _mine(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "store"} | {"waiting_runs": []}

    def _held_by(self, run_id: str, path: str) -> sa.ColumnElement[bool]:
        return self._row & (keys.c.run_id == run_id) & (keys.c.path == path) & ~keys.c.is_done

    def holder(self) -> Holder | None:
        with self.store.read() as db:
            row = db.execute(sa.select(keys).where(self._row)).first()
        if row is None:
            return None
        return Holder(row.run_id, row.path, row.is_done, decode(row.output, self.store.settings), row.request)

    def times_undone(self) -> int:
        with self.store.read() as db:
            return db.scalar(sa.select(undone_keys.c.times).filter_by(scope=self.scope, key=self.key)) or 0

    def is_mine(self, holder: Holder) -> bool:
        return (holder.run_id, holder.path) == (self.run_id, self.path)

    def take(self, instead_of: Holder | None = None) -> None:
        """Take the key if it is free, or still held as it was. `holder` tells who won."""
        with self.store.write() as db:
            run_words.add(db, self.run_id, run_words.words_in(self.key))
            if instead_of:
                held = self._held_by(instead_of.run_id, instead_of.path)
                db.execute(keys.update().where(held).values(run_id=self.run_id, path=self.path, request=self.request))
            else:
                db.execute(self.store.insert(keys).on_conflict_do_nothing(), self._mine | {"is_done": False})

    def wake_me(self) -> bool:
        """Have this run woken when the key is settled. False if it already is."""
        with self.store.write() as db:
            waiting = db.scalar(sa.select(keys.c.waiting_runs).where(self._row & ~keys.c.is_done).with_for_update())
            if waiting is not None:
                db.execute(keys.update().where(self._row).values(waiting_runs=sorted({*waiting, self.run_id})))
        return waiting is not None

    def finish(self, db: sa.Connection, output: Any) -> None:
        done = {"is_done": True, "output": encode(output, self.store.settings)}
        insert = self.store.insert(keys).values(self._mine | done)
        insert = insert.on_conflict_do_update(index_elements=["scope", "key"], set_=done, where=~keys.c.is_done)
        self._wake(db, db.scalar(insert.returning(keys.c.waiting_runs)))

    def free(self, db: sa.Connection) -> None:
        held = self._held_by(self.run_id, self.path)
        self._wake(db, db.scalar(keys.delete().where(held).returning(keys.c.waiting_runs)))

    def undo(self, db: sa.Connection) -> None:
        """Free a key that this run has done."""
        if db.execute(keys.delete().where(self._row & (keys.c.run_id == self.run_id))).rowcount:
            first = self.store.insert(undone_keys).values(scope=self.scope, key=self.key, times=1)
            again = {"times": undone_keys.c.times + 1}
            db.execute(first.on_conflict_do_update(index_elements=["scope", "key"], set_=again))

    def _wake(self, db: sa.Connection, run_ids: list[str] | None) -> None:
        for run_id in run_ids or []:
            runs.nudge(db, run_id)
