"""Workbooks: xlsx, xls, xlsb and ods, told by their content and not by their name."""

import datetime as dt
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sayso.drivers.office_xml import Package
from sayso.drivers.tables.appearance import Appearance, appearance_of
from sayso.drivers.tables.held_sheets import HeldSheet
from sayso.drivers.tables.xlsx.formulas import never_worked_out, recalculated
from sayso.drivers.tables.xlsx.sparse import SparseSheet, sparse_sheet
from sayso.drivers.workers.processes import in_process
from sayso.errors import StepError
from sayso.flow.cells import Area, address
from sayso.text import Text, suggest

Sheet = CalamineSheet | SparseSheet | HeldSheet

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (_ZIP, _COMPOUND)


def unreadable(path: Path) -> StepError:
    with path.open("rb") as file:
        is_locked = file.read(4) == _COMPOUND and "EncryptedPackage".encode("utf-16-le") in file.read()
    if is_locked:
        return _locked(path)
    message = Text(
        f'"{path.name}" is damaged, or is not a workbook. Open it in a spreadsheet program and save it again as xlsx.',
        f"“{path.name}”已损坏，或不是工作簿。请用表格软件打开后另存为 xlsx。",
    )
    return StepError("BAD_FILE", message)


def _locked(path: Path) -> StepError:
    message = Text(
        f'"{path.name}" is protected by a password. Save a copy without one.',
        f"“{path.name}”设有打开密码。请另存一份不带密码的副本。",
    )
    return StepError("BAD_FILE", message)


@dataclass
class Book:
    visible: list[str]
    chosen: Iterable[Sheet]


@contextmanager
def opened(path: Path, wanted: str | int | None = None) -> Iterator[Book]:
    """`wanted` is a sheet's name or number, "*" for all that are visible, or nothing for the first with a value."""
    with _explained(path):
        package = Package(path) if is_zipfile(path) else None
        is_xlsx = package and package.main.endswith(".xml")
        size = package.unpacked_bytes if package else path.stat().st_size
        del package
        if is_xlsx:
            with _calamine(path) as book:
                yield Book(_visible_sheets(book), _chosen_sheets(book, wanted, path))
        else:
            yield _read_apart(path, wanted, size)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise _locked(path) from None
    except (CalamineError, BadZipFile, SyntaxError) as error:
        if "cell limit exceeded" in str(error).lower():
            raise _too_large(path) from None
        raise unreadable(path) from None


def _calamine(path: Path) -> CalamineWorkbook:
    # Only where it is told the format does calamine say why it cannot open an ods file.
    if path.suffix == ".ods" and is_zipfile(path) and "content.xml" in Package(path).names:
        return CalamineWorkbook.from_path(path)
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)


def _read_apart(path: Path, wanted: str | int | None, size: int) -> Book:
    """Calamine sets memory aside for every cell up to a sheet's last, and ends its process if there is not enough."""
    try:
        return in_process(_held, path, wanted, given_bytes=size)
    except StepError as error:
        raise (_too_large(path) if error.code == "TOO_LARGE" else error) from None


def _too_large(path: Path) -> StepError:
    message = Text(
        f'Reading "{path.name}" takes too much memory or time. It may have a stray cell far from its table, or be '
        "damaged. Open it in a spreadsheet program, delete any such cell, and save it as xlsx.",
        f"读取“{path.name}”所需的内存或时间超过上限。可能是离表格很远的地方有多余的单元格，也可能是文件已损坏。"
        "请用表格软件打开，删除这样的单元格后另存为 xlsx。",
    )
    return StepError("TOO_LARGE", message)


def _held(path: Path, wanted: str | int | None) -> Book:
    with _explained(path), _calamine(path) as book:
        sheets = _chosen_sheets(book, wanted, path)
        held = [HeldSheet.of(each) if isinstance(each, CalamineSheet) else each for each in sheets]
        return Book(_visible_sheets(book), held)


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def sheet_named(wanted: str | int, names: list[str], path: Path) -> str:
    """A sheet by its name, else by its number from 1."""
    for name in sorted(names, key=lambda name: name != str(wanted)):
        if name.strip().casefold() == str(wanted).strip().casefold():
            return name
    if str(wanted).isdecimal() and 0 < int(wanted) <= len(names):
        return names[int(wanted) - 1]
    cause = Text(f'"{path.name}" has no sheet "{wanted}".', f"“{path.name}”中没有工作表“{wanted}”。")
    raise StepError("BAD_PROP", cause + suggest(str(wanted), names))


