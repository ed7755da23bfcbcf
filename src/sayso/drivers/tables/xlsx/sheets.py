"""A workbook's sheets, cell by cell. Rows and columns count from 1."""

import re
from copy import deepcopy
from decimal import Decimal
from functools import cached_property
from typing import Any

from openpyxl.formula.translate import Translator  # type: ignore[import-untyped]
from openpyxl.styles.numbers import is_date_format  # type: ignore[import-untyped]
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries  # type: ignore[import-untyped]
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel  # type: ignore[import-untyped]

from sayso.drivers.office_xml import XML_SPACE, Element, Package, legal, like, name_of, remove
from sayso.drivers.tables import dates
from sayso.drivers.tables.writing import MOMENT_FORMATS, sheet_cell
from sayso.drivers.tables.xlsx.parts import number_formats, sheet_parts
from sayso.flow.cells import address

_FIRST_OWN_FORMAT = 164


def place_of(cell: Element) -> tuple[int, int]:
    row, column = coordinate_to_tuple(cell.get("r"))
    return row, column


def copied_formula(text: str, origin: str, target: str) -> str:
    return str(Translator(f"={text}", origin).translate_formula(target))[1:]


def _words(holder: Element) -> str:
    """Without the phonetic guides that Japanese text carries."""
    return "".join(text.text or "" for path in ("{*}t", "{*}r/{*}t") for text in holder.iterfind(path))


class Book:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.root = package.tree(package.main)
        self.sheets = {name: Sheet(self, name, part) for name, part in sheet_parts(package).items()}
        self.formats = number_formats(package)
        is_1904 = any(each.get("date1904") in ("1", "true") for each in self.root.iterfind("{*}workbookPr"))
        self.epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        self._restyled: dict[tuple[int, str], int] = {}

    @cached_property
    def strings(self) -> list[str]:
        parts = self.package.related(self.package.main, "sharedStrings").values()
        return [_words(entry) for part in parts for entry in self.package.tree(part).iterfind("{*}si")]

    def with_format(self, style: int, format: str) -> int:
        """A style like this one, but for its number format."""
        if (style, format) not in self._restyled:
            [part] = self.package.related(self.package.main, "styles").values()
            styles = self.package.tree(part)
            if (formats := styles.find("{*}numFmts")) is None:
                styles.insert(0, formats := like(styles, "numFmts"))
            id = str(max(_FIRST_OWN_FORMAT, *(int(each.get("numFmtId", 0)) + 1 for each in formats), 0))
            formats.append(like(styles, "numFmt", numFmtId=id, formatCode=format))
            [listed] = styles.iterfind("{*}cellXfs")
            listed.append(added := deepcopy(listed[style]))
            added.attrib.update({"numFmtId": id, "applyNumberFormat": "1"})
            for group in (formats, listed):
                group.set("count", str(len(group)))
            self._restyled[style, format] = len(self.formats)
            self.formats.append(format)
        return self._restyled[style, format]


