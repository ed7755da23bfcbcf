"""A sheet's values without its empty rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from python_calamine import CalamineSheet

Place = tuple[int, int]


@dataclass
class HeldSheet:
    """As much of a CalamineSheet as reading needs. An empty row has no cells at all."""

    name: str
    start: Place | None
    merged_cell_ranges: list[tuple[Place, Place]]
    # By number from 0, in order.
    rows: dict[int, list[Any]]

    @classmethod
    def of(cls, sheet: CalamineSheet) -> "HeldSheet":
        merged = sheet.merged_cell_ranges or []
        # An empty row may still take its words from a merged cell above it.
        spans, covered_to, rows = sorted(((top, bottom) for (top, _), (bottom, _) in merged), reverse=True), -1, {}
        for number, cells in enumerate(sheet.iter_rows() if sheet.start else ()):
            while spans and spans[-1][0] <= number:
                covered_to = max(covered_to, spans.pop()[1])
            if number <= covered_to or cells.count("") < len(cells):
                rows[number] = cells
        return cls(sheet.name, sheet.start, merged, rows)

    @property
    def height(self) -> int:
        return max(self.rows, default=-1) + 1

    def iter_rows(self) -> Iterator[list[Any]]:
        at = 0
        for number, cells in self.rows.items():
            yield from chain(repeat(list[Any](), number - at), [cells])
            at = number + 1
