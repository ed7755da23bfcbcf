"""The data sets that workflows are evaluated on."""

from typing import Any

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.evaluation import data_sets

_WITHOUT_CASES = sa.select(*(column for column in data_sets.c if column.name != "cases"))


def put(store: Store, row: dict[str, Any]) -> None:
    with store.write() as db:
        db.execute(store.upsert(data_sets), row)


def find(store: Store, workflow: str, name: str, *, with_cases: bool = False) -> sa.Row[Any] | None:
    query = sa.select(data_sets) if with_cases else _WITHOUT_CASES
    with store.read() as db:
        return db.execute(query.filter_by(workflow=workflow, name=name)).first()


def of_workflow(store: Store, workflow: str) -> list[sa.Row[Any]]:
    with store.read() as db:
        return list(db.execute(_WITHOUT_CASES.filter_by(workflow=workflow).order_by(data_sets.c.saved_at.desc())))


def folders(store: Store) -> set[str]:
    with store.read() as db:
        return set(db.scalars(sa.select(data_sets.c.folder)))


def delete(store: Store, workflow: str, name: str) -> None:
    with store.write() as db:
        db.execute(data_sets.delete().filter_by(workflow=workflow, name=name))
