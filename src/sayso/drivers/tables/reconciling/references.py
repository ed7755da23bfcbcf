"""Rows that name each other, as a payment's remark names its invoices."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from sayso.drivers.tables.reconciling.rows import Row

# A number that more rows than this share tells none of them apart.
_MOST_SHARING = 200
_SHORTEST = 3
_MOST_PARTS = 5
_PART = re.compile(r"[a-z]+|\d+")
_DIGIT = re.compile(r"\d")


def _parts(text: str) -> list[str]:
    return _PART.findall(unicodedata.normalize("NFKC", text).casefold())


def _whole(text: str) -> str:
    key = "".join(_parts(text))
    return key if _DIGIT.search(key) else ""


def _within(text: str) -> set[str]:
    """Whatever in a text may be a reference. INV-104, inv 104 and INV104 are the same, and none is in INV-1045."""
    parts = _parts(text)
    runs = ("".join(parts[at : at + size]) for at in range(len(parts)) for size in range(1, _MOST_PARTS + 1))
    return {run for run in runs if len(run) >= _SHORTEST and not run.isalpha()} | {_whole(text)} - {""}


def agree(one: Row, other: Row) -> bool:
    return _whole(one.reference) in _within(other.reference) or _whole(other.reference) in _within(one.reference)


def differ(one: Row, other: Row) -> bool:
    """Whether a row names something that looks like the other's reference, and is not it."""

    def looks_alike(whole: str, text: str) -> bool:
        return _DIGIT.sub("0", _whole(whole)) in {_DIGIT.sub("0", each) for each in _within(text)}

    texts = one.reference, other.reference
    return all(texts) and (looks_alike(*texts) or looks_alike(*texts[::-1])) and not agree(one, other)


def _links(named: list[Row], naming: list[Row]) -> Iterator[tuple[list[Row], Row]]:
    by_key = defaultdict(list)
    for row in named:
        by_key[_whole(row.reference)].append(row)
    for row in naming:
        for key in sorted(_within(row.reference)) if row.reference else ():
            if 0 < len(rows := by_key.get(key, [])) <= _MOST_SHARING:
                yield rows, row


def linked(rows: list[Row], others: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """Each group of rows that references join, from both sides."""
    neighbours: dict[tuple[int, Row], list[tuple[int, Row]]] = defaultdict(list)
    for side, (named, naming) in enumerate(((rows, others), (others, rows))):
        for targets, row in _links(named, naming):
            for target in targets:
                neighbours[side, target].append((1 - side, row))
                neighbours[1 - side, row].append((side, target))
    for start in list(neighbours):
        group: tuple[list[Row], list[Row]] = ([], [])
        waiting = [start]
        while waiting:
            if (found := neighbours.pop(each := waiting.pop(), None)) is not None:
                group[each[0]].append(each[1])
                waiting += found
        if group[0]:
            yield group