def _sheet(book: CalamineWorkbook, name: str, path: Path, content: bytes | None = None) -> Sheet:
    is_zip = content or is_zipfile(path)
    return (is_zip and sparse_sheet(path, name, content)) or book.get_sheet_by_name(name)


def _chosen_sheets(book: CalamineWorkbook, wanted: str | int | None, path: Path) -> Iterator[Sheet]:
    if wanted not in (None, "", "*"):
        yield _sheet(book, sheet_named(wanted or 0, book.sheet_names, path), path)
        return
    for name in _visible_sheets(book):
        if (sheet := _sheet(book, name, path)).height:
            yield sheet
            if wanted != "*":
                return


def as_seen(path: Path, sheet: Sheet, *, as_shown: bool = False) -> tuple[Sheet, Appearance]:
    """The sheet with a value for each of its formulas, and how it looks."""
    appearance = appearance_of(path, sheet.name, as_shown=as_shown)
    if not appearance.lacks_values:
        return sheet, appearance
    try:
        content = recalculated(path.read_bytes())
    except ValueError as error:
        raise never_worked_out(path.name, str(error)) from None
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        return _sheet(book, sheet.name, path, content), appearance_of(path, sheet.name, content, as_shown=as_shown)


def unseen(label: str, sheet: Sheet, looks: Appearance, area: Area | None, skip_hidden: bool) -> Iterator[Text]:
    """Where the table differs from what a person sees in the sheet."""
    if errors := [address(*place) for place in looks.errors if not area or area.holds(*place)]:
        cells = ", ".join(errors[:5]) + (", …" if errors[5:] else "")
        yield Text(
            f'"{label}" has errors such as #DIV/0! in {cells}. They count as empty, so check those formulas.',
            f"“{label}”的 {cells} 是 #DIV/0! 之类的错误值，已按空值处理，请检查这些公式。",
        )
    rows = enumerate(sheet.iter_rows()) if looks.hidden_rows and sheet.start else ()
    hidden = sum(
        number in looks.hidden_rows
        and any(cell != "" for cell in cells)
        and (not area or area.holds(number, area.left))
        for number, cells in rows
    )
    if hidden and skip_hidden:
        yield Text(f'Hidden rows left out of "{label}": {hidden:,}.', f"已去掉“{label}”中隐藏的 {hidden:,} 行。")
    elif hidden:
        yield Text(
            f'Hidden or filtered rows that were read from "{label}": {hidden:,}. Set "skip_hidden" to leave them out.',
            f"“{label}”中有 {hidden:,} 行被隐藏或筛掉，已一并读取。设置“skip_hidden”可以去掉它们。",
        )


def rows_of(sheet: Sheet, looks: Appearance, decimal: str, skip_hidden: bool) -> Iterator[list[str]]:
    """The cells as text, from A1. Words in a cell that is merged downwards count for each of its rows."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if bottom > top:
            spans.setdefault(top, []).append((left - len(margin), bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        if not cells:
            yield cells
            continue
        row = [cell if type(cell) is str else _text(cell, decimal) for cell in cells]
        # The rows of a sparse sheet end at their last cell.
        row += [""] * (max(carried, default=0) + 1 - len(row))
        for column, text in looks.shown.get(number, {}).items():
            row[column - len(margin)] = text
        for column, (words, bottom) in carried.items():
            if number <= bottom:
                row[column] = words
        for column, bottom in spans.get(number, ()):
            # An amount would be counted once for each row.
            if 0 <= column < len(cells) and not isinstance(cells[column], int | float):
                carried[column] = row[column], bottom
        yield [] if skip_hidden and number in looks.hidden_rows else margin + row


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits; what lies beyond them is the noise of binary fractions.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}".replace(".", decimal)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
