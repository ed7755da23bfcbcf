"""Stored tables as workbooks and CSV files."""

import csv
import datetime as dt
import json
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sayso.drivers.tables import stored
from sayso.drivers.tables.numbers import MAX_DIGITS
from sayso.errors import StepError
from sayso.flow.values import Table
from sayso.text import Text

MAX_SHEET_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_MEASURED_ROWS = 1000
_FIRST_SHEET_YEAR = 1900
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[-+](?![-\d\s.,]*$)")
MOMENT_FORMATS = {dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.time: "hh:mm:ss"}


def write_tables(sheets: Mapping[str, Table], path: Path, working: Path | None = None) -> None:
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _write_workbook(sheets, path, working)
    elif suffix in (".csv", ".tsv") and len(sheets) == 1:
        _write_delimited(*sheets.values(), path=path, delimiter="," if suffix == ".csv" else "\t")
    else:
        message = Text(
            'End "path" with .xlsx, or for a single table with .csv or .tsv.',
            "“path”应以 .xlsx 结尾；只有一张表时也可以用 .csv 或 .tsv。",
        )
        raise StepError("BAD_PROP", message)


def _write_delimited(table: Table, *, path: Path, delimiter: str) -> None:
    # Without the mark, Excel takes the file for the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(map(_csv_cell, table.columns))
        writer.writerows(map(_csv_cell, row) for row in stored.records(table))


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    if isinstance(cell, float):
        return stored.plain(cell)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell


def sheet_cell(cell: Any) -> Any:
    """A value that a sheet can hold unchanged. What it would round or shift becomes text."""
    if isinstance(cell, list | dict):
        cell = json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS:
        message = Text(
            f'A cell holds at most {MAX_CELL_CHARACTERS:,} characters, and "{cell[:30]}…" has {len(cell):,}. '
            "Write a .csv.",
            f"单元格最多容纳 {MAX_CELL_CHARACTERS:,} 个字符，而“{cell[:30]}…”有 {len(cell):,} 个。请改为写入 .csv。",
        )
        raise StepError("TOO_LARGE", message)
    if isinstance(cell, int | Decimal) and abs(cell) >= 10**MAX_DIGITS:
        return str(cell)
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return cell.isoformat() if isinstance(cell, dt.date) and cell.year < _FIRST_SHEET_YEAR else cell


def check_height(rows: int) -> None:
    if rows > MAX_SHEET_ROWS:
        message = Text(
            f"A sheet holds {MAX_SHEET_ROWS:,} rows, and this needs {rows:,}. Write a .csv, or filter or group first.",
            f"一张工作表最多 {MAX_SHEET_ROWS:,} 行，而这里需要 {rows:,} 行。请改为写入 .csv，或先筛选、汇总。",
        )
        raise StepError("TOO_LARGE", message)


def display_width(text: str) -> int:
    return max(sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line) for line in text.split("\n"))


def _sheet_names(names: Sequence[str]) -> list[str]:
    """Names as Excel allows them."""
    chosen: list[str] = []
    for name in names:
        base = candidate = re.sub(r"[\[\]:*?/\\\x00-\x1f]", "-", name)[:31].strip("' ") or "Sheet"
        number = 1
        while candidate.lower() in map(str.lower, chosen):
            number += 1
            candidate = f"{base[:25]} ({number})"
        chosen.append(candidate)
    return chosen


def _number_format(cells: Sequence[Any]) -> str:
    """Money shows its cents, and a long whole number is not cut to 1.2E+11."""
    amounts = [cell for cell in cells if isinstance(cell, int | Decimal) and not isinstance(cell, bool)]
    scale = max((len(f"{Decimal(amount):f}".partition(".")[2]) for amount in amounts), default=0)
    if scale:
        return "#,##0.00" + "#" * (min(scale, 9) - 2)
    return "0" if amounts else "General"


def _write_workbook(sheets: Mapping[str, Table], path: Path, working: Path | None) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    for table in sheets.values():
        check_height(table.count + 1)
    with TemporaryDirectory(prefix=".", dir=working) as folder:
        # Rows of a long table go to disk as they are written.
        options = {"constant_memory": any(table.count > 20_000 for table in sheets.values()), "tmpdir": folder}
        with xlsxwriter.Workbook(path, options | {"use_zip64": True}) as book:
            for name, table in zip(_sheet_names(list(sheets)), sheets.values(), strict=True):
                _write_sheet(book, book.add_worksheet(name), table)


def _write_sheet(book: Any, sheet: Any, table: Table) -> None:
    bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#F2F2F2"})
    moments = {type: book.add_format({"num_format": format}) for type, format in MOMENT_FORMATS.items()}
    sample, formats = list(stored.records(table, limit=_MEASURED_ROWS)), []
    for column, name in enumerate(table.columns):
        cells = [row[column] for row in sample if row[column] is not None]
        formats.append(book.add_format({"num_format": _number_format(cells)}))
        shown = (f"{cell:,.2f}" if isinstance(cell, Decimal | float) else str(cell) for cell in cells)
        sheet.set_column(column, column, min(60, max(6, display_width(name) + 2, *map(display_width, shown)) + 2))
        sheet.write_string(0, column, name, bold)
    sheet.freeze_panes(1, 0)
    if table.columns:
        sheet.autofilter(0, 0, table.count, len(table.columns) - 1)
    for number, row in enumerate(stored.records(table), 1):
        for column, cell in enumerate(map(sheet_cell, row)):
            if isinstance(cell, str):
                # xlsxwriter takes <r>…</r> for its own markup of rich text, and would not escape it.
                if cell.startswith("<r>") and cell.endswith("</r>"):
                    sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:])
                else:
                    sheet.write_string(number, column, cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(number, column, cell)
            elif type(cell) in moments:
                sheet.write_datetime(number, column, cell, moments[type(cell)])
            elif cell is not None:
                sheet.write_number(number, column, float(cell), formats[column])
