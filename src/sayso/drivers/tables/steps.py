"""Table steps that keep rows as rows: filter, compute, sort, join, de-duplicate, pick and append."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sayso.drivers.tables.merging import Aliases, common_names, incomplete_columns, one_of
from sayso.drivers.tables.operands import Operands, moment_value, number_value, period_label, text_of
from sayso.drivers.tables.query import save_untrusted
from sayso.drivers.tables.session import Session, literal, quoted
from sayso.errors import StepError
from sayso.flow.cells import unique
from sayso.flow.values import Table
from sayso.text import Text

_POSITION = '" position"'
_OPPOSITES = {
    "not_equals": "equals",
    "not_contains": "contains",
    "not_starts_with": "starts_with",
    "none_of": "one_of",
    "not_empty": "is_empty",
}
_COMPARISONS = {"equals": "=", "greater_than": ">", "at_least": ">=", "less_than": "<", "at_most": "<="}
_ARITHMETIC = {"add": "+", "subtract": "-", "multiply": "*"}


def _numbered(source: str) -> str:
    return f"(SELECT *, row_number() OVER () AS {_POSITION} FROM {source})"


def filtered(it: Operands, conditions: Sequence[tuple[str, str, Any]], match: str) -> Table:
    tests = (" AND " if match == "all" else " OR ").join(f"({_test(it, *condition)})" for condition in conditions)
    return it.session.save(f"FROM {it.source} WHERE {tests}")


def _test(it: Operands, column: str, operator: str, value: Any) -> str:
    kind, cell = it.kind(column), quoted(column)
    if operator in _OPPOSITES:
        # An empty cell is not "France", so the two filters together give every row.
        return f"NOT coalesce({_test(it, column, _OPPOSITES[operator], value)}, false)"
    if operator == "one_of":
        options = value if isinstance(value, list) else re.split("[,，、]", text_of(value))
        if kind in ("text", "number") and (options := [option for option in options if option not in (None, "")]):
            left, listed = (
                (cell, map(number_value, options)) if kind == "number" else (_folded(it, column), map(_fold, options))
            )
            return f"{left} IN ({', '.join(listed)})"
        return " OR ".join(f"({_test(it, column, 'equals', option)})" for option in options) or "false"
    if operator == "is_empty" or (operator == "equals" and value in (None, "")):
        return f"coalesce(trim({it.text(column)}), '') = ''"
    if value is None or isinstance(value, list | dict):
        raise StepError("BAD_PROP", Text('Give one "value" to compare with.', "请在“value”中填写一个用于比较的值。"))
    if operator not in _COMPARISONS:
        return f"{operator}(lower({it.text(column)}), lower({literal(text_of(value))}))"
    sign = _COMPARISONS[operator]
    if kind == "empty":
        return "false"
    if kind in ("date", "datetime"):
        # A day stands for all of its moments, and a month for all of its days.
        start, end = (f"TIMESTAMP '{moment}'" for moment in moment_value(value))
        bounds = {"=": f">= {start} AND {cell} < {end}", ">": f">= {end}", "<=": f"< {end}"}
        return f"{cell} {bounds.get(sign, f'{sign} {start}')}"
    if kind == "number" or (sign != "=" and re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", text_of(value).strip())):
        return f"{it.number(column)} {sign} {number_value(value)}"
    return f"{_folded(it, column)} {sign} {_fold(value)}"


def _folded(it: Operands, column: str) -> str:
    return f"lower(trim({it.text(column)}))"


def _fold(value: Any) -> str:
    return f"lower({literal(text_of(value).strip())})"


def _with_column(it: Operands, name: str, value: str) -> str:
    if name in it.table.columns:
        return f"SELECT * REPLACE ({value} AS {quoted(name)}) FROM {it.source}"
    return f"SELECT *, {value} AS {quoted(unique([*it.table.columns, name])[-1])} FROM {it.source}"


def with_formula(it: Operands, name: str, formula: str) -> Table:
    """The formula is an SQL expression, in which [Unit Price] names a column and × and ÷ are understood."""

    def translate(token: re.Match[str]) -> str:
        if token[1] is not None:
            return it.cell(token[1])
        return {"×": "*", "÷": "/", "（": "(", "）": ")", "，": ","}.get(token[0], token[0])

    expression = re.sub(r"""'[^']*'|"[^"]*"|\[([^\]]+)\]|[×÷（），]""", translate, formula.strip().removeprefix("="))
    return save_untrusted(it.session, _with_column(it, name, f"({expression}\n)"), (), {"table": it.table}, expression)


