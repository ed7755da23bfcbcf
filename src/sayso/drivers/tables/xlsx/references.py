"""References to cells, and what becomes of them when rows are inserted. Rows and columns count from 1."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sayso.drivers.tables.writing import MAX_SHEET_ROWS
from sayso.flow.cells import Area

# Text and the column of a table are matched first, so that nothing in them is taken for a reference.
_REFERENCE = re.compile(
    r""""(?:[^"]|"")*"|\[(?!\d+\])[^\]]*\]|(?P<sheet>'(?:[^']|'')+'!|(?:\[\d+\])?[\w.:]+!)?(?<![\w.$])"""
    r"(?P<left>\$?[A-Z]{1,3}\$?|\$?(?=\d+:))(?P<top>\d+)(?::(?P<right>\$?[A-Z]{1,3}\$?|\$?)(?P<bottom>\d+))?(?![\w(.!\[])"
)


@dataclass(frozen=True)
class Span:
    sheet: str | None
    top: int
    bottom: int
    columns: range


def _sheet(found: re.Match[str], home: str | None) -> str | None:
    return found["sheet"][:-1].removeprefix("'").removesuffix("'").replace("''", "'") if found["sheet"] else home


def _is_summed_alone(found: re.Match[str]) -> bool:
    """SUM(B2), as the total of a table of one row."""
    return found.string[: found.start()].endswith("SUM(") and found.string[found.end() :].startswith(")")


def spans_in(formula: str, home: str | None) -> Iterator[Span]:
    """The ranges that a formula names. `home` is the sheet that it is on."""
    for found in _REFERENCE.finditer(formula):
        if found["top"] and found["left"].strip("$") and (found["bottom"] or _is_summed_alone(found)):
            left, right = (
                Area.parse(f"{side.strip('$')}1").left + 1 for side in (found["left"], found["right"] or found["left"])
            )
            yield Span(
                _sheet(found, home), int(found["top"]), int(found["bottom"] or found["top"]), range(left, right + 1)
            )


@dataclass(frozen=True)
class Insertion:
    """`count` rows go in under the row `last`, which ends a table whose rows begin at `first`."""

    sheet: str
    first: int
    last: int
    count: int

    def row(self, number: int) -> int:
        return min(number + self.count, MAX_SHEET_ROWS) if number > self.last else number

    def is_added_by_hand(self, text: str, home: str) -> bool:
        """Such as B2+B3+B4, or SUM(B2,B3,B4)."""
        cells = {
            (found["left"].strip("$"), int(found["top"]))
            for found in _REFERENCE.finditer(text)
            if found["top"] and not found["bottom"] and (_sheet(found, home) or "").lower() == self.sheet.lower()
        }
        is_sum = "+" in text or "SUM(" in text
        ends = ({(column, self.last - 1), (column, self.last)} for column, _ in cells)
        return is_sum and self.last > self.first and any(pair <= cells for pair in ends)

    def formula(self, text: str, home: str | None, *, is_per_row: bool = False) -> str:
        """A formula that `is_per_row` is one of the table's own, to which B4 means its own row and not the end."""

        def moved(found: re.Match[str]) -> str:
            if not found["top"] or (_sheet(found, home) or "").lower() != self.sheet.lower():
                return found[0]
            top, bottom = int(found["top"]), int(found["bottom"] or found["top"])
            is_end = bottom == self.last >= self.first and (
                not is_per_row or (found["right"] or found["left"]).endswith("$")
            )
            is_whole = top < bottom or (top == self.first and (found["bottom"] or _is_summed_alone(found)))
            start = f"{found['sheet'] or ''}{found['left']}"
            if is_end and is_whole:
                return (
                    f"{start}{top}:{found['left'] if found['right'] is None else found['right']}{bottom + self.count}"
                )
            # The last row alone, as for a closing balance, is still the last.
            top, bottom = (n + self.count if is_end and top > self.first else self.row(n) for n in (top, bottom))
            return f"{start}{top}" + (f":{found['right']}{bottom}" if found["bottom"] else "")

        return _REFERENCE.sub(moved, text)

    def areas(self, text: str, *, grows: bool = True) -> str:
        """For the cells that something applies to, such as "B2:B4 D4"."""

        def moved(found: re.Match[str]) -> str:
            top, bottom = int(found[2]), int(found[4] or found[2])
            end = bottom + self.count if grows and bottom == self.last >= self.first else self.row(bottom)
            corner = f"{found[1]}{self.row(top)}"
            return f"{corner}:{found[3] or found[1]}{end}" if found[3] or end != self.row(top) else corner

        return re.sub(r"(\$?[A-Z]+\$?)(\d+)(?::(\$?[A-Z]+\$?)(\d+))?", moved, text)
