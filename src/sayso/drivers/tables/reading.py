"""People's files as one stored table."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from sayso.drivers.tables import markup, workbook
from sayso.drivers.tables.dates import is_date
from sayso.drivers.tables.delimited import read_delimited
from sayso.drivers.tables.inference import Conventions, Inference, trimmed
from sayso.drivers.tables.layout import Grid, Layout, stage
from sayso.drivers.tables.merging import Aliases, common_names, incomplete_columns, one_of
from sayso.drivers.tables.numbers import NO_VALUE, is_number
from sayso.drivers.tables.provenance import Caveat, Provenance
from sayso.drivers.tables.session import Session, kind_of, literal, quoted
from sayso.drivers.tables.totals import Aside
from sayso.errors import StepError
from sayso.flow.cells import Area, unique
from sayso.flow.usage import is_used
from sayso.flow.values import Table
from sayso.text import Text

_SHOWN_ROWS = 5
_TRACKED_ROWS = 50
# Below this, keeping every column costs little, and a person can look at them all.
NARROWED_BYTES = 20_000_000

# Gives text that names the columns which are used, or None for all.
Used = Callable[[], str | None]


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
    # A workbook's 15% and 1.10 come as they are shown, for columns that are kept as text.
    as_shown: bool = False
    skip_totals: bool = False
    skip_hidden: bool = False
    source_column: str | None = None
    aliases: Aliases = field(default_factory=dict)


@dataclass
class Reading:
    table: Table
    # What was passed over or assumed.
    notes: list[Text] = field(default_factory=list)
    has_totals_row: bool = False
    # Columns of a large file that no later step uses.
    left_out: Sequence[str] = ()


def read_files(session: Session, paths: Sequence[Path], options: Options, used: Used = lambda: None) -> Reading:
    try:
        return _read(session, paths, options, used, may_be_direct=True)
    except (duckdb.InvalidInputException, duckdb.ConversionException):
        # DuckDB found a large file untidy. The slower parser copes with more, and names the line if it cannot.
        return _read(session, paths, options, used, may_be_direct=False)


def _read(session: Session, paths: Sequence[Path], options: Options, used: Used, may_be_direct: bool) -> Reading:
    grids = [grid for path in paths for grid in _grids(session, path, options, may_be_direct)]
    if not grids:
        return Reading(session.save_nothing())
    names = common_names([unique(grid.header) for grid in grids], options.aliases)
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
    parts = list(zip(grids, names, strict=True))
    raw = " UNION ALL BY NAME ".join(_select(session, grid, its, options) for grid, its in parts)
    unnamed = {name for its in names for name in its if name.lower() not in named}
    headers = [(grid.label, [*its, options.source_column or ""]) for grid, its in parts if grid.has_rows]

    def describe(kinds: Mapping[str, str]) -> None:
        totals = [caveat for grid, its in parts for caveat in _kept_totals(grid, its, options.skip_totals)]
        session.provenance = Provenance([grid.label for grid in grids], [*totals, *incomplete_columns(headers, kinds)])

    table, left_out = None, _unused(grids, names[0], paths[0], options, used)
    if left_out:
        narrow = f"SELECT * EXCLUDE ({', '.join(map(quoted, left_out))}) FROM ({raw})"
        inference = Inference(session, narrow, conventions, unnamed)
        with suppress(StepError):  # it asks for a convention, which another column may settle
            table = inference.store(describe)
    if table is None or inference.has_doubt:
        inference, left_out = Inference(session, raw, conventions, unnamed), []
        table = inference.store(describe)
    for name in options.text_columns if table.columns else ():
        kind_of(table, name)
    notes = [note for grid in grids for note in [*grid.notes, *_left_out(grid, options.skip_totals)]]
    notes += [*inference.notes, *(caveat.message for caveat in session.provenance.caveats)]
    has_totals = not options.skip_totals and any(aside.kind == "total" for grid in grids for aside in grid.asides)
    return Reading(table, notes, has_totals, left_out)


def _unused(grids: Sequence[Grid], names: Sequence[str], path: Path, options: Options, used: Used) -> list[str]:
    if len(grids) > 1 or grids[0].asides or path.stat().st_size <= NARROWED_BYTES or not (words := used()):
        return []
    words += "\n".join(options.text_columns)
    unused = [name for name in dict.fromkeys(names) if not is_used(name, words)]
    # Rows need a column to be counted by.
    return unused if len(unused) < len(set(names)) else []


def _grids(session: Session, path: Path, options: Options, may_be_direct: bool) -> Iterator[Grid]:
    layout = Layout(options.header, Area.parse(options.range) if options.range else None, options.skip_totals)
    if workbook.is_workbook(path):
        yield from _sheets(session, path, options, layout)
    elif markup.is_markup(path):
        yield stage(path.name, iter(markup.markup_rows(path, options.encoding)), session.scratch(), layout)
    elif _is_damaged(path):
        raise workbook.unreadable(path)
    else:
        yield read_delimited(
            path,
            session.scratch(),
            layout,
            encoding=options.encoding,
            delimiter=options.delimiter,
            may_be_direct=may_be_direct,
        )


def _sheets(session: Session, path: Path, options: Options, layout: Layout) -> Iterator[Grid]:
    with workbook.opened(path, options.sheet) as book:
        for saved in book.chosen:
            sheet, looks = workbook.as_seen(path, saved, as_shown=options.as_shown)
            label = f"{path.name}: {sheet.name}" if options.sheet == "*" else path.name
            rows = workbook.rows_of(sheet, looks, options.decimal or ".", options.skip_hidden)
            grid = stage(label, rows, session.scratch(), layout)
            others = ", ".join(name for name in book.visible if name != sheet.name)
            if others and not options.sheet:
                grid.notes.append(
                    Text(
                        f'Read the sheet "{sheet.name}". Set "sheet" for another: {others}.',
                        f"读取的是工作表“{sheet.name}”。如需其他工作表请设置“sheet”：{others}。",
                    )
                )
            grid.notes += workbook.unseen(label, sheet, looks, layout.area, options.skip_hidden)
            yield grid


def _is_damaged(path: Path) -> bool:
    """A file that is named like a workbook may hold CSV, but not just any text."""
    with path.open("rb") as file:
        head = file.read(4096)
    is_named = path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    return head.startswith(b"%PDF") or (is_named and len(re.findall(rb"[,;|\t][^\r\n]*", head)) < 2)


def _select(session: Session, grid: Grid, names: Sequence[str], options: Options) -> str:
    cells = [f"c{position}" for position in range(len(grid.header))]
    sources: dict[str, dict[str, str]] = {}
    for cell, old, name in zip(cells, unique(grid.header), names, strict=True):
        sources.setdefault(name, {})[old] = trimmed(cell) if names.count(name) > 1 else cell
    columns = [f"{one_of(session, grid.source, name, its)} AS {quoted(name)}" for name, its in sources.items()]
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
    return f"SELECT {', '.join(columns)} FROM {grid.source} WHERE {' AND '.join(kept)}"


def _shown(asides: Sequence[Aside]) -> str:
    rows = [" ".join(filter(None, aside.cells))[:60] for aside in asides[:_SHOWN_ROWS]]
    return " / ".join(rows) + (f" … ({len(asides):,})" if asides[_SHOWN_ROWS:] else "")


def _left_out(grid: Grid, skip_totals: bool) -> Iterator[Text]:
    label = grid.label
    if rows := _shown(
        [each for each in grid.asides if each.kind == "remark" or (each.kind == "total" and skip_totals)]
    ):
        yield Text(f'Left out of "{label}" as not data: {rows}', f"“{label}”中这些行不是数据，已去掉：{rows}")
    if rows := _shown([each for each in grid.asides if each.differs]):
        yield Text(
            f'In "{label}", a total is not the sum of the rows above it: {rows}. Check for missing or doubled rows.',
            f"“{label}”中的合计与其上方各行之和不符：{rows}。请检查是否有遗漏或重复的行。",
        )


def _kept_totals(grid: Grid, names: Sequence[str], skip_totals: bool) -> Iterator[Caveat]:
    def signs(aside: Aside) -> dict[str, str | None]:
        cells = dict(zip(names, aside.cells, strict=False))
        words = {name: cell for name, cell in cells.items() if cell and cell not in NO_VALUE}
        words = {name: cell for name, cell in words.items() if not is_number(cell) and not is_date(cell)}
        return {name: None for name, cell in cells.items() if not cell} | words

    label = grid.label
    if totals := [each for each in grid.asides if each.kind == "total" and not skip_totals]:
        message = Text(
            f'"{label}" has totals or balances among its rows, and a sum counts them too: {_shown(totals)}. '
            'Set "skip_totals" where the file is read.',
            f"“{label}”中夹有合计或余额行，求和时会重复计入：{_shown(totals)}。请在读取时设置“skip_totals”。",
        )
        yield Caveat("TOTAL_ROW", message, rows=list(map(signs, [*totals[:_TRACKED_ROWS], totals[-1]])))
    if doubtful := [each for each in grid.asides if each.kind == "doubtful"]:
        message = Text(
            f'A row of "{label}" may be a total, and was kept as data: {_shown(doubtful)}. '
            "If it is one, filter it out.",
            f"“{label}”中有的行可能是合计，已按数据保留：{_shown(doubtful)}。如果确是合计，请把它筛掉。",
        )
        yield Caveat("TOTAL_ROW", message, rows=list(map(signs, doubtful[:_TRACKED_ROWS])))
