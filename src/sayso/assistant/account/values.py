"""Claims on the things that a request names: addresses, files, times, numbers, quotations, columns and cells."""

import re
from collections.abc import Iterator
from functools import partial

from sayso.assistant.account.claims import Claim, Review
from sayso.assistant.account.usage import Usage
from sayso.assistant.gaps import Gap, unused
from sayso.assistant.inspect.cells import CellMatch
from sayso.assistant.inspect.numerals import SPELT, numerals
from sayso.assistant.inspect.request import Address
from sayso.assistant.inspect.schedules import MONTH, TIME_WORDS, month_number
from sayso.assistant.words import folded, has, is_chinese, key, pattern
from sayso.text import Text

_MONTH = rf"(?<=in )may\b|(?!may\b){MONTH}|{SPELT}月份?"
_THE_WHOLE_OF = r"\b(?:in|for|during) $|\d年$"
_A_DAY = r"^ ?(?:\d\d?\b|\d{0,4} ?(?:onwards?|or (?:later|earlier))|[以之][前后来]|[起前后])"
_RELATIVE_DATE = (
    r"\b(?:today|yesterday|tomorrow|(?:this|last|next|past|previous|coming) (?:\w+ )?(?:day|week|month|quarter|year)s?"
    r"|(?:day|week|month|year)s? ago)\b|今[天日年]|昨[天日]|明天|去年"
    r"|[本上下这]个?(?:周|月|季度)|(?:最近|过去|近).{1,3}[天周月年]"
)
_OF_A_DATE = r"date|time|day|due|_at\b|_on\b|ed\b|日期|时间"
_USES_THE_DATE = r"current_date|current_timestamp|now\(|today|days_since|table_compare|run\.now"
# With so few different cells, testing for the others is testing for this one.
_FEW_CELLS = 3


def claims(review: Review) -> Iterator[Claim]:
    request = review.request
    for address in request.addresses:
        verb = {None: "Use", "GET": "Get"}.get(address.method, "Send to")
        words = Text(f"No step uses {address.url} as you asked.", f"没有步骤按要求使用 {address.url}。")
        yield Claim(address.span, partial(_goes_to, address), Gap(words, f"{verb} {address.name}.", "steps"), True)
    for span in request.file_names:
        name = request.phrase(span)
        is_attached = any(key(source.file.name) == key(name) for source in review.bench.context.sources)
        yield Claim(span, partial(_holds, name), None if is_attached else unused(name, part="steps"))
    for span in request.quotations:
        yield Claim(span, partial(_quotes, request.phrase(span)[1:-1]), unused(request.phrase(span)))
    for numeral in numerals(request.rest):
        said = request.phrase(numeral.span)
        names_the_file = has(r"^\d{4}$", said) and any(said in each.file.name for each in review.bench.context.sources)
        yield Claim(numeral.span, partial(_counts, numeral.values), None if names_the_file else unused(said))
    yield from _times(review)
    yield from _names(review)


def _goes_to(address: Address, usage: Usage) -> bool:
    url, method = str(usage.props.get("url", "")), str(usage.props.get("method", "GET")).upper()
    if not url:
        return address.url.casefold() in usage.code
    is_there = url.startswith(address.url.partition("{")[0].rstrip("/")) or address.url.startswith(f"{url}?")
    return is_there and (usage.type != "http_request" or address.method in (None, method))


def _holds(text: str, usage: Usage) -> bool:
    return key(text) in key(usage.code)


def _quotes(text: str, usage: Usage) -> bool:
    is_translated = is_chinese(text) and any(isinstance(c.value, str) and c.value.isascii() for c in usage.conditions)
    return is_translated or _holds(text, usage) or usage.says(text) or key(text) in key(str(usage.props.get("sql", "")))


def _counts(values: frozenset[float], usage: Usage) -> bool:
    return bool(values & usage.numbers) and not usage.type.startswith("trigger_")


