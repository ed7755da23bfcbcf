"""Where MiniJinja's rounding and ordering would give a wrong figure. Exported scripts hold a copy of this file."""

import operator
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import lru_cache, partial
from typing import Any

import minijinja

from sayso.flow.tags import cut

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TEST_NAMES = {"lt": "<", "lessthan": "<", "le": "<=", "gt": ">", "greaterthan": ">", "ge": ">="}
_LOOSER_THAN_ORDER = {"and", "or", "not", "if", "elif", "else", "in", "recursive", ",", ":", "=", "==", "!="}
_NUMBER_TEXT = re.compile(r"\s*[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?\s*")


class NoOrder(TypeError):
    """Holds two values of which neither is the greater."""


class AbsentOperand(LookupError):
    """Holds the words of an operand that is undefined."""


def rounded(number: Any, precision: int = 0, method: str = "common") -> int | float:
    """As on an invoice. MiniJinja's own rounds 2.5 to 2, and 2.675 to 2.67."""
    if not isinstance(number, int | float):
        raise TypeError("only a number can be rounded")
    rounding = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}[method]
    exact = Decimal(f"{number:.15g}" if isinstance(number, float) else number).scaleb(precision)
    exact = exact.to_integral_value(rounding).scaleb(-precision)
    return float(exact) if precision > 0 and isinstance(number, float) else int(exact)


def _as_number(value: Any) -> Decimal | None:
    if isinstance(value, int):
        return Decimal(value)
    is_number = isinstance(value, float | Decimal) or (isinstance(value, str) and _NUMBER_TEXT.fullmatch(value))
    return Decimal(str(value)) if is_number else None


def _is_ordered(sign: str, left: Any, right: Any) -> bool:
    """MiniJinja's own orders by type first, so that "5" is above 10 and null is below it."""
    for side in (left, right):
        if isinstance(side, AbsentOperand):
            raise side
    if left is None or right is None:
        return False
    if (first := _as_number(left)) is not None and (second := _as_number(right)) is not None:
        return bool(_ORDERS[sign](first, second))
    if isinstance(left, str) and isinstance(right, str):
        return bool(_ORDERS[sign](left, right))
    if left == "" or right == "":
        return False
    raise NoOrder(left, right)


def _are_ordered(*chain: Any) -> bool:
    return all(_is_ordered(chain[at], chain[at - 1], chain[at + 1]) for at in range(1, len(chain), 2))


def mend_operators(environment: minijinja.Environment) -> None:
    environment.add_filter("round", rounded)
    environment.add_global("__ordered", _are_ordered)
    environment.add_global("__absent", AbsentOperand)
    for name in [*_ORDERS, *_TEST_NAMES]:
        environment.add_test(name, partial(_is_ordered, _TEST_NAMES.get(name, name)))


@lru_cache(maxsize=50_000)
def with_own_order(source: str) -> str:
    """MiniJinja's operators cannot be replaced, so each `a < b` becomes a call."""
    if "<" not in source and ">" not in source:
        return source
    return "".join(piece if isinstance(piece, str) else _calls_for_signs(piece) for piece in cut(source))


def _calls_for_signs(tokens: list[str]) -> str:
    # For each open bracket: the text that is settled, and then the operands and signs of the current comparison.
    levels, before = [["", ""]], ""
    for token in tokens:
        word = token.strip()
        is_name = before in (".", "|", "is")
        if word in ("(", "[", "{"):
            levels.append([token, ""])
        elif word in (")", "]", "}") and levels[1:]:
            inner = _settled(levels.pop())
            levels[-1][-1] += inner + token
        elif word in _ORDERS:
            levels[-1] += [word, ""]
        elif word in _LOOSER_THAN_ORDER and not is_name:
            levels[-1] = [_settled(levels[-1]) + token, ""]
        else:
            levels[-1][-1] += token
        before = "is" if (before, word) == ("is", "not") else word
    return "".join(map(_settled, levels))


def _settled(level: list[str]) -> str:
    settled, *chain = level
    if len(chain) == 1:
        return settled + chain[0]
    # A function is given null for what is undefined, so that is marked first.
    arguments = (
        repr(part) if at % 2 else f"({part})|default(__absent({_name(part)!r}))" for at, part in enumerate(chain)
    )
    return f"{settled} __ordered({', '.join(arguments)})"


def _name(operand: str) -> str:
    return re.sub(r"[^\w.\[\]-]", "", operand)[:60]
