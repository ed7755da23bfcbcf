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
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?", re.ASCII)
# Formats that a plain cast reads.
_CASTABLE = re.compile(r"%Y([-/])%m\1%d([ T]%H:%M:%S)?")


@dataclass(frozen=True)
class Dates:
    formats: frozenset[str]

    @property
    def _type(self) -> str:
        return "TIMESTAMP" if any("%M" in format for format in self.formats) else "DATE"

    def _parsed(self, cell: str) -> str:
        # %Y would take 26 for the year 26, so %y goes first.
        formats = ", ".join(map(literal, sorted(self.formats, key=lambda format: ("%Y" in format, format))))
        return f"try_strptime({cell}, [{formats}])::{self._type}"

    def shortcut(self, cell: str, cast: str) -> tuple[str, str]:
        """A quick conversion, and a test that holds only if it was faithful."""
        is_recent = f"{cast} >= {self._type} '1000-01-01'"
        if not all(map(_CASTABLE.fullmatch, self.formats)):
            return self._parsed(cell), is_recent
        # A cast would drop a time of day or a time zone without a word.
        length = 10 if self._type == "DATE" else 19
        return f"TRY_CAST({cell} AS {self._type})", f"strlen({cell}) = {length} AND {is_recent}"

    def sql(self, cell: str) -> str:
        """The cell's date, or NULL if it is written in another way."""
        return f"CASE WHEN {self._parsed(cell)} >= DATE '1000-01-01' THEN {self._parsed(cell)} END"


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
        # Many times quicker than strptime.
        if format and _ISO.fullmatch(value):
            return dt.datetime.fromisoformat(value)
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
