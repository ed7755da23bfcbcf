"""What a person sees in a sheet beyond its saved values: hidden rows, zeros that a format adds, and errors."""

import io
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

from lxml import etree

from sayso.drivers.office_xml import Package, name_of
from sayso.drivers.tables.xlsx.formulas import lacks_values
from sayso.drivers.tables.xlsx.parts import number_formats, sheet_parts
from sayso.flow.cells import Area

_PIECE = re.compile(r'"([^"]*)"|\\(.)|([-0 ()])')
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


def appearance_of(path: Path, sheet: str, content: bytes | None = None) -> Appearance:
    """`content` is the workbook after its formulas were worked out. An xlsb file shows nothing here."""
    try:
        package = Package(path, content)
    except BadZipFile:
        return _of_xls(path, sheet)
    if "content.xml" in package.names:
        return _of_ods(package.content("content.xml"), sheet)
    part = sheet_parts(package).get(sheet) if package.main.endswith(".xml") else None
    return _of_xlsx(package, package.content(part)) if part else Appearance()


def _of_xlsx(package: Package, xml: bytes) -> Appearance:
    found = Appearance(lacks_values=lacks_values(xml, package.content(package.main)))
    padding = {str(style): format for style, format in enumerate(number_formats(package)) if _is_padding(format)}
    has_cells = b't="e"' in xml or any(f's="{style}"'.encode() in xml for style in padding)
    if not has_cells and b'hidden="1"' not in xml and b'hidden="true"' not in xml:
        return found
    number = -1
    for _, row in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False):
        number, column = int(row.get("r", number + 2)) - 1, -1
        if row.get("hidden") in ("1", "true"):
            found.hidden_rows.add(number)
        for position, cell in enumerate(row if has_cells else ()):
            kind, format = cell.get("t", "n"), padding.get(cell.get("s", ""))
            if kind == "e" or (format and kind == "n"):
                column = Area.parse(place).left if (place := cell.get("r")) else position
            if kind == "e":
                found.errors.append((number, column))
            elif format and kind == "n" and (text := _padded(float(cell.findtext("{*}v") or -1), format)):
                found.shown.setdefault(number, {})[column] = text
        row.clear()
    return found


def _of_xls(path: Path, name: str) -> Appearance:
    import xlrd  # type: ignore[import-untyped]

    found = Appearance()
    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            formatting_info=True,
            on_demand=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
        sheet = book.sheet_by_name(name)
    except Exception:  # xlrd is stricter than calamine, which has read the values
        return found
    formats = [getattr(book.format_map.get(style.format_key), "format_str", None) or "" for style in book.xf_list]
    padding = {style: format for style, format in enumerate(formats) if _is_padding(format)}
    found.hidden_rows = {number for number, row in sheet.rowinfo_map.items() if row.hidden}
    for number in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(number)):
            format = padding.get(cell.xf_index)
            if cell.ctype == xlrd.XL_CELL_ERROR:
                found.errors.append((number, column))
            elif format and cell.ctype == xlrd.XL_CELL_NUMBER and (text := _padded(cell.value, format)):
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


def _of_ods(xml: bytes, name: str) -> Appearance:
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
                elif kinds == {"float"} and re.fullmatch(r"0\d[-\d ]*", text):
                    for each in numbers:
                        found.shown.setdefault(each, {}).update(dict.fromkeys(columns, text))
                column = columns.stop
            number = numbers.stop
        row.clear()
    return found
