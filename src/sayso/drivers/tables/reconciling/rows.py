"""One side's rows, and those of them that are still free."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sayso.drivers.tables.reconciling.names import Names, likeness
from sayso.text import Text

# With more rows than this at an amount, looking by name is quicker.
_CROWD = 12


class Row(NamedTuple):
    # In the smallest unit that either table uses.
    amount: int
    day: int
    position: int
    name: str
    reference: str


@dataclass
class Match:
    rows: list[Row]
    others: list[Row]
    doubts: list[Text] = field(default_factory=list)
    is_by_reference: bool = False

    @property
    def difference(self) -> int:
        return sum(row.amount for row in self.others) - sum(row.amount for row in self.rows)


@dataclass(frozen=True)
class Rule:
    """How near two rows must be. With a likeness of 100 the names are the same, and with 0 they are ignored."""

    tolerance: int
    days: int
    likeness: float


def _near(rows: list[Row], row: Row, rule: Rule) -> list[Row]:
    """The first few among rows that are in order."""
    start, end, most = row.day - rule.days, row.day + rule.days, row.amount + rule.tolerance
    at, found = bisect_left(rows, (row.amount - rule.tolerance, start)), []
    while at < len(rows) and (other := rows[at]).amount <= most:
        if start <= other.day <= end:
            found.append(other)
            at += 1
            if len(found) == _CROWD:
                break
        else:
            at = bisect_left(rows, (other.amount + (other.day > end), start), at + 1)
    return found


class Side:
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.free = {row.position: row for row in sorted(rows, key=lambda row: row.day)}
        self._by_amount = sorted(rows)
        self._by_name: dict[str, list[Row]] = defaultdict(list)
        for row in self._by_amount:
            self._by_name[row.name].append(row)

    @cached_property
    def names(self) -> Names:
        """Of the rows that are free when it is first needed."""
        return Names(row.name for row in self.free.values())

    def take(self, row: Row) -> None:
        del self.free[row.position]
        for rows in (self._by_amount, self._by_name[row.name]):
            del rows[bisect_left(rows, row)]

    def under(self, name: str, row: Row, rule: Rule) -> list[Row]:
        """Some of the free rows of one name that are near this row."""
        rows = self._by_name.get(name)
        return _near(rows, row, rule) if rows else []

    def fitting(self, row: Row, rule: Rule) -> list[Row]:
        """Some of the free rows that fit this one. The best comes first, and of equals the oldest."""
        if rule.likeness in (0, 100):
            near = self.under(row.name, row, rule) if rule.likeness else _near(self._by_amount, row, rule)
            return sorted(near, key=lambda other: (abs(other.amount - row.amount), other.day)) if near[1:] else near
        start = bisect_left(self._by_amount, (row.amount - rule.tolerance,))
        near = [
            other for other in self._by_amount[start : start + _CROWD] if other.amount <= row.amount + rule.tolerance
        ]
        if len(near) < _CROWD:
            scored = [
                (likeness(row.name, other.name), other) for other in near if abs(other.day - row.day) <= rule.days
            ]
        else:
            names = [each for each in self.names.like(row.name) if each[1] >= rule.likeness]
            scored = [(score, other) for name, score in names for other in self.under(name, row, rule)]
        if len(scored) > 1:
            scored.sort(key=lambda each: (-each[0], abs(each[1].amount - row.amount), each[1].day))
        return [other for score, other in scored if score >= rule.likeness]
