"""Each extracted value beside the line that says it, or the reason to doubt it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import Any

from sayso.drivers.documents.evidence import Evidence, Line, folded
from sayso.flow.values import TableReader, to_text
from sayso.nodes.extraction.fields import Field, Value
from sayso.text import Text

# A line item's words may wrap over this many lines before or after its figures.
_WRAPPED_LINES = 3
_MOST_ADJUSTMENTS = 6
_TOTAL = re.compile(r"total|due|payable|sum|合计|总|小计|应付|实付", re.IGNORECASE)

_ABSENT = Text("The document does not give it.", "文档中没有给出。")
_NOT_FOUND = Text("This is not in the document.", "文档中找不到这个值。")
_ELSEWHERE = Text("This is in the document, but not on this item's line.", "文档中有这个值，但不在这条明细所在的行。")
_REPEATED = Text("The document has this line only once.", "文档中这条明细只出现了一次。")
_UNCHECKED = Text("a picture, not checked", "图片，未核对")
_JUDGED = Text("the model's judgement", "模型的判断")


@dataclass
class Source:
    field: str
    row: int | None
    value: Any
    line: Line | None = None
    doubt: Text | None = None
    # Where it comes from, if that is no line of text.
    origin: Text | None = None

    @property
    def found(self) -> str | None:
        return str(place) if (place := self.line.place if self.line else self.origin) else None

    @property
    def in_words(self) -> Text:
        row = Text(f", row {self.row}", f"第 {self.row} 行") if self.row else Text("", "")
        return Text(f'"{self.field}"{row.en}:', f"“{self.field}”{row.zh}：") + (self.doubt or Text("", ""))

    def cells(self, tables: TableReader) -> list[Any]:
        quote = self.line and self.line.text[:300]
        return [
            self.field,
            self.row,
            to_text(self.value, tables) or None,
            self.found,
            quote,
            self.doubt and str(self.doubt),
        ]


def of_row(sources: Sequence[Source], table: str, row: int) -> tuple[str | None, str | None]:
    """Where a line item was found, and what is doubtful about it."""
    own = [each for each in sources if each.field.startswith(f"{table}.") and each.row in (row, None)]
    places = Counter(each.found for each in own if each.row and each.found)
    doubts = [f"{each.field.removeprefix(f'{table}.')}: {each.doubt}" for each in own if each.doubt]
    return next((place for place, _ in places.most_common(1)), None), " ".join(doubts) or None


def _places(field: Value, value: Any, evidence: Evidence) -> list[int]:
    if value is None or field.type == "boolean":
        return []
    if field.type != "list":
        return evidence.lines_with(value, field.type)
    each = [evidence.lines_with(entry, "text") for entry in value]
    return each[0] if each and all(each) else []


def _source(name: str, row: int | None, field: Value, value: Any, line: Line | None, has_pictures: bool) -> Source:
    if line or value is None or value == []:
        return Source(name, row, value, line, None if line else _ABSENT)
    if field.type in ("boolean", "select"):
        return Source(name, row, value, origin=_JUDGED)
    return Source(name, row, value, origin=_UNCHECKED) if has_pictures else Source(name, row, value, doubt=_NOT_FOUND)


def _homes(places: list[dict[str, list[int]]]) -> Iterator[tuple[int, int]]:
    """For each item, the line that has the most of its values, and how many."""
    used, home = set(), -1
    for own in places:
        hits = Counter(at for lines in own.values() for at in lines)
        home = max(hits, key=lambda at: (hits[at], at not in used, at > home, -at), default=-1)
        used.add(home)
        yield home, hits[home]


def _of_items(field: Field, rows: list[dict[str, Any]], evidence: Evidence, has_pictures: bool) -> Iterator[Source]:
    places = [{column.name: _places(column, row[column.name], evidence) for column in field.columns} for row in rows]
    homes = list(_homes(places))
    # Some documents give each cell a line of its own.
    reach = max(_WRAPPED_LINES, len(field.columns))
    for index, (row, (home, hits)) in enumerate(zip(rows, homes, strict=True)):
        neighbours = {line for line, shared in homes if shared > 1 and line != home}
        for column in field.columns:
            at = min(places[index][column.name], key=lambda at: (at in neighbours, abs(at - home)), default=None)
            line = None if at is None else evidence.lines[at]
            source = _source(f"{field.name}.{column.name}", index + 1, column, row[column.name], line, has_pictures)
            # A date or a heading may stand once above several items.
            if at is not None and column.is_number and (at in neighbours or abs(at - home) > reach):
                source.doubt = _ELSEWHERE
            if hits and column is field.columns[0] and ((home, hits), row) in zip(homes[:index], rows, strict=False):
                source.doubt = _REPEATED
            yield source


def _sum(rows: list[dict[str, Any]], column: str) -> Decimal:
    return sum((Decimal(str(row[column] or 0)) for row in rows), Decimal(0))


def _of_totals(field: Field, fields: Sequence[Field], values: dict[str, Any]) -> Iterator[Source]:
    given = {
        each.name: Decimal(str(values[each.name]))
        for each in fields
        if each.is_number and values[each.name] is not None
    }
    sums = {column.name: _sum(values[field.name], column.name) for column in field.columns if column.is_number}
    wrong = {
        column: total for column, total in field.adds_up.items() if total in given and sums[column] != given[total]
    }
    if not field.adds_up and sums and (totals := [name for name in given if _TOTAL.search(name)]):
        # Tax, delivery or a discount may stand between the lines and the total, as a field or as another column.
        total = max(totals, key=lambda name: abs(given[name]))
        others = [amount for name, amount in given.items() if name != total][:_MOST_ADJUSTMENTS]
        changes = {sum(each) for each in product(*([Decimal(0), amount, -amount] for amount in others))}
        bases = [*sums.values(), *(a + b for one, a in sums.items() for other, b in sums.items() if one < other)]
        if not any(base and given[total] - base in changes for base in bases) and given[total]:
            wrong = {min(sums, key=lambda column: abs(sums[column] - given[total])): total}
    for column, total in wrong.items():
        doubt = Text(
            f'The lines add up to {sums[column]:,f}, but "{total}" is {given[total]:,f}.',
            f"各行合计为 {sums[column]:,f}，而“{total}”是 {given[total]:,f}。",
        )
        yield Source(f"{field.name}.{column}", None, float(sums[column]), doubt=doubt)


def sources_of(
    fields: Sequence[Field], values: dict[str, Any], evidence: Evidence, *, has_pictures: bool
) -> Iterator[Source]:
    for field in fields:
        value = values[field.name]
        if field.columns and value:
            yield from _of_totals(field, fields, values)
            yield from _of_items(field, value, evidence, has_pictures)
            continue
        lines = [evidence.lines[at] for at in _places(field, value or None if field.columns else value, evidence)]
        # Of several lines, the one that also names the field.
        line = next(
            (each for each in lines if folded(field.name.replace("_", "")) in folded(each.text)),
            lines[0] if lines else None,
        )
        yield _source(field.name, None, field, value, line, has_pictures)
