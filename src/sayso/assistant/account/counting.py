"""What "how many" asks for: one figure, and of things that may each stand in several rows."""

from collections.abc import Iterator
from functools import partial

from sayso.assistant.account.claims import Claim, Review
from sayso.assistant.account.usage import Usage
from sayso.assistant.gaps import Gap, unused
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.samples import is_identifier, links
from sayso.assistant.words import has, pattern
from sayso.drivers.tables import stored
from sayso.drivers.tables.session import quoted
from sayso.flow.values import Table
from sayso.text import Text

_HOW_MANY = (
    r"\bhow (?:many|much)\b|\bcount\b|(?:^|\b(?:is|was|find|give|show|list"
    r"|return|tell)(?: me)? the )(?:total )?number of\b"
    r"|多少|几[个位名家次]|个数"
)
_BEFORE_WHAT_IS_COUNTED = (
    r"(?:\bhow many|\bnumber of|\bcount the|多少[个位名家种]?|几[个位名家种])(?: total| different)? ?$"
)
_DIFFERENT = r" (?:different|distinct|unique)\b|[个位种家]?不同"
_WANTS_SEVERAL = rf"{cues.EACH}|\b(?:by|which|who|list|and|or)\b|[按哪谁和]"
_COUNTS_ROWS = r"\b(?:rows?|lines?|records?|entries|items?|times)\b|行|记录|条|次"


def claims(review: Review) -> Iterator[Claim]:
    for found in pattern(_HOW_MANY).finditer(review.request.rest):
        gap = unused(found[0], "The answer has to be one number. Use count(*) to count rows.")
        yield Claim(found.span(), partial(_gives_a_figure, review), gap)
        different = pattern(_DIFFERENT).match(review.request.rest, found.end())
        if different and review.anywhere(r"count\(.*group by"):
            yield Claim(
                different.span(), _counts_each_once, unused(different[0].strip(), "Use count(DISTINCT …)."), True
            )


def _counts_each_once(usage: Usage) -> bool:
    return usage.does(r"count\(distinct|select.*select|^table_dedupe") or usage.does(r"^(?!.*group by).*distinct")


def _gives_a_figure(review: Review, usage: Usage) -> bool:
    if (result := review.result) is None:
        return True
    if result.count > 1 and not has(_WANTS_SEVERAL, review.request.rest):
        return False
    has_figure = any(has(r"^\W?\d", str(cell)) for row in stored.rows(result, limit=1) for cell in row.values())
    return usage.does(r"count\(|sum\(") or (usage.type.startswith("table_") and has_figure)


def counted_repeats(review: Review) -> Iterator[Gap]:
    """ "How many clients" is not the number of rows if a client has several."""
    text = review.request.rest
    named = [each.column for each in review.mentions.columns if has(_BEFORE_WHAT_IS_COUNTED, text[: each.span[0]])]
    counts = (each for each in review.usages if each.type == "table_group" and each.props.get("function") == "count")
    for usage in (each for each in counts if not each.props.get("by")):
        rows = review.bench.table(usage.props.get("table"), usage.id)
        for column in (each for each in named if rows and each in rows.columns):
            assert rows
            if 1 < (different := distinct(review, rows, column)) < rows.count and _names_things(review, column):
                words = Text(
                    f"The {rows.count:,} rows hold {different:,} different {column}. I counted rows. Is that right?",
                    f"{rows.count:,} 行中有 {different:,} 个不同的 {column}。我按行计数了。这样对吗？",
                )
                yield Gap(words, f"Several rows have the same {column}. Count DISTINCT {column}.", is_doubt=True)


def counted_named_row(review: Review) -> Iterator[Gap]:
    """ "How many did Kim sell" is a figure in Kim's row, if each name has one row."""
    result = review.result
    if (
        result is None
        or not review.anywhere(r"count\(")
        or [list(r.values()) for r in stored.rows(result, limit=2)] != [[1]]
    ):
        return
    samples = [each for each in review.mentions.samples if any(usage.id == each.name for usage in review.usages)]
    for match in review.mentions.whole_cells if len(samples) == 1 else ():
        column, table = samples[0].column(match.column), samples[0].table
        if column and table and column.distinct == table.count > 1:
            words = Text(
                f'I counted the rows of "{match.phrase}", and each {column.name} has just one. Is that right?',
                f"我统计的是“{match.phrase}”的行数，但每个 {column.name} 都只有一行。这样对吗？",
            )
            yield Gap(words, f"{match.phrase} has one row. Select the figure in it, and do not count.", is_doubt=True)


def distinct(review: Review, rows: Table, column: str) -> int:
    counted = review.bench.query({"t": rows}, f"SELECT count(DISTINCT {quoted(column)}) AS n FROM t")
    return int(stored.rows(counted)[0]["n"])


def _names_things(review: Review, name: str) -> bool:
    columns = (column for sample in review.mentions.samples if (column := sample.column(name)))
    return any(each.type != "number" or is_identifier(each) or has("year|年", name) for each in columns)


def counted_rows(review: Review) -> Iterator[Gap]:
    """Where several rows make one order, "how many orders" is not the number of rows."""
    samples = [each for each in review.mentions.samples if each.table and any(u.id == each.name for u in review.usages)]
    text = review.request.rest
    if (
        len(samples) != 1
        or not review.anywhere(r"count\(\*\)")
        or review.anywhere("distinct")
        or has(_COUNTS_ROWS, text)
    ):
        return
    [sample] = samples
    assert sample.table
    first, rows = next(iter(sample.columns.values())), sample.table.count
    is_link = any(one is sample and column == first.name for one, column, *_ in links(review.mentions.samples))
    is_grouped_by_it = any(usage.does("group by") and usage.names(first.name) for usage in review.usages)
    if is_identifier(first) and 1 < first.distinct < rows - first.empty and not is_link and not is_grouped_by_it:
        words = Text(
            f"The {rows:,} rows hold {first.distinct:,} different {first.name}. I counted rows. "
            f'Is that right, or shall I "count different {first.name}"?',
            f"{rows:,} 行中有 {first.distinct:,} 个不同的 "
            f"{first.name}。我按行计数了。这样对吗，还是要“统计不同的 {first.name}”？",
        )
        yield Gap(words, part=None, is_doubt=True)
