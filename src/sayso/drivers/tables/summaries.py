"""Table steps that sum rows up: group, pivot, and comparison with an earlier period."""

from collections.abc import Sequence
from typing import NamedTuple

from sayso.drivers.tables.operands import Operands, period_label
from sayso.drivers.tables.session import literal, quoted
from sayso.errors import StepError
from sayso.flow.cells import unique
from sayso.flow.values import Table
from sayso.text import Text

MAX_PIVOT_COLUMNS = 500
_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_FULL_WIDTH = "".join(map(chr, range(0xFF01, 0xFF5F)))


class Measure(NamedTuple):
    function: str
    column: str | None
    name: str


def _named(values: Sequence[str], names: Sequence[str]) -> str:
    return ", ".join(f"{value} AS {quoted(name)}" for value, name in zip(values, unique(names), strict=True))


def _keys(it: Operands, by: Sequence[str], period: str | None) -> list[str]:
    for name in by:
        it.heed(name)
    dated = [name for name in by if it.kind(name) in ("date", "datetime")] or by[-1:]
    return [period_label(it.moment(name), period) if period and name in dated else quoted(name) for name in by]


def _grouping(count: int) -> str:
    positions = ", ".join(str(position + 1) for position in range(count))
    return f"GROUP BY {positions} ORDER BY {positions}" if count else ""


def _save_groups(it: Operands, query: str, by: Sequence[str]) -> Table:
    """Groups that look alike stay apart, as the codes 15056bl and 15056BL may be two things, but are pointed out."""
    groups = it.session.save(query)
    for name, kind in zip(groups.columns[: len(by)], groups.types, strict=False):
        if kind != "text":
            continue
        narrow = f"translate(nfc_normalize(label), {literal(_FULL_WIDTH)}, {literal(_ASCII)})"
        for one, other in it.session.fetch(
            f"SELECT min(label), max(label) FROM (SELECT DISTINCT {quoted(name)} AS label "
            f"FROM {it.session.source(groups)}) GROUP BY trim(lower({narrow}), ' .。') "
            "HAVING count(*) > 1 ORDER BY 1 LIMIT 1"
        ):
            message = Text(
                f'In "{name}", "{one[:80]}" and "{other[:80]}" are counted apart. '
                "If they are the same, spell them alike and run again.",
                f"“{name}”列中的“{one[:80]}”和“{other[:80]}”是分开统计的。如果指的是同一个，请统一写法后重新运行。",
            )
            it.session.warn("NOTICE", message)
    return groups


def grouped(it: Operands, by: Sequence[str], period: str | None, measures: Sequence[Measure]) -> Table:
    values = [it.aggregate(function, column) for function, column, _ in measures]
    values = [
        f"coalesce({value}, 0)" if m.function == "sum" else value for value, m in zip(values, measures, strict=True)
    ]
    selected = _named([*_keys(it, by, period), *values], [*by, *(measure.name for measure in measures)])
    return _save_groups(it, f"SELECT {selected} FROM {it.source} {_grouping(len(by))}", by)


def pivoted(it: Operands, by: Sequence[str], across: str, period: str | None, measure: Measure) -> Table:
    for name in [*by, across]:
        it.heed(name)
    key = period_label(it.moment(across), period) if period else it.cell(across)
    label = f"{key}::VARCHAR" if period else it.text(across)
    headings = [
        heading
        for (heading,) in it.session.fetch(
            f"SELECT {label} FROM {it.source} GROUP BY 1 ORDER BY min({key}) LIMIT {MAX_PIVOT_COLUMNS + 1}"
        )
    ]
    if len(headings) > MAX_PIVOT_COLUMNS:
        message = Text(
            f'"{across}" has more than {MAX_PIVOT_COLUMNS} values, too many to be columns. '
            'Swap it with "by", filter first, or for dates set "period".',
            f"“{across}”列的取值超过 {MAX_PIVOT_COLUMNS} 个，不能全部作为列。"
            "请与“by”对调、先筛选，或为日期设置“period”。",
        )
        raise StepError("TOO_LARGE", message)
    keys = [f"k{position}" for position in range(len(by))]
    cells = _named([*map(it.cell, by), label, it.aggregate(measure.function, measure.column)], [*keys, "heading", "v"])
    values = [f"any_value(v) FILTER (heading {'IS NULL' if h is None else f'= {literal(h)}'})" for h in headings]
    selected = _named([*keys, *values], [*by, *(heading or "(empty)" for heading in headings)])
    totals = f"SELECT {cells} FROM {it.source} {_grouping(len(by) + 1)}"
    return _save_groups(it, f"SELECT {selected} FROM ({totals}) {_grouping(len(by))}", by)


def compared(it: Operands, by: Sequence[str], date_column: str, period: str, against: str, measure: Measure) -> Table:
    """Periods are matched by the calendar, so a gap never makes March the month after January."""
    for name in [*by, date_column]:
        it.heed(name)
    keys = [f"k{position}" for position in range(len(by))]
    start = f"date_trunc('{period}', {it.moment(date_column)})::DATE"
    cells = _named([*map(it.cell, by), start, it.aggregate(measure.function, measure.column)], [*keys, "start", "v"])
    if against == "previous_year" and period == "week":
        earlier = "isoyear(b.start) = isoyear(a.start) - 1 AND week(b.start) = week(a.start)"
    else:
        earlier = f"b.start = (a.start - INTERVAL '1 {'year' if against == 'previous_year' else period}')::DATE"
    selected = _named(
        [
            *(f"a.{key}" for key in keys),
            period_label("a.start", period),
            "a.v",
            "b.v",
            "a.v - b.v",
            "round(100 * (a.v - b.v) / nullif(abs(b.v), 0), 2)",
        ],
        [*by, "period", measure.name, "previous", "change", "change_percent"],
    )
    same = "".join(f" AND a.{key} IS NOT DISTINCT FROM b.{key}" for key in keys)
    query = (
        f"WITH totals AS (SELECT {cells} FROM {it.source} {_grouping(len(by) + 1)}) SELECT {selected} "
        f"FROM totals a LEFT JOIN totals b ON {earlier}{same} ORDER BY {''.join(f'a.{key}, ' for key in keys)}a.start"
    )
    return _save_groups(it, query, by)
