"""Functions that hide a part of a cell. A small model can choose one, but cannot count characters."""

from sqlglot import exp

from sayso.assistant import sql

_MASKS = {
    "hide_middle": "left(c, (length(c) - n) // 2) || repeat('*', n) || substr(c, (length(c) - n) // 2 + n + 1)",
    "hide_first": "repeat('*', n) || substr(c, n + 1)",
    "hide_last": "left(c, greatest(length(c) - n, 0)) || repeat('*', n)",
    "show_only_last": "repeat('*', length(c) - n) || right(c, n)",
}
HINT = f"-- To mask n characters of a column, use one of {', '.join(f'{name}(column, n)' for name in _MASKS)}\n"


def expand(tree: exp.Expr) -> None:
    for call in list(tree.find_all(exp.Anonymous)):
        if call.name.lower() not in _MASKS or len(call.expressions) != 2:
            continue
        cell, count = call.expressions
        given = {"c": exp.cast(cell.copy(), "text"), "n": count}
        masked = sql.expression(_MASKS[call.name.lower()])
        for column in list(masked.find_all(exp.Column)):
            column.replace(given[column.name].copy())
        is_unnamed = isinstance(call.parent, exp.Select) and isinstance(cell, exp.Column)
        call.replace(exp.Alias(this=masked, alias=cell.this.copy()) if is_unnamed else masked)
