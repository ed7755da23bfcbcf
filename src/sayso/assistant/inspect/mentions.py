"""Where a request names the tables' own names, columns and cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sayso.assistant.inspect import cells
from sayso.assistant.inspect.request import Request, Span, blanked
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.words import name_stems, occurrences, stems, words


@dataclass(frozen=True)
class ColumnMention:
    span: Span
    table: str
    column: str


@dataclass
class Mentions:
    request: Request
    samples: Sequence[Sample]

    @cached_property
    def cells(self) -> list[cells.CellMatch]:
        return cells.matches(self.request.rest, self.samples)

    @cached_property
    def columns(self) -> list[ColumnMention]:
        return [
            ColumnMention(span, sample.name, column)
            for sample in self.samples
            for column in (sample.table.columns if sample.table else ())
            for span in self._spans(column)
        ]

    @cached_property
    def tables(self) -> list[tuple[Span, str]]:
        return [(span, sample.name) for sample in self.samples if sample.table for span in self._spans(sample.name)]

    @cached_property
    def own_words(self) -> str:
        """The request without them, so that a status "Approved" asks for no approval."""
        whole = (each.span for each in self.cells if each.is_whole)
        return blanked(
            self.request.rest, [*whole, *(each.span for each in self.columns), *self.request.quotations], "_"
        )

    def _spans(self, name: str) -> list[Span]:
        heard = words(self.request.rest)
        found = {span for spelt in (name_stems(name), stems(name)) for span in occurrences(spelt, heard)}
        return [
            span
            for span in sorted(found)
            if any(not word.is_common for word in heard if span[0] <= word.start < span[1])
        ]
