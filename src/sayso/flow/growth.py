"""Which templates cannot give much more than they are given. Only those are filled in Sayso's own process."""

import math
import re
from functools import lru_cache
from typing import Any

from sayso.flow.effort import NeedsProcess
from sayso.flow.tags import cut

_MOST_GROWTH = 100
_LONGEST_WITH_LOOP = 5000
_STATEMENTS = frozenset({"if", "elif", "else", "endif", "for", "endfor"})
_KEYWORDS = frozenset({"and", "or", "not", "in", "if", "elif", "else"})
_ADD_NOTHING = re.compile(
    "abs|attr|bool|capital_amount|capitalize|count|d|date|default|dict|dictsort|endswith|find|first|float|get|groupby|"
    "int|items|keys|last|length|lines|list|lower|lstrip|max|min|money|number|reject|rejectattr|reverse|round|rstrip|"
    "safe|select|selectattr|sort|split|splitlines|startswith|strip|sum|title|total|trim|unique|upper|values|大写"
)
_ESCAPE = frozenset({"e", "escape", "string", "tojson", "urlencode"})


def factor(value: Any) -> Any:
    """Stands at each side of `*`, which repeats a text or a list."""
    if not isinstance(value, int | float):
        raise NeedsProcess
    return value


@lru_cache(maxsize=50_000)
def tamed(source: str) -> str | None:
    """The template with its products checked, or None if it has no bound."""
    pieces, text, most, carried = list(cut(source)), "", 1.0, 1.0
    for at, piece in enumerate(pieces):
        if isinstance(piece, str):
            text += piece
            continue
        words = [token.strip() for token in piece]
        statement = words[0] if words and str(pieces[at - 1]).rstrip("-+").endswith("{%") else "if"
        if statement not in _STATEMENTS or (statement == "for" and len(source) > _LONGEST_WITH_LOOP):
            return None
        growth = math.prod(_growth(words, each) for each in range(len(words))) * (1 + sum(map(words.count, "~+,")))
        # What a loop's variable holds may grow again inside the loop.
        most, carried = (most, carried * growth) if statement == "for" else (max(most, growth), carried)
        text += _with_factors(piece, words)
    return text if most * carried <= _MOST_GROWTH else None


def _growth(words: list[str], at: int) -> float:
    """How many times its input the filter or call here may give."""
    word, before, after = words[at], words[at - 1] if at else "", words[at + 1 : at + 7]
    if word == "*":
        # The tokens of 1e-5 do not show where it ends.
        return math.inf if before in ("(", ",") or any(re.fullmatch(r"\d+[eE]", each) for each in words) else 1
    is_called = before == "|" or (after[:1] == ["("] and word.isidentifier() and word not in _KEYWORDS)
    if not is_called or before == "is" or _ADD_NOTHING.fullmatch(word):
        return 1
    if word in _ESCAPE and after[:1] != ["("]:
        return 4
    if word == "join" and before == "|" and after[:1] != ["("]:
        return 1
    # Each text is spelt T, and a number below 1,000 N.
    form = "".join("T" if _is_text(each) else "N" if re.fullmatch(r"\d{1,3}", each) else each for each in after)
    if word == "join" and before == "|" and form.startswith("(T)"):
        return len(after[1]) - 1
    if word == "replace" and form.startswith("(T,T)"):
        return len(after[3]) - 1
    if word == "format" and at > 1 and _is_text(words[at - 2]) and not re.search(r"\d{3}|\*|\{", words[at - 2]):
        return 1 + words[at - 2].count("%")
    is_bounded = (word == "map" and form.startswith("(attribute=T)")) or (
        word == "range" and form.startswith(("(N)", "(N,N)"))
    )
    return 1 if is_bounded else math.inf


def _is_text(word: str) -> bool:
    return word.startswith(("'", '"'))


def _with_factors(tokens: list[str], words: list[str]) -> str:
    ends = set()
    for at, word in enumerate(words):
        if word == "*" and "*" not in words[at - 1 : at] + words[at + 1 : at + 2]:
            ends |= {at - 1, _end_of_operand(words, at + 1)}
    return "".join(token + "|__factor" * (at in ends) for at, token in enumerate(tokens))


def _end_of_operand(words: list[str], start: int) -> int:
    depth, wants_word = 0, True
    for at, word in enumerate(words[start:], start):
        if depth or word in ("(", "[", "{"):
            depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
            wants_word = False
        elif wants_word or word in (".", "|"):
            wants_word = word in (".", "|", "-", "+")
        elif not _is_text(word):
            return at - 1
    return len(words) - 1
