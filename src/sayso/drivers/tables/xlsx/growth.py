"""More rows in a template's table, with everything that refers to it kept in step."""

import re
from collections.abc import Iterator
from copy import deepcopy

from sayso.drivers.office_xml import Element, name_of, remove
from sayso.drivers.tables.xlsx.references import Insertion
from sayso.drivers.tables.xlsx.room import Room, works_on_its_row
from sayso.drivers.tables.xlsx.sheets import Sheet, clear, copied_formula, place_of
from sayso.errors import StepError
from sayso.flow.cells import Area, address
from sayso.text import Text

_RULES = ("formula", "formula1", "formula2", "f", "calculatedColumnFormula")
_GROWING = (
    "conditionalFormatting",
    "dataValidation",
    "autoFilter",
    "table",
    "protectedRange",
    "dimension",
    "sortState",
    "sortCondition",
)


def grow(sheet: Sheet, room: Room, count: int) -> Iterator[Text]:
    """Gives what could not be kept in step."""
    insertion, package = Insertion(sheet.name, room.first, room.last, count), sheet.book.package
    formulas = []
    for each in sheet.book.sheets.values():
        for cell, formula in each.formulas():
            is_per_row = each is sheet and _is_filled_down(cell, room)
            if not is_per_row and insertion.is_added_by_hand(formula.text or "", each.name):
                message = Text(
                    f"{each.name}!{cell.get('r')} adds the template's rows one by one, so it would miss the new ones. "
                    "Write it with SUM and a range.",
                    f"{each.name}!{cell.get('r')} 是把模板中的各行逐个相加的，会漏掉新增的行。请改用 SUM 加区域。",
                )
                raise StepError("BAD_FILE", message)
            formula.text = insertion.formula(formula.text or "", each.name, is_per_row=is_per_row)
            formulas.append(formula.text)
            if each is sheet and (area := formula.get("ref")):
                formula.set("ref", insertion.areas(area, grows=False))
        for part in each.root:
            if part is not each.data:
                _move_within(part, insertion, each.name)
    for name in sheet.book.root.iter("{*}definedName"):
        is_title = name.get("name") == "_xlnm.Print_Titles"
        name.text = name.text if is_title else insertion.formula(name.text or "", None)
        formulas.append(name.text or "")
    for part_name in package.names:
        if re.fullmatch(r".*/charts/chart[^/]*\.xml", part_name):
            for formula in package.tree(part_name).iter("{*}f"):
                formula.text = insertion.formula(formula.text or "", None)
        elif re.fullmatch(r".*/pivotCacheDefinition[^/]*\.xml", part_name):
            for source in package.tree(part_name).iter("{*}worksheetSource"):
                if source.get("sheet") == sheet.name and (area := source.get("ref")):
                    source.set("ref", insertion.areas(area))
    for part_name in package.related(sheet.part, "table", "drawing", "comments", "threadedComment").values():
        _move_within(package.tree(part_name), insertion, sheet.name)
    for part_name in package.related(sheet.part, "vmlDrawing").values():
        package.replace(part_name, _moved_notes(package.content(part_name), insertion))
    _insert(sheet, room, count)
    if any(re.search(r"\b(INDIRECT|OFFSET)\(", formula) for formula in formulas):
        yield Text(
            "Rows were inserted, and a range that INDIRECT or OFFSET works out does not grow by itself. "
            "Check those formulas.",
            "已插入新行，但 INDIRECT 或 OFFSET 算出的区域不会自动扩大，请检查这些公式。",
        )


def _is_filled_down(cell: Element, room: Room) -> bool:
    """Whether a formula is one of a column of them in the table, and not a figure that stands beside it."""
    row, column = place_of(cell)
    return room.first <= row <= room.last and (column in room.width or works_on_its_row(cell, row))


