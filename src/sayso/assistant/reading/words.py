"""A request's words, with each thing that they name replaced by one marker character.

Patterns can then speak of "a number column" or "an address", and a column called "Sort order" never reads as a verb.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

# In a pattern: <N> a number column, <K> a column of names or codes, <D> a date column, <V> a value of a column,
# <Q> quoted text, <U> an address, <F> a file name, <T> a day or period, <W> something that the workspace has.
_KINDS = "NKDVQUFTW"
_FIRST, _SPAN = 0xF0000, 0x1800
_CLASSES = {kind: f"{chr(_FIRST + n * _SPAN)}-{chr(_FIRST + (n + 1) * _SPAN - 1)}" for n, kind in enumerate(_KINDS)}

Wordings = dict[str, str | Callable[[re.Match[str]], str]]

AND = r" ?(?:,? ?and|[,、和与及&/]) ?(?:(?:the|by|per|each|then) )*"

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ENGLISH = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())} | {
    word: value * 10 for value, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy"], 2)
}
_ENGLISH |= {"eighty": 80, "ninety": 90}
_DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "dozen": 12, "hundred": 100, "thousand": 1000}
_PARTS = {
    "<C>": "<NKD>",
    r"\W": f"[^\\w一-鿿{''.join(_CLASSES.values())}]",
    "<NUM>": r"(?<![\w.])-?\d+(?:\.\d+)?",
    "<SPELT>": (
        rf"(?:\d+|\b(?:{'|'.join(_ENGLISH)})(?:[- ](?:{'|'.join(list(_ENGLISH)[1:10])}))?\b"
        r"|[零一二两三四五六七八九十]+)"
    ),
}


@cache
def rx(pattern: str) -> re.Pattern[str]:
    """Word boundaries are ASCII ones, since Chinese puts no space before an English word."""
    for name, part in _PARTS.items():
        pattern = pattern.replace(name, part)
    pattern = re.sub(
        rf"(?<!\?P)<(\^?)([{_KINDS}]+)>", lambda m: f"[{m[1]}{''.join(_CLASSES[kind] for kind in m[2])}]", pattern
    )
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


def has(pattern: str, text: str) -> bool:
    return rx(pattern).search(text) is not None


def first_of(options: dict[str, str], text: str) -> str | None:
    """The first key whose pattern is in the text."""
    return next((key for key, pattern in options.items() if has(pattern, text)), None)


def reworded(text: str, wordings: Wordings) -> str:
    """Each pattern in turn gives way to its plainer words."""
    for pattern, plain in wordings.items():
        text = rx(pattern).sub(plain, text)
    return text


def is_chinese(text: str) -> bool:
    return has("[一-鿿]", text)


def number(words: str) -> int | float:
    if re.fullmatch(r"-?\d+(\.\d+)?", words):
        return float(words) if "." in words else int(words)
    total = current = 0
    for part in re.findall(r"[a-z]+|\d+|[一-鿿]", words.lower()):
        if part in ("万", "thousand"):
            total, current = (total + current or 1) * _SCALES[part], 0
        elif part in _SCALES:
            total, current = total + (current or 1) * _SCALES[part], 0
        else:
            current += int(part) if part.isdecimal() else (_ENGLISH | _DIGITS).get(part, 0)
    return total + current


def with_digits(text: str) -> str:
    """Spelt numbers become digits. A lone "one" is mostly a pronoun or an article, so it needs a comparison."""
    text = rx(r"(?<=\d),(?=\d{3}\b)").sub("", text)
    text = rx(r"(<NUM>) ?(k\b|万)").sub(lambda m: f"{float(m[1]) * (10_000 if m[2] == '万' else 1000):.15g}", text)
    text = rx(r"\b(than|least|most|over|under|above|below|exactly|top|wait) one\b(?! hundred| thousand)").sub(
        r"\1 1", text
    )
    text = rx(r"(于|过|满|前|第|等待?)一(?![百千万十起下些])").sub(r"\g<1>1", text)
    text = rx(r"(?<![十百千万零])一(?=秒|分钟|个?小时)").sub("1", text)
    word = "|".join([*_ENGLISH, "dozen", "hundred", "thousand"])
    spelt = rx(
        rf"\b(?:a (?=dozen|hundred|thousand))?(?:{word})(?:[- ](?:{word}))*\b|[零一二两三四五六七八九十百千万]+(?!分比)"
    )
    return spelt.sub(lambda m: m[0] if m[0].lower() in ("one", "一") else str(number(m[0])), text)


def identifier(words: str) -> str:
    name = re.sub(r"\W+", "_", words.strip()).strip("_")[:60]
    return name if name.isidentifier() else f"n_{name}"


@dataclass
class Legend:
    """What each marker stands for, and the words that it replaced."""

    _entries: dict[str, tuple[str, Any]] = field(default_factory=dict)

    def mark(self, kind: str, words: str, meaning: Any) -> str:
        start = _FIRST + _KINDS.index(kind) * _SPAN
        marker = chr(start + sum(start <= ord(taken) < start + _SPAN for taken in self._entries))
        self._entries[marker] = (self.words(words), meaning)
        return marker

    def __getitem__(self, marker: str) -> Any:
        return self._entries[marker][1]

    def all(self, kinds: str, text: str) -> list[Any]:
        return [self[marker] for marker in rx(f"<{kinds}>").findall(text)]

    def words(self, text: str) -> str:
        return "".join(self._entries[c][0] if c in self._entries else c for c in text).strip(" ,;")

    def without_columns(self, text: str) -> str:
        """For a clause that is not about the table, where "email" is a verb and not a column."""
        return rx("<NKDVT>").sub(lambda m: self._entries[m[0]][0], text)

    def read(self, request: str) -> str:
        """Marks what must be taken letter for letter, and evens out the rest."""
        text = rx(f"<{_KINDS}>").sub("", request)
        text = rx(r"https?://[!#-&(-;=?-~]*[\w/}=#&%-]").sub(lambda m: self.mark("U", m[0], m[0]), text)
        folder = r"(?:(?<![\w/])~?/|\b[a-z]:\\)[\w一-鿿.-]+(?:[/\\][\w一-鿿.-]+)+[/\\]?(?<!\.)"
        suffix = r"\.(?:xlsx?|csv|tsv|ods|docx|html|pdf|txt|md|json|png|zip)\b"
        chinese = r"(?<=[为成到入至出叫 ])(?:(?![为成到])[\w一-鿿-])+"
        quoted = r"\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|‘([^’]+)’|`([^`]+)`|(?<!\w)'([^']+)'(?!\w)"
        text = rx(quoted).sub(lambda m: self._quoted(m, f"(?:{folder}|.+{suffix})"), text)
        text = rx(rf"{folder}|(?:{chinese}|[\w-]+){suffix}").sub(lambda m: self.mark("F", m[0], m[0]), text)
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        # Hurried Chinese parts its clauses with spaces.
        text = rx(r"(?<=[一-鿿]{3}) +(?=[一-鿿]{3})").sub(",", text)
        text = rx(r"\b(is|are|was|were|do|does|did|has|have)n't").sub(r"\1 not", text)
        return re.sub(r"[^\S\n]+", " ", re.sub(r"(?m)^\s*(?:\d+[.)、]|[-*•])\s+", "", text)).strip()

    def _quoted(self, match: re.Match[str], path: str) -> str:
        inner = next(filter(None, match.groups()))
        if rx("<U>").fullmatch(inner):
            return inner
        return self.mark("F" if rx(path).fullmatch(inner) else "Q", match[0], self.words(inner))


@dataclass
class Unread:
    """Text from which each pattern takes its words away, so that none is read twice and the rest can be reported."""

    text: str

    def take(self, pattern: str) -> list[re.Match[str]]:
        matches = list(rx(pattern).finditer(self.text))
        for match in matches:
            self.drop(*match.span())
        return matches

    def take_one(self, pattern: str) -> re.Match[str] | None:
        if match := rx(pattern).search(self.text):
            self.drop(*match.span())
        return match

    def drop(self, start: int, end: int) -> None:
        self.text = self.text[:start] + "¦" * (end - start) + self.text[end:]
