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
# By themselves these say what to work out, whichever cell happens to hold them.
_OPERATIONS = "count total sum average number name find first last"


@dataclass(frozen=True)
class CellMatch:
    span: tuple[int, int]
    phrase: str
    sample: Sample
    column: str
    cells: tuple[str, ...]
    # Otherwise the phrase is only a part of each cell.
    is_whole: bool

    @property
    def values(self) -> tuple[str, ...]:
        return (*self.cells, self.phrase)


def matches(request: str, samples: Sequence[Sample]) -> list[CellMatch]:
    said = words(request)
    telling = [folded(request[word.start : word.end]) for word in said if not word.is_common]
    if not telling:
        return []
    ends = "|".join({re.escape(part) for word in telling for part in (word[:3], word[-3:])})
    names = set(stems(_OPERATIONS)) | {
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
                CellMatch(span, request[slice(*span)], sample, column, _said_in_full(cells, said), is_whole)
                for (span, is_whole), cells in found.items()
                if is_whole or not is_prose or len(stems(request[slice(*span)])) > 1
            ]
    return sorted((one for one in every if not any(_outdoes(other, one) for other in every)), key=lambda one: one.span)


def _said_in_full(cells: list[str], said: list[Word]) -> tuple[str, ...]:
    """Those whose words all stand in the request, in any order, if there are any."""
    ours = {word.stem for word in said}
    in_full = [cell for cell in cells if not is_chinese(cell) and set(stems(cell)) <= ours]
    return tuple(
        in_full if len(in_full) == 1 and len(stems(in_full[0])) > 1 and len({*map(stems, cells)}) > 1 else cells
    )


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


def hints(found: Sequence[CellMatch], samples: Sequence[Sample], left_out: Sequence[CellMatch]) -> str:
    """The matches as conditions that a query could use."""
    lines = []
    settled = {(each.sample, each.column) for each in found if each.is_whole}
    # A single word of some other cell would be taken for a second condition.
    found = [e for e in found if e.is_whole or (e.sample, e.column) not in settled or len(stems(e.phrase)) > 1]
    for match in sorted(found, key=lambda each: (not each.is_whole, -len(each.phrase)))[:_HINTS]:
        column = f"{match.sample.name}." * (len(samples) > 1) + match.sample.plain(match.column)
        if match.is_whole or (len(match.cells) == 1 and len(match.cells[0]) <= 50 and "\n" not in match.cells[0]):
            lines.append(f"{column} {'<>' if match in left_out else '='} {literal(match.cells[0])}")
        else:
            lines.append(f"{column} LIKE {literal(f'%{_as_in_cell(match)}%')}")
    return f"-- Cells that match the request: {'; '.join(dict.fromkeys(lines))}\n" if lines else ""


def _as_in_cell(match: CellMatch) -> str:
    """The request may have the plural, or a slip of the pen."""
    cell = match.cells[0]
    if any(folded(match.phrase) in folded(each) for each in match.cells):
        return match.phrase
    return next((cell[slice(*span)] for span in occurrences(stems(match.phrase), words(cell))), match.phrase)
