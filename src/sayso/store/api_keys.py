"""The keys of published workflows. Only their hashes are kept."""

import time
from dataclasses import dataclass

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.publishing import api_keys


@dataclass(frozen=True)
class Key:
    id: str
    workflow: str
    label: str
    key_hash: str
    hint: str
    per_minute: int
    at_once: int
    created_by: str
    created_at: float
    expires_at: float | None
    revoked_at: float | None = None


def add(store: Store, key: Key) -> None:
    with store.write() as db:
        db.execute(api_keys.insert(), vars(key))


def where(store: Store, **filters: str) -> list[Key]:
    with store.read() as db:
        return [Key(*row) for row in db.execute(sa.select(api_keys).filter_by(**filters).order_by("created_at"))]


def revoke(store: Store, **filters: str) -> None:
    with store.write() as db:
        db.execute(api_keys.update().filter_by(revoked_at=None, **filters).values(revoked_at=time.time()))
