"""The audit log. Entries are only ever added."""

from typing import Any

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.team import audit


def add(store: Store, entry: dict[str, Any]) -> None:
    with store.write() as db:
        db.execute(audit.insert(), entry)


def newest(store: Store, limit: int, before: str | None, search: str) -> list[dict[str, Any]]:
    query = sa.select(audit).order_by(audit.c.id.desc()).limit(limit)
    if before:
        query = query.where(audit.c.id < before)
    if search:
        columns = audit.c.actor, audit.c.action, audit.c.subject
        query = query.where(sa.or_(*(column.icontains(search, autoescape=True) for column in columns)))
    with store.read() as db:
        return [row._asdict() for row in db.execute(query)]
