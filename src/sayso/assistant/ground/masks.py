"""Functions that hide a part of a cell. A small model can choose one, but cannot count characters."""

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.words import has

_MASKS = {
    "hide_middle": "left(c, (length(c) - n) // 2) || repeat('*', n) || substr(c, (length(c) - n) // 2 + n + 1)",
    "hide_first": "repeat('*', n) || substr(c, n + 1)",
    "hide_last": "left(c, greatest(length(c) - n, 0)) || repeat('*', n)",
    "show_only_first": "left(c, n) || repeat('*', length(c) - n)",
    "show_only_last": "repeat('*', length(c) - n) || right(c, n)",
}
HINT = f"-- To mask n characters of a column, use one of {', '.join(f'{name}(column, n)' for name in _MASKS)}\n"
_SHOWN = (
    r"\b(?:(?:show|keep|leav|display|reveal)\w*(?: (?:only|just))?|all but|except(?: for)?)(?: the| its)? {0}\b"
    r"|\b{0}\b[^.;,]* (?:visible|shown?|showing)\b|(?:[留露]|显示|展示|除了?)出?{1}"
)
_ENDS = {
    "show_only_first": _SHOWN.format("first", "(?:前|第一)"),
    "show_only_last": _SHOWN.format("last", "(?:最?后|末)"),
}
_COUNT = r"(?:\d+|one|two|three|four|five|six|seven|eight|digit|letter|character|and)\b"
_COUNTED_ENDS = (rf"\bfirst {_COUNT}|前.位", rf"\blast {_COUNT}|[后末].位")


def shown_end(said: str) -> str | None:
    """The mask that shows one end alone, if the words say so and count nothing at the other end."""
    shown = [name for name, cue in _ENDS.items() if has(cue, said)]
    return shown[0] if len(shown) == 1 and not all(has(end, said) for end in _COUNTED_ENDS) else None


def expand(tree: exp.Expr, said: str) -> None:
    """A small model hides the very end that was to show, so the words decide that."""
    calls = [
        each for each in tree.find_all(exp.Anonymous) if each.name.lower() in _MASKS and len(each.expressions) == 2
    ]
    settled = shown_end(said) if len(calls) == 1 else None
    for call in calls:
        cell, count = sorted(call.expressions, key=lambda each: each.is_number)
        given = {"c": exp.cast(cell.copy(), "text"), "n": count}
        masked = sql.expression(_MASKS[settled or call.name.lower()])
        for column in list(masked.find_all(exp.Column)):
            column.replace(given[column.name].copy())
        is_unnamed = isinstance(call.parent, exp.Select) and isinstance(cell, exp.Column)
        call.replace(exp.Alias(this=masked, alias=cell.this.copy()) if is_unnamed else masked)
