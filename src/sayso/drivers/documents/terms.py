"""The terms that text is indexed and searched by. They are stored: after a change, documents must be added again."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import snowballstemmer  # type: ignore[import-untyped]

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUNS = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]{{1,64}})")
# A PDF breaks its lines in the middle of a Chinese word, and a heading may be spaced out.
_GAPS = re.compile(f"(?<=[{_UNSPACED}])\\s+(?=[{_UNSPACED}])")
_COMMON = frozenset(
    "a an and are as at be by can do does for from how i if in is it me my of on or our s that the this to "  # noqa: SIM905
    "was we what when where which who why will with you your 什么 怎么 如何 请问 是否 多少 哪些 我们 可以".split()
)


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))


def _terms(text: str, with_characters: bool) -> Iterator[str]:
    for run, word in _RUNS.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            yield _stem(word) if word.isalpha() and word not in _COMMON else word
            continue
        yield from (run[at : at + 2] for at in range(len(run) - 1))
        if with_characters or len(run) == 1:
            yield from run


def of_passage(text: str) -> list[str]:
    """Chinese has no spaces, so each character and each pair of neighbours is a term."""
    return list(_terms(_GAPS.sub("", unicodedata.normalize("NFKC", text)), with_characters=True))


def of_query(text: str) -> list[str]:
    terms = list(dict.fromkeys(_terms(text, with_characters=False)))
    return [term for term in terms if term not in _COMMON] or terms
