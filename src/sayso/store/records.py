"""Named settings and small state, such as channels and model profiles, each kind with its own model."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from sayso.errors import NotFoundError
from sayso.store.database import Store
from sayso.store.schema.workspace import records
from sayso.text import Text, suggest

M = TypeVar("M", bound=BaseModel)


def bodies(store: Store, kind: str) -> dict[str, object]:
    query = sa.select(records.c.name, records.c.body).where(records.c.kind == kind).order_by(records.c.name)
    with store.read() as db:
        return {name: body for name, body in db.execute(query)}  # noqa: C416  (a result looks like a mapping to dict)


class Records(Generic[M]):
    """All records of one kind. Later releases read them, so a field added to the model needs a default."""

    def __init__(self, kind: str, model: type[M], noun: Text) -> None:
        self.kind = kind
        self.model = model
        self.noun = noun

    def _is(self, name: str) -> sa.ColumnElement[bool]:
        return (records.c.kind == self.kind) & (records.c.name == name)

    def all(self, store: Store) -> dict[str, M]:
        return {name: self.model.model_validate(body) for name, body in bodies(store, self.kind).items()}

    def find(self, store: Store, name: str) -> M | None:
        with store.read() as db:
            body = db.scalar(sa.select(records.c.body).where(self._is(name)))
        return None if body is None else self.model.model_validate(body)

    def get(self, store: Store, name: str) -> M:
        if (found := self.find(store, name)) is None:
            cause = Text(f'There is no {self.noun.en} called "{name}".', f"没有名为“{name}”的{self.noun.zh}。")
            raise NotFoundError("NOT_FOUND", cause + suggest(name, bodies(store, self.kind)))
        return found

    def put(self, store: Store, name: str, record: M) -> None:
        with store.write() as db:
            self._put(store, db, name, record)

    def change(self, store: Store, name: str, change: Callable[[M | None], M]) -> M:
        """Read and replace a record in one transaction. `change` must not write to the store itself."""
        with store.write() as db:
            return self.change_in(store, db, name, change)

    def change_in(self, store: Store, db: sa.Connection, name: str, change: Callable[[M | None], M]) -> M:
        """As `change`, in the caller's transaction, for the rest of which the record stays locked."""
        # FOR UPDATE would lock nothing while there is no record yet, so a blank one is put first.
        blank = store.insert(records).values(kind=self.kind, name=name, body=sa.JSON.NULL, updated_at=0)
        lock = blank.on_conflict_do_update(index_elements=["kind", "name"], set_={"updated_at": 0})
        body = db.scalar(lock.returning(records.c.body))
        record = change(None if body is None else self.model.model_validate(body))
        self._put(store, db, name, record)
        return record

    def delete_in(self, db: sa.Connection, name: str) -> bool:
        return bool(db.execute(records.delete().where(self._is(name))).rowcount)

    def delete(self, store: Store, name: str) -> bool:
        with store.write() as db:
            return self.delete_in(db, name)

    def remove(self, store: Store, name: str) -> None:
        """As `delete`, but an unknown name is an error."""
        self.get(store, name)
        self.delete(store, name)

    def _put(self, store: Store, db: sa.Connection, name: str, record: M) -> None:
        row = {"kind": self.kind, "name": name, "body": record.model_dump(mode="json"), "updated_at": time.time()}
        db.execute(store.upsert(records), row)
