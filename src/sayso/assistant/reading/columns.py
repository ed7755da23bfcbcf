"""Finds the columns and values of a real table in a request's words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from sayso.assistant.reading.words import Legend, has, rx

ROW_WORDS = (
    r"\b(?:rows?|lines?|records?|entry|entries|orders?|transactions?|items?|purchases?|ones?|sales?)\b|行|记录|单子"
    r"|明细|订单|条|笔"
)
_LINES = (
    r"\b(?:order|invoice|sales?|transaction|purchase) (?:lines?|rows?|records?)\b|\bline items?\b"
    r"|(?:订单|销售)(?:行|明细|记录)"
)
_CODE = r"(?: (?:id|no|number|num|code|name|key|ref)|编号|编码|代码|名称|号码?| ?id)"
_SINGLES_OUT = r"(?:\b(?:per|each|every|by|distinct|unique|different|duplicate) |每[个张笔一]*|按照?|各个?|不同的?)$"
_FEW_VALUES = 50


@dataclass(frozen=True)
class Column:
    name: str
    # "N" for numbers, "D" for dates, and "K" for names and codes, which may be digits but are never added up.
    kind: str
    values: tuple[str, ...] = ()
    distinct: int = 0


@dataclass(frozen=True)
class Value:
    column: str
    text: str


@dataclass
class Sheet:
    """What is known of a table. One that was not seen has only the columns that the words name."""

    columns: list[Column] = field(default_factory=list)
    # For any text, the columns that hold it and how they spell it.
    holding: Callable[[str], dict[str, str]] = lambda _: {}
    is_seen: bool = True

    def of_kind(self, kinds: str) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    def meaning(self, word: str, kinds: str = "NKD") -> Column | None:
        found = _terms(self.columns).get(word)
        return found[1] if found and found[1].kind in kinds else None


def names_in(legend: Legend, text: str) -> list[str]:
    return list(dict.fromkeys(column.name for column in legend.all("NKD", text)))


def kind_of(name: str, type: str) -> str:
    if type in ("date", "datetime"):
        return "D"
    return "N" if type == "number" and not has(rf"{_CODE}$|^(?:id|year|年份?)$", spoken(name)) else "K"


def spoken(name: str) -> str:
    """A column's name as it is said: "UnitPrice (£)" is "unit price"."""
    bare = re.sub(r"\s*[(（].*[)）]$", "", name) or name
    return re.sub(r"[\s_.-]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare)).strip().lower()


@cache
def _groups(file: str) -> list[list[str]]:
    lines = files(__package__).joinpath(file).read_text(encoding="utf-8").splitlines()
    return [line.split(", ") for line in lines if line and not line.startswith("#")]


def synonyms(word: str) -> list[str]:
    return next((group for group in _groups("vocabulary.txt") if word in group), [word])


def _terms(columns: list[Column]) -> dict[str, tuple[int, Column]]:
    """Every way to name each column. Where two columns share one, the closer name has it."""
    terms: dict[str, tuple[int, Column]] = {}
    for column in columns:
        said = spoken(column.name)
        stem = rx(f"{_CODE}$").sub("", said) or said
        last = stem.split()[-1] if stem.isascii() and stem else stem[-2:]
        ways = [[column.name.lower(), said], [stem], synonyms(said), synonyms(stem), [last], synonyms(last)]
        for distance, words in enumerate(ways):
            for word in filter(None, words):
                if distance < terms.get(word, (len(ways), column))[0]:
                    terms[word] = (distance, column)
    return terms


def _as_pattern(term: str) -> str:
    body = re.escape(term).replace(r"\ ", "[ _-]?")
    if not has("[a-z]$", term):
        return body
    return rf"\b{body[:-1]}(?:y|ies)\b" if term.endswith("y") else rf"\b{body}(?:e?s)?\b"


def mark_columns(text: str, sheet: Sheet, legend: Legend) -> str:
    terms = _terms(sheet.columns)

    def quoted(match: re.Match[str]) -> str:
        distance, column = terms.get(legend[match[0]].lower(), (1, None))
        return legend.mark(column.kind, match[0], column) if column and not distance else match[0]

    text = rx("<Q>").sub(quoted, text)
    if not any(has(_LINES, term) for term, (distance, _) in terms.items() if not distance):
        text = rx(_LINES).sub(lambda m: "rows" if m[0].isascii() else "记录", text)
    # "订单数量" is how many orders there are, not their quantity.
    text = rx(r"(订单|记录|发票|客户|顾客)的?数量(?![大小超低高少多不至为是在等最合总之><=])").sub(
        lambda m: m[0] if m[0] in terms else f"{m[1]}数", text
    )
    text = rx(r"(\d|pounds?|dollars?|euros?|quid) (?:(?:per|an?) (?:item|unit|piece)|apiece|each(?=[,.?]|$))").sub(
        r"\1", text
    )
    text = rx(r"\b(?!(?:side|one|line|row)\b)([a-z]+) by \1\b").sub(r"per \1" if terms else r"\g<0>", text)
    text = rx(r"多少([件钱])").sub(lambda m: {"件": "总数量", "钱": "总金额"}[m[1]] if terms else m[0], text)
    text = rx(r"\bhow many(?= times the (?:unit )?price)").sub("quantity", text)
    text = rx(r"去重后?的?(?:个数|数量?)(?!据)").sub("去重数", text)
    text = rx(r"(最[高低])价(?![格钱])").sub(lambda m: m[0] if m[0] in terms else f"{m[1]}单价", text)
    text = rx(r"([各哪])国(?!家)").sub(r"\1个国家", text)
    named = [(term, entry) for term, entry in terms.items()] + list(_values(text, sheet, legend))
    for term, entry in sorted(named, key=lambda pair: -len(pair[0])):
        if isinstance(entry, Value):
            # "North of 80" is a comparison, even in a table with a region called North.
            plural = "(?:e?s)?" if has("[a-z]{4}$", term) else ""
            edged = rf"(?<![A-Za-z0-9]){re.escape(term)}{plural}(?![A-Za-z0-9]| of [£$€]?\d+\b(?![-/]))"
            text = re.sub(edged, lambda m, v=entry: legend.mark("V", m[0], v), text, flags=re.I * (len(term) > 3))  # type: ignore[misc]
            continue
        distance, column = entry
        pattern = _as_pattern(term) + (rf"(?:{_CODE}s?(?![a-z]| of))?" if column.kind == "K" else "")

        def mark(match: re.Match[str], column: Column = column, is_loose: bool = distance > 1) -> str:
            # "The orders from Spain" are rows, even where "per order" means the invoice number.
            is_row_word = column.kind == "K" and rx(ROW_WORDS).fullmatch(match[0])
            before, after = match.string[: match.start()], match.string[match.end() :]
            if is_loose and is_row_word and not has(_SINGLES_OUT, before):
                return match[0]
            if (
                is_loose
                and has(r"^(?:sales?|values?)$", match[0])
                and has(r"^ (?:file|data|sheet|from|in|to|where)\b", after)
            ):
                return match[0]
            return legend.mark(column.kind, match[0], column)

        text = rx(pattern).sub(mark, text)
    return rx("<Q>").sub(lambda m: _quoted_value(m, sheet, legend), text)


def _quoted_value(match: re.Match[str], sheet: Sheet, legend: Legend) -> str:
    for column, spelling in sheet.holding(legend[match[0]]).items():
        return legend.mark("V", match[0], Value(column, spelling))
    return match[0]


def _values(text: str, sheet: Sheet, legend: Legend) -> Iterator[tuple[str, Any]]:
    lowered = text.lower()
    for column in sheet.of_kind("K"):
        if column.distinct <= _FEW_VALUES:
            for value in column.values:
                if len(value) > 1 and value.lower() in lowered and not has(r"^[\d.]+$|^(?:yes|no|all|none)$", value):
                    yield value, Value(column.name, value)
        held = {value.lower(): value for value in column.values}
        countries = [
            (names, [held[n.lower()] for n in names if n.lower() in held]) for names in _groups("countries.txt")
        ]
        if column is sheet.meaning("country") or sum(bool(spelt) for _, spelt in countries) > 1:
            # The sample may lack a country that a later file has.
            for names, spelt in countries:
                usual = names[-1] if column.values and not column.values[0].isascii() else names[0]
                yield from ((n, Value(column.name, (spelt or [usual])[0])) for n in names if n.lower() in lowered)
    codes = (
        r"\b(?!POST (?:it|them|each|the|to|every)\b)(?:[A-Z][A-Z'-]{2,}(?: [A-Z0-9][A-Z0-9'/-]*)*"
        r"|(?=\w*\d)(?=\w*[A-Za-z])\w{3,})\b"
    )
    for code in dict.fromkeys(re.findall(codes, text, re.ASCII)):
        if not (code == "POST" and has("<U>", text)):
            yield from ((code, Value(column, spelling)) for column, spelling in list(sheet.holding(code).items())[:1])
