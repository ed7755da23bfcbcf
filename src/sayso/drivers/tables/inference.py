"""Gives columns of text their types.

A guess is made from the first rows, and every cell is held to it while the table is stored. If one
does not fit, the misfits join the sample and the guess is made again. So a tidy file is read once, and
an odd value is never lost, however late it comes.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import duckdb

from sayso.drivers.tables import dates, numbers
from sayso.drivers.tables.numbers import NO_VALUE
from sayso.drivers.tables.session import Session, literal, quoted
from sayso.errors import StepError
from sayso.flow.values import Table
from sayso.text import Text

SPACES = " \t\r\n\u00a0\u3000"

_WIDE, _NARROW = "０１２３４５６７８９．，－／：（）", "0123456789.,-/:()"
_TO_NARROW = str.maketrans(_WIDE, _NARROW)
_SAMPLE_ROWS = 2000
_MISFIT = "a cell does not fit its column"


def trimmed(cell: str) -> str:
    """SQL for a cell without the spaces around it, and NULL if nothing is left."""
    # Trimming is slow, and most cells can be seen to need none.
    edges = [f"prefix({cell}, '{space}')" for space in "\u00a0\u3000"]
    edges += [f"suffix({cell}, '{space}')" for space in "\t\n\u00a0\u3000"]
    return (
        f"CASE WHEN {cell} < '!' OR {' OR '.join(edges)} THEN nullif(trim({cell}, {literal(SPACES)}), '') "
        f"WHEN suffix({cell}, ' ') THEN rtrim({cell}) ELSE {cell} END"
    )


@dataclass(frozen=True)
class Conventions:
    """What the person said about the file, and the decimal mark that is usual in files like it."""

    date_order: str | None = None
    decimal: str | None = None
    text_columns: Collection[str] = ()
    usual_decimal: str | None = "."


@dataclass
class _Column:
    name: str
    seen: dict[str, None] = field(default_factory=dict)
    is_text: bool = False
    # Each way to read all of the values, by decimal mark or order of date parts.
    readings: Mapping[str, numbers.Numbers | dates.Dates] = field(default_factory=dict)

    @property
    def values(self) -> list[str]:
        return [value.translate(_TO_NARROW) for value in self.seen if value not in NO_VALUE]

    def learn(self, cells: Collection[str | None], conventions: Conventions) -> None:
        self.seen |= dict.fromkeys(value for cell in cells if cell and (value := cell.strip(SPACES)))
        self.readings = {}
        if self.is_text or not (values := self.values):
            return
        marks = [conventions.decimal] if conventions.decimal else [".", ","]
        if not any("." in value or "," in value for value in values):
            marks = marks[:1]
        self.readings = {mark: found for mark in marks if (found := numbers.numbers_in(values, mark))}
        if not self.readings:
            orders = [conventions.date_order] if conventions.date_order else dates.ORDERS
            self.readings = {order: days for order in orders if (days := dates.dates_in(values, order))}
        self.is_text = not self.readings and not self.is_boolean

    @property
    def is_boolean(self) -> bool:
        return bool(self.values) and all(value.lower() in ("true", "false") for value in self.values)

    @property
    def kind(self) -> str:
        return "text" if not self.readings else "date" if self.readings.keys() <= set(dates.ORDERS) else "number"

    @property
    def doubt(self) -> str | None:
        """A value that the readings disagree on."""
        if len(self.readings) < 2:
            return None
        if "." in self.readings:
            return next(value for value in self.values if "." in value or "," in value)
        if len(set(self.readings.values())) == 1:
            return None
        return next((v for v in self.values if len({dates.parse(v, order) for order in self.readings}) > 1), None)

    @property
    def evidence(self) -> str | None:
        """The decimal mark or the date order that this column proves."""
        if len(self.readings) != 1:
            return None
        [key] = self.readings
        return key if key in dates.ORDERS or any("." in value or "," in value for value in self.values) else None

    def value(self, key: str | None) -> str:
        """SQL for the typed cell, which is NULL for one that does not fit."""
        cell = quoted(self.name)
        if key is not None:
            reading = self.readings[key]
            tidied = f"translate(trim({cell}, {literal(SPACES)}), '{_WIDE}', '{_NARROW}')"
            return f"coalesce({reading.sql(cell)}, {reading.sql(tidied)})"
        if self.is_boolean:
            return f"CASE lower({trimmed(cell)}) WHEN 'true' THEN true WHEN 'false' THEN false END"
        return "NULL"

    def is_filled(self) -> str:
        blanks = ", ".join(map(literal, sorted(NO_VALUE & self.seen.keys())))
        cell = quoted(self.name)
        return f"{cell} IS NOT NULL AND coalesce({trimmed(cell)}, '') NOT IN ({blanks or literal('')}, '')"

    def text(self) -> str:
        cell = trimmed(quoted(self.name))
        # Exports write ="00123" to keep a spreadsheet from dropping the zeros.
        if any(value.startswith('="') for value in self.seen):
            return f"""nullif(regexp_replace({cell}, '^="([^"]*)"$', '\\1'), '')"""
        return cell


class Inference:
    def __init__(self, session: Session, raw: str, conventions: Conventions, unnamed: Collection[str] = ()) -> None:
        """`raw` is a query that gives text. `unnamed` columns are left out if they are empty."""
        self.session, self.raw, self.conventions, self.unnamed = session, raw, conventions, unnamed
        self.columns = [_Column(name, is_text=name in conventions.text_columns) for name in session.describe(raw)]
        self.notes: list[Text] = []

    @property
    def has_doubt(self) -> bool:
        """Whether some column can be read in two ways, so that the others have a say."""
        return any(column.doubt for column in self.columns)

    def store(self, describe: Callable[[Mapping[str, str]], None]) -> Table:
        """`describe` is told each column's type just before the table is stored."""
        sample = self.session.fetch(f"FROM ({self.raw}) LIMIT {_SAMPLE_ROWS}")
        for position, column in enumerate(self.columns):
            column.learn([row[position] for row in sample], self.conventions)
        while True:
            unsettled = [column for column in self.columns if column.doubt and not self._choice(column)]
            describe(
                {column.name: column.kind for column in self.columns if column.seen or column.name not in self.unnamed}
            )
            if not unsettled and (table := self._try_to_store()):
                self._note_what_was_assumed()
                return table
            if not self._learn_from_misfits():
                raise _ambiguous(unsettled[0])

    def _choice(self, column: _Column) -> str | None:
        if not column.doubt:
            return next(iter(column.readings), None)
        proven = {key for other in self.columns if (key := other.evidence) and key in column.readings}
        # A list such as 1,2 in one column is no reason to take 1.234 for a thousand in another.
        if proven == {","} and self.conventions.usual_decimal and "." in column.doubt:
            return None
        if len(proven) == 1:
            return proven.pop()
        if "." in column.readings:
            return None if proven else self.conventions.usual_decimal
        # Nobody puts the month first between dots.
        first = next(iter(column.readings.values()))
        is_dotted = isinstance(first, dates.Dates) and all(format.startswith("%d.%m.%Y") for format in first.formats)
        return "dmy" if is_dotted else None

    def _shortcuts(self) -> tuple[str, dict[str, str]]:
        """The raw query with a quick cast beside each typed column, and for each the branch that accepts it."""
        casts, branches = [], {}
        for position, column in enumerate(self.columns):
            cell, cast, key = quoted(column.name), f'" {position}"', self._choice(column)
            branches[column.name] = f"WHEN {cell} IS NULL THEN NULL"
            if key and (shortcut := column.readings[key].shortcut(cell, cast)):
                casts.append(f", {shortcut[0]} AS {cast}")
                branches[column.name] = f"WHEN {shortcut[1]} THEN {cast} {branches[column.name]}"
        return f"(SELECT *{''.join(casts)} FROM ({self.raw}))", branches

    def _try_to_store(self) -> Table | None:
        source, branches = self._shortcuts()
        selected, guards = [], []
        for column in self.columns:
            if column.is_text:
                value = column.text()
            elif column.values:
                misfit = f"CASE WHEN {column.is_filled()} THEN error('{_MISFIT}') END"
                value = (
                    f"CASE {branches[column.name]} ELSE coalesce({column.value(self._choice(column))}, {misfit}) END"
                )
            else:
                guards.append(f"CASE WHEN {column.is_filled()} THEN error('{_MISFIT}') ELSE true END")
                if column.name in self.unnamed and not column.seen:
                    continue
                value = column.text() if column.seen else "NULL"
            selected.append(f"{value} AS {quoted(column.name)}")
        if not selected:
            return self.session.save_nothing()
        try:
            return self.session.save(f"SELECT {', '.join(selected)} FROM {source} WHERE {' AND '.join(guards) or 1}")
        except duckdb.InvalidInputException as error:
            if _MISFIT not in str(error):
                raise
            return None

    def _learn_from_misfits(self) -> bool:
        typed = [column for column in self.columns if not column.is_text]
        source, branches = self._shortcuts()
        misfits = []
        for position, column in enumerate(typed):
            # A column in doubt is searched for a value that only some of its readings can take.
            keys = [self._choice(column)] if self._choice(column) or not column.readings else list(column.readings)
            fails = " OR ".join(f"CASE {branches[column.name]} ELSE {column.value(key)} END IS NULL" for key in keys)
            cell = quoted(column.name)
            misfits.append(f"CASE WHEN {fails} THEN CASE WHEN {column.is_filled()} THEN {cell} END END AS m{position}")
        picks = ", ".join(f"[min(m{n}), max(m{n}), arg_max(m{n}, length(m{n}))]" for n in range(len(typed)))
        [found] = self.session.fetch(f"SELECT {picks} FROM (SELECT {', '.join(misfits)} FROM {source})")
        for column, cells in zip(typed, found, strict=True):
            if any(cells):
                column.is_text = all(cell.strip(SPACES) in column.seen for cell in cells)
                column.learn(cells, self.conventions)
        return any(map(any, found))

    def _note_what_was_assumed(self) -> None:
        for column in self.columns:
            name, values = column.name, column.values
            if column.readings and (blanks := ", ".join(sorted(NO_VALUE & column.seen.keys()))):
                self.notes.append(
                    Text(f'In "{name}", {blanks} was read as empty.', f"“{name}”列中的 {blanks} 按空值处理。")
                )
            if column.is_text and name not in self.conventions.text_columns and any(map(_is_typed, values[:2])):
                odd = [value for value in values if not _is_typed(value)]
                if 0 < len(odd) <= max(1, len(values) // 20):
                    self.notes.append(
                        Text(
                            f'"{name}" was read as text, since it holds "{odd[0]}".',
                            f"“{name}”列含有“{odd[0]}”，因此按文本读取。",
                        )
                    )


def _is_typed(value: str) -> bool:
    return numbers.is_number(value) or dates.is_date(value)


def _ambiguous(column: _Column) -> StepError:
    name, value = column.name, column.doubt
    if "." in column.readings:
        message = Text(
            f'In the column "{name}", {value} could have decimals or thousands. Set "decimal" to "." or ",".',
            f"无法确定“{name}”列中 {value} 的分隔符是小数点还是千位符。请把“decimal”设为“.”或“,”。",
        )
        return StepError("AMBIGUOUS_NUMBER", message)
    choices = [f"{order} ({dates.parse(value or '', order):%Y-%m-%d})" for order in column.readings]
    message = Text(
        f'In the column "{name}", the date {value} can be read in more than one way. '
        f'Set "date_order" to {" or ".join(choices)}, or list the column in "text_columns".',
        f"“{name}”列中的日期 {value} 有多种读法。请把“date_order”设为 {' 或 '.join(choices)}，"
        "或把该列加入“text_columns”。",
    )
    return StepError("AMBIGUOUS_DATE", message)
