"""Where a template has room for a table's rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from sayso.drivers.office_xml import Element
from sayso.drivers.tables.totals import is_total_label
from sayso.drivers.tables.xlsx.references import Span, spans_in
from sayso.drivers.tables.xlsx.sheets import Sheet, place_of
from sayso.errors import StepError
from sayso.flow.cells import Area, address
from sayso.text import Text, suggest

_HEADER_ROWS = 50


@dataclass(frozen=True)
class Room:
    # The table's first row, which may be filled already, and its first and last free ones. With none, top > last.
    first: int
    top: int
    last: int
    columns: list[int]
    # With those that the template fills itself.
    width: range


def works_on_its_row(cell: Element, row: int) -> bool:
    """Such as =B2*2, =SUM(B2:C2) or =SUM(B$2:B2) in row 2. Beside a table it is a column with no heading."""
    own = rf"\$?[A-Z]+{row}"
    return bool(re.search(rf"(?<![:\w$!]){own}(:{own})?(?![:\w])|\$\d+:{own}\b", cell.findtext("{*}f") or ""))


def _key(name: str) -> str:
    return re.sub(r"\s", "", name).lower()


def _header(sheet: Sheet, names: Sequence[str]) -> tuple[int, list[int], range]:
    """The row that names the columns, where each of them is, and how far the names reach."""
    rows: dict[int, dict[int, str]] = {}
    for number in range(1, _HEADER_ROWS + 1):
        carried = {
            c: text
            for c, text in rows.get(number - 1, {}).items()
            if sheet.anchors.get((number, c), (number,))[0] < number
        }
        rows[number] = carried | {
            column: text for column, cell in sheet.cells(number).items() if (text := sheet.constant(cell))
        }
    wanted = list(map(_key, names))
    number = max(rows, key=lambda number: len(set(map(_key, rows[number].values())) & set(wanted)))
    places = {_key(text): column for column, text in sorted(rows[number].items(), reverse=True)}
    if missing := next((name for name in names if _key(name) not in places), None):
        cause = Text(
            f'The sheet "{sheet.name}" has no header "{missing}". Rename the column, or set "at" to the first cell.',
            f"工作表“{sheet.name}”中没有表头“{missing}”。请重命名该列，或用“at”指定起始单元格。",
        )
        raise StepError("BAD_REFERENCE", cause + suggest(missing, rows[number].values()))
    columns = [places[key] for key in wanted]
    while any(sheet.anchors.get((number + 1, column), (number + 1,))[0] <= number for column in columns):
        number += 1
    headed = {*places.values(), *(column for row, column in sheet.anchors if row == number)}
    return number, columns, _reach(columns, headed)


def _reach(columns: list[int], used: set[int]) -> range:
    left, right = min(columns), max(columns)
    while left - 1 in used:
        left -= 1
    while right + 1 in used:
        right += 1
    return range(left, right + 1)


def would_overwrite(row: int, column: int) -> StepError:
    place = address(row - 1, column - 1)
    message = Text(
        f"The table would overwrite {place}. Empty that cell in the template, or leave its column out of the table.",
        f"表格会覆盖单元格 {place}。请在模板中清空它，或从表格中去掉这一列。",
    )
    return StepError("BAD_PROP", message)


class _Survey:
    def __init__(self, sheet: Sheet, first: int, columns: list[int], width: range) -> None:
        self.sheet, self.first, self.columns, self.width = sheet, first, columns, width
        # By the row of this sheet that its formula is in, or 0, each range over the table.
        self.spans: dict[int, list[Span]] = {}
        for each in sheet.book.sheets.values():
            for cell, formula in each.formulas():
                row, column = place_of(cell)
                self._note(row if each is sheet and column in width else 0, formula.text, each.name)
        for name in sheet.book.root.iter("{*}definedName"):
            if not name.get("name", "").startswith("_xlnm"):
                self._note(0, name.text, None)
        self.totals_rows = set()
        for part in sheet.book.package.related(sheet.part, "table").values():
            listed = sheet.book.package.tree(part)
            area, totals = Area.parse(listed.get("ref", "")), int(listed.get("totalsRowCount", 0))
            if area.bottom and area.holds(first - 1, columns[0] - 1):
                self.spans.setdefault(0, []).append(Span(sheet.name, area.top + 1, area.bottom - totals, width))
                self.totals_rows |= {area.bottom} if totals else set()

    def _note(self, row: int, formula: str | None, home: str | None) -> None:
        for span in spans_in(formula or "", home):
            is_over = (
                (span.top == self.first or max(span.top + 1, self.first) <= span.bottom)
                and span.columns.start < self.width.stop
                and self.width.start < span.columns.stop
            )
            if is_over and (span.sheet or "").lower() == self.sheet.name.lower():
                self.spans.setdefault(row, []).append(span)

    def _texts(self, row: int) -> dict[int, str]:
        cells = self.sheet.cells(row).items()
        return {column: text for column, cell in cells if column in self.width and (text := self.sheet.constant(cell))}

    def _sums_above(self, row: int) -> bool:
        return any(span.bottom < row for span in self.spans.get(row, ()))

    def is_total(self, row: int) -> bool:
        # A running total also sums what is above it, but so do the next rows, each over one row more.
        ends = [{span.bottom - n for span in self.spans.get(n, ())} for n in (row - 1, row, row + 1)]
        is_running = bool(ends[1] & (ends[0] | ends[2]))
        is_labelled = any(map(is_total_label, self._texts(row).values()))
        return row in self.totals_rows or is_labelled or (self._sums_above(row) and not is_running)

    def taken(self, row: int) -> list[int]:
        texts, anchors = self._texts(row), self.sheet.anchors
        return [c for c in self.columns if c in texts or anchors.get((row, c), (row, c)) != (row, c)]

    def ends_room(self, row: int, top: int) -> bool:
        """Rows may be numbered or labelled beforehand, but other words are a remark or a place to sign."""

        def worded(row: int) -> set[int]:
            return {column for column, text in self._texts(row).items() if not text.isdecimal()}

        cells = self.sheet.cells(row)
        has_formula = any(column in cells and cells[column].find("{*}f") is not None for column in self.columns)
        return (
            self.is_total(row)
            or bool(self.taken(row))
            or (row > top and (has_formula or bool(worded(row) - worded(top))))
        )

    def charted(self) -> Iterator[Span]:
        package, self.spans = self.sheet.book.package, {}
        for name in package.names:
            if re.fullmatch(r".*/charts/chart[^/]*\.xml", name):
                for formula in package.tree(name).iter("{*}f"):
                    self._note(0, formula.text, None)
        yield from self.spans.get(0, ())


def find_room(sheet: Sheet, names: Sequence[str], at: str | None) -> Room:
    if at:
        area = Area.parse(at)
        first, columns = area.top + 1, [area.left + 1 + offset for offset in range(len(names))]
        width = _reach(columns, {*sheet.cells(first)})
    else:
        header, columns, width = _header(sheet, names)
        first = header + 1
    survey = _Survey(sheet, first, columns, width)
    if at and (taken := survey.taken(first)):
        raise would_overwrite(first, taken[0])
    top = next(row for row in count(first) if survey.is_total(row) or not survey.taken(row))
    for column, cell in sheet.cells(top).items():
        if column in columns and cell.find("{*}f") is not None and not survey.is_total(top):
            raise would_overwrite(top, column)
    used = max([top, *sheet.rows])
    below = next((row for row in range(top, used + 1) if survey.ends_room(row, top)), None)
    # The room ends where the totals do, so that a blank row above a total is never filled and left out of it.
    summed = [span for row, spans in survey.spans.items() if not first <= row < (below or used + 1) for span in spans]
    for spans in (summed, survey.charted()):
        ends = [span.bottom for span in spans if span.top <= top <= span.bottom + 1]
        if ends and (not below or min(ends) < below):
            return Room(first, top, min(ends), columns, width)
    if below:
        return Room(first, top, below - 1, columns, width)
    prepared = (
        row
        for row in sheet.rows
        if row >= top and any(at in width or works_on_its_row(cell, row) for at, cell in sheet.cells(row).items())
    )
    return Room(first, top, max(prepared, default=top - 1), columns, width)
