"""A query's values, held to the cells of their columns."""

import re
from collections.abc import Iterator

from rapidfuzz import process
from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.gaps import Gap
from sayso.assistant.ground.names import Origin, origin_of
from sayso.assistant.inspect.samples import is_listed
from sayso.assistant.words import has, key, occurrences, stems, words
from sayso.drivers.tables.session import literal
from sayso.flow.templates import is_template
from sayso.text import Text

_FIGURE = r"-?\d[\d,]*(?:\.\d+)?"
_ORDINAL_ENDING = r"(?<=\d)(?:st|nd|rd|th)\b"
_BY_ALPHABET = r"alphabet|\ba ?(?:-|to) ?z\b|\b(?:sort|order)\w*\b|ascending|descending|字母|排序|排列|顺序|升序|降序"
_BY_PLACE = "For what comes next or before, compare rowid."
_NEAREST_CELLS = 5


def ground_values(tree: exp.Expr, said: str, assumptions: list[Text]) -> Iterator[Gap]:
    for like in list(tree.find_all(exp.Like)):
        like.replace(exp.ILike(**like.args))
    for test in list(tree.find_all(exp.EQ, exp.NEQ, exp.In)):
        column = sql.bare_column(test.this)
        if column is None or (origin := origin_of(column)) is None or origin.column.type != "text":
            continue
        values = test.expressions if isinstance(test, exp.In) else [test.expression]
        written = [sql.constant(each) for each in values]
        if not written or None in written or any(map(is_template, written)):
            continue
        cells = origin.sample.cells([origin.column.name])[origin.column.name]
        meant = {str(value): _cells_meant(str(value), cells, origin, said, assumptions) for value in written}
        yield from (_no_cell(value, cells, origin, said) for value, found in meant.items() if not found)
        spelt = [exp.Literal.string(cell) for value, found in meant.items() for cell in found or [value]]
        if len(spelt) == 1 and not isinstance(test, exp.In):
            test.replace(type(test)(this=column, expression=spelt[0]))
        else:
            among = exp.In(this=column, expressions=spelt)
            test.replace(exp.Not(this=among) if isinstance(test, exp.NEQ) else among)


def _cells_meant(value: str, cells: list[str], origin: Origin, said: str, assumptions: list[Text]) -> list[str]:
    if alike := [cell for cell in cells if cell.strip().casefold() == value.strip().casefold()]:
        return alike
    # Punctuation tells figures apart, as in 1.5 and 15.
    if not has(r"\d", value) and key(value) and (alike := [cell for cell in cells if key(cell) == key(value)]):
        return alike
    holding = [cell for cell in cells if occurrences(stems(value), words(cell))]
    if len(holding) == 1 and occurrences(stems(value), words(said)):
        column = origin.column.name
        assumptions.append(
            Text(f'"{value}" is taken as {column} "{holding[0]}".', f"“{value}”按 {column}“{holding[0]}”处理。")
        )
        return holding
    return []


def _no_cell(value: str, cells: list[str], origin: Origin, said: str) -> Gap:
    sample, column = origin.sample, origin.column.name
    plain, nearest = sample.plain(column), [cell for cell, *_ in process.extract(value, cells, limit=_NEAREST_CELLS)]
    others = sample.cells([each.name for each in sample.columns.values()], f"^{re.escape(value.lower())}$")
    if holder := next((name for name, found in others.items() if found), None):
        remedy = f"It is a value of {sample.plain(holder)}."
    elif any(value.casefold() in cell.casefold() for cell in cells):
        remedy = f"Some cells contain it, so use {plain} LIKE {literal(f'%{value}%')}."
    elif is_listed(origin.column):
        remedy = f"In its place, take the one that means the same: {', '.join(literal(cell[:40]) for cell in cells)}."
    else:
        remedy = f"Its nearest cells are {', '.join(literal(cell[:40]) for cell in nearest)}."
    listed, is_said = ", ".join(cell[:40] for cell in nearest), bool(occurrences(stems(value), words(said)))
    asked = Text(f'No row has {column} "{value}"; it holds {listed}.', f"{column} 中没有“{value}”，只有 {listed} 等。")
    asked += (
        Text(f'What counts as "{value}"?', f"怎样才算“{value}”？")
        if is_said
        else Text("Which is meant?", "指的是哪个？")
    )
    return Gap(asked, f"No row has {plain} = {literal(value)}. {remedy}", term=value if is_said else None)


