"""CSV and TSV files."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sayso.drivers.charsets import doubts, encoding_of, undecodable
from sayso.drivers.tables.header import find_header
from sayso.drivers.tables.layout import HEAD_ROWS, MAX_COLUMNS, Grid, Layout, csv_source, is_guarded, stage
from sayso.drivers.tables.numbers import is_number
from sayso.drivers.tables.totals import Row, Sieve
from sayso.drivers.transcoding import as_utf8
from sayso.errors import StepError
from sayso.text import Text

# Smaller files go through Python's parser, which forgives more.
DIRECT_BYTES = 2 << 20
_TAIL_BYTES = 1 << 16

csv.field_size_limit(max(csv.field_size_limit(), 1 << 20))


def read_delimited(
    path: Path, staged: Path, layout: Layout, *, encoding: str | None, delimiter: str | None, may_be_direct: bool
) -> Grid:
    """With `may_be_direct`, a large file is left to DuckDB, which refuses it if it proves untidy."""
    notes = []
    if not encoding:
        notes = doubts(path, encoding := encoding_of(path))
    try:
        with path.open(encoding=encoding, newline="") as file:
            lines = list(islice(file, 5 * HEAD_ROWS))
            lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
            if declared := lines and re.fullmatch(r'"?sep=(.)"?[\r\n]+', lines[0]):
                delimiter = delimiter or declared[1]
                del lines[0]
            dialect = _dialect(lines, delimiter, path.suffix.lower())
            is_simple = not layout.area and len(dialect) == 1 and path.stat().st_size > DIRECT_BYTES
            is_direct = may_be_direct and is_simple and not layout.skip_totals
            source = as_utf8(path, encoding, staged.with_suffix(".utf8")) if is_direct else None
            grid = _direct(source, path.name, lines, dialect, layout.has_header, bool(declared)) if source else None
            if grid is None:
                rows = _rows(path, chain(lines, file), dialect)
                grid = stage(path.name, rows, staged, layout, is_strict=layout.area is None)
    except UnicodeError:
        raise undecodable(path) from None
    grid.notes += notes
    # Semicolons are the habit of places that write decimal commas, but not only of them.
    grid.usual_decimal = None if dialect["delimiter"] == ";" else "."
    return grid


def _direct(
    path: Path, label: str, lines: list[str], dialect: dict[str, Any], has_header: bool | None, skip: int
) -> Grid | None:
    head = _head(lines, dialect)
    start, header, notes = find_header(head, has_header, is_exact=False)
    if not 0 < len(header) <= MAX_COLUMNS or any("\n" in cell or "\r" in cell for row in head[:start] for cell in row):
        return None
    if is_guarded(head) or _has_asides(path, head[start:], len(header), dialect):
        return None
    return Grid(label, header, csv_source(path, len(header), dialect["delimiter"], skip + start), notes=notes)


def _has_asides(path: Path, head: list[list[str]], width: int, dialect: dict[str, Any]) -> bool:
    """A file with subtotals has one near its start, or a grand total at its end."""
    with path.open("rb") as file:
        file.seek(-_TAIL_BYTES, os.SEEK_END)
        tail = file.read().decode(errors="replace").splitlines()[1:][-HEAD_ROWS:]
    sieve, rows = Sieve(head, width), [row for row in [*head, *_head(tail, dialect)] if "".join(row).strip()]
    for row in rows:
        sieve.see(row)
    return bool(sieve.asides()) or sieve.is_bare(rows[-1] if rows else [])


def _head(lines: list[str], dialect: dict[str, Any]) -> list[list[str]]:
    try:
        return list(islice(csv.reader(lines, **dialect), HEAD_ROWS))
    except csv.Error:
        return []


def _dialect(lines: list[str], delimiter: str | None, suffix: str) -> dict[str, Any]:
    def fit(candidate: str) -> tuple[int, bool]:
        # A tab beside a comma or a quote only guards a cell.
        if candidate == "\t" and all(not re.search(r'[^,"\t]\t+[^,"\t\r\n]|"\t"', line) for line in lines):
            return 0, False
        widths = [len(row) for row in _head(lines, {"delimiter": candidate}) if row]
        split = Counter(width for width in widths if width > 1)
        is_rare = candidate != "," and 3 * split.total() <= len(widths) and max(split.values(), default=0) < 2
        is_named = candidate == ("\t" if suffix == ".tsv" else ",")
        if not split or is_rare or (widths[-1] == 1 and not is_named and 2 * split.total() < len(widths)):
            return 0, is_named
        return split.total() + max(split.values()), False

    if delimiter is None:
        filled = [text for line in lines if (text := line.strip())]
        # A lone column of decimal commas needs no quotes in a file of semicolons.
        is_lone = len(filled) > 1 and not re.search("[,;\t|]", filled[0]) and all(map(is_number, filled[1:]))
        delimiter = ";" if is_lone and any(re.search(r",\d\d?$", text) for text in filled) else max("\t;,|", key=fit)
    dialect: dict[str, Any] = {"delimiter": delimiter}
    if any(f'{delimiter} "' in line and f'{delimiter}"' not in line for line in lines):
        dialect["skipinitialspace"] = True
    # Many programs write tabs with no quoting at all, so there a quote is only a character.
    if delimiter == "\t" and any(re.search(r'(^|\t)"[^"\t]*"[^"\t\r\n]', line) for line in lines):
        dialect["quoting"] = csv.QUOTE_NONE
    return dialect


def _rows(path: Path, lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Row]:
    reader, line = csv.reader(lines, strict=True, **dialect), 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error:
        message = Text(
            f'In "{path.name}", a quote on line {line + 1} is not closed where its cell ends, or the cell is over '
            'a million characters long. A quote inside a quoted cell is written twice: "".',
            f"“{path.name}”第 {line + 1} 行的引号没有在单元格末尾闭合，或该单元格超过了一百万个字符。"
            '单元格内的引号需要连写两个：""。',
        )
        raise StepError("BAD_FILE", message) from None
