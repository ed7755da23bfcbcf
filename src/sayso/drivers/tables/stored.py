"""Stored tables as rows, and rows as stored tables. This is all of tables that the engine uses."""

import datetime as dt
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from sayso.drivers.tables import StoredTables
from sayso.drivers.tables.numbers import MAX_SCALE, exact_type
from sayso.drivers.tables.provenance import Warn
from sayso.drivers.tables.session import Session, connect, file_literal, kind_of, quoted
from sayso.drivers.workers.processes import in_process
from sayso.flow.cells import unique
from sayso.flow.effort import place
from sayso.flow.values import LARGE_BYTES, File, Stored, Table, bulk, loaded, normalise, rows_in

_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{6})?)?", re.ASCII)
_LARGEST_EXACT_FLOAT = 2**53


@cache
def _reader() -> duckdb.DuckDBPyConnection:
    return connect(temp_directory="")


def records(table: Table, offset: int = 0, limit: int | None = None) -> Iterator[Sequence[Any]]:
    """Each row's cells as Python values, a batch in memory at a time."""
    nested = [kind == "json" for kind in table.types]
    with _reader().cursor() as db:
        db.execute(
            f"FROM read_parquet({file_literal(table.path)}, hive_partitioning = false) LIMIT ? OFFSET ?",
            [limit, offset],
        )
        while batch := db.fetchmany(5000):
            if any(nested):
                for row in batch:
                    yield [
                        json.loads(cell) if is_json and cell else cell
                        for cell, is_json in zip(row, nested, strict=True)
                    ]
            else:
                yield from batch


def plain(cell: Any) -> Any:
    """A cell as JSON."""
    if cell is None or type(cell) in (str, int):
        return cell
    if isinstance(cell, Decimal) and cell == int(cell):
        return int(cell)
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _LARGEST_EXACT_FLOAT:
        return int(cell)
    return normalise(cell)


def rows(table: Table, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, map(plain, row), strict=True)) for row in records(table, offset, limit)]


def total(table: Table, column: str, warn: Warn | None = None) -> float:
    from sayso.drivers.tables.operands import Operands

    if not table.columns or kind_of(table, column) == "empty":
        return 0
    with Session(table.path, warn=warn) as session:
        operands = Operands(session, table)
        [(amount,)] = session.fetch(f"SELECT {operands.aggregate('sum', column)} FROM {operands.source}")
    result: float = plain(amount or 0)
    return result


def from_value(value: list[dict[str, Any]] | Stored, path: Path) -> Table:
    """As `from_rows`. Many are typed in another process, since that takes Python some seconds."""
    if (size := bulk(value)) <= LARGE_BYTES or place.is_worker:
        return from_rows(rows_in(loaded(value, StoredTables())), path)
    return in_process(from_value, value, path, given_bytes=size)


def from_rows(objects: list[dict[str, Any]], path: Path) -> Table:
    names = list(dict.fromkeys(name for row in objects for name in row))
    with Session(path) as session:
        return from_records(session, names, ([row.get(name) for name in names] for row in objects))


def from_records(session: Session, names: Sequence[str], cells: Iterable[Sequence[Any]]) -> Table:
    """Values keep the types that they have, except that ISO dates become dates."""
    if not names:
        return session.save_nothing()
    columns, staged = [_Column() for _ in names], session.scratch()
    with staged.open("w", encoding="utf-8", errors="replace") as file:
        for row in cells:
            line = {str(position): columns[position].take(cell) for position, cell in enumerate(row)}
            file.write(json.dumps(line, ensure_ascii=False, default=_described) + "\n")
    types = {str(position): "JSON" if column.type == "JSON" else "VARCHAR" for position, column in enumerate(columns)}
    selected = ", ".join(
        f'"{position}"::{column.type} AS {quoted(name)}' if column.kinds else f"NULL AS {quoted(name)}"
        for position, (name, column) in enumerate(zip(unique(names), columns, strict=True))
    )
    return session.save(
        f"SELECT {selected} FROM read_json({file_literal(staged)}, columns = {types}, format = 'newline_delimited', "
        "hive_partitioning = false)"
    )


def _described(value: object) -> object:
    if isinstance(value, Table):
        return rows(value)
    return value.name if isinstance(value, File) else normalise(value)


@dataclass
class _Column:
    kinds: set[str] = field(default_factory=set)
    digits: int = 1
    scale: int = 0

    def take(self, cell: Any) -> Any:
        """Note the cell's type, and give it as it is staged."""
        if cell is None:
            return None
        if isinstance(cell, bool):
            self.kinds.add("BOOLEAN")
        elif isinstance(cell, int | float | Decimal):
            if not isinstance(cell, int) and not math.isfinite(cell):
                return None
            whole, _, fraction = f"{Decimal(str(cell)):f}".lstrip("-").partition(".")
            self.kinds.add("number")
            self.digits, self.scale = max(self.digits, len(whole)), max(self.scale, len(fraction.rstrip("0")))
            return str(cell) if isinstance(cell, Decimal) else cell
        elif isinstance(cell, list | dict | Table):
            self.kinds.add("JSON")
        else:
            if isinstance(cell, dt.datetime) and cell.tzinfo:
                cell = cell.astimezone().replace(tzinfo=None)
            cell = cell.hex() if isinstance(cell, bytes) else cell if isinstance(cell, str) else _described(cell)
            self.kinds.add(_type_of_text(cell))
        return cell

    @property
    def type(self) -> str:
        if self.kinds == {"number"}:
            return exact_type(self.digits, self.scale) if self.scale <= MAX_SCALE and self.digits < 29 else "DOUBLE"
        if len(self.kinds) == 1:
            return next(iter(self.kinds))
        return "VARCHAR" if self.kinds <= {"VARCHAR", "DATE", "TIMESTAMP"} else "JSON"


def _type_of_text(text: str) -> str:
    if not _ISO.fullmatch(text):
        return "VARCHAR"
    try:
        dt.datetime.fromisoformat(text)
    except ValueError:
        return "VARCHAR"
    return "TIMESTAMP" if "T" in text else "DATE"
