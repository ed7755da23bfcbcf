"""Values put into a workbook that someone has laid out."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from sayso.drivers.office_xml import Element, Package, like, name_of, remove
from sayso.drivers.tables import stored
from sayso.drivers.tables.workbook import sheet_named
from sayso.drivers.tables.writing import check_height
from sayso.drivers.tables.xlsx.formulas import recalculated
from sayso.drivers.tables.xlsx.growth import grow
from sayso.drivers.tables.xlsx.room import find_room
from sayso.drivers.tables.xlsx.sheets import Book, Sheet, clear
from sayso.errors import StepError
from sayso.flow.cells import Area
from sayso.flow.values import File, Table
from sayso.text import Text, suggest

# The whole workbook is held in memory.
MAX_FILLED_CELLS = 2_000_000
_CONTENT_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}


def fill(
    template: Path,
    path: Path,
    sheet_name: str | None,
    cells: Mapping[str, Any],
    table: Table | None,
    at: str | None,
    sheets: Mapping[str, Table],
) -> list[Text]:
    """Gives what could not be kept."""
    try:
        book = Book(Package(template))
        states = {each.get("name", ""): each.get("state", "visible") for each in book.root.iter("{*}sheet")}
        visible = next(name for name in book.sheets if states[name] == "visible")
    except (BadZipFile, KeyError, ValueError, SyntaxError, StopIteration):
        message = Text(
            f'"{template.name}" cannot be filled. It may be damaged, have a password or be an old .xls file. '
            "Save it again as .xlsx.",
            f"无法填写“{template.name}”：文件可能已损坏、设有密码或是旧版 .xls。请重新另存为 .xlsx。",
        )
        raise StepError("BAD_FILE", message) from None
    sheet = book.sheets[sheet_named(sheet_name or visible, list(book.sheets), template)]
    for place, value in cells.items():
        if isinstance(value, Table | File):
            message = Text(
                'A cell takes one value. Give a table as "table".', "单元格只能填一个值。表格请填在“table”中。"
            )
            raise StepError("BAD_PROP", message)
        sheet.put(_cell_named(sheet, place, template), value)
    notes = list(_put_table(sheet, table, at)) if table and table.count else []
    for name, rows in sheets.items():
        sheet = book.sheets[sheet_named(name, list(book.sheets), template)]
        notes += _put_table(sheet, rows, None) if rows.count else ()
    notes += _forget_results(book)
    book.package.declare(book.package.main, _CONTENT_TYPES[path.suffix.lower()])
    if path.suffix.lower() == ".xlsx" and book.package.drop(book.package.main, "vbaProject"):
        notes.append(
            Text("The macros were left out. To keep them, save as .xlsm.", "宏未保留。如需保留，请保存为 .xlsm。")
        )
    content = book.package.packed()
    try:
        path.write_bytes(recalculated(content) if any(each.formulas() for each in book.sheets.values()) else content)
    except ValueError as error:
        path.write_bytes(content)
        notes.append(
            Text(
                f"Sayso could not work out the formulas ({error}). "
                "They get their values when the file is opened for editing; a preview shows none.",
                f"Sayso 无法计算其中的公式（{error}）。用表格软件打开并启用编辑后才会算出结果，预览时看不到。",
            )
        )
    return notes


def _cell_named(sheet: Sheet, place: str, template: Path) -> Element:
    """B2, Summary!B2, or a name defined in the workbook."""
    book = sheet.book
    position = [each.get("name") for each in book.root.iter("{*}sheet")].index(sheet.name)
    # A sheet's own name comes before the workbook's, and that before another sheet's.
    ranks = {str(position): 2, None: 1}
    names = sorted(book.root.iter("{*}definedName"), key=lambda name: ranks.get(name.get("localSheetId"), 0))
    defined = {name.get("name", ""): name.text or "" for name in names}
    title, _, address = defined.get(place, place).rpartition("!")
    if title:
        sheet = book.sheets[sheet_named(title.strip("'").replace("''", "'"), list(book.sheets), template)]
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
    row, column = sheet.anchors.get((area.top + 1, area.left + 1), (area.top + 1, area.left + 1))
    return sheet.made_cells(row, [column])[0]


def _put_table(sheet: Sheet, table: Table, at: str | None) -> Iterator[Text]:
    if table.count * len(table.columns) > MAX_FILLED_CELLS:
        message = Text(
            f"At most {MAX_FILLED_CELLS:,} cells can be filled. Use excel_write for a table this large.",
            f"最多只能填写 {MAX_FILLED_CELLS:,} 个单元格。这么大的表格请使用 excel_write。",
        )
        raise StepError("TOO_LARGE", message)
    room = find_room(sheet, table.columns, at)
    if (lacking := room.top + table.count - 1 - room.last) > 0:
        check_height(max([room.last, *sheet.rows]) + lacking)
        yield from grow(sheet, room, lacking)
    above = sheet.cells(room.top - 1) if room.top > room.first else {}
    for number, values in enumerate(stored.records(table), room.top):
        sheet.row(number).attrib.pop("hidden", "")
        cells = dict(zip(room.columns, sheet.made_cells(number, room.columns), strict=True))
        for (column, cell), value in zip(cells.items(), values, strict=True):
            if cell.get("s", "0") == "0" and column in above:
                cell.set("s", above[column].get("s", "0"))
            sheet.put(cell, value)
        above = cells
    # A reader may trust this summary of the cells in use, and miss the rest.
    for dimension in sheet.root.findall("{*}dimension"):
        remove(dimension)


def _forget_results(book: Book) -> Iterator[Text]:
    """Whatever was worked out from the old values would now be wrong."""
    package = book.package
    package.drop(package.main, "calcChain")
    for sheet in book.sheets.values():
        for cell, _ in sheet.formulas():
            clear(cell, keeps_formula=True)
    if (settings := book.root.find("{*}calcPr")) is None:
        before = ("sheets", "functionGroups", "externalReferences", "definedNames")
        [part for part in book.root if name_of(part) in before][-1].addnext(settings := like(book.root, "calcPr"))
    settings.set("fullCalcOnLoad", "1")
    for name in package.names:
        if re.fullmatch(r".*/charts/chart[^/]*\.xml", name):
            for formula in package.tree(name).iter("{*}f"):
                for cache in (
                    list(formula.itersiblings("{*}numCache", "{*}strCache")) if "[" not in (formula.text or "") else ()
                ):
                    remove(cache)
    if pivots := package.related(package.main, "pivotCacheDefinition"):
        for name in pivots.values():
            package.tree(name).set("refreshOnLoad", "1")
        yield Text(
            "Pivot tables show their old figures until the file is opened for editing.",
            "数据透视表仍是旧的数字，用表格软件打开并启用编辑后才会刷新。",
        )
