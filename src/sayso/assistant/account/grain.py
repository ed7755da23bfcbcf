"""Where a thing has several rows: whether the query tests or ranks the rows, when the request means the things."""

import re
from collections.abc import Iterator

from sayso.assistant.account.claims import Review
from sayso.assistant.gaps import Gap
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.bounds import bounds
from sayso.assistant.words import folded, has
from sayso.drivers.tables.session import literal
from sayso.text import Text

_BEFORE_A_BOUND = r"^ (?:above|below|over|under) \W?$"
_OF_A_TOTAL = (
    r"(?:\b(?:adds? up to|totall?ing|whose total(?: \w+)?|totals? (?:is|are))(?: [a-z]+){1,3} "
    r"|(?:合计|总[额计和]).{2,3})\W?$"
)
_HAS_NONE = r"(?:\b(?:ha(?:ve|s|d) no|with no|without any|never \w+(?: \w+)?) |从[未没]有?.{0,3})$"
_BEFORE_WHAT_IS_RANKED = r"\b(?:top|best|biggest|largest) \w+ $"


def bounded_rows(review: Review) -> Iterator[Gap]:
    """In "teams above 500", it is each team's total that is above 500."""
    text = review.request.rest
    tests = [each for usage in review.usages if not usage.does("having") for each in usage.conditions]
    for bound in bounds(review.mentions) if review.anywhere(r"sum\(") else ():
        at = bound.numeral.span[0]
        named = [each.column for each in review.mentions.columns if has(_BEFORE_A_BOUND, text[each.span[1] : at])]
        for test in (each for each in tests if each.value in list(bound.numeral.values) and each.column not in named):
            is_a_cell = any(sample.column(test.column) for sample in review.mentions.samples)
            is_of_a_key = any(review.anywhere(f"group by.*{re.escape(folded(key))}") for key in named)
            if is_a_cell and (is_of_a_key or (has(_OF_A_TOTAL, text[:at]) and review.anywhere("group by"))):
                words = Text(
                    f"I tested {test.column} in each row, and not the total. Is that right?",
                    f"我是按每一行的 {test.column} 判断的，而不是按合计。这样对吗？",
                )
                yield Gap(words, f"Test the total, with HAVING sum({test.column}), and not in WHERE.", is_doubt=True)


def tested_row_by_row(review: Review) -> Iterator[Gap]:
    """Who "has no" or "has both" can only be told from all of their rows together."""
    result, text = review.result, review.request.rest
    if not result or not result.columns or review.anywhere(r"select.*select|having|\bjoin\b|sum\(|avg\(|count\("):
        return
    cells, key = [each for each in review.mentions.cells if each.is_whole], result.columns[0]
    for match in cells:
        sample = next(each for each in review.mentions.samples if each.name == match.table)
        column, rows = sample.column(key), sample.table.count if sample.table else 0
        if column is None or key == match.column or column.distinct >= rows - column.empty:
            continue
        if not any(each.column == key for each in review.mentions.columns):
            continue
        before = text[: match.span[0]]
        has_none = has(_HAS_NONE, before)
        if has_none or (has(cues.BOTH, before) and sum(each.column == match.column for each in cells) == 2):
            words = Text(
                f"One {key} can have several rows, and I tested each row by itself. Is that right?",
                f"同一个 {key} 可能有多行，而我是逐行判断的。这样对吗？",
            )
            name, test = sample.plain(key), f"{sample.plain(match.column)} = {literal(match.cells[0])}"
            among = f"{name} {'NOT IN' if has_none else 'IN'} (SELECT {name} FROM {sample.name} WHERE {test})"
            yield Gap(words, f"For {match.phrase}, test {among}.", is_doubt=True)
            return


def ranked_rows(review: Review) -> Iterator[Gap]:
    """ "The top 3 clients" are not the top 3 rows, if a client has several."""
    text = review.request.rest
    if review.anywhere("group by|distinct|partition") or not review.anywhere(r"\blimit \d"):
        return
    for mention in (each for each in review.mentions.columns if has(_BEFORE_WHAT_IS_RANKED, text[: each.span[0]])):
        sample = next(each for each in review.mentions.samples if each.name == mention.table)
        column = sample.columns[sample.plain(mention.column)]
        if sample.table and column.type == "text" and column.distinct < sample.table.count - column.empty:
            words = Text(
                f"One {column.name} can have several rows. I ranked the rows, and not their totals. Is that right?",
                f"同一个 {column.name} 可能有多行。我是按行排名的，没有先合计。这样对吗？",
            )
            yield Gap(words, f"Add up for each {column.name} first, with sum() and GROUP BY.", is_doubt=True)
