"""Where a document says a value. This is looked up in its text, and never taken on a model's word."""

import datetime as dt
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Any

from sayso.drivers.documents.sections import Section
from sayso.drivers.tables import dates
from sayso.text import Text

_MOST_LINES_OF_A_TEXT = 200
_FIGURE = re.compile(r"\d+(?:[.,'’]\d+)*")
_SPACED_FIGURE = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)")
_GROUPED = re.compile(r"\d+|\d{1,3}(,\d{2,3})*,\d{3}")
_SCALES = {"%": Decimal("0.01"), "万": Decimal(10**4), "亿": Decimal(10**8)}
_DATE = re.compile(
    r"(?=(?<![\w.])(\d{1,2}[- /.]+[A-Za-z]{3,9}[- /,]+\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4})|"
    r"(?<!\d)(\d{1,4} ?[-/.年] ?\d\d? ?[-/.月] ?\d{1,4}(?: ?日)?))"
)


@dataclass(frozen=True)
class Line:
    page: int | None
    number: int
    text: str

    @property
    def place(self) -> Text:
        if self.page is None:
            return Text(f"line {self.number}", f"第 {self.number} 行")
        return Text(f"page {self.page}, line {self.number}", f"第 {self.page} 页第 {self.number} 行")


def folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _numbers(text: str) -> set[Decimal]:
    """Every way to read each figure, without its sign, which documents show in too many ways."""
    found = set()
    for figure in (*_FIGURE.finditer(text), *_SPACED_FIGURE.finditer(text)):
        digits = re.sub("['’ ]", "", figure[0])
        scale = _SCALES.get(text[figure.end() :].lstrip()[:1], 1)
        for written in (digits, digits.translate(str.maketrans(".,", ",."))):
            whole, _, fraction = written.partition(".")
            if _GROUPED.fullmatch(whole) and (fraction or "0").isdecimal():
                found |= {number := Decimal(written.replace(",", "")), number * scale}
    return found


def _days(text: str) -> set[str]:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?|(?<=[A-Za-z]{3})\.|(?<=Sep)t\b", "", text)
    written = {re.sub(r" ?([-/]) ?", r"\1", found[1] or found[2]) for found in _DATE.finditer(text)}
    days = {moment.date() for each in written for order in dates.ORDERS if (moment := dates.parse(each, order))}
    for compact in re.findall(r"(?<!\d)[12]\d{7}(?!\d)", text):
        with suppress(ValueError):
            days.add(dt.date.fromisoformat(compact))
    return {day.isoformat() for day in days}


class Evidence:
    def __init__(self, sections: Sequence[Section]) -> None:
        self.lines: list[Line] = []
        for section in sections:
            first = 1 if section.page or not self.lines else self.lines[-1].number + 1
            numbered = enumerate(section.text.split("\n"), first)
            self.lines += [Line(section.page, number, text.strip()) for number, text in numbered if text.strip()]
        self._plain = [unicodedata.normalize("NFKC", line.text) for line in self.lines]
        self._folded = "".join(pieces := [folded(line.text) for line in self.lines])
        self._ends = list(accumulate(map(len, pieces)))

    @cached_property
    def _numbers(self) -> list[set[Decimal]]:
        return list(map(_numbers, self._plain))

    @cached_property
    def _days(self) -> list[set[str]]:
        return list(map(_days, self._plain))

    def lines_with(self, value: Any, type: str) -> list[int]:
        """Positions among `lines`. A text may run on over the end of a line."""
        if type in ("number", "integer"):
            return [at for at, numbers in enumerate(self._numbers) if abs(Decimal(str(value))) in numbers]
        if type == "date":
            return [at for at, days in enumerate(self._days) if value in days]
        starts = (found.start() for found in re.finditer(re.escape(folded(value)), self._folded))
        places = [at for start in starts if (at := bisect_right(self._ends, start)) < len(self.lines)]
        # A code that is part of a longer one, such as A-10 in A-104, is not there.
        spaced = r"\s*".join(map(re.escape, folded(value)))
        whole = re.compile(r"(?<!\d)" * value[:1].isdecimal() + spaced + r"(?!\d)" * value[-1:].isdecimal())
        return [at for at in dict.fromkeys(places) if self._begins_on(at, whole)]

    def _begins_on(self, at: int, pattern: re.Pattern[str]) -> bool:
        found = pattern.search(" ".join(self._plain[at : at + _MOST_LINES_OF_A_TEXT]).casefold())
        return bool(found and found.start() < len(self._plain[at].casefold()))
