"""The numbers that a request states, in digits or in words."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from sayso.assistant.words import pattern

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_ENGLISH |= {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth"
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 2)}
_HAN = "零一二两三四五六七八九十百千万亿"
_SCALES = {"k": 1e3, "thousand": 1e3, "千": 1e3, "hundred": 100, "万": 1e4, "million": 1e6, "亿": 1e8, "billion": 1e9}
_SCALES |= {"十万": 1e5, "百万": 1e6, "千万": 1e7}
_SHARES = {"%": 0.01, "％": 0.01, "percent": 0.01, "per cent": 0.01, "成": 0.1, "折": 0.1}
_SECONDS = {"min": 60, "分钟": 60, "hour": 3600, "小时": 3600, "day": 86_400, "天": 86_400, "week": 7, "周": 7}
_FRACTIONS = {"half": 2, "一半": 2, "twice": 2, "double": 2, "a third": 3, "a quarter of": 4}

_WORD = rf"\b(?:{'|'.join(_ENGLISH)})(?:[- ](?:{'|'.join(list(_ENGLISH)[1:10])}))?\b"
SPELT = rf"(?:\d+|{_WORD}|[零一二两三四五六七八九十]+)"
_NUMBER = (
    rf"(?P<share>百分之)?(?P<value>(?<![a-z\d.])\d+(?:,\d{{3}})*(?:\.\d+)?|{_WORD}|[{_HAN[:-4]}][{_HAN}]*)"
    rf"(?: ?(?P<unit>(?:k|thousand|hundred|million|billion|percent|per cent)\b"
    rf"|[十百千]万|[千万亿%％成折]|{'|'.join(_SECONDS)}))?"
    rf"|\b(?P<ordinal>{'|'.join(ORDINALS)})\b|(?P<fraction>\b(?:half|twice|double|a third|a quarter of)\b|一半)"
)
# "One" and 一 are mostly pronouns and articles.
_BEFORE_A_REAL_ONE = r"(?:than|least|most|exactly|over|under|above|below|超过|大于|小于|多于|少于|至少|保留)\s*$"


@dataclass(frozen=True)
class Numeral:
    span: tuple[int, int]
    # Each way in which a workflow could write it, such as 5, 0.05 and 1.05 for 5%.
    values: frozenset[float]
    # It ends in "million" or the like, which a column may or may not count in.
    is_scaled: bool = False

    @property
    def likeliest(self) -> float:
        return max(self.values) if self.is_scaled else min(self.values)


def number(text: str) -> float:
    if text[0].isdigit():
        return float(text.replace(",", ""))
    if text.isascii():
        return sum(_ENGLISH[word] for word in re.split("[- ]", text.lower()))
    import cn2an  # type: ignore[import-untyped]

    with warnings.catch_warnings(action="ignore"):
        return float(cn2an.cn2an(text, "smart"))


def numerals(text: str) -> Iterator[Numeral]:
    for found in pattern(_NUMBER).finditer(text):
        if found["ordinal"]:
            place = ORDINALS[found["ordinal"].lower()]
            yield Numeral(found.span(), frozenset({place, place - 1}))
        elif found["fraction"]:
            parts = _FRACTIONS[found["fraction"].lower()]
            yield Numeral(found.span(), frozenset({parts, round(1 / parts, 2), round(100 / parts)}))
        elif values := _values(found, text[: found.start()]):
            yield Numeral(found.span(), values, (found["unit"] or "").lower() in _SCALES)


def _values(found: re.Match[str], before: str) -> frozenset[float]:
    unit = "%" if found["share"] else (found["unit"] or "").lower()
    is_pronoun = found["value"].lower() in ("one", "一") and unit not in (
        *_SCALES,
        *_SHARES,
        "hour",
        "min",
        "小时",
        "分钟",
    )
    is_real = pattern(_BEFORE_A_REAL_ONE).search(before) or pattern(" decimal|位小数").match(found.string, found.end())
    if is_pronoun and not is_real:
        return frozenset()
    try:
        value = number(found["value"])
    except ValueError:
        return frozenset()
    values = {value, value * (_SCALES | _SECONDS).get(unit, 1)}
    if unit in _SHARES:
        share = value * _SHARES[unit]
        values = {share, 100 * share, 1 + share, 1 - share}
    if before.endswith("第") or pattern("st|nd|rd|th").match(found.string, found.end()):
        values.add(value - 1)
    return frozenset(round(each, 9) for each in values)
