"""Finds the few entries that a request is about, in Chinese or English, with no model."""

import math
import re
from collections import Counter
from collections.abc import Mapping

_COMMON = frozenset(
    [
        "a",
        "an",
        "the",
        "and",
        "or",
        "of",
        "to",
        "in",
        "on",
        "at",
        "for",
        "by",
        "with",
        "from",
        "it",
        "its",
        "is",
        "are",
        "be",
        "as",
        "that",
        "this",
        "then",
        "me",
        "my",
        "i",
        "we",
        "our",
        "you",
        "all",
        "each",
        "if",
        "them",
        "please",
    ]
)


def terms(text: str) -> list[str]:
    """Stems of English words, and pairs of Chinese characters, which has no spaces to cut at."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    stems = [re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word) for word in words if word not in _COMMON]
    return stems + [run[at : at + 2] for run in re.findall("[一-鿿]+", text) for at in range(max(len(run) - 1, 1))]


def nearest(query: str, entries: Mapping[str, str], limit: int) -> list[str]:
    """The names of the best entries by BM25. One that shares no term with the query is never given."""
    counts = {name: Counter(terms(text)) for name, text in entries.items()}
    mean_length = sum(count.total() for count in counts.values()) / (len(counts) or 1) or 1
    scores: dict[str, float] = {}
    for term in dict.fromkeys(terms(query)):
        holders = [name for name, count in counts.items() if term in count]
        rarity = math.log(1 + (len(counts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for name in holders:
            often, length = counts[name][term], counts[name].total() / mean_length
            scores[name] = scores.get(name, 0) + rarity * often * 2.2 / (often + 0.3 + 0.9 * length)
    return sorted(scores, key=lambda name: -scores[name])[:limit]


def overlap(first: str, second: str) -> float:
    """From 0 to 1: how much of their terms two texts share."""
    ours, theirs = set(terms(first)), set(terms(second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
