"""How a number is shown to a person. Stored values, and those that go to other systems, keep every digit."""

from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

Number = int | float | Decimal
_MOST_PADDED = 6
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def _exact(number: Number) -> Decimal:
    # A double holds 15 digits; what follows is noise such as 0.30000000000000004.
    return Decimal(f"{number:.15g}" if isinstance(number, float) else number).normalize(_WIDE)


def _decimals(number: Decimal) -> int:
    return len(f"{number:f}".partition(".")[2])


def _is_endless(number: Decimal) -> bool:
    """As the result of a division is."""
    return _decimals(number) > 4 and len(number.as_tuple().digits) >= 13


def _rounded(number: Decimal, decimals: int) -> Decimal:
    if number and abs(number) < Decimal(1).scaleb(1 - decimals):
        return number.normalize(Context(prec=3, rounding=ROUND_HALF_UP))
    return number.quantize(Decimal(1).scaleb(-decimals), context=_WIDE)


def is_figure(value: Any) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool) and Decimal(value).is_finite()


def format_for(column: Iterable[Any]) -> Callable[[Number], str]:
    """Whole numbers may be ids or years, and stay bare. Amounts get separators, and the same decimals down a column."""
    numbers = [_exact(each) for each in column if is_figure(each)]
    most = max(map(_decimals, numbers), default=0)
    if not most:
        return lambda number: f"{_exact(number):f}"
    if any(map(_is_endless, numbers)):
        decimals = 4 if all(abs(each) < 1 for each in numbers) else 2
        return lambda number: f"{_rounded(_exact(number), decimals):,f}"
    least = 2 if most > _MOST_PADDED else max(most, 2)
    return lambda number: f"{_exact(number):,.{max(least, _decimals(_exact(number)))}f}"


def shown(number: Number) -> str:
    return format_for([number])(number)


def shown_rows(rows: list[list[Any]], other: Callable[[Any], str]) -> list[list[str]]:
    """`other` writes what is not a number."""
    formats = [format_for(column) for column in zip(*rows, strict=True)]
    return [
        [write(cell) if is_figure(cell) else other(cell) for write, cell in zip(formats, row, strict=True)]
        for row in rows
    ]


def shortened(value: Any) -> Any:
    """The same value, with each endless fraction in it rounded."""
    if isinstance(value, dict):
        return {key: shortened(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [shortened(inner) for inner in value]
    if isinstance(value, float) and is_figure(value) and _is_endless(exact := _exact(value)):
        return float(_rounded(exact, 4 if abs(exact) < 1 else 2))
    return value
