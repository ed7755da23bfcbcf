"""Failures, templates and typed values."""

import datetime as dt
import json
import uuid
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import minijinja

from sayso.flow.filters import FILTERS, UnfitValue
from sayso.flow.operators import AbsentOperand, NoOrder, mend_operators, with_own_order

Values = dict[str, Any]


class Failure(Exception):
    """A step failed, and its effect did not happen."""

    def __init__(self, message: str, code: str = "FAILED") -> None:
        super().__init__(message)
        self.code = code


class PassingFailure(Failure):
    """One that is worth another try."""


class Halt(Exception):
    """The run cannot go on, whatever a step's own settings say."""


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def render(value: Any, names: Values, insert: Callable[[Any], str] | None = None) -> Any:
    """Fill the templates in a value. One placeholder alone keeps its value's type."""
    if isinstance(value, dict):
        return {key: render(inner, names) for key, inner in value.items()}
    if isinstance(value, list):
        return [render(inner, names) for inner in value]
    if not isinstance(value, str) or not ("{{" in value or "{%" in value):
        return value
    inserted: list[Any] = []

    def finalize(inner: Any) -> str:
        inserted.append(inner)
        return (insert or as_text)(inner)

    def total(rows: list[Values], column: str) -> float:
        return float(sum(Decimal(str(row[column])) for row in rows if row[column] is not None))

    templates = minijinja.Environment(
        undefined_behavior="strict", keep_trailing_newline=True, filters={"total": total, **FILTERS}
    )
    templates.finalizer = finalize
    mend_operators(templates)
    try:
        text = templates.render_str(with_own_order(value), **names)
    except minijinja.TemplateError as error:
        raise Failure(f"cannot work out {value}: {error.detail or error.kind}") from None
    except (AbsentOperand, NoOrder, UnfitValue) as error:
        raise Failure(f"cannot work out {value}: {error!r}") from None
    is_alone = len(inserted) == 1 and value.strip().startswith("{{") and value.strip().endswith("}}")
    is_padded = is_alone and value != value.strip() and isinstance(inserted[0], str | int | float)
    return inserted[0] if is_alone and not (insert or is_padded) else text


def holds(expression: str, names: Values) -> bool:
    return bool(render(expression if expression.lstrip().startswith("{{") else "{{ " + expression + " }}", names))


def convert(value: Any, type: str, options: list[Any]) -> Any:
    text = as_text(value).strip()
    try:
        if type == "number":
            number = Decimal(text.replace(",", ""))
            return int(number) if number == int(number) else float(number)
        if type == "boolean":
            return {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}[text.lower()]
        if type == "date":
            return dt.date.fromisoformat(text).isoformat()
        return {str(option): option for option in options}[text] if type == "select" else as_text(value)
    except (ArithmeticError, KeyError, ValueError):
        raise Failure(f'"{text}" is not a usable {type} value {options or ""}'.strip()) from None


def calendar(name: str, zone: str | None) -> Values:
    now = dt.datetime.now(ZoneInfo(zone)) if zone else dt.datetime.now().astimezone()
    today, day, stamp = now.date(), dt.timedelta(days=1), now.isoformat(timespec="seconds")
    monday, month_end = today - today.weekday() * day, today.replace(day=1) - day
    days = {"today": today, "yesterday": today - day, "tomorrow": today + day, "month_start": today.replace(day=1)}
    days |= {"week_start": monday, "last_week_start": monday - 7 * day, "last_week_end": monday - day}
    days |= {"last_month_start": month_end.replace(day=1), "last_month_end": month_end}
    about = {
        "id": uuid.uuid4().hex,
        "workflow": name,
        "requester": "owner",
        "timezone": str(now.tzinfo),
        "started_at": stamp,
        "due_at": stamp,
    }
    months = {"this_month": str(today)[:7], "last_month": str(month_end)[:7]}
    return about | months | {word: str(date) for word, date in days.items()}
