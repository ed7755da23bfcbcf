"""What a proposal holds that the request did not ask for, and choices that change the answer."""

from collections.abc import Iterator

from sayso.assistant.account.claims import Review
from sayso.assistant.conditions import Condition
from sayso.assistant.gaps import Gap
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.samples import is_listed
from sayso.assistant.words import has, is_chinese, key, pattern, terms
from sayso.drivers.tables.session import literal
from sayso.text import Text

# Any query may need these, to say "none", "first" or "whole".
_ORDINARY_NUMBERS = (0, 1, 100)
# Up to so many different cells, a column holds kinds, which a request may name in other words.
_KINDS = 12
_CELLS_OFFERED = 20
_DATE = r"^\d{4}-\d\d"
_YEAR_IN_WORDS = r"\d{4}|[〇零一二三四五六七八九]{2}年"
_OF_NUMBERS = r"zero|positive|negative|out of|\bno\b|none|\bany\b|left|[零正负没有]"
_OF_TOTALS = (
    r"\b(?:than|only|all|every|always|both|any|same|once|twice|several|multiple|dup\w+|repeat\w*|over|under|above|below"
    r"|exceed\w*|owe\w*|which|who|whose|that|where|with)\b|[只都超过多欠哪谁]|不止|重复"
)
_PICKS = (
    r"\b(?:\w+est|most|least|top|bottom|best|worst|first|second|third|last|next|previous|prior|before|after|above|below"
    r"|max\w*|min\w*|more|less|fewer|or|only|peak|leader|winner|won"
    r"|recent|a single|one of)\b|[最第首末前后更较]|还是|[上下]一"
)


def invented_conditions(review: Review) -> Iterator[Gap]:
    for usage in (each for each in review.usages if not each.is_removed):
        for condition in usage.conditions:
            for value in condition.values:
                if not _is_asked_for(review, condition, value):
                    column = condition.column
                    words = Text(
                        f'I tested {column} against "{value}", which you did not say. Is that right?',
                        f"我用“{value}”作为 {column} 的条件，但你并没有这样说。这样对吗？",
                    )
                    yield Gap(words, f"The request does not say {value!r}. {_remedy(review, condition)}", is_doubt=True)


def invented_limits(review: Review) -> Iterator[Gap]:
    """Nothing in the request picks some rows before others."""
    text = review.request.rest
    counts = {value for each in numerals(text) if not has("%|％", text[slice(*each.span)]) for value in each.values}
    limits = {int(each) for usage in review.usages for each in pattern(r"\blimit (\d+)").findall(usage.code)}
    picks = has(_PICKS, text)
    if limits - counts - {1} or (review.anywhere(r"\blimit \d|\bqualify\b") and not (picks or counts)):
        words = Text(
            "I kept only the first rows, which you did not say. Is that right?",
            "我只保留了最前面的行，但你并没有这样说。这样对吗？",
        )
        yield Gap(words, "The request asks for every such row. Use no LIMIT and no ORDER BY.", is_doubt=True)
    if review.anywhere(r"\b(?:max|min)\(") and not (picks or has(r"\brange\b|范围", text)):
        words = Text(
            "I took the highest or lowest, which you did not say. Is that right?",
            "我取了最大或最小值，但你并没有这样说。这样对吗？",
        )
        yield Gap(words, "The request asks for no highest or lowest. To add up, use sum().", is_doubt=True)


def invented_tests(review: Review) -> Iterator[Gap]:
    """A test against 0, 1 or an empty cell names no value, so the words have to call for it in another way."""
    request, mentions = review.request, review.mentions
    if request.is_question or any(each.is_removed for each in review.usages):
        return
    types = " ".join(each.type for each in review.usages)
    is_called_for = any(not each.omits for each in mentions.negations) or any(numerals(request.rest))
    if ("table_group table_filter" in types or review.anywhere(r"\bhaving\b")) and not (
        is_called_for or has(_OF_TOTALS, request.rest)
    ):
        words = Text(
            "I left some totals out, which you did not say. Is that right?",
            "我去掉了一部分合计结果，但你并没有这样说。这样对吗？",
        )
        yield Gap(words, "The request sets no limit on a total. Use no HAVING.", is_doubt=True)
    tests = (each for usage in review.usages for each in usage.conditions if each.operator != "not_empty")
    bare = {each.column for each in tests if each.is_filter and all(v in _ORDINARY_NUMBERS for v in each.values)}
    # A guess that only shapes a table is read back with its counts. One that picks what is sent cannot be undone.
    for column in sorted(bare) if review.senders and not has(_OF_NUMBERS, request.rest) else ():
        is_spoken_of = any(each in key(request.text) for each in terms(column))
        is_translated = is_chinese(column) != is_chinese(request.said)
        if any(sample.column(column) for sample in mentions.samples) and not (is_spoken_of or is_translated):
            words = Text(
                f"I chose the rows by {column}, which you did not name. Is that right?",
                f"我是按 {column} 挑选的行，但你并没有提到它。这样对吗？",
            )
            yield Gap(words, f"The request says nothing of {column}. Test another column.", is_doubt=True)


