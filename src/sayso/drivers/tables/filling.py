"""Values put into a workbook that someone has laid out."""

import datetime as dt
import warnings
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import openpyxl  # type: ignore[import-untyped]
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell  # type: ignore[import-untyped]
from openpyxl.styles.numbers import is_date_format  # type: ignore[import-untyped]
from openpyxl.worksheet.cell_range import CellRange  # type: ignore[import-untyped]

from sayso.drivers.tables import dates, stored
from sayso.drivers.tables.workbook import sheet_named, unreadable
from sayso.drivers.tables.writing import check_height, sheet_cell
from sayso.errors import StepError
from sayso.flow.cells import Area
from sayso.flow.values import File, Table
from sayso.text import Text, suggest

# The whole workbook is held in memory.
MAX_FILLED_CELLS = 2_000_000
_HEADER_ROWS = 50


def fill(
    template: Path, path: Path, sheet_name: str | None, cells: Mapping[str, Any], table: Table | None, at: str | None
) -> None:
    try:
        with template.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, keep_vba=path.suffix.lower() == ".xlsm", rich_text=True)
    except (BadZipFile, KeyError, OSError, ValueError, SyntaxError):
        raise unreadable(template) from None
    names = [sheet.title for sheet in book.worksheets]
    visible = next(sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible")
    sheet = book[sheet_named(sheet_name or visible, names, template)]
    for place, value in cells.items():
        _put(_cell_named(book, sheet, place, template), value)
    if table and table.count:
        _put_table(sheet, table, at)
    book.template = False
    book.calculation.fullCalcOnLoad = True
    book.save(path)


def _cell_named(book: Any, sheet: Any, place: str, template: Path) -> Any:
    """B2, Summary!B2, or a name defined in the workbook."""
    defined = {**book.defined_names, **sheet.defined_names}
    title, _, address = (defined[place].attr_text if place in defined else place).rpartition("!")
    if title:
        sheet = book[sheet_named(title.strip("'").replace("''", "'"), book.sheetnames, template)]
    try:
        area = Area.parse(address)
    except ValueError:
        area = None
    if area is None or not area.has_rows or address[0].isdigit():
        cause = Text(
            f'"{place}" is not a cell such as B2, nor a name in the workbook.',
            f"“{place}”不是 B2 这样的单元格，也不是工作簿中定义的名称。",
        )
        raise StepError("BAD_PROP", cause + suggest(place, defined))
    check_height(area.top + 1)
    cell = sheet.cell(area.top + 1, area.left + 1)
    return next((merged.start_cell for merged in sheet.merged_cells.ranges if cell.coordinate in merged), cell)


def _put(cell: Any, value: Any) -> None:
    if isinstance(value, Table | File):
        raise StepError(
            "BAD_PROP",
            Text('A cell takes one value. Give a table as "table".', "单元格只能填一个值。表格请填在“table”中。"),
        )
    value = sheet_cell(value)
    if isinstance(value, str) and is_date_format(cell.number_format) and value[:4].isdecimal():
        value = dates.parse(value, "ymd") or value
    if isinstance(value, str):
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
        cell.data_type = "s"
    else:
        cell.value = value
        if isinstance(value, dt.date) and not is_date_format(cell.number_format):
            cell.number_format = "yyyy-mm-dd"


def _under_header(sheet: Any, table: Table) -> tuple[int, list[int]]:
    """The first free row under the header that names the table's columns, and where each of them is."""
    wanted = [" ".join(name.lower().split()) for name in table.columns]
    headers = [
        {" ".join(str(cell.value).lower().split()): cell for cell in reversed(row) if cell.value is not None}
        for row in sheet.iter_rows(max_row=min(sheet.max_row, _HEADER_ROWS))
    ]
    header = max(headers, key=lambda cells: len(cells.keys() & wanted), default={})
    if missing := next((name for name, key in zip(table.columns, wanted, strict=True) if key not in header), None):
        cause = Text(
            f'The sheet "{sheet.title}" has no header "{missing}". Rename the column, or set "at" to the first cell.',
            f"工作表“{sheet.title}”中没有表头“{missing}”。请重命名该列，或用“at”指定起始单元格。",
        )
        raise StepError("BAD_REFERENCE", cause + suggest(missing, (str(cell.value) for cell in header.values())))
    row, columns = header[wanted[0]].row + 1, [header[key].column for key in wanted]
    while any(_is_taken(sheet.cell(row, column)) for column in columns):
        row += 1
    return row, columns


def _is_taken(cell: Any) -> bool:
    return isinstance(cell, MergedCell) or cell.value not in (None, "")


def _put_table(sheet: Any, table: Table, at: str | None) -> None:
    if table.count * len(table.columns) > MAX_FILLED_CELLS:
        message = Text(
            f"At most {MAX_FILLED_CELLS:,} cells can be filled. Use excel_write for a table this large.",
            f"最多只能填写 {MAX_FILLED_CELLS:,} 个单元格。这么大的表格请使用 excel_write。",
        )
        raise StepError("TOO_LARGE", message)
    if at:
        area = Area.parse(at)
        top, columns = area.top + 1, [area.left + 1 + offset for offset in range(len(table.columns))]
    else:
        top, columns = _under_header(sheet, table)
    bottom = top + table.count - 1
    check_height(bottom)
    # Rows past the formatted ones look like the row before them, unless that is the header.
    follows_data = not at and str(sheet.cell(top - 1, columns[0]).value).strip().lower() != table.columns[0].lower()
    for number, row in enumerate(stored.records(table), top):
        for column, value in zip(columns, row, strict=True):
            cell = sheet.cell(number, column)
            if _is_taken(cell):
                message = Text(
                    f"The table's {table.count:,} rows would overwrite {cell.coordinate}. "
                    "Leave more empty rows in the template.",
                    f"表格有 {table.count:,} 行，会覆盖单元格 {cell.coordinate}。请在模板中多留一些空行。",
                )
                raise StepError("BAD_PROP", message)
            if not cell.has_style and (number > top or follows_data):
                cell._style = copy(sheet.cell(number - 1, column)._style)
            _put(cell, value)
    for listed in sheet.tables.values():
        extent = CellRange(listed.ref)
        if (
            extent.min_row < top <= extent.max_row + 1 <= bottom
            and extent.min_col <= columns[0] <= extent.max_col
            and not listed.totalsRowCount
        ):
            extent.max_row = bottom
            listed.ref = extent.coord
            if listed.autoFilter:
                listed.autoFilter.ref = listed.ref
