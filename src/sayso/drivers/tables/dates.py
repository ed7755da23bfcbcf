"""Dates as people write them, each turned into a format that both Python and DuckDB parse."""

import datetime as dt
import re
from collections.abc import Collection
from dataclasses import dataclass

from sayso.drivers.tables.session import literal

ORDERS = ("dmy", "mdy", "ymd")

_CLOCK = re.compile(r"(.+?)(,? +|T|(?<=日))\d\d?:\d\d(:\d\d(\.\d{1,6})?)?( ?[AP]M)?", re.ASCII | re.IGNORECASE)
_YEAR_FIRST = re.compile(r"[12]\d{3}([-/.]| ?年 ?)\d\d?([-/.]| ?月 ?)\d\d?( ?[日号])?|9999(-)12(-)31()", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])\d\d?\2([12]\d{3}|\d\d)", re.ASCII)
_DAY_AND_NAME = re.compile(r"\d\d?([- /]|\. )([A-Za-z]{3,9})([- /]|, )(\d{4}|\d\d)", re.ASCII)
_NAME_AND_DAY = re.compile(r"([A-Za-z]{3,9}) \d\d?(,? )\d{4}", re.ASCII)
_ISO = {
    "%Y-%m-%d": "____-__-__",
    "%Y-%m-%d %H:%M:%S": "____-__-__ __:__:__",
    "%Y-%m-%dT%H:%M:%S": "____-__-__T__:__:__",
}


@dataclass(frozen=True)
class Dates:
    formats: frozenset[str]

    def sql(self, cell: str) -> str:
        """The cell's date, or NULL if it is written in another way."""
        type = "TIMESTAMP" if any("%M" in format for format in self.formats) else "DATE"
        # %Y would take 26 for the year 26, so %y goes first.
        formats = ", ".join(map(literal, sorted(self.formats, key=lambda format: ("%Y" in format, format))))
        parsed = f"try_strptime({cell}, [{formats}])"
        quick = "".join(
            f"WHEN {cell} LIKE '{_ISO[format]}' THEN TRY_CAST({cell} AS {type}) "
            for format in self.formats & _ISO.keys()
        )
        return f"CASE {quick}WHEN {parsed} >= DATE '1000-01-01' THEN {parsed}::{type} END"


def _month(name: str) -> str:
    return "%b" if len(name) == 3 else "%B"


def _year(digits: str) -> str:
    return "%Y" if len(digits) == 4 else "%y"


def _format_of_day(value: str, order: str) -> str | None:
    if found := _YEAR_FIRST.fullmatch(value):
        return "%Y{}%m{}%d{}".format(*(found.groups("")[:3] if found[1] else found.groups()[3:]))
    if found := _YEAR_LAST.fullmatch(value):
        first, gap, last = found.groups()
        # 1.2.10 is a version, and 1-2-10 a shelf.
        if len(last) == 2 and gap != "/" and len(value) < 8:
            return None
        if order == "ymd":
            return f"%y{gap}%m{gap}%d" if len(first) == len(last) == 2 else None
        return gap.join(("%d", "%m", _year(last)) if order == "dmy" else ("%m", "%d", _year(last)))
    if found := _DAY_AND_NAME.fullmatch(value):
        return f"%d{found[1]}{_month(found[2])}{found[3]}{_year(found[4])}"
    if found := _NAME_AND_DAY.fullmatch(value):
        return f"{_month(found[1])} %d{found[2]}%Y"
    return None


def _format(value: str, order: str) -> str | None:
    if not (clock := _CLOCK.fullmatch(value)):
        return _format_of_day(value, order)
    day, gap, seconds, fraction, half = clock.groups("")
    time = ("%I" if half else "%H") + ":%M" + (seconds and ":%S") + (fraction and ".%f") + (half and half[:-2] + "%p")
    return (format := _format_of_day(day, order)) and format + gap + time


def parse(value: str, order: str) -> dt.datetime | None:
    format = _format(value, order)
    try:
        return dt.datetime.strptime(value, format) if format else None
    except ValueError:
        return None


def dates_in(values: Collection[str], order: str) -> Dates | None:
    """How the values are written, if all of them are dates in this order."""
    if all(parse(value, order) for value in values):
        return Dates(frozenset(format for value in values if (format := _format(value, order))))
    return None


def is_date(value: str) -> bool:
    return any(parse(value, order) for order in ORDERS)
