"""Looking at and changing what workflows remember."""

import tempfile
import time
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from sayso.drivers.connections import check_name
from sayso.errors import RequestError
from sayso.flow.values import all_rows
from sayso.service.errors import as_refusal
from sayso.service.workspace import Workspace
from sayso.store.memory import seen, tables
from sayso.store.memory.cursors import CURSORS, Cursor
from sayso.store.memory.tables import HEADINGS, Heading, Saved
from sayso.text import Text, suggest

Kind = Literal["table", "cursor", "seen"]


class MemoryTable(Heading):
    name: str
    count: int


class Memory(BaseModel):
    tables: list[MemoryTable]
    cursors: dict[str, Any]
    # How many rows each list has.
    seen: dict[str, int]


class MemoryRows(Heading):
    rows: list[dict[str, Any]]
    count: int


def overview(space: Workspace) -> Memory:
    store = space.store
    rows, seen_rows = tables.counts(store), seen.counts(store)
    return Memory(
        tables=[
            MemoryTable(name=name, count=rows.get(name, 0), **dict(its)) for name, its in HEADINGS.all(store).items()
        ],
        cursors={name: cursor.value for name, cursor in CURSORS.all(store).items()},
        seen={name: seen_rows.get(name, 0) for name in seen.LISTS.all(store)},
    )


def page(space: Workspace, name: str, offset: int = 0, limit: int = 100, search: str = "") -> MemoryRows:
    heading, wanted = HEADINGS.get(space.store, name), search.strip().casefold()
    if not wanted:
        rows = list(tables.rows(space.store, name, heading, offset=offset, limit=limit))
        return MemoryRows(**dict(heading), rows=rows, count=tables.counts(space.store).get(name, 0))
    every = tables.rows(space.store, name, heading)
    rows = [row for row in every if any(wanted in str(cell).casefold() for cell in row.values() if cell is not None)]
    return MemoryRows(**dict(heading), rows=rows[offset : offset + limit], count=len(rows))


def import_file(space: Workspace, name: str, file: Path, key: list[str]) -> Saved:
    """Adds a sheet's rows, and updates those that are there. A new table's key is its first column unless given."""
    from sayso.drivers.tables import StoredTables
    from sayso.drivers.tables.profile import profile_file

    check_name(name)
    heading = HEADINGS.find(space.store, name)
    with as_refusal(), tempfile.TemporaryDirectory(dir=space.settings.home, prefix=".memory-") as folder:
        table = profile_file(file, Path(folder) / "rows.parquet").table
        key = key or (heading.key if heading else list(table.columns[:1]))
        if absent := next((column for column in key if column not in table.columns), None):
            cause = Text(f'The file has no column "{absent}".', f"文件中没有“{absent}”列。")
            raise RequestError("BAD_INPUT", cause + suggest(absent, table.columns))
        return tables.upsert(space.store, name, key, table.columns, all_rows(table, StoredTables()))


def save_row(space: Workspace, name: str, cells: dict[str, Any], is_new: bool) -> None:
    HEADINGS.get(space.store, name)
    with as_refusal():
        tables.upsert(space.store, name, [], list(cells), [cells], may_change=not is_new)


def delete_row(space: Workspace, name: str, cells: dict[str, Any]) -> None:
    with as_refusal():
        tables.delete_row(space.store, name, cells)


def set_cursor(space: Workspace, name: str, value: Any) -> None:
    check_name(name)
    CURSORS.put(space.store, name, Cursor(value=value, as_of=time.time()))


def forget(space: Workspace, kind: Kind, name: str) -> None:
    {"table": tables.drop, "cursor": CURSORS.remove, "seen": seen.forget}[kind](space.store, name)
