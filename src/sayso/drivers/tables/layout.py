"""Where the table is in a grid of cells: which row is its header, and what its columns are called."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from pathlib import Path
from statistics import median_high

from sayso.drivers.tables.dates import is_date
from sayso.drivers.tables.numbers import NO_VALUE, is_number
from sayso.drivers.tables.session import file_literal, literal
from sayso.errors import StepError
from sayso.flow.cells import Area
from sayso.text import Text

Row = Sequence[str]

HEAD_ROWS = 100
MAX_COLUMNS = 2000
_MAX_TITLE_ROWS = 40
_MAX_LINE_BYTES = 4 << 20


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


def _filled(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def _is_words(row: Row) -> bool:
    return not any(is_number(cell) or is_date(cell) for cell in _filled(row))


def _could_be_header(row: Row) -> bool:
    """Words, or words beside a series such as years, days of a month or dates."""
    figures = [cell for cell in _filled(row) if is_number(cell)]
    days = [cell for cell in _filled(row) if is_date(cell)]
    if not figures:
        return len(days) != 1
    if days or not all(cell.isdecimal() for cell in figures):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(figures)}
    return all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])?", cell) for cell in figures) or steps in ({1}, {2})


def _heads_figures(row: Row, later: Sequence[Row]) -> bool:
    """All words, and one of them stands over nothing but numbers or dates."""
    for column, cell in enumerate(row):
        under = _filled([each[column] for each in later if column < len(each)])
        if cell.strip() not in {"", *NO_VALUE} and under and not any(_is_words([value]) for value in under):
            return _is_words(row)
    return False


def _is_label(row: Row) -> bool:
    first = _filled(row)[0]
    return first.endswith((":", "：")) or first.startswith("# ")


def _is_title(head: Sequence[Row], index: int) -> bool:
    """Whether a row is a title or a remark, judged by the first row under it that spans the table."""
    cells = _filled(head[index])
    below = {position: count for position in range(index + 1, len(head)) if (count := len(_filled(head[position])))}
    if not below:
        return False
    counts = list(below.values())
    # Remarks above a short table may outnumber its rows, and its rows may be emptier than its header.
    width = max(median_high(counts), median_high(counts[len(counts) // 2 :]))
    if len(cells) == 1 and max(width, counts[0] * _is_words(head[next(iter(below))])) > 2:
        return True
    for order, (position, count) in enumerate(islice(below.items(), _MAX_TITLE_ROWS)):
        row = head[position]
        if count < width or _is_label(row):
            continue
        is_apart = position - index > order + 1
        is_remark = _is_label(cells) or not _could_be_header(cells)
        heads_figures = _heads_figures(row, head[position + 1 : position + 6])
        if count <= len(cells):
            return heads_figures and (is_apart or is_remark)
        if not _could_be_header(row):
            return is_apart and len(cells) == 1
        return is_remark or is_apart or heads_figures or 2 * len(cells) <= count
    return False


def _is_data(head: Sequence[Row], index: int) -> bool:
    """The would-be header has numbers or dates wherever the next row has them."""
    row, after = head[index], next((row for row in head[index + 1 :] if _filled(row)), None)
    if after is None or _could_be_header(row):
        return False
    pairs = [(a.strip(), b.strip()) for a, b in zip(row, after, strict=False) if a.strip() and b.strip()]
    return all((is_number(a), is_date(a)) == (is_number(b), is_date(b)) for a, b in pairs)


def find_header(head: Sequence[Row], has_header: bool | None, is_exact: bool) -> tuple[int, list[str], list[Text]]:
    """The index of the first row of data, the header's cells, and notes on what was passed over.

    With `is_exact`, the person said where the table starts.
    """
    used = [index for index, row in enumerate(head) if _filled(row)]
    if not used or has_header is False:
        return 0, [], []
    start = used[0] if is_exact else next(index for index in used if not _is_title(head, index))
    notes = []
    if start != used[0]:
        title = " / ".join(" ".join(_filled(row)) for row in head[:start] if _filled(row))[:200]
        notes.append(Text(f"Passed over above the header: {title}", f"已跳过表头上方的内容：{title}"))
    if has_header is None and _is_data(head, start):
        words = Text(
            'The first row looks like data, so the columns are numbered. If it is a header, set "header" to true.',
            "第一行看起来是数据，因此各列按序号命名。如果它是表头，请把“header”设为 true。",
        )
        return start, [], [*notes, words]
    return start + 1, [" ".join(cell.replace("\ufeff", "").split()) for cell in head[start]], notes


def stage(
    label: str,
    rows: Iterator[Row],
    staged: Path,
    has_header: bool | None,
    area: Area | None,
    *,
    is_strict: bool = False,
) -> Grid:
    """Write the rows under the header to a tidy file. With `is_strict`, none may be longer than the header."""
    rows, blank = within(rows, area), 0
    for first in rows:
        if _filled(first):
            rows = chain([first], rows)
            break
        blank += 1
    head = list(islice(rows, HEAD_ROWS))
    start, header, notes = find_header(head, has_header, bool(area and area.has_rows))
    width = max(len(header), 1)
    with staged.open("w", encoding="utf-8", newline="") as file:
        write = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow
        for number, row in enumerate(chain(head[start:], rows), blank + start + 1):
            if len(row) > width:
                row = row[: max((position + 1 for position, cell in enumerate(row) if cell.strip()), default=0)]
                if is_strict and header and len(row) > width:
                    raise _too_long(label, number, row, width)
                width = max(width, len(row))
            write(row)
    if width > MAX_COLUMNS:
        message = Text(
            f'"{label}" has {width:,} columns, and at most {MAX_COLUMNS:,} can be read. Set "range".',
            f"“{label}”有 {width:,} 列，最多只能读取 {MAX_COLUMNS:,} 列。请设置“range”。",
        )
        raise StepError("TOO_LARGE", message)
    return Grid(label, header + [""] * (width - len(header)), csv_source(staged, width, is_ragged=True), notes=notes)


def _too_long(label: str, number: int, row: Row, width: int) -> StepError:
    shown = " | ".join(row)[:200]
    message = Text(
        f'Row {number} of "{label}" has {len(row)} cells, but the header has {width}: {shown}. '
        'A cell that holds the separator needs quotes. To read the row as it is, set "range", such as A:Z.',
        f"“{label}”第 {number} 行有 {len(row)} 个单元格，而表头只有 {width} 个：{shown}。"
        "含分隔符的单元格需要加引号。如需按原样读取，请设置“range”，例如 A:Z。",
    )
    return StepError("BAD_FILE", message)
