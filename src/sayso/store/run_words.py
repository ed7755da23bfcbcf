"""The words that a run is found by: those of its inputs and business keys, its people, and its decisions."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import Any

import sqlalchemy as sa

from sayso.store.schema.runs import run_words

# Only the beginning of a long text counts.
CHARACTERS_OF_A_VALUE = 200
MOST_WORDS = 400

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"(?P<han>[{_HAN}]+)|(?P<number>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?)|[^\W\d_{_HAN}]+"
)


def words_in(text: str, *, to_find: bool = False) -> Iterator[str]:
    """INV-0012 and inv0012 give the same, as do 1,280.50 and 1280.5. Chinese has no spaces, so it goes by pairs."""
    for found in _WORD.finditer(unicodedata.normalize("NFKC", text[:CHARACTERS_OF_A_VALUE]).casefold()):
        word = found[0]
        if found["han"]:
            pairs = list(map("".join, pairwise(word)))
            yield from (pairs or [word]) if to_find else (*pairs, word[0], word[-1])
        elif found["number"]:
            yield word.replace(",", "").rstrip("0").rstrip(".") if "." in word else word.replace(",", "")
        else:
            yield word


def of_person(name: str) -> str:
    return f"@{name}"


def of_decision(choice: str) -> str:
    return f"!{choice}"


def _of_value(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and "$file" in value:
        yield from words_in(value["$file"][1])
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _of_value(inner)
    elif value is not None and not isinstance(value, bool):
        yield from words_in(str(value))


def of_terms(terms: Mapping[str, Any], started_by: str) -> list[str]:
    requester = started_by if terms.get("sender") is None else terms["sender"]
    # The short values first, which are those that people remember.
    values = sorted(terms["inputs"].values(), key=lambda value: len(value) if isinstance(value, str) else 0)
    return [*([of_person(requester)] if requester else []), *islice(_of_value(values), MOST_WORDS)]


def add(db: sa.Connection, run_id: str, words: Iterable[str]) -> None:
    if rows := [{"word": word, "run_id": run_id} for word in dict.fromkeys(words)]:
        db.execute(_ADD, rows)


_ADD = sa.text(f"INSERT INTO {run_words.name} (word, run_id) VALUES (:word, :run_id) ON CONFLICT DO NOTHING")
