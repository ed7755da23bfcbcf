"""A grid of cells as a tidy file: its rows of data, without the header and whatever else is not data."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from sayso.drivers.tables.header import find_header
from sayso.drivers.tables.session import file_literal, literal
from sayso.drivers.tables.totals import Aside, Row, Sieve
from sayso.errors import StepError
from sayso.flow.cells import Area
from sayso.text import Text

HEAD_ROWS = 100
MAX_COLUMNS = 2000
_MAX_LINE_BYTES = 4 << 20
# Banks and payment services put these before a cell, so that a spreadsheet leaves it as it is.
_GUARD = re.compile(r"^`(?!.*`$)|^'(?=[-\d][-\d.,: /]*$)")


@dataclass
class Grid:
    """One sheet or file, as text that DuckDB can read."""

    label: str
    # A header cell for each column, which may be empty.
    header: list[str]
    # Its columns are c0, c1 and so on.
    source: str
    usual_decimal: str | None = "."
    notes: list[Text] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    has_rows: bool = True


@dataclass(frozen=True)
class Layout:
    """What the person said about where the data is."""

    has_header: bool | None = None
    area: Area | None = None
    skip_totals: bool = False


def csv_source(path: Path, width: int, delimiter: str = ",", skip: int = 0, *, is_ragged: bool = False) -> str:
    columns = {f"c{position}": "VARCHAR" for position in range(width)}
    return (
        f"read_csv({file_literal(path)}, columns = {columns}, delim = {literal(delimiter)}, skip = {skip}, "
        "header = false, auto_detect = false, quote = '\"', escape = '\"', compression = 'none', "
        f"hive_partitioning = false, max_line_size = {_MAX_LINE_BYTES}, buffer_size = {2 * _MAX_LINE_BYTES}"
        + (r", new_line = '\n', null_padding = true, parallel = false)" if is_ragged else ")")
    )


def within(rows: Iterable[Row], area: Area | None) -> Iterator[Row]:
    if area is None:
        return iter(rows)
    return (row[area.left : area.right] for row in islice(rows, area.top, area.bottom))


def is_guarded(head: Sequence[Row]) -> bool:
    """Whether some column has a guard before most of its cells."""
    marked = [column for row in head for column, cell in enumerate(row) if _GUARD.match(cell.strip())]
    return any(
        2 * marked.count(column) >= sum(len(row) > column and bool(re.search(r"\d", row[column])) for row in head) > 0
        for column in set(marked)
    )


def _unguarded(row: Row) -> Row:
    return [_GUARD.sub("", cell.strip()) for cell in row]


def _writer(file: TextIO) -> Callable[[Row], object]:
    return csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow


def _leave_out(staged: Path, indexes: set[int]) -> None:
    whole = staged.rename(staged.with_suffix(".all"))
    with whole.open(encoding="utf-8", newline="") as source, staged.open("w", encoding="utf-8", newline="") as file:
        write = _writer(file)
        for index, row in enumerate(csv.reader(source)):
            if index not in indexes:
                write(row)
    whole.unlink()


def stage(label: str, rows: Iterator[Row], staged: Path, layout: Layout, *, is_strict: bool = False) -> Grid:
    """Write the rows under the header to a tidy file. With `is_strict`, none may be longer than the header."""
    rows, blank = within(rows, layout.area), 0
    for first in rows:
        if "".join(first).strip():
            rows = chain([first], rows)
            break
        blank += 1
    head = list(islice(rows, HEAD_ROWS))
    if is_guarded(head):
        head, rows = list(map(_unguarded, head)), map(_unguarded, rows)
    start, header, notes = find_header(head, layout.has_header, bool(layout.area and layout.area.has_rows))
    width, count = max(len(header), 1), 0
    sieve = Sieve(head[start:], min(len(header) or max(map(len, head), default=0), MAX_COLUMNS))
    # Exports that were joined, or printed in pages, repeat their header.
    repeated = [row for row in head[max(start - 3, 0) : start] if sum(map(bool, row)) > 1]
    with staged.open("w", encoding="utf-8", newline="") as file:
        write = _writer(file)
        for number, row in enumerate(chain(head[start:], rows), blank + start + 1):
            if not row or not "".join(row).strip() or row in repeated:
                sieve.pass_blank()
                continue
            if len(row) > width:
                row = row[: max(position + 1 for position, cell in enumerate(row) if cell.strip())]
                if is_strict and header and len(row) > width:
                    raise _too_long(label, number, row, width)
                width = max(width, len(row))
            sieve.see(row)
            write(row)
            count += 1
    asides = sieve.asides()
    left_out = {each.index for each in asides if each.kind == "remark" or (each.kind == "total" and layout.skip_totals)}
    if left_out:
        _leave_out(staged, left_out)
    if width > MAX_COLUMNS:
        message = Text(
            f'"{label}" has {width:,} columns, and at most {MAX_COLUMNS:,} can be read. Set "range".',
            f"“{label}”有 {width:,} 列，最多只能读取 {MAX_COLUMNS:,} 列。请设置“range”。",
        )
        raise StepError("TOO_LARGE", message)
    header, source = header + [""] * (width - len(header)), csv_source(staged, width, is_ragged=True)
    return Grid(label, header, source, notes=notes, asides=asides, has_rows=count > len(left_out))


def _too_long(label: str, number: int, row: Row, width: int) -> StepError:
    shown = " | ".join(row)[:200]
    message = Text(
        f'Row {number} of "{label}" has {len(row)} cells, but the header has {width}: {shown}. '
        'A cell that holds the separator needs quotes. To read the row as it is, set "range", such as A:Z.',
        f"“{label}”第 {number} 行有 {len(row)} 个单元格，而表头只有 {width} 个：{shown}。"
        "含分隔符的单元格需要加引号。如需按原样读取，请设置“range”，例如 A:Z。",
    )
    return StepError("BAD_FILE", message)