def stacked_twice(review: Review) -> Iterator[Gap]:
    """Two selections from one table, one under the other, may give a row twice or not at all."""
    for usage in (each for each in review.usages if not review.request.is_question and not each.is_removed):
        if (
            usage.does(r"\bunion all\b")
            and len(usage.props.get("tables", ())) == 1
            and not usage.does(r"sum\(|count\(")
        ):
            words = Text(
                "I put two selections of the same rows one under the other. Is that right?",
                "我把同一批数据的两次筛选结果上下拼在了一起。这样对吗？",
            )
            yield Gap(words, "Write one SELECT, with no UNION.", is_doubt=True)


def _remedy(review: Review, condition: Condition) -> str:
    if any(has(_DATE, str(value)) for value in condition.values):
        return f"It names no year. For a month, test month({condition.column})."
    for sample in review.mentions.samples if is_chinese(review.request.said) else ():
        if (column := sample.column(condition.column)) and column.type == "text":
            cells = sample.cells([column.name])[column.name][:_CELLS_OFFERED]
            return f"The cells of {column.name} are: {', '.join(literal(cell[:30]) for cell in cells)}."
    return "Name only the cells that its words mean." if len(condition.values) > 1 else "Add no condition of your own."


def _is_asked_for(review: Review, condition: Condition, value: object) -> bool:
    request = review.request
    columns = [column for sample in review.mentions.samples if (column := sample.column(condition.column))]
    if not isinstance(value, str):
        said = {each + step for numeral in numerals(request.rest) for each in numeral.values for step in (-1, 0, 1)}
        # Of a field that cannot be seen, it is not even known that it holds numbers.
        is_seen = any(sample.table for sample in review.mentions.samples) or has(_OF_NUMBERS, request.rest)
        said |= {2} if has(cues.BOTH, request.rest) else set()
        return (
            value in (*(_ORDINARY_NUMBERS if is_seen else ()), *said)
            or (isinstance(value, int | float) and -value in said)
            or has("month|year", condition.column)
            or any(each.type.startswith("date") for each in columns)
        )
    cells = {key(cell) for each in review.mentions.cells for cell in each.cells}
    if has(_DATE, value):
        return value[2:4] in request.rest or has(_YEAR_IN_WORDS, request.rest)
    if "{{" in value or has(r"^\d\d$", value) or key(value) in cells or key(value) in key(request.text):
        return True
    if terms(value) & terms(request.text):
        return True
    if is_chinese(value) != is_chinese(request.said):
        # A translation cannot be checked. But a model that finds none takes a cell that it was shown as an example.
        return not any(value in each.values[:2] and not is_listed(each) for each in columns)
    is_named = any(each.column == condition.column for each in review.mentions.cells)
    # Other words may stand for one kind. A list of them is a guess.
    tested = (each for usage in review.usages for each in usage.conditions if each.column == condition.column)
    unsaid = {key(str(value)) for each in tested for value in each.values} - cells
    is_a_kind = any(each.distinct <= _KINDS for each in columns) and len(unsaid) == 1
    return is_a_kind and (condition.is_negative or not is_named)


def unread_twins(review: Review) -> Iterator[Gap]:
    """Two files with the same columns are likely parts of one whole, and a total over one of them would be short."""
    tables = {each.name: each.table for each in review.bench.context.samples if each.table}
    read = {usage.id for usage in review.usages if usage.id in tables}
    for name in tables.keys() - read if not review.mentions.tables else ():
        if any(tables[name].columns == tables[other].columns for other in read):
            words = Text(
                f'"{name}" has the same columns, and I left it out. Is that right?',
                f"“{name}”的列相同，但没有用到。这样对吗？",
            )
            yield Gap(words, f"{name} has the same columns and is not used.", is_doubt=True)
