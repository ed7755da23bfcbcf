"""A table's columns and a person's values, as SQL of the type that a step needs."""

import datetime as dt
import re
from decimal import Decimal
from typing import Any

from sayso.drivers.tables import dates, numbers
from sayso.drivers.tables.inference import trimmed
from sayso.drivers.tables.session import Session, kind_of, literal, quoted
from sayso.errors import StepError
from sayso.flow.values import Table
from sayso.text import Text

_LABELS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}


def period_label(moment: str, period: str) -> str:
    """Such as 2026-03 or 2026-Q1, which sort in order of time."""
    if period == "quarter":
        return f"(year({moment}) || '-Q' || quarter({moment}))"
    if period in ("day", "year"):
        return f"{moment}::DATE" if period == "day" else f"year({moment})"
    return f"strftime({moment}, '{_LABELS[period]}')"


def text_of(value: Any) -> str:
    return (
        f"{value:.15g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)
    )


def number_value(value: Any) -> str:
    text = text_of(value).strip()
    if re.fullmatch(r"[-+]?\d+(\.\d+)?([eE][-+]?\d\d?)?", text, re.ASCII):
        return f"({Decimal(text):f})"
    if re.fullmatch(numbers.DURATION, text, re.ASCII):
        return f"({numbers.duration(literal(text))})"
    if written := numbers.numbers_in([text], "."):
        return f"({written.sql(literal(text))})"
    raise StepError("BAD_PROP", Text(f'"{value}" is not a number.', f"“{value}”不是数字。"))


