"""Which of a customer's rows add up to one amount."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from sayso.drivers.tables.reconciling.rows import Row

# Every choice among this many is tried. Among more, some choice would add up by chance.
MOST_CHOSEN_FROM = 10
# Rows that follow each other in time, as when a month's invoices are paid at once.
MOST_IN_A_RUN = 60


def _sums(rows: list[Row]) -> list[int]:
    """The sum of every choice. The bits of its place say which rows it has."""
    sums = [0]
    for row in rows:
        sums += [each + row.amount for each in sums]
    return sums


def adding_up(rows: list[Row], target: Row, tolerance: int) -> list[list[Row]]:
    """Up to two ways for several of the rows, which are in order of time, to make the target's amount."""
    low, high = target.amount - tolerance, target.amount + tolerance
    if not sum(min(row.amount, 0) for row in rows) <= high or sum(max(row.amount, 0) for row in rows) < low:
        return []
    found = []
    if len(rows) > MOST_CHOSEN_FROM:
        totals = [0, *accumulate(row.amount for row in rows)]
        ends = {total: at for at, total in enumerate(totals)}
        found = [
            rows[at:end] for at, total in enumerate(totals) if (end := ends.get(total + target.amount, 0)) > at + 1
        ]
        return found[:2]
    half = len(rows) // 2
    later = _sums(rows[half:])
    ordered = sorted(later)
    for early, total in enumerate(_sums(rows[:half])):
        if bisect_left(ordered, low - total) < bisect_right(ordered, high - total):
            for late, rest in enumerate(later):
                if low <= total + rest <= high and (bits := early | late << half).bit_count() > 1:
                    found.append([row for at, row in enumerate(rows) if bits >> at & 1])
                    if len(found) == 2:
                        return sorted(found, key=lambda way: rows.index(way[0]))
    return found