def _move_within(part: Element, insertion: Insertion, home: str) -> None:
    for element in part.iter("{*}*"):
        name = name_of(element)
        if name in _RULES and element.text:
            element.text = insertion.formula(element.text, home, is_per_row=home == insertion.sheet and name != "f")
        if location := element.get("location"):
            element.set("location", insertion.formula(location, home, is_per_row=True))
        if home != insertion.sheet:
            continue
        for key in ("ref", "sqref"):
            if (area := element.get(key)) and name != "selection":
                element.set(key, insertion.areas(area, grows=name in _GROWING))
        if name == "sqref":
            element.text = insertion.areas(
                element.text or "", grows=next(element.iterancestors("{*}sparkline"), None) is None
            )
        elif name == "brk" and next(element.iterancestors("{*}rowBreaks"), None) is not None:
            element.set("id", str(insertion.row(int(element.get("id", 0)))))
        elif name == "from" and int(element.findtext("{*}row") or 0) >= insertion.last:
            # A picture or a chart moves with its top edge, and keeps its size. These rows count from 0.
            for corner in (element, *element.itersiblings("{*}to")):
                for row in corner.iterfind("{*}row"):
                    row.text = str(int(row.text or 0) + insertion.count)


def _moved_notes(drawing: bytes, insertion: Insertion) -> bytes:
    """The boxes of notes and old controls, in a format that is often not well-formed XML."""

    def box(found: re.Match[bytes]) -> bytes:
        numbers = list(map(int, found[2].split(b",")))
        for at in (2, 6) if numbers[2] >= insertion.last else ():
            numbers[at] += insertion.count
        return found[1] + ", ".join(map(str, numbers)).encode()

    drawing = re.sub(rb"(<\w+:Anchor>)((?:\s*\d+\s*,){7}\s*\d+)", box, drawing)
    return re.sub(
        rb"(<\w+:Row>)(\d+)", lambda found: found[1] + b"%d" % (insertion.row(int(found[2]) + 1) - 1), drawing
    )


def _renumber(row: Element, number: int) -> None:
    row.set("r", str(number))
    for cell in row.iterfind("{*}c"):
        cell.set("r", cell.get("r", "").rstrip("0123456789") + str(number))


def _insert(sheet: Sheet, room: Room, count: int) -> None:
    last = room.last
    for number, row in sheet.rows.items():
        if number > last:
            _renumber(row, number + count)
    sheet.index()
    if last < room.first:
        return
    model, cells, above = (
        deepcopy(sheet.row(last)),
        sheet.cells(last),
        sheet.cells(last - 1) if last > room.first else {},
    )
    steps = {}
    for cell in list(model.iterfind("{*}c")):
        column = place_of(cell)[1]
        text, before = sheet.constant(cell), sheet.constant(above.get(column))
        if column not in room.width and not works_on_its_row(cell, last):
            remove(cell)
        elif (
            column not in room.columns
            and text.isdecimal()
            and cell.get("t", "n") == "n"
            and int(text) == last - room.first + 1
        ):
            steps[column] = int(text)
        elif column in room.columns or text != before or not text or last < room.top:
            clear(cell, keeps_formula=column not in room.columns)
    previous = sheet.row(last)
    for offset in range(1, count + 1):
        previous.addnext(row := deepcopy(model))
        _renumber(previous := row, last + offset)
        for cell in row.iterfind("{*}c"):
            column = place_of(cell)[1]
            if column in steps:
                sheet.put(cell, steps[column] + offset)
            for formula in cell.iterfind("{*}f"):
                formula.text = copied_formula(formula.text or "", cells[column].get("r", ""), cell.get("r", ""))
                if formula.get("ref"):
                    formula.set("ref", cell.get("r", ""))
    _merge_like(sheet, last, count)
    sheet.index()
    _keep_bands(sheet, room, count)


def _merge_like(sheet: Sheet, last: int, count: int) -> None:
    for group in sheet.root.iterfind("{*}mergeCells"):
        for merged in list(group):
            area = Area.parse(merged.get("ref", ""))
            if area.right and (area.top + 1, area.bottom) == (last, last):
                for row in range(last, last + count):
                    group.append(added := deepcopy(merged))
                    added.set("ref", f"{address(row, area.left)}:{address(row, area.right - 1)}")
        group.set("count", str(len(group)))


def _keep_bands(sheet: Sheet, room: Room, count: int) -> None:
    """Stripes go on alternating, and a heavier line under the last row stays under the last."""
    if room.last - 1 <= room.top:
        return
    rows = (room.last - 2 if room.last - 2 > room.top else room.last - 1, room.last - 1)
    bands = [{column: cell.get("s") for column, cell in sheet.cells(row).items()} for row in rows]
    for offset in range(count):
        for column, cell in sheet.cells(room.last + offset).items():
            if column in room.width and (style := bands[offset % 2].get(column)):
                cell.set("s", style)
