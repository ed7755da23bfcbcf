"""What a person sees in a sheet beyond its saved values: hidden rows, zeros that a format adds, and errors."""

import io
import math
import re
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

from lxml import etree

from sayso.drivers.office_xml import Package, name_of
from sayso.drivers.tables.xlsx.formulas import lacks_values
from sayso.drivers.tables.xlsx.parts import number_formats, sheet_parts
from sayso.flow.cells import Area

_PIECE = re.compile(r'"([^"]*)"|\\(.)|([-0 ()])')
_FIGURE = re.compile(r"(?:#,##)?0(?:\.(0+))?(%?)(?:_.)?")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_BIFF_FORMULA = 6


@dataclass
class Appearance:
    """Rows and columns count from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    # By row and column, what a number is shown as.
    shown: dict[int, dict[int, str]] = field(default_factory=dict)
    # Such as #DIV/0!, which calamine gives as an empty cell.
    errors: list[tuple[int, int]] = field(default_factory=list)
    lacks_values: bool = False


def _is_padding(format: str) -> bool:
    """Such as 00000, 000-0000 or "INV-"0000."""
    format = format.removesuffix(";@")
    return not _PIECE.sub("", format) and sum(zero == "0" for *_, zero in _PIECE.findall(format)) > 1


def _padded(number: float, format: str) -> str | None:
    if number < 0 or not number.is_integer():
        return None
    pieces = _PIECE.findall(format.removesuffix(";@"))
    places = [at for at, piece in enumerate(pieces) if piece[2] == "0"]
    digits, shown = f"{int(number):0{len(places)}}", ["".join(piece) for piece in pieces]
    extra = len(digits) - len(places)
    for at, digit in zip(places, [digits[: extra + 1], *digits[extra + 1 :]], strict=True):
        shown[at] = digit
    return "".join(shown)


def _writers(formats: Iterable[str], as_shown: bool) -> dict[int, Callable[[float], str | None]]:
    """By style, what gives a number's text where that is more than its value."""
    found: dict[int, Callable[[float], str | None]] = {}
    for style, format in enumerate(formats):
        if _is_padding(format):
            found[style] = partial(_padded, format=format)
        elif as_shown and (figure := _FIGURE.fullmatch(format)):
            found[style] = partial(_fixed, places=len(figure[1] or ""), is_percent=bool(figure[2]))
    return found


def _fixed(number: float, places: int, is_percent: bool) -> str | None:
    """None where the format hides digits."""
    figure = number * 100 if is_percent else number
    return f"{figure:.{places}f}{'%' * is_percent}" if math.isclose(round(figure, places), figure) else None


def appearance_of(path: Path, sheet: str, content: bytes | None = None, *, as_shown: bool = False) -> Appearance:
    """`content` is the workbook after its formulas were worked out. An xlsb file shows nothing here."""
    try:
        package = Package(path, content)
    except BadZipFile:
        return _of_xls(path, sheet, as_shown)
    if "content.xml" in package.names:
        return _of_ods(package.content("content.xml"), sheet, as_shown)
    part = sheet_parts(package).get(sheet) if package.main.endswith(".xml") else None
    return _of_xlsx(package, package.content(part), as_shown) if part else Appearance()


def _of_xlsx(package: Package, xml: bytes, as_shown: bool) -> Appearance:
    found = Appearance(lacks_values=lacks_values(xml, package.content(package.main)))
    writers = {str(style): write for style, write in _writers(number_formats(package), as_shown).items()}
    has_cells = b't="e"' in xml or any(f's="{style}"'.encode() in xml for style in writers)
    if not has_cells and b'hidden="1"' not in xml and b'hidden="true"' not in xml:
        return found
    number = -1
    for _, row in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False):
        number, column = int(row.get("r", number + 2)) - 1, -1
        if row.get("hidden") in ("1", "true"):
            found.hidden_rows.add(number)
        for position, cell in enumerate(row if has_cells else ()):
            kind, write = cell.get("t", "n"), writers.get(cell.get("s", ""))
            if kind == "e" or (write and kind == "n"):
                column = Area.parse(place).left if (place := cell.get("r")) else position
            if kind == "e":
                found.errors.append((number, column))
            elif write and kind == "n" and (saved := cell.findtext("{*}v")) and (text := write(float(saved))):
                found.shown.setdefault(number, {})[column] = text
        row.clear()
    return found


def _of_xls(path: Path, name: str, as_shown: bool) -> Appearance:
    import xlrd  # type: ignore[import-untyped]

    found = Appearance()
    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
        sheet = book.sheet_by_name(name)
    except Exception:  # xlrd is stricter than calamine, which has read the values
        return found
    formats = [getattr(book.format_map.get(style.format_key), "format_str", None) or "" for style in book.xf_list]
    writers = _writers(formats, as_shown)
    found.hidden_rows = {number for number, row in sheet.rowinfo_map.items() if row.hidden}
    for number in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(number)):
            write = writers.get(cell.xf_index)
            if cell.ctype == xlrd.XL_CELL_ERROR:
                found.errors.append((number, column))
            elif write and cell.ctype == xlrd.XL_CELL_NUMBER and (text := write(cell.value)):
                found.shown.setdefault(number, {})[column] = text
    # A library that writes this format saves empty text as the value of every formula.
    at, are_empty = book.base, []
    while at + 4 <= book.base + book.stream_len:
        record, size = struct.unpack_from("<HH", book.mem, at)
        if record == _BIFF_FORMULA:
            are_empty.append(book.mem[at + 10 : at + 18] == b"\x03\0\0\0\0\0\xff\xff")
        at += 4 + size
    found.lacks_values = bool(are_empty) and all(are_empty)
    return found


def _of_ods(xml: bytes, name: str, as_shown: bool) -> Appearance:
    found, number = Appearance(), 0
    for _, row in etree.iterparse(io.BytesIO(xml), tag=f"{_ODS}table-row", resolve_entities=False, recover=True):
        if any(table.get(f"{_ODS}name") == name for table in row.iterancestors(f"{_ODS}table")):
            numbers, column = range(number, number + int(row.get(f"{_ODS}number-rows-repeated", 1))), 0
            if row.get(f"{_ODS}visibility", "visible") != "visible":
                found.hidden_rows.update(numbers)
            for cell in row:
                kinds = {value for key, value in cell.items() if key.endswith("}value-type")}
                text = "".join("".join(map(str, part.itertext())) for part in cell if name_of(part) == "p")
                columns = range(column, column + int(cell.get(f"{_ODS}number-columns-repeated", 1)))
                found.lacks_values |= f"{_ODS}formula" in cell.attrib and not kinds and not len(cell)
                if "error" in kinds:
                    found.errors.append((number, column))
                elif (kinds == {"float"} and re.fullmatch(r"0\d[-\d ]*", text)) or (
                    as_shown and _is_in_full(cell, text)
                ):
                    for each in numbers:
                        found.shown.setdefault(each, {}).update(dict.fromkeys(columns, text))
                column = columns.stop
            number = numbers.stop
        row.clear()
    return found


def _is_in_full(cell: etree._Element, text: str) -> bool:
    saved = next((value for key, value in cell.items() if key.endswith("}value")), None)
    figure = re.fullmatch(r"-?\d+(?:\.(\d+))?(%?)", text)
    return bool(saved and figure and text == _fixed(float(saved), len(figure[1] or ""), bool(figure[2])))
