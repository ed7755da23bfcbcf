"""People's files as one stored table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from sayso.drivers.tables import markup, stored, workbook
from sayso.drivers.tables.delimited import read_delimited
from sayso.drivers.tables.inference import Conventions, Inference, trimmed
from sayso.drivers.tables.layout import Grid, stage
from sayso.drivers.tables.session import Session, kind_of, literal, quoted
from sayso.errors import StepError
from sayso.flow.cells import Area, unique
from sayso.flow.values import Table
from sayso.text import Text

_TOTALS = r"(?i)(合[ 　]*计|总[ 　]*计|小[ 　]*计|合計|總計|汇总|(grand |sub-? ?)?totals?|sum|summe|gesamt) ?[:：]?"


@dataclass(frozen=True)
class Options:
    sheet: str | int | None = None
    range: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    date_order: str | None = None
    decimal: str | None = None
    text_columns: Sequence[str] = ()
    skip_totals: bool = False
    source_column: str | None = None


@dataclass
class Reading:
    table: Table
    # What was passed over or assumed.
    notes: list[Text] = field(default_factory=list)
    has_totals_row: bool = False


def read_files(session: Session, paths: Sequence[Path], options: Options) -> Reading:
    try:
        return _read(session, paths, options, may_be_direct=True)
    except (duckdb.InvalidInputException, duckdb.ConversionException):
        # DuckDB found a large file untidy. The slower parser copes with more, and names the line if it cannot.
        return _read(session, paths, options, may_be_direct=False)


def _read(session: Session, paths: Sequence[Path], options: Options, may_be_direct: bool) -> Reading:
    grids = [grid for path in paths for grid in _grids(session, path, options, may_be_direct)]
    if not grids:
        return Reading(session.save_nothing())
    names = [unique(grid.header) for grid in grids]
    named = {
        name.lower()
        for grid, its in zip(grids, names, strict=True)
        for name, cell in zip(its, grid.header, strict=True)
        if cell
    }
    if options.source_column and options.source_column.lower() in named:
        message = Text(
            f'There is already a column "{options.source_column}". Give "source_column" another name.',
            f"已有名为“{options.source_column}”的列。请给“source_column”换一个名称。",
        )
        raise StepError("BAD_PROP", message)
    conventions = Conventions(
        options.date_order,
        options.decimal,
        [*options.text_columns, options.source_column or ""],
        "." if all(grid.usual_decimal for grid in grids) else None,
    )
    raw = " UNION ALL BY NAME ".join(_select(grid, options) for grid in grids)
    inference = Inference(
        session, raw, conventions, {name for its in names for name in its if name.lower() not in named}
    )
    reading = Reading(table := inference.store(), [note for grid in grids for note in grid.notes] + inference.notes)
    for name in options.text_columns if table.columns else ():
        kind_of(table, name)
    for grid, its in zip(grids, names, strict=True):
        has = {name.lower() for name in [*its, options.source_column or ""]}
        if lacking := ", ".join(name for name in table.columns if name.lower() not in has):
            reading.notes.append(
                Text(f'"{grid.label}" lacks the columns: {lacking}.', f"“{grid.label}”缺少这些列：{lacking}。")
            )
    _look_for_totals(reading)
    return reading


def _grids(session: Session, path: Path, options: Options, may_be_direct: bool) -> Iterator[Grid]:
    area = Area.parse(options.range) if options.range else None
    if workbook.is_workbook(path):
        with workbook.opened(path) as book:
            for sheet in workbook.chosen_sheets(book, options.sheet, path):
                label = f"{path.name}: {sheet.name}" if options.sheet == "*" else path.name
                grid = stage(
                    label, workbook.rows_of(sheet, options.decimal or "."), session.scratch(), options.header, area
                )
                others = ", ".join(name for name in workbook.visible_sheets(book) if name != sheet.name)
                if others and not options.sheet:
                    grid.notes.append(
                        Text(
                            f'Read the sheet "{sheet.name}". Set "sheet" for another: {others}.',
                            f"读取的是工作表“{sheet.name}”。如需其他工作表请设置“sheet”：{others}。",
                        )
                    )
                grid.notes += workbook.unknown_values(path)
                yield grid
        return
    if markup.is_markup(path):
        yield stage(
            path.name, iter(markup.markup_rows(path, options.encoding)), session.scratch(), options.header, area
        )
        return
    if _is_damaged(path):
        raise workbook.unreadable(path)
    yield read_delimited(
        path,
        session.scratch(),
        encoding=options.encoding,
        delimiter=options.delimiter,
        has_header=options.header,
        area=area,
        may_be_direct=may_be_direct,
    )


def _is_damaged(path: Path) -> bool:
    """A file that is named like a workbook may hold CSV, but not just any text."""
    with path.open("rb") as file:
        head = file.read(4096)
    is_named = path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    return head.startswith(b"%PDF") or (is_named and len(re.findall(rb"[,;|\t][^\r\n]*", head)) < 2)


def _select(grid: Grid, options: Options) -> str:
    cells = [f"c{position}" for position in range(len(grid.header))]
    columns = [f"{cell} AS {quoted(name)}" for cell, name in zip(cells, unique(grid.header), strict=True)]
    if options.source_column:
        columns.append(f"{literal(grid.label)} AS {quoted(options.source_column)}")
    first = f"coalesce({', '.join(map(trimmed, cells))})"
    kept = [f"CASE WHEN c0 BETWEEN '!' AND '~' THEN true ELSE {first} IS NOT NULL END"]
    # Exports that were joined, or printed in pages, repeat their header.
    same = [
        f"{cell} IS NOT DISTINCT FROM {literal(name)}" for cell, name in zip(cells, grid.header, strict=True) if name
    ]
    if len(same) > 1:
        kept.append(f"CASE WHEN {' AND '.join(same)} THEN false ELSE true END")
    if options.skip_totals:
        kept.append(f"NOT regexp_full_match({first}, {literal(_TOTALS)})")
    return f"SELECT {', '.join(columns)} FROM {grid.source} WHERE {' AND '.join(kept)}"


def _look_for_totals(reading: Reading) -> None:
    for row in stored.records(reading.table, max(1, reading.table.count - 3)):
        label = next((cell for cell in row if cell is not None), None)
        if isinstance(label, str) and re.fullmatch(_TOTALS, label):
            reading.has_totals_row = True
            reading.notes.append(
                Text(
                    f'The row "{label}" was kept as data, so sums will count it. Set "skip_totals" to leave it out.',
                    f"“{label}”行被当作数据保留，求和时会重复计入。设置“skip_totals”可以去掉它。",
                )
            )
            return
