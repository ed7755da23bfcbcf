"""A sheet with a few cells far apart. Calamine would set memory aside for every cell between them."""

import io
import re
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from lxml import etree
from python_calamine import CalamineWorkbook

from sayso.drivers.office_xml import Package, like
from sayso.drivers.tables.xlsx.parts import sheet_parts
from sayso.flow.cells import Area

_FEW_PLACES = 500_000
_PLACES_PER_CELL = 50


def _is_sparse(xml: bytes) -> bool:
    end = xml.rfind(b"sheetData>")
    rows = max(map(int, re.findall(rb"""\sr=["'][A-Z]*(\d+)""", xml[max(end - 100_000, 0) : end])), default=0)
    room = _FEW_PLACES + _PLACES_PER_CELL * xml.count(b"c>")
    if rows * 16_384 <= room:
        return False
    letters = set(re.findall(rb"""r=["']([A-Z]{2,3})\d""", xml)) or {b"Z"}
    return rows * max(Area.parse(f"{each.decode()}1").left + 1 for each in letters) > room


class SparseSheet:
    """As much of a CalamineSheet as reading needs. An empty row has no cells at all."""

    def __init__(self, package: Package, name: str, part: str) -> None:
        self.name, self.start, tree = name, (0, 0), package.tree(part)
        merged = [Area.parse(each.get("ref", "")) for each in tree.iterfind("{*}mergeCells/{*}mergeCell")]
        self.merged_cell_ranges = [((at.top, at.left), ((at.bottom or 1) - 1, (at.right or 1) - 1)) for at in merged]
        self._rows: dict[int, dict[int, Any]] = {}
        places = [place for data in tree.iterfind("{*}sheetData") for place in _stack(data)]
        with CalamineWorkbook.from_filelike(io.BytesIO(package.packed())) as book:
            values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        for (row, column), [value] in zip(places, values, strict=False):
            if value != "":
                self._rows.setdefault(row, {})[column] = value
        self.height = max(self._rows, default=-1) + 1

    def iter_rows(self) -> Iterator[list[Any]]:
        at = 0
        for number, cells in sorted(self._rows.items()):
            filled = [cells.get(column, "") for column in range(max(cells) + 1)]
            yield from chain(repeat(list[Any](), number - at), [filled])
            at = number + 1


def _stack(data: etree._Element) -> list[tuple[int, int]]:
    """Move every cell into column A, where calamine can read its value. Gives where each one was."""
    places, number, rows = [], -1, list(data)
    for row in rows:
        data.remove(row)
        number, column = int(row.get("r", number + 2)) - 1, -1
        for cell in row.findall("{*}c"):
            column = Area.parse(place).left if (place := cell.get("r")) else column + 1
            if len(cell):
                places.append((number, column))
                cell.set("r", f"A{len(places)}")
                data.append(own_row := like(data, "row", r=str(len(places))))
                own_row.append(cell)
    return places


def sparse_sheet(path: Path, name: str, content: bytes | None = None) -> SparseSheet | None:
    package = Package(path, content)
    part = sheet_parts(package).get(name) if package.main.endswith(".xml") else None
    return SparseSheet(package, name, part) if part and _is_sparse(package.content(part)) else None
