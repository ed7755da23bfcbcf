"""Where a request names the tables' own names, columns and cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sayso.assistant.inspect.bounds import Bound, bounds
from sayso.assistant.inspect.cells import CellMatch, matches
from sayso.assistant.inspect.negations import Negation, negations
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.request import Request, Span, blanked, overlaps
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.words import has, name_stems, occurrences, stems, words

_COUNTS_TOO = r"^(?: \w+){0,2} (?:still|also) (?:count|go|\w+ed\b)|\bcounts? (?:too|as well)|也[要都得]?[算计包统发]"
_INCLUDING = r"(?:\b(?<!not )(?:including|even)(?: the| any| for)? |(?<!不)(?:包括|连))$"
_OPENS_A_REMARK = r"(?:[.;,:] (?:and |but )?(?:the |any )?|[，。；：]但?)$"
_IS_DENIED = (
    r"^(?: (?!that|which|who)\w+)? (?:(?:are|is|do|does|get|should|must|will)(?: not| never|n['’]t)|won['’]t|never)\b"
)
_IS_NOT = r"^(?:(?:not|\w+n['’]t) (?:yet )?been|(?:is|are)n['’]t|unless \w+(?:['’]\w+| is| are| was| were)(?: an?)?) $"
_BEFORE_A_KEY = r"(?:\b(?:each|per|every) |每[个位一家种类]?|各个?)$"


@dataclass(frozen=True)
class ColumnMention:
    span: Span
    sample: Sample
    column: str


@dataclass
class Mentions:
    request: Request
    samples: Sequence[Sample]

    @cached_property
    def cells(self) -> list[CellMatch]:
        return matches(self.request.rest, self.samples)

    @cached_property
    def whole_cells(self) -> list[CellMatch]:
        return [each for each in self.cells if each.is_whole]

    @cached_property
    def columns(self) -> list[ColumnMention]:
        return [
            ColumnMention(span, sample, column)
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
        named = [each.span for each in self.whole_cells] + [each.span for each in self.columns]
        return blanked(self.request.rest, [*named, *self.request.quotations, *self.request.field_lists], "_")

    @cached_property
    def negations(self) -> list[Negation]:
        long_cells = [each.span for each in self.whole_cells if has(r"\w\W+\w|[^\x00-\x7f]{2}", each.phrase)]
        names = long_cells + [each.span for each in self.columns]
        return negations(self.request, names, [each.span for each in self.whole_cells])

    @cached_property
    def bounds(self) -> list[Bound]:
        return list(bounds(self.request, self.negations))

    @cached_property
    def left_out(self) -> list[CellMatch]:
        """The cells whose rows are beyond doubt not wanted."""
        text, starts = self.request.rest, [each.span[0] for each in self.whole_cells]
        plain = (e for e in self.negations if e.omits or any(has(_IS_NOT, text[e.cue[0] : at]) for at in starts))
        parts = (part for each in plain for part in each.parts)
        named = (self.cells_alone(part) for part in parts if not any(numerals(self.request.rest[slice(*part)])))
        return [cell for cells in named if len({each.span for each in cells}) == 1 for cell in cells]

    @cached_property
    def counted_too(self) -> list[CellMatch]:
        """The cells whose rows count along with the others, and so select nothing."""
        text = self.request.rest

        def is_added(start: int, end: int) -> bool:
            after = next((text[end:stop] for at, stop in self.request.clauses if at <= start < stop), "")
            is_a_remark = has(_OPENS_A_REMARK, text[:start]) and has(_COUNTS_TOO, after)
            return is_a_remark or has(_INCLUDING, text[:start])

        return [each for each in self.whole_cells if is_added(*each.span)]

    @cached_property
    def denied(self) -> list[CellMatch]:
        """In ", and samples are not weighed", the samples are set apart in some way, and are not what is wanted."""
        text = self.request.rest
        remarks = (each for each in self.whole_cells if has(_OPENS_A_REMARK, text[: each.span[0]]))
        return [each for each in remarks if has(_IS_DENIED, text[each.span[1] :])]

    def cells_alone(self, part: Span) -> list[CellMatch]:
        """The cells that these words name, unless they speak of another column too."""
        cells = [each for each in self.whole_cells if overlaps(each.span, part)]
        columns = {each.column for each in self.columns if overlaps(each.span, part) and not self.names_rows(each)}
        return cells if columns <= {each.column for each in cells} else []

    def names_rows(self, mention: ColumnMention) -> bool:
        """ "Kim's orders" are rows, though the column that numbers them is called Order."""
        table, (start, end), text = mention.sample.table, mention.span, self.request.rest
        is_key = table and mention.column == table.columns[0] and not mention.sample.repeats(mention.column)
        is_the_tables_name = any(span == mention.span for span, _ in self.tables)
        is_described = any(each.span[1] + 1 == start and each.column != mention.column for each in self.whole_cells)
        is_plural = text[start:end].casefold() == f"{mention.column}s".casefold()
        is_a_field = has(r"^ ?(?:numbers?|names?|ids?|codes?)\b", text[end:])
        return bool(is_key or is_the_tables_name or (is_described and is_plural)) and not is_a_field

    def only_describes(self, mention: ColumnMention) -> bool:
        """In "room size" the column that is meant is Size. Nor does "pricing" have to be the column Price."""
        start, end = mention.span
        is_a_verb = self.request.rest[start:end].endswith("ing") and not mention.column.casefold().endswith("ing")
        follows = any(each.span[0] == end + 1 and each.column != mention.column for each in self.columns)
        return is_a_verb or (follows and self.request.rest[end] == " ")

    @cached_property
    def group_keys(self) -> list[ColumnMention]:
        """The columns that follow "each" or the like."""
        return [each for each in self.columns if has(_BEFORE_A_KEY, self.request.rest[: each.span[0]])]

    def _spans(self, name: str) -> list[Span]:
        heard = words(self.request.rest)
        found = {span for spelt in (name_stems(name), stems(name)) for span in occurrences(spelt, heard)}
        return [
            span
            for span in sorted(found)
            if any(not word.is_common for word in heard if span[0] <= word.start < span[1])
        ]