def _times(review: Review) -> Iterator[Claim]:
    request = review.request
    if schedule := request.schedule:
        said = " ".join(map(request.phrase, schedule.spans))
        inexact = Text(
            f'A schedule cannot say "{said}" exactly. Is the one shown near enough?',
            f"定时无法准确表达“{said}”。按所示的时间运行可以吗？",
        )
        gap = unused(said, part="steps") if schedule.is_exact else Gap(inexact, part=None, is_doubt=True)
        for span in schedule.spans:
            yield Claim(span, lambda usage: schedule.is_exact and usage.props.get("cron") == schedule.cron, gap, True)
    if not request.is_question:
        for found in pattern(TIME_WORDS).finditer(request.rest):
            gap = unused(request.clause_at(found.start()), part="steps")
            yield Claim(found.span(), lambda usage: usage.does(r"day_?of_?week|isodow|dayname|weekday|\d:\d\d"), gap)
    for found in pattern(_MONTH).finditer(request.rest):
        if 1 <= (month := month_number(found[0])) <= 12:
            written = (
                rf"\d-{month:02}\b|month.*\b0?{month}\b|%m.*\b0?{month}\b|\b{month}/|{re.escape(folded(found[0][:3]))}"
            )
            yield Claim(found.span(), partial(Usage.does, source=written), unused(found[0]))
            if has(_THE_WHOLE_OF, request.rest[: found.start()]) and not has(_A_DAY, request.rest[found.end() :]):
                gap = unused(found[0], f"Test the whole month, with month() = {month}.")
                yield Claim(found.span(), partial(_ends_both_ways, written), gap, True)
    listed = " ".join(map(request.phrase, request.field_lists))
    for found in pattern(_RELATIVE_DATE).finditer(request.rest):
        # Where the fields are known and none is a date, a model would make one up.
        gap = unused(
            found[0], "Work it out from current_date.", None if listed and not has(_OF_A_DATE, listed) else "query"
        )
        yield Claim(found.span(), lambda usage: usage.does(_USES_THE_DATE), gap)


def _ends_both_ways(written: str, usage: Usage) -> bool:
    dated = [each for each in usage.conditions if has(r"^\d{4}-\d\d-\d\d", str(each.value))]
    return usage.does(written) and len(dated) != 1


def _names(review: Review) -> Iterator[Claim]:
    mentions, request = review.mentions, review.request
    for span, table in mentions.tables:
        yield Claim(span, partial(_reads, table), None)
    for mention in mentions.columns:
        gap = unused(request.phrase(mention.span), f"It is a column of {mention.sample.name}.")
        is_needed = request.is_question or not (mentions.names_rows(mention) or mentions.only_describes(mention))
        yield Claim(mention.span, partial(_uses_column, review, mention.column), gap if is_needed else None)
    for match in (each for each in mentions.cells if each not in mentions.counted_too):
        gap = unused(match.phrase, f"It is a value of {match.column}.")
        is_needed = match.is_whole or has(r"\w\W+\w|[^\x00-\x7f]{2}", match.phrase)
        yield Claim(match.span, partial(_uses_cell, review, match), gap if is_needed else None)


def _reads(table: str, usage: Usage) -> bool:
    return usage.id == table and usage.type == "excel_read"


def _uses_column(review: Review, column: str, usage: Usage) -> bool:
    if usage.type == "excel_read":
        return bool(review.result and column in review.result.columns)
    if usage.names(column):
        return True
    # "How many players" names the column that says what a row is.
    names = [each for sample in review.mentions.samples for each in sample.columns.values() if each.name == column]
    counts = {each.table.count for each in review.mentions.samples if each.table}
    is_first = any(column == sample.table.columns[0] for sample in review.mentions.samples if sample.table)
    sums_up = (
        usage.does(r"(?:sum|avg|min|max)\(")
        and names[0].distinct in counts
        and (is_first or not usage.does("group by"))
    )
    return (usage.does(r"count\(") or sums_up) and all(each.type == "text" for each in names)


def _uses_cell(review: Review, match: CellMatch, usage: Usage) -> bool:
    if usage.type != "excel_read" and (usage.names(match.phrase) or any(map(usage.names, match.cells[:20]))):
        return True
    sample = match.sample
    is_tested = any(each.column == match.column for each in usage.conditions)
    is_the_only_one = all(each == match for each in review.mentions.cells if each.column == match.column)
    return is_tested and is_the_only_one and sample.columns[sample.plain(match.column)].distinct <= _FEW_CELLS
