"""Names of columns, and places in a sheet: B3, A2:F100, A:F, 3:50."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sayso.text import Text

_AREA = re.compile(r"([A-Z]{0,3})([1-9]\d{0,8})?(?::([A-Z]{0,3})([1-9]\d{0,8})?)?", re.ASCII)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def column_letters(column: int) -> str:
    """Counted from 0."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


@dataclass(frozen=True)
class Area:
    """Slice bounds, counted from 0. A single cell is the corner of an area that has no end."""

    top: int
    left: int
    bottom: int | None
    right: int | None
    has_rows: bool

    @classmethod
    def parse(cls, text: str) -> "Area":
        if (found := _AREA.fullmatch(re.sub(r"[$\s]", "", text.upper().replace("：", ":")))) and (found[1] or found[2]):
            left, top, right, bottom = found.groups("")
            area = cls(
                int(top or 1) - 1,
                _column_number(left or "A") - 1,
                int(bottom) if bottom else None,
                _column_number(right) or None,
                bool(top),
            )
            if (area.bottom is None or area.bottom > area.top) and (area.right is None or area.right > area.left):
                return area
        raise ValueError(Text("write cells such as A3:F100, A:F or A3", "请按 A3:F100、A:F 或 A3 的格式填写"))

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row < (self.bottom or row + 1) and self.left <= column < (self.right or column + 1)


def unique(names: Iterable[str]) -> list[str]:
    """Column names that SQL, which ignores case, can tell apart."""
    given = [name or f"column_{position}" for position, name in enumerate(names, 1)]
    reserved, taken, result = {name.lower() for name in given}, set(), []
    for name in given:
        chosen, number = name, 1
        while chosen.lower() in taken or (number > 1 and chosen.lower() in reserved):
            number += 1
            chosen = f"{name}_{number}"
        taken.add(chosen.lower())
        result.append(chosen)
    return result
