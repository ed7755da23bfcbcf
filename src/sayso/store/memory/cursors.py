"""Cursors: how far a sync has come."""

from typing import Any

from pydantic import BaseModel

from sayso.store.database import Connection, Store
from sayso.store.records import Records
from sayso.text import Text


class Cursor(BaseModel):
    value: Any
    # When the run that moved it began, or when a person set it.
    as_of: float


CURSORS = Records("cursor", Cursor, Text("cursor", "游标"))


def move(store: Store, db: Connection, name: str, to: Cursor) -> None:
    """An older run that ends later does not take it back."""
    CURSORS.change_in(store, db, name, lambda now: now if now and now.as_of > to.as_of else to)
