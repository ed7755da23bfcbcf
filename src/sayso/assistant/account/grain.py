"""Where a thing has several rows: whether the query tests or ranks the rows, when the request means the things."""

import re
from collections.abc import Iterator

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.account.claims import Review
from sayso.assistant.gaps import Gap
from sayso.assistant.inspect import cues
from sayso.assistant.words import folded, has
from sayso.drivers.tables.session import literal
from sayso.text import Text

_BEFORE_A_BOUND = r"^(?: (?:that|which|who)(?: [a-z]+){1,2})? (?:above|below|over|under|(?:more|less) than) \W?$"
_OF_A_TOTAL = (
    r"(?:\b(?:adds? up to|totall?ing|whose total(?: \w+)?|totals? (?:is|are))(?: [a-z]+){1,3} "
    r"|(?:合计|总[额计和]).{2,3})\W?$"
)
_HAS_NONE = r"(?:\b(?:ha(?:ve|s|d) no|with no|without any|never \w+(?: \w+)?) |从[未没]有?.{0,3})$"
_OF_ALL_ROWS = r"\b(?:never|always)\b|从[未没不来]|一[^，。]{1,9}都没"
_BEFORE_WHAT_IS_RANKED = r"\b(?:top|best|biggest|largest) \w+ $"


def bounded_rows(review: Review) -> Iterator[Gap]:
    """In "teams above 500", it is each team's total that is above 500."""
    text = review.request.rest
    tests = [each for usage in review.usages if not usage.does("having") for each in usage.conditions]
    for bound in review.mentions.bounds if review.anywhere(r"sum\(") else ():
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


def zeroed_rows(review: Review) -> Iterator[Gap]:
    """Rows that miss a limit are left out, and not shown with a zero."""
    limits = {value for each in review.mentions.bounds for value in each.numeral.values}
    cases = (case for usage in review.usages if usage.tree for case in usage.tree.find_all(exp.Case))
    for case in cases if review.result and review.result.count > 1 and len(review.mentions.bounds) == 1 else ():
        [branch, *others], default = case.args["ifs"], case.args.get("default")
        is_zeroed = default and sql.constant(default) == 0 and not others and not branch.args["true"].find(exp.Literal)
        if is_zeroed and limits & set(map(sql.constant, branch.this.find_all(exp.Literal))):
            words = Text(
                "I show the rows that miss the limit with a 0, and do not leave them out. Is that right?",
                "不满足条件的行我记为 0，并没有去掉。这样对吗？",
            )
            yield Gap(words, "Keep only the rows that meet the limit, with WHERE and no CASE.", is_doubt=True)


def tested_row_by_row(review: Review) -> Iterator[Gap]:
    """Who "has no" or "has both" can only be told from all of their rows together."""
    result, text = review.result, review.request.rest
    if not result or not result.columns or review.anywhere(r"select.*select|having|\bjoin\b|sum\(|avg\(|count\("):
        return
    cells, key = review.mentions.whole_cells, result.columns[0]
    words = Text(
        f"One {key} can have several rows, and I tested each row by itself. Is that right?",
        f"同一个 {key} 可能有多行，而我是逐行判断的。这样对吗？",
    )
    for match in cells:
        sample = match.sample
        if (
            key == match.column
            or not sample.repeats(key)
            or all(each.column != key for each in review.mentions.columns)
        ):
            continue
        before = text[: match.span[0]]
        has_none = has(_HAS_NONE, before)
        if has_none or (has(cues.BOTH, before) and sum(each.column == match.column for each in cells) == 2):
            name, test = sample.plain(key), f"{sample.plain(match.column)} = {literal(match.cells[0])}"
            among = f"{name} {'NOT IN' if has_none else 'IN'} (SELECT {name} FROM {sample.name} WHERE {test})"
            yield Gap(words, f"For {match.phrase}, test {among}.", is_doubt=True)
            return
    if has(_OF_ALL_ROWS, text) and len(result.columns) == 1 and any(e.repeats(key) for e in review.mentions.samples):
        yield Gap(words, f"Test all rows of each {key} together, with GROUP BY and HAVING.", is_doubt=True)


def one_row_for_all(review: Review) -> Iterator[Gap]:
    """The database's error for a column outside GROUP BY suggests any_value(), which takes one row of several."""
    for usage in (each for each in review.usages if each.tree and each.tree.find(exp.AnyValue)):
        assert usage.tree
        found = {name: review.bench.table(each) for name, each in usage.props.get("tables", {}).items()}
        tables = {name: table for name, table in found.items() if table}
        lowest, highest = (_with_picks_as(usage.tree, extreme) for extreme in (exp.Min, exp.Max))
        is_tried = len(tables) == len(found) and review.result and "{{" not in lowest
        if not is_tried or review.bench.query(tables, f"FROM ({lowest}) EXCEPT FROM ({highest})").count:
            words = Text(
                "I took the value of one row for its whole group. Should the rows be added up?",
                "我用其中一行的值代表了整组。是否应该把各行加起来？",
            )
            yield Gap(words, "The rows of a group differ. Use sum(), and no any_value().", is_doubt=True)


def _with_picks_as(tree: exp.Expr, extreme: type[exp.AggFunc]) -> str:
    return sql.write(tree.transform(lambda each: extreme(this=each.this) if isinstance(each, exp.AnyValue) else each))


def ranked_rows(review: Review) -> Iterator[Gap]:
    """ "The top 3 clients" are not the top 3 rows, if a client has several."""
    text = review.request.rest
    if review.anywhere("group by|distinct|partition") or not review.anywhere(r"\blimit \d"):
        return
    for mention in (each for each in review.mentions.columns if has(_BEFORE_WHAT_IS_RANKED, text[: each.span[0]])):
        if (
            (column := mention.sample.column(mention.column))
            and column.type == "text"
            and mention.sample.repeats(column.name)
        ):
            words = Text(
                f"One {column.name} can have several rows. I ranked the rows, and not their totals. Is that right?",
                f"同一个 {column.name} 可能有多行。我是按行排名的，没有先合计。这样对吗？",
            )
            yield Gap(words, f"Add up for each {column.name} first, with sum() and GROUP BY.", is_doubt=True)
