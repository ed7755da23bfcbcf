"""Whether two spellings are one customer."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from rapidfuzz import fuzz

# Out of 100.
SURE, POSSIBLE = 91, 72

_FORMS = re.compile(
    r"\b(the|and|ltd|limited|llc|llp|inc|incorporated|corp|corporation|co|company|plc|gmbh|ag|sarl|sa|bv|pty|pte"
    r"|mr|mrs|ms|dr)\b|(股份|集团)?有限(责任)?公司|公司"
)
_NUMBER = re.compile(r"\d+")
_MANY_NAMES = 3000
_MOST_COMPARED = 8
_MOST_COUNTED = 300


def plain_name(name: str) -> str:
    """Without case, accents, punctuation or the form of company."""
    letters = re.sub("[\u0300-\u036f.'’]", "", unicodedata.normalize("NFKD", name).casefold())
    words = re.sub(r"[\W_]+", " ", letters)
    return " ".join(_FORMS.sub(" ", words).split() or words.split())


@lru_cache(maxsize=1 << 16)
def _forms(name: str) -> tuple[str, str, frozenset[str]]:
    """Without its spaces, with its words in order, and the numbers in it."""
    return name.replace(" ", ""), " ".join(sorted(name.split())), frozenset(_NUMBER.findall(name))


def likeness(one: str, other: str) -> float:
    """Of two plain names."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    (joined, ordered, numbers), (joined_long, ordered_long, others) = _forms(short), _forms(long)
    # Shop 12 is not Shop 13, however alike they look.
    if not short or (numbers and others and not numbers <= others):
        return 0
    score = max(fuzz.ratio(joined, joined_long), fuzz.ratio(ordered, ordered_long))
    if joined in joined_long and len(joined) > 1:
        # A bank adds words of its own, and cuts a long name short.
        if not joined.isascii():
            return max(score, SURE if len(joined) >= 4 else POSSIBLE)
        if f" {short} " in f" {long} " or (len(joined) >= 12 and joined_long.startswith(joined)):
            return max(score, SURE if " " in short or len(short) >= 8 else POSSIBLE)
    if score < POSSIBLE and ordered[0] == ordered_long[0] and _has_initials(short.split(), long.split()):
        return POSSIBLE
    return score


def _has_initials(short: list[str], long: list[str]) -> bool:
    """J Smith for John Smith, or Acme Intl for Acme International."""
    return (
        len(short) == len(long) > 1
        and bool(set(short) & set(long))
        and all(
            mine[0] == theirs[0] and all(letter in rest for rest in [iter(theirs)] for letter in mine)
            for mine, theirs in zip(sorted(short), sorted(long), strict=True)
        )
    )


class Names:
    """Finds the names like one without comparing it with them all, by the rarest runs of letters that they share."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(filter(None, names))
        self._found: dict[str, list[tuple[str, float]]] = {}

    def _runs(self, name: str) -> Iterable[str]:
        joined = name.replace(" ", "")
        size = (3 if joined.isascii() else 2) + (2 if joined.isascii() else 1) * (len(self.names) > _MANY_NAMES)
        return [joined[at : at + size] for at in range(max(1, len(joined) - size + 1))]

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.names:
            for run in self._runs(name):
                index[run].append(name)
        return dict(index)

    def like(self, name: str) -> list[tuple[str, float]]:
        """Those that may be the same, the likeliest first."""
        if name not in self._found:
            shared: list[str] = []
            for names in sorted(filter(None, map(self._index.get, self._runs(name))), key=len):
                if shared and len(shared) + len(names) > _MOST_COUNTED:
                    break
                shared += names[:_MOST_COUNTED]
            counts = Counter(shared + [name] * len(name) * (name in self.names))
            compared = sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_COMPARED]
            scored = [(other, score) for other in compared if (score := likeness(name, other)) >= POSSIBLE]
            self._found[name] = sorted(scored, key=lambda each: -each[1])
        return self._found[name]
