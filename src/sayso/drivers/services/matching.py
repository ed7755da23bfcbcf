"""Which cells of a sheet have to change for it to hold a table's rows, matched by key."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from sayso.drivers.services.service import Cells, Grid
from sayso.errors import StepError
from sayso.store.memory.keys import comparable, key_of
from sayso.text import Text


@dataclass
class Matched:
    cells: Cells = field(default_factory=dict)
    unchanged: int = 0
    missing: list[dict[str, Any]] = field(default_factory=list)


def match(header: list[str], there: Grid, rows: list[dict[str, Any]], key: list[str]) -> Matched:
    there = [[*row, *[None] * (len(header) - len(row))] for row in there]
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, cells in enumerate(there, 1):
        places[tuple(_without_zeros(cells[header.index(column)]) for column in key)].append(number)
    matched, seen = Matched(), set()
    for number, row in enumerate(rows, 1):
        shown = ", ".join(comparable(row[column]) for column in key)
        if (own := key_of(row, key, number)) in seen:
            raise _unclear(f'The table has "{shown}" twice. Remove one.', f"表格中有两行“{shown}”，请去掉一行。")
        seen.add(own)
        alike = places.get(tuple(_without_zeros(row[column]) for column in key), [])
        keys = {at: [there[at - 1][header.index(column)] for column in key] for at in alike}
        found = [at for at, cells in keys.items() if all(map(_is_same, cells, map(row.get, key)))]
        if found[1:]:
            raise _unclear(f'The sheet has "{shown}" twice. Remove one.', f"工作表中有两行“{shown}”，请去掉一行。")
        if not found and any(not isinstance(cell, str) for cells in keys.values() for cell in cells):
            raise _unclear(
                f'The sheet has "{shown}" as a number, without its zeros. Make that column text.',
                f"工作表把“{shown}”存成了数字，前面的 0 已丢失。请把该列改为文本。",
            )
        if not found:
            matched.missing.append(row)
            continue
        new = {header.index(column): cell for column, cell in row.items() if column not in key}
        if changed := {at: cell for at, cell in new.items() if not _is_same(there[found[0] - 1][at], cell)}:
            matched.cells[found[0]] = changed
        else:
            matched.unchanged += 1
    return matched


def _is_same(one: Any, other: Any) -> bool:
    return comparable(one) == comparable(other)


def _without_zeros(cell: Any) -> str:
    return comparable(cell).lstrip("0")


def _unclear(en: str, zh: str) -> StepError:
    return StepError("DUPLICATE_KEY", Text(en, zh) + Text("Nothing was changed.", "没有做任何修改。"))