def ground_figures(tree: exp.Expr, said: str, assumptions: list[Text]) -> Iterator[Gap]:
    """Text that is added up, compared or ranked would otherwise put 9 after 10."""
    for column in list(tree.find_all(exp.Column)):
        if (origin := origin_of(column)) is None or origin.column.type != "text" or not (use := _use_of(column)):
            continue
        name, cells = origin.column.name, origin.sample.cells([origin.column.name])[origin.column.name]
        figures = [cell for cell in cells if has(r"\d", cell)]
        units = {re.sub(rf"{_FIGURE}|[\s*†~]", "", re.sub(_ORDINAL_ENDING, "", cell), count=0) for cell in figures}
        is_one_figure = all(len(re.findall(_FIGURE, cell)) == 1 for cell in figures)
        if figures and is_one_figure and len(units - {""}) <= 1 and not _has_decimal_commas(figures):
            if words_only := [cell for cell in cells if cell not in figures][:3]:
                listed = ", ".join(words_only)
                assumptions.append(
                    Text(
                        f"Cells of {name} with no figure ({listed}) count as empty.",
                        f"{name} 中没有数字的单元格（{listed}）按空值处理。",
                    )
                )
            target = column.parent if isinstance(column.parent, exp.Cast) else column
            figure = sql.expression(f"TRY_CAST(replace(regexp_extract(cell, '{_FIGURE}'), ',', '') AS DOUBLE)")
            next(figure.find_all(exp.Column)).replace(column.copy())
            figure.meta["figure_of"] = name
            target.replace(figure)
        elif use == "figure" or not (_sorts_as_text(cells) or has(_BY_ALPHABET, said)):
            examples = ", ".join(literal(cell[:30]) for cell in (figures or cells)[:3])
            cause = Text(
                f"{name} holds text such as {examples}, which I cannot rank or add up safely.",
                f"{name} 中是 {examples} 这样的文本，无法可靠地比较或求和。",
            )
            yield Gap(
                cause,
                f"{origin.sample.plain(name)} is text such as {examples}, and "
                f"not a number. {_BY_PLACE * (use == 'order')}",
            )


def _has_decimal_commas(cells: list[str]) -> bool:
    return any(has(r"\d,(?!\d{3}(?!\d))\d", cell) for cell in cells)


def _sorts_as_text(cells: list[str]) -> bool:
    """Times such as 1:07.33 do, if all are written alike."""
    shapes = {re.sub(r"\d", "0", cell) for cell in cells}
    return len(shapes) == 1 and has(r"^(?:[0:.]+|0000[-/].*)$", shapes.pop())


def _use_of(column: exp.Column) -> str | None:
    parent = column.parent
    if isinstance(parent, exp.Cast):
        return "figure" if parent.to.is_type(*exp.DataType.NUMERIC_TYPES) else None
    if isinstance(parent, exp.Sum | exp.Avg | exp.Median | exp.Add | exp.Sub | exp.Mul | exp.Div):
        return "figure"
    if isinstance(parent, exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between | exp.Max | exp.Min):
        return "figure" if any(each.is_number for each in parent.iter_expressions()) else "order"
    is_cut = isinstance(parent, exp.Ordered) and (select := column.parent_select) and select.args.get("limit")
    return "order" if is_cut or (isinstance(parent, exp.Ordered) and _is_figures(column)) else None


def _is_figures(column: exp.Column) -> bool:
    origin = origin_of(column)
    return bool(origin and all(has(rf"^\W*{_FIGURE}\W*$", cell) for cell in origin.column.values))