def moment_value(value: Any) -> tuple[dt.datetime, dt.datetime]:
    """When a written moment, day, month or year begins, and when the next one does."""
    text = text_of(value).strip()
    if found := re.fullmatch(r"([12]\d{3})年?(?:[-/.]?(0?[1-9]|1[0-2])月?)?", text):
        year, month = int(found[1]), int(found[2] or 12)
        return dt.datetime(year, int(found[2] or 1), 1), dt.datetime(year + month // 12, month % 12 + 1, 1)
    readings = {moment for order in dates.ORDERS if (moment := dates.parse(text, order))}
    try:
        start = readings.pop() if len(readings) == 1 else dt.datetime.fromisoformat(text).replace(tzinfo=None)
        return start, start + (dt.timedelta(microseconds=1) if ":" in text else dt.timedelta(days=1))
    except (ValueError, OverflowError):
        message = Text(f'Write "{value}" as a date such as 2026-03-01.', f"请把“{value}”写成 2026-03-01 这样的日期。")
        raise StepError("BAD_PROP", message) from None


class Operands:
    def __init__(self, session: Session, table: Table) -> None:
        self.session = session
        self.table = table
        self.source = session.source(table)

    def kind(self, name: str) -> str:
        return kind_of(self.table, name)

    def spelled(self, name: str) -> str:
        self.kind(name)
        return next(column for column in self.table.columns if column.lower() == name.lower())

    def cell(self, name: str) -> str:
        self.kind(name)
        return quoted(name)

    def text(self, name: str) -> str:
        kind, cell = self.kind(name), quoted(name)
        if kind == "number":
            return rf"regexp_replace({cell}::VARCHAR, '\.0*$|(\.\d*[1-9])0+$', '\1')"
        return f"({cell} ->> '$')" if kind == "json" else f"{cell}::VARCHAR"

    def number(self, name: str) -> str:
        """Text is converted, as long as every cell is a number."""
        if (kind := self.kind(name)) == "number":
            return quoted(name)
        if kind in ("empty", "boolean"):
            return f"{quoted(name)}::BIGINT"
        cell = trimmed(self.text(name))
        [(scale, duration)] = self.session.fetch(
            rf"SELECT coalesce(max(length(regexp_extract({cell}, '\.(\d+)', 1))), 0), "
            f"min({cell}) FILTER (regexp_full_match({cell}, '{numbers.DURATION}')) FROM {self.source}"
        )
        if duration:
            message = Text(
                f'"{name}" holds lengths of time, such as {duration}. They count as hours: 7:30 is 7.5.',
                f"“{name}”列是时长（如 {duration}），按小时计算：7:30 即 7.5。",
            )
            self.session.warn("NOTICE", message)
            return self._whole(name, cell, numbers.duration(cell), Text("a length of time", "时长"))
        value = numbers.Numbers(".", scale, 28, False, frozenset(), False).sql(cell)
        return self._whole(name, cell, value, Text("a number", "数字"))

    def moment(self, name: str) -> str:
        if self.kind(name) in ("date", "datetime"):
            return quoted(name)
        cell = trimmed(self.text(name))
        # 20260301, 2026-03 and a spreadsheet's day number 46082 are dates too, once a step asks for one.
        compact = f"try_strptime({cell}, ['%Y%m%d', '%Y-%m', '%Y/%m', '%Y年%m月', '%Y年%m月%d日'])"
        value = (
            rf"CASE WHEN regexp_full_match({cell}, '\d{{6}}') THEN try_strptime({cell}, '%Y%m') "
            rf"WHEN regexp_full_match({cell}, '[2-6]\d{{4}}') THEN DATE '1899-12-30' + {cell}::INTEGER "
            rf"WHEN regexp_matches({cell}, '^\d{{4}}(\D|\d{{4}}$)') "
            f"THEN coalesce(TRY_CAST({cell} AS TIMESTAMP), {compact}) END"
        )
        return self._whole(name, cell, value, Text("a date", "日期"))

    def _whole(self, name: str, cell: str, value: str, wanted: Text) -> str:
        blanks = ", ".join(map(literal, sorted(numbers.NO_VALUE)))
        for (odd,) in self.session.fetch(
            f"SELECT {cell} FROM {self.source} WHERE {cell} NOT IN ({blanks}) AND ({value}) IS NULL LIMIT 1"
        ):
            message = Text(
                f'The column "{name}" holds "{odd[:80]}", which is not {wanted.en}. '
                "Correct it, or filter that row out first.",
                f"“{name}”列中的“{odd[:80]}”不是{wanted.zh}。请更正，或先筛掉该行。",
            )
            raise StepError("BAD_DATA", message)
        return f"({value})"

    def heed(self, name: str | None) -> None:
        """A figure is being taken over this column, or over whole rows."""
        self.session.heed(self.table, lambda caveat: caveat.bears_on(name))

    def aggregate(self, function: str, name: str | None) -> str:
        self.heed(name)
        if name is None:
            return "count(*)"
        if function in ("count", "count_distinct"):
            return f"count({'DISTINCT ' if function == 'count_distinct' else ''}{self.cell(name)})"
        if function in ("min", "max"):
            return f"{function}({self.ordered(name)})"
        number = self.number(name)
        if function == "sum":
            is_float = self.session.describe(f"SELECT {number} AS n FROM {self.source}")["n"] in ("DOUBLE", "FLOAT")
            total = f"{'fsum' if is_float else 'sum'}({number})"
            # Three times twenty minutes is an hour.
            return f"round({total}, 9)" if is_float and self.kind(name) == "text" else total
        return f"avg({number})" if function == "average" else f"median({number}::DOUBLE)"

    def ordered(self, name: str) -> str:
        """For min and max. Numbers that arrived as text would put 9 after 10."""
        if self.kind(name) in ("text", "json"):
            # Times of day, such as 08:30:00, are in order as they are.
            is_number = rf"{self.as_float(name)} NOT NULL AND NOT regexp_matches({self.text(name)}, '^[0-2]\d:')"
            [(has_numbers,)] = self.session.fetch(f"SELECT bool_or({is_number}) FROM {self.source}")
            return self.number(name) if has_numbers else self.text(name)
        return quoted(name)

    def as_float(self, name: str) -> str:
        """The number or the length of time in a text cell that is not a code, or NULL."""
        cell = self.text(name)
        is_plain = rf"regexp_full_match({cell}, '-?(0|[1-9]\d{{0,14}})(\.\d+)?')"
        return f"CASE WHEN {is_plain} THEN {cell}::DOUBLE ELSE {numbers.duration(cell)} END"
