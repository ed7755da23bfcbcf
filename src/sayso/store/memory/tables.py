"""Named tables, whose rows are told apart by their key columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict

import sqlalchemy as sa
from pydantic import BaseModel

from sayso.errors import StepError
from sayso.store.database import Store
from sayso.store.memory.keys import comparable, in_batches, key_of
from sayso.store.records import Records
from sayso.store.schema.memory import memory_rows
from sayso.text import Text

MAX_COLUMNS = 500
Row = dict[str, Any]


class Heading(BaseModel):
    key: list[str]
    columns: list[str]


class Saved(TypedDict):
    added: int
    changed: int
    unchanged: int


HEADINGS = Records("memory_table", Heading, Text("saved table", "数据表"))


def _widened(name: str, old: Heading | None, key: Sequence[str], columns: Sequence[str]) -> Heading:
    if old is None and not key:
        message = Text(
            f'There is no table "{name}" yet. To make it, name the key columns that tell its rows apart.',
            f"还没有数据表“{name}”。如需新建，请指明用来区分各行的关键列。",
        )
        raise StepError("MISSING_PROP", message)
    if old and key and set(key) != set(old.key):
        theirs = ", ".join(old.key)
        message = Text(f'The key of "{name}" is {theirs}. Use that.', f"“{name}”的关键列是 {theirs}，请保持一致。")
        raise StepError("BAD_PROP", message)
    merged = list(dict.fromkeys([*(old.columns if old else ()), *columns, *key]))
    if len(merged) > MAX_COLUMNS:
        raise StepError(
            "TOO_LARGE", Text(f"A table has up to {MAX_COLUMNS} columns.", f"数据表最多 {MAX_COLUMNS} 列。")
        )
    return Heading(key=old.key if old else list(key), columns=merged)


def upsert(
    store: Store, name: str, key: Sequence[str], columns: Sequence[str], rows: Sequence[Row], *, may_change: bool = True
) -> Saved:
    """All rows or none. A row keeps the cells that are not given."""
    saved, of_table = Saved(added=0, changed=0, unchanged=0), memory_rows.c.name == name
    with store.write() as db:
        heading = HEADINGS.change_in(store, db, name, lambda old: _widened(name, old, key, columns))
        position = db.scalar(sa.select(sa.func.max(memory_rows.c.position)).where(of_table)) or 0
        given: dict[str, Row] = {}
        for batch in in_batches(list(enumerate(rows, 1))):
            fresh = {}
            for number, row in batch:
                if (its := key_of(row, heading.key, number)) not in given:
                    fresh[its] = given[its] = row
                elif given[its] != row:
                    raise _twice(heading, row)
            known = {each.key: each for each in db.execute(sa.select(memory_rows).where(of_table, _among(fresh)))}
            written = []
            for its, row in fresh.items():
                if (old := known.get(its)) is None:
                    saved["added"] += 1
                    written.append({"key": its, "position": (position := position + 1), "cells": row})
                elif not may_change:
                    raise _twice(heading, row)
                elif any(old.cells.get(column) != cell for column, cell in row.items()):
                    saved["changed"] += 1
                    written.append({"key": its, "position": old.position, "cells": old.cells | row})
                else:
                    saved["unchanged"] += 1
            if written:
                db.execute(store.upsert(memory_rows), [each | {"name": name} for each in written])
    return saved


def _among(keys: Mapping[str, Row]) -> sa.ColumnElement[bool]:
    return memory_rows.c.key.in_(list(keys))


def _twice(heading: Heading, row: Row) -> StepError:
    key = ", ".join(f"{column} = {row[column]}" for column in heading.key)
    message = Text(
        f"Two rows have {key}, so nothing was saved. Keep one of them.",
        f"有两行都是 {key}，因此没有保存。请只保留一行。",
    )
    return StepError("DUPLICATE_KEY", message)


def rows(
    store: Store, name: str, heading: Heading, where: Mapping[str, Any] = {}, offset: int = 0, limit: int | None = None
) -> Iterator[Row]:
    """In the order in which they were added."""
    query = sa.select(memory_rows.c.cells).filter_by(name=name).order_by(memory_rows.c.position)
    wanted = {column: comparable(value) for column, value in where.items()}
    if all(map(wanted.get, heading.key)):
        query = query.filter_by(key=key_of(where, heading.key))
    with store.read() as db:
        found = db.scalars(query.offset(offset).limit(limit)).all()
    return (row for row in found if all(comparable(row.get(column)) == value for column, value in wanted.items()))


def counts(store: Store) -> dict[str, int]:
    with store.read() as db:
        return dict(db.execute(sa.select(memory_rows.c.name, sa.func.count()).group_by(memory_rows.c.name)).all())


def delete_row(store: Store, name: str, row: Row) -> None:
    key = key_of(row, HEADINGS.get(store, name).key)
    with store.write() as db:
        db.execute(memory_rows.delete().filter_by(name=name, key=key))


def drop(store: Store, name: str) -> None:
    HEADINGS.get(store, name)
    with store.write() as db:
        HEADINGS.delete_in(db, name)
        db.execute(memory_rows.delete().filter_by(name=name))
