"""The cells that a request speaks of, looked up in the whole of each text column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz import process
from rapidfuzz.fuzz import ratio

from sayso.assistant.inspect.samples import Sample
from sayso.assistant.words import Word, folded, is_chinese, name_stems, occurrences, stems, words
from sayso.drivers.tables.session import literal

_MISSPELT_FROM = 85
_SHORTEST_MISSPELT = 6
_LONGEST_CELL = 300
_HINTS = 6
# Among so many different cells, a single word turns up by chance.
_MANY_CELLS = 200


@dataclass(frozen=True)
class CellMatch:
    span: tuple[int, int]
    phrase: str
    table: str
    column: str
    cells: tuple[str, ...]
    # Otherwise the phrase is only a part of each cell.
    is_whole: bool


def matches(request: str, samples: Sequence[Sample]) -> list[CellMatch]:
    said = words(request)
    telling = [folded(request[word.start : word.end]) for word in said if not word.is_common]
    if not telling:
        return []
    ends = "|".join({re.escape(part) for word in telling for part in (word[:3], word[-3:])})
    names = {
        stem
        for sample in samples
        for name in (sample.name, *(column.name for column in sample.columns.values()))
        for stem in name_stems(name)
    }
    every = []
    for sample in samples:
        texts = [column.name for column in sample.columns.values() if column.type == "text"]
        for column, cells in sample.cells(texts, ends).items():
            found: dict[tuple[tuple[int, int], bool], list[str]] = {}
            for cell in (cell for cell in cells if len(cell) <= _LONGEST_CELL):
                for place in _spans(cell, said, names):
                    found.setdefault(place, []).append(cell)
            is_prose = sample.columns[sample.plain(column)].distinct > _MANY_CELLS
            every += [
                CellMatch(span, request[slice(*span)], sample.name, column, tuple(cells), is_whole)
                for (span, is_whole), cells in found.items()
                if is_whole or not is_prose or len(stems(request[slice(*span)])) > 1
            ]
    return sorted((one for one in every if not any(_outdoes(other, one) for other in every)), key=lambda one: one.span)


def _outdoes(other: CellMatch, one: CellMatch) -> bool:
    is_within = other.span[0] <= one.span[0] and one.span[1] <= other.span[1]
    return is_within and (other.is_whole, other.span != one.span) > (one.is_whole, False)


def _spans(cell: str, said: list[Word], names: set[str]) -> Iterator[tuple[tuple[int, int], bool]]:
    ours = [word.stem for word in said]
    theirs = tuple(_as_said(stem, ours) for stem in stems(cell))
    for span in (whole := occurrences(theirs, said)):
        inside = [word for word in said if span[0] <= word.start < span[1] and not word.is_common]
        if len(inside) > 1 or (inside and not inside[0].stem[0].isdigit()):
            yield span, True
    if whole:
        return
    at, _, size = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
    run = [word for word in said[at : at + size] if not word.is_common]
    telling = [word.stem for word in run if word.stem not in names and not word.stem[0].isdigit()]
    if any(len(stem) > 2 for stem in telling) or sum(map(is_chinese, telling)) > 1:
        yield (run[0].start, run[-1].end), False


def _as_said(stem: str, ours: list[str]) -> str:
    """The request's spelling of a cell's word, if it is a slip of the pen away."""
    if len(stem) < _SHORTEST_MISSPELT or not stem.isalpha():
        return stem
    near = process.extractOne(stem, ours, scorer=ratio, score_cutoff=_MISSPELT_FROM)
    return near[0] if near else stem


def hints(found: Sequence[CellMatch], samples: Sequence[Sample]) -> str:
    """The matches as conditions that a query could use."""
    by_name, lines = {sample.name: sample for sample in samples}, []
    for match in sorted(found, key=lambda each: (not each.is_whole, -len(each.phrase)))[:_HINTS]:
        column = f"{match.table}." * (len(samples) > 1) + by_name[match.table].plain(match.column)
        if match.is_whole or (len(match.cells) == 1 and len(match.cells[0]) <= 50 and "\n" not in match.cells[0]):
            lines.append(f"{column} = {literal(match.cells[0])}")
        else:
            lines.append(f"{column} LIKE {literal(f'%{match.phrase}%')}")
    return f"-- Cells that match the request: {'; '.join(dict.fromkeys(lines))}\n" if lines else ""
