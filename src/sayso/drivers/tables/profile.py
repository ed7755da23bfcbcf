"""What a file or table holds, in few enough words to plan with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sayso.drivers.tables import stored, workbook
from sayso.drivers.tables.reading import Options, read_files
from sayso.drivers.tables.session import Session, quoted
from sayso.flow.values import Table
from sayso.text import Text

_SAMPLE_ROWS = 5
_COMMON_VALUES = 50


@dataclass
class ColumnProfile:
    name: str
    type: str
    empty: int
    distinct: int
    # For text, the commonest values first.
    values: list[str]
    low: Any
    high: Any


@dataclass
class Profile:
    table: Table
    columns: list[ColumnProfile]
    sample: list[dict[str, Any]]
    notes: list[Text] = field(default_factory=list)
    has_totals_row: bool = False
    sheets: list[str] = field(default_factory=list)


def profile_file(path: Path, target: Path, **options: Any) -> Profile:
    """Read a file as excel_read would, storing its table at `target`."""
    with Session(target) as session:
        reading = read_files(session, [path], Options(**options))
    found = profile(reading.table)
    found.notes, found.has_totals_row = reading.notes, reading.has_totals_row
    if workbook.is_workbook(path):
        with workbook.opened(path) as book:
            found.sheets = book.visible
    return found


def profile(table: Table) -> Profile:
    columns = []
    with Session(table.path) as session:
        source = session.source(table)
        for name, kind in zip(table.columns, table.types, strict=True):
            cell = quoted(name)
            [(filled, distinct, low, high)] = session.fetch(
                f"SELECT count({cell}), count(DISTINCT {cell}), min({cell}), max({cell}) FROM {source}"
            )
            common = f"SELECT {cell} FROM {source} WHERE {cell} NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
            values = [value for (value,) in session.fetch(f"{common} LIMIT {_COMMON_VALUES}")] if kind == "text" else []
            columns.append(
                ColumnProfile(name, kind, table.count - filled, distinct, values, stored.plain(low), stored.plain(high))
            )
    return Profile(table, columns, stored.rows(table, limit=_SAMPLE_ROWS))


def columns_holding(table: Table, value: str) -> dict[str, str]:
    """Each column that has this value in a cell, whatever its case, with the value as it is spelled there."""
    if not table.columns:
        return {}
    cells = [f"{quoted(name)}::VARCHAR" for name in table.columns]
    picks = ", ".join(f"min({cell}) FILTER (lower({cell}) = lower($1))" for cell in cells)
    with Session(table.path) as session:
        [found] = session.fetch(f"SELECT {picks} FROM {session.source(table)}", [value.strip()])
    return {name: spelled for name, spelled in zip(table.columns, found, strict=True) if spelled is not None}