def computed(it: Operands, name: str, column: str, operation: str, other: str | None, value: Any) -> Table:
    if operation == "join_text":
        between = literal("" if value is None else text_of(value))
        result = (
            f"concat_ws({between}, {it.text(column)}, {it.text(other)})" if other else f"{it.text(column)} || {between}"
        )
    elif operation == "days_since":
        end = it.moment(other) if other else f"TIMESTAMP '{moment_value(value)[0]}'" if value else "current_date"
        result = f"{end}::DATE - {it.moment(column)}::DATE"
    elif operation == "round":
        result = f"round({it.number(column)}, {number_value(value or 0)}::INTEGER)"
    elif operation in ("year", "quarter", "month", "week", "day"):
        result = period_label(it.moment(column), operation)
    else:
        left = it.number(column)
        is_share = operation == "percent_of" and not other and value is None
        if is_share:
            it.heed(column)
        right = f"sum({left}) OVER ()" if is_share else it.number(other) if other else number_value(value)
        if operation in _ARITHMETIC:
            result = f"{left} {_ARITHMETIC[operation]} {right}"
        else:
            result = (
                f"{left} / nullif({right}, 0)"
                if operation == "divide"
                else f"round(100 * {left} / nullif({right}, 0), 2)"
            )
    it.session.provenance.derive([name], " ".join(map(quoted, filter(None, [column, other]))))
    return it.session.save(_with_column(it, name, result))


def sorted_by(it: Operands, column: str, descending: bool, limit: int | None, per: Sequence[str], ties: bool) -> Table:
    if limit:
        it.heed(column)
    keys = [it.as_float(column), it.text(column)] if it.kind(column) in ("text", "json") else [quoted(column)]
    ranking = ", ".join(f"{key} {'DESC' if descending else 'ASC'} NULLS LAST" for key in keys)
    order = f"{ranking}, {_POSITION}"
    select, groups = f"SELECT * EXCLUDE ({_POSITION}) FROM {_numbered(it.source)}", ", ".join(map(it.cell, per))
    if not (per or ties):
        return it.session.save(f"{select} ORDER BY {order}" + (f" LIMIT {limit}" if limit else ""))
    window = f"{f'PARTITION BY {groups} ' if per else ''}ORDER BY {ranking if ties else order}"
    top = f"QUALIFY rank() OVER ({window}) <= {limit}" if limit else ""
    return it.session.save(f"{select} {top} ORDER BY {f'{groups}, ' if per else ''}{order}")


def deduplicated(it: Operands, columns: Sequence[str], keep: str) -> Table:
    keys, rows = list(map(it.cell, columns or it.table.columns)), _numbered(it.source)
    kept = f"SELECT {'min' if keep == 'first' else 'max'}({_POSITION}) FROM {rows} GROUP BY {', '.join(keys)}"
    return it.session.save(
        f"SELECT * EXCLUDE ({_POSITION}) FROM {rows} WHERE {_POSITION} IN ({kept}) ORDER BY {_POSITION}"
    )


def picked(it: Operands, columns: Sequence[str], rename: Mapping[str, str]) -> Table:
    rename = {it.spelled(old): new for old, new in rename.items()}
    groups: dict[str, list[str]] = {}
    for old in columns or it.table.columns:
        new = rename.get(it.spelled(old)) or old
        groups.setdefault(next((name for name in groups if name.lower() == new.lower()), new), []).append(old)
    sources = {}
    for new, olds in groups.items():
        is_mixed = len({it.kind(old) for old in olds} - {"empty"}) > 1
        sources[new] = {old: it.text(old) if is_mixed else it.cell(old) for old in olds}
    selected, provenance = _merged(it, sources), it.session.provenance
    for olds in (olds for olds in groups.values() if len(olds) > 1):
        # Each of them lacks some files, which the others may fill.
        if not it.session.fetch(
            f"FROM {it.source} WHERE {' AND '.join(f'{it.cell(o)} IS NULL' for o in olds)} LIMIT 1"
        ):
            provenance.caveats = [c for c in provenance.caveats if not (c.columns and any(map(c.bears_on, olds)))]
    provenance.rename(rename)
    return it.session.save(f"SELECT {selected} FROM {it.source}")


