"""The calculator and the calendar, so that a model computes instead of guessing."""

import ast
import calendar
import datetime as dt
import decimal
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from sayso.errors import StepError
from sayso.text import Text

MAX_EXPRESSION_CHARACTERS = 2000
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"})


def _rounded(number: Decimal, places: Decimal | int = 0) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), decimal.ROUND_HALF_UP)


_OPERATORS: dict[type, Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: lambda a, b: a - b * (a / b).to_integral_value(decimal.ROUND_FLOOR),
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "round": _rounded,
    "abs": abs,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers, Decimal(0)),
    "sqrt": Decimal.sqrt,
}


def calculate(expression: str) -> int | float:
    """In decimal, so 0.1 + 0.2 is 0.3 and a half rounds up, as on an invoice."""
    source = unicodedata.normalize("NFKC", re.sub("([⁰¹²³⁴-⁹]+)", r"^\1", expression)).translate(_SIGNS).strip(" \n=")
    # A % with no number after it is a percentage.
    source = re.sub(r"([\d.]+)\s*%(?!\s*[\d(])", r"(\1/100)", source)

    def value(part: ast.expr) -> Decimal:
        match part:
            case ast.Constant(int() | float()):
                return Decimal(ast.get_source_segment(source, part) or "")
            case ast.BinOp(left, sign, right):
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](value(operand))
            case ast.Call(ast.Name(name), [ast.List(given)] | given, []):
                return _FUNCTIONS[name](*map(value, given))
        raise SyntaxError

    try:
        if len(source) > MAX_EXPRESSION_CHARACTERS:
            raise SyntaxError
        with decimal.localcontext(prec=50, Emax=300):
            result = +value(ast.parse(source, mode="eval").body)
        return int(result) if result == result.to_integral_value() else float(result)
    except ArithmeticError:
        message = Text(
            f"{expression} has no value: it divides by zero, takes the root of a negative number, or is too large.",
            f"{expression} 无法计算：除以零、对负数开方，或结果过大。",
        )
    except (SyntaxError, KeyError, TypeError, ValueError, RecursionError):
        message = Text(
            f"Write up to {MAX_EXPRESSION_CHARACTERS:,} characters of numbers with no thousands separators, "
            "+ - * / % ^, brackets, round, abs, min, max, sum and sqrt.",
            f"算式最多 {MAX_EXPRESSION_CHARACTERS:,} 个字符，只能包含数字（不带千位分隔符）、"
            "+ - * / % ^、括号以及 round、abs、min、max、sum、sqrt。",
        )
    raise StepError("BAD_ARGUMENTS", message)


def date_time(timezone: str, date: str = "", add_days: int = 0, add_months: int = 0, until: str = "") -> dict[str, Any]:
    try:
        zone = ZoneInfo(timezone)
        moment = dt.datetime.fromisoformat(date) if date else dt.datetime.now(zone)
        moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        year, month = divmod(moment.year * 12 + moment.month - 1 + int(add_months), 12)
        day = min(moment.day, calendar.monthrange(year, month + 1)[1])
        moment = moment.replace(year=year, month=month + 1, day=day) + dt.timedelta(days=add_days)
        counted = {"days_until": (dt.datetime.fromisoformat(until).date() - moment.date()).days} if until else {}
    except (KeyError, ValueError, OverflowError, OSError):
        message = Text(
            "Write dates as YYYY-MM-DD, within the years 1 to 9999, and a time zone as Asia/Shanghai.",
            "日期请写成 YYYY-MM-DD（1 到 9999 年之间），时区请写成 Asia/Shanghai 的形式。",
        )
        raise StepError("BAD_ARGUMENTS", message) from None
    return {
        "datetime": moment.isoformat(timespec="seconds"),
        "date": moment.date().isoformat(),
        "weekday": _WEEKDAYS[moment.weekday()],
        "timezone": timezone,
        **counted,
    }
