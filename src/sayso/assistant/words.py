"""Words of a request, a cell or a name, in a form in which they can be compared."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

HAN = "一-鿿"
# Chinese has no spaces, so each of its characters is a word.
_WORD = re.compile(rf"[{HAN}]|\d+(?:\.\d+)?|[^\W\d_{HAN}]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HYPHEN = re.compile(r"(?<=[A-Za-z])-(?=[A-Za-z])")
_COMMON = frozenset(
    """a about all also am an and any are as at be been being both but by can could did do does each every for from
    get give had has have he her here him his how i if in into is it its just list ll many me much my need no not of
    on one ones only or other our out please s she should show so some t tell than that the their them then there
    these they this those to up us want was we were what when where which while who whom whose will with would you
    your 的 了 是 在 和 与 及 或 把 将 请 我 你 他 她 它 们 这 那 个 些 一 下 有 都 也 就 再 并 到 给 为 对 从 里 中 上
    吗 呢 吧 什 么 哪 多 少 所 要 帮""".split()  # noqa: SIM905
)


class Word(NamedTuple):
    stem: str
    start: int
    end: int
    is_common: bool


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Word boundaries are ASCII ones, since Chinese puts no space before an English word."""
    return re.compile(source, re.IGNORECASE | re.ASCII)


def has(source: str, text: str) -> bool:
    return pattern(source).search(text) is not None


def is_chinese(text: str) -> bool:
    return has(f"[{HAN}]", text)


def folded(text: str) -> str:
    return "".join(mark for mark in unicodedata.normalize("NFKD", text) if not unicodedata.combining(mark)).casefold()


def key(name: str) -> str:
    """The same for names that differ only by case, accents, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", folded(name))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    import snowballstemmer  # type: ignore[import-untyped]

    return str(snowballstemmer.stemmer("english").stemWord(word)) if word.isascii() and word.isalpha() else word


def words(text: str) -> list[Word]:
    """A common word tells something once it is hyphenated, as in "no-go"."""
    joined = {at for each in _HYPHEN.finditer(text) for at in each.span()}
    found = ((folded(match[0]), match.span()) for match in _WORD.finditer(text))
    return [Word(_stem(word), *span, word in _COMMON and joined.isdisjoint(span)) for word, span in found]


def stems(text: str) -> tuple[str, ...]:
    return tuple(word.stem for word in words(text))


def name_stems(name: str) -> tuple[str, ...]:
    return stems(_CAMEL_CASE.sub(" ", name))


def terms(text: str) -> set[str]:
    """What a text is about: stems of telling words, and pairs of Chinese characters."""
    latin = {word.stem for word in words(_CAMEL_CASE.sub(" ", text)) if not word.is_common}
    pairs = {run[at : at + 2] for run in re.findall(f"[{HAN}]+", text) for at in range(len(run) - 1)}
    return {stem for stem in latin if not is_chinese(stem)} | {pair for pair in pairs if not set(pair) <= _COMMON}


def occurrences(wanted: tuple[str, ...], among: list[Word]) -> list[tuple[int, int]]:
    """The spans at which these stems stand in a row."""
    size = len(wanted)
    return [
        (among[at].start, among[at + size - 1].end)
        for at in range(len(among) - size + 1 if size else 0)
        if among[at].stem == wanted[0] and tuple(word.stem for word in among[at : at + size]) == wanted
    ]


def nearest(query: str, entries: Mapping[str, str], limit: int) -> list[str]:
    """The entries that share most terms with the query, rare terms counting for more."""
    wanted = terms(query)
    shared = {name: wanted & terms(text) for name, text in entries.items()}
    holders = {term: sum(term in found for found in shared.values()) for term in wanted}
    scores = {name: sum(1 / holders[term] for term in found) for name, found in shared.items() if found}
    return sorted(scores, key=lambda name: -scores[name])[:limit]


def identifier(text: str, default: str) -> str:
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")[:60]
    return name if name.isidentifier() else f"{default}_{name}".rstrip("_") if f"_{name}".isidentifier() else default


def unique(wanted: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    return next(name for n in range(1, len(taken) + 2) if (name := wanted if n == 1 else f"{wanted}_{n}") not in taken)