def _merged(it: Operands, sources: Mapping[str, Mapping[str, str]]) -> str:
    return ", ".join(f"{one_of(it.session, it.source, name, its)} AS {quoted(name)}" for name, its in sources.items())


def joined(it: Operands, other: Operands, keys: Sequence[tuple[str, str]], keep: str) -> Table:
    if not other.table.columns:
        return it.session.save(f"FROM {it.source} WHERE {keep != 'matching'}")
    keys = [(it.spelled(mine), other.spelled(theirs)) for mine, theirs in keys]
    left_keys, right_keys, shown = [], [], {name: f"a.{quoted(name)}" for name in it.table.columns}
    for position, (mine, theirs) in enumerate(keys):
        kinds = {it.kind(mine), other.kind(theirs)}
        # A code may be a number in one file and text in the other.
        is_alike = kinds <= {"date", "datetime"} or kinds == {"number"}
        left_keys.append(f'{quoted(mine) if is_alike else f"trim({it.text(mine)})"} AS " {position}"')
        right_keys.append(f'{quoted(theirs) if is_alike else f"trim({other.text(theirs)})"} AS " {position}"')
        if keep == "both":
            shown[mine] = f'coalesce(a." {position}", b." {position}")'
    added = [] if keep == "unmatched" else [name for name in other.table.columns if name not in dict(keys).values()]
    values = [*shown.values(), *(f"b.{quoted(name)}" for name in added)]
    selected = ", ".join(
        f"{value} AS {quoted(name)}" for value, name in zip(values, unique([*shown, *added]), strict=True)
    )
    how = {"all": "LEFT", "matching": "INNER", "unmatched": "ANTI", "both": "FULL"}[keep]
    return it.session.save(
        f"SELECT {selected} FROM (SELECT *, {', '.join(left_keys)} FROM {_numbered(it.source)}) a {how} JOIN "
        f"(SELECT *, {', '.join(right_keys)} FROM {_numbered(other.source)}) b ON "
        + " AND ".join(f'a." {position}" = b." {position}"' for position in range(len(keys)))
        + f" ORDER BY a.{_POSITION}"
        + ("" if keep == "unmatched" else f", b.{_POSITION}")
    )


def appended(session: Session, tables: Sequence[Table], aliases: Aliases) -> Table:
    parts = [(number, Operands(session, table)) for number, table in enumerate(tables, 1) if table.columns]
    headers = common_names([it.table.columns for _, it in parts], aliases)
    kinds: dict[str, set[str]] = {}
    for (_, it), header in zip(parts, headers, strict=True):
        for name, kind in zip(header, it.table.types, strict=True):
            kinds.setdefault(name, set()).update({"date" if kind == "datetime" else kind} - {"empty"})
    selects, labelled = [], []
    for (number, it), header in zip(parts, headers, strict=True):
        sources: dict[str, dict[str, str]] = {}
        for old, name in zip(it.table.columns, header, strict=True):
            sources.setdefault(name, {})[old] = it.text(old) if len(kinds[name]) > 1 else quoted(old)
        selects.append(f"SELECT {_merged(it, sources)} FROM {it.source}")
        session.provenance.rename(dict(zip(it.table.columns, header, strict=True)))
        if it.table.count:
            labelled.append((", ".join(session.provenance_of(it.table).files) or f"#{number}", header))
    session.provenance.caveats += incomplete_columns(
        labelled, {name: min(its, default="") for name, its in kinds.items()}
    )
    return session.save(" UNION ALL BY NAME ".join(selects)) if selects else session.save_nothing()