class Sheet:
    def __init__(self, book: Book, name: str, part: str) -> None:
        self.book, self.name, self.part = book, name, part
        self.root = book.package.tree(part)
        [self.data] = self.root.iterfind("{*}sheetData")
        self.index()
        self._spell_out_formulas()
        self._name_tables()

    def index(self) -> None:
        """Called again when rows have moved."""
        self.rows: dict[int, Element] = {}
        number = 0
        for row in self.data.iterfind("{*}row"):
            self.rows[number := int(row.get("r", number + 1))] = row
            row.set("r", str(number))
            row.attrib.pop("spans", "")
            for position, cell in enumerate(row.iterfind("{*}c")):
                if not cell.get("r"):
                    before = cell.getprevious()
                    cell.set("r", address(number - 1, position if before is None else place_of(before)[1]))
        # The top left cell of the merged range that a cell is in.
        self.anchors: dict[tuple[int, int], tuple[int, int]] = {}
        for merged in self.root.iterfind("{*}mergeCells/{*}mergeCell"):
            left, top, right, bottom = range_boundaries(merged.get("ref"))
            places = (
                (row, column) for row in range(top, min(bottom, top + 1000) + 1) for column in range(left, right + 1)
            )
            self.anchors.update(dict.fromkeys(places, (top, left)))

    def _spell_out_formulas(self) -> None:
        """Excel saves a formula that was filled down only once, and then no cell of it can change alone."""
        shared: dict[str | None, tuple[str, str]] = {}
        for cell, formula in self.formulas():
            if formula.get("t") == "shared":
                text, origin = shared.setdefault(formula.get("si"), (formula.text or "", cell.get("r", "")))
                formula.text = formula.text or copied_formula(text, origin, cell.get("r", ""))
                for key in ("t", "si", "ref"):
                    formula.attrib.pop(key, "")

    def _name_tables(self) -> None:
        """A totals row may say [Amount] for Table1[Amount], which only Excel understands."""
        for part in self.book.package.related(self.part, "table").values():
            table = self.book.package.tree(part)
            left, _, right, bottom = range_boundaries(table.get("ref"))
            for column, cell in self.cells(bottom).items():
                for formula in cell.iterfind("{*}f") if left <= column <= right else ():
                    if found := re.fullmatch(r"(SUBTOTAL\(\d+,)(\[[^\[]+\]\))", formula.text or ""):
                        formula.text = found[1] + table.get("displayName", "") + found[2]

    def formulas(self) -> list[tuple[Element, Element]]:
        """Each cell that has one, and its formula."""
        return [(cell, formula) for formula in self.data.iter("{*}f") if (cell := formula.getparent()) is not None]

    def cells(self, row: int) -> dict[int, Element]:
        return {place_of(cell)[1]: cell for cell in self.rows[row].iterfind("{*}c")} if row in self.rows else {}

    def constant(self, cell: Element | None) -> str:
        """What was typed into a cell. A formula counts as nothing."""
        if cell is None or cell.find("{*}f") is not None:
            return ""
        value, inline = cell.findtext("{*}v") or "", cell.find("{*}is")
        text = self.book.strings[int(value)] if value and cell.get("t") == "s" else value
        return (text if inline is None else _words(inline)).strip()

    def row(self, number: int) -> Element:
        """Made if it is not there."""
        if number not in self.rows:
            row = like(self.data, "row", r=str(number))
            above = next((self.rows[n] for n in range(number - 1, 0, -1) if n in self.rows), None)
            self.data.insert(0, row) if above is None else above.addnext(row)
            self.rows[number] = row
        return self.rows[number]

    def made_cells(self, number: int, columns: list[int]) -> list[Element]:
        """Those that are not there are made, in the style of their row or column."""
        row, cells = self.row(number), self.cells(number)
        for column in columns:
            if column not in cells:
                cell = like(row, "c", r=address(number - 1, column - 1))
                if style := row.get("s") or self._column_styles.get(column):
                    cell.set("s", style)
                row.insert(sum(other < column for other in cells), cell)
                cells[column] = cell
        return [cells[column] for column in columns]

    @cached_property
    def _column_styles(self) -> dict[int, str | None]:
        groups = self.root.iterfind("{*}cols/{*}col")
        return {
            n: each.get("style") for each in groups for n in range(int(each.get("min", 1)), int(each.get("max", 0)) + 1)
        }

    def put(self, cell: Element, value: Any) -> None:
        """Text stays text, whatever it starts with."""
        value, style = sheet_cell(value), int(cell.get("s", 0))
        is_dated = style < len(self.book.formats) and is_date_format(self.book.formats[style])
        if isinstance(value, str) and is_dated and value[:4].isdecimal():
            value = dates.parse(value, "ymd") or value
        clear(cell)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            cell.append(holder := like(cell, "is"))
            holder.append(text := like(cell, "t", **{XML_SPACE: "preserve"}))
            text.text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", legal(value))
        elif value is not None:
            if type(value) in MOMENT_FORMATS:
                if not is_dated and self.book.formats:
                    cell.set("s", str(self.book.with_format(style, MOMENT_FORMATS[type(value)])))
                value = to_excel(value, self.book.epoch)
            elif isinstance(value, bool):
                cell.set("t", "b")
            cell.append(saved := like(cell, "v"))
            saved.text = f"{value:f}" if isinstance(value, Decimal) else str(value + 0)


def clear(cell: Element, *, keeps_formula: bool = False) -> None:
    for key in ("t", "vm") if keeps_formula else ("t", "vm", "cm"):
        cell.attrib.pop(key, "")
    for inner in list(cell):
        if not (keeps_formula and name_of(inner) == "f"):
            remove(inner)
