"""Claims on the rows that a request leaves out or denies. A test that keeps those very rows answers to none of them."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from sayso.assistant.account import withholding
from sayso.assistant.account.claims import Claim, Review
from sayso.assistant.account.usage import Usage
from sayso.assistant.gaps import Gap, unused
from sayso.assistant.inspect.cells import CellMatch
from sayso.assistant.inspect.negations import Negation
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.request import Span, overlaps
from sayso.assistant.words import folded, has, is_chinese, key, occurrences, pattern, stems, words
from sayso.drivers.tables.session import literal
from sayso.text import Text

_EMPTY = r"\b(?:blank|empty|missing|no|without)\b|空|没有"
_IS_NONE = r"^ ?(?:(?:is|are)n['’]t|不是|不属于)"
_LACKS = r"^(?:no|nobody|没有?|未|无)$"
_SENTENCE_END = r"[.;!] |[。；！\n]"
_NARROWS = r"\b(?:only|just|means?|limit\w*|restrict\w*)\b|[只仅]|指的?是"
# Ways to set rows apart other than by a plain filter.
_SETS_APART = r"\bcase\b|\bif\(|count_if|except|not exists|not .* in \(select|^router|^function|branch:no"
_DENIES = rf"[<>!]|\bnot\b|null|= ?(?:0|false|'no?')|{_SETS_APART}"
# Tests that are not plain conditions.
_OTHER_TESTS = (
    r"\bexcept\b|not exists|not .* in \(select|\" (?:[<>]=?|<>|=) \""
    r"|!=|= (?:false|true)|not \"|branch:no|^condition.*\bnot\b|current_date|on_error"
)


def claims(review: Review) -> Iterator[Claim]:
    mentions, spare = review.mentions, _spare_tests(review)
    remarks = [span for span in review.request.clauses if any(overlaps(span, each.span) for each in mentions.denied)]
    for negation in (e for e in mentions.negations if e.omits or not any(overlaps(e.cue, span) for span in remarks)):
        for part in negation.parts:
            yield from _left_out(review, negation, part, spare)
    for match in mentions.denied:
        gap = unused(review.request.clause_at(match.span[0]), f"Set the rows with {literal(match.cells[0])} apart.")
        yield Claim(match.span, partial(_sets_apart, review, [match]), gap, True)
    for match in mentions.counted_too:
        gap = unused(review.request.clause_at(match.span[0]), f"Do not test for {literal(match.cells[0])}.")
        yield Claim(match.span, partial(_counts_along, review, match), gap, True)
    spoken_of = [each.span for each in mentions.denied]
    spoken_of += [part for each in mentions.negations for part in each.parts] + [each.span for each in mentions.columns]
    for match in mentions.whole_cells:
        if any(overlaps(match.span, span) for span in spoken_of) or has(_IS_NONE, review.request.rest[match.span[1] :]):
            continue
        ways = review.filters(match.values)
        # "Others like it" looks the row up, and then leaves it out.
        if ways == {"drops"}:
            # Only the person is asked: told to keep them, a model turns a right exception round.
            yield Claim(match.span, lambda _: False, unused(match.phrase, part=None), True)
        elif ways == {"keeps"} and _is_an_afterthought(review, match):
            words = Text(
                f'I send only the rows with "{match.phrase}". Did you mean that, or to leave them out?',
                f"我只发送了含“{match.phrase}”的行。你是这个意思，还是要去掉它们？",
            )
            yield Claim(match.span, lambda _: False, Gap(words, part=None, is_doubt=True), True)
    yield from _lacks_turned_round(review)


def _is_an_afterthought(review: Review, match: CellMatch) -> bool:
    """A sentence that follows the sending, and names rows, mostly makes an exception, in whatever words."""
    request = review.request
    if not (review.senders and request.addresses):
        return False
    [*earlier, lead] = pattern(_SENTENCE_END).split(request.text[request.addresses[-1].span[1] : match.span[0]])
    sentence = lead + pattern(_SENTENCE_END).split(request.text[match.span[0] :])[0]
    return bool(earlier) and not has(_NARROWS, sentence)


def _lacks_turned_round(review: Review) -> Iterator[Claim]:
    """Rows with "no" something are asked for, and the only test that could stand for it keeps those that have it."""
    negations = review.mentions.negations
    if len(negations) != 1 or not has(_LACKS, review.request.phrase(negations[0].cue)):
        return
    tests = [each for usage in review.usages for each in usage.conditions if each.is_filter]
    tests = [each for each in tests if not isinstance(each.value, int | float) or not each.value]
    span = negations[0].cue[0], negations[0].parts[-1][1]
    said = review.request.phrase(span)
    if [each.operator for each in tests] == ["not_empty"] and not has(r"blank|empty|missing|[空缺]", said):
        yield Claim(span, lambda _: False, unused(said, f"Test {tests[0].column} IS NULL."), True)


def _counts_along(review: Review, match: CellMatch, _: Usage) -> bool:
    """Its rows are neither dropped nor the only ones."""
    tests = (each for usage in review.usages for each in usage.conditions if each.is_filter and not each.is_negative)
    kept = {key(str(value)) for each in tests if each.column == match.column for value in each.values}
    added = {key(cell) for each in review.mentions.counted_too for cell in each.cells}
    return "drops" not in review.filters(match.values) and (not kept or (key(match.cells[0]) in kept and kept > added))


def _left_out(review: Review, negation: Negation, part: Span, spare: list[Usage]) -> Iterator[Claim]:
    """The words name a value, a field or a column to test. Failing those, only the model can place them."""
    request, mentions = review.request, review.mentions
    span = min(negation.cue[0], part[0]), max(negation.cue[1], part[1])
    said, gap = request.rest[slice(*part)], unused(request.phrase(span), "Leave that out.")
    cells = [each for each in mentions.cells if overlaps(each.span, part)]
    columns = [each.column for each in mentions.columns if overlaps(each.span, part) and not mentions.names_rows(each)]
    quoted = [request.phrase(each)[1:-1] for each in request.quotations if overlaps(each, part)]
    kept = {usage.id for usage in review.usages if not usage.is_removed}
    if gone := [usage for usage in review.usages if usage.id not in kept]:
        yield Claim(span, lambda usage: usage in gone, gap)
    elif named := mentions.cells_alone(part) or [each for each in cells if "drops" in review.filters(each.values)]:
        remedy = f"Leave out the rows whose {named[0].column} is {literal(named[0].cells[0])}."
        yield Claim(span, partial(_sets_apart, review, named), unused(request.phrase(span), remedy), True)
    elif quoted and not any(each.is_whole for each in cells):
        yield Claim(span, partial(_denies, quoted), gap, True)
    elif withheld := list(withholding.left_out(review, negation, part, span)):
        yield from withheld
    elif columns or any(numerals(said)):
        # In "not paid", Paid may be a column and "paid" a status. In "no receipt", the "no" is no status.
        denied = [each for each in cells if each.is_whole and not request.rest[negation.cue[1] : each.span[0]].strip()]
        is_turned = any("keeps" in review.filters(each.values) for each in denied) and not review.anywhere(_SETS_APART)
        # The test for one thing in a list does not do for another.
        is_its_own = len(negation.parts) == 1 or spare or any(numerals(said)) or _is_tested(review, columns)
        yield Claim(span, lambda usage: is_its_own and not is_turned and _tests(review, columns, usage), gap, True)
    else:
        answer = spare.pop() if spare and not _keeps_it(review, said, omits=negation.omits) else None
        yield Claim(span, lambda usage: usage is answer or (usage.type == "agent" and usage.says(said)), gap, True)


def _sets_apart(review: Review, cells: list[CellMatch], usage: Usage) -> bool:
    """It drops the rows with these cells, treats them differently, or keeps only others."""
    values = [value for each in cells for value in each.values]
    if "drops" in usage.filters(values):
        return True
    if usage.does(rf"{_SETS_APART}|^condition.*(?:!=|\bnot\b)|\bjoin\b.* is null") and any(map(usage.names, values)):
        return True
    chosen = {each.column for each in usage.conditions if each.values and not each.is_negative}
    return "keeps" not in review.filters(values) and any(match.column in chosen for match in cells)


def _denies(values: list[str], usage: Usage) -> bool:
    """For values that are quoted, and that no sample holds."""
    denied = [str(value) for each in usage.conditions if each.is_negative for value in each.values]
    is_translated = any(is_chinese(values[0]) != is_chinese(each) for each in denied)
    is_reworked = usage.does(r"^condition|exclude|^table_pick|^agent") and any(map(usage.names, values))
    return is_translated or is_reworked or all("drops" in usage.filters([each]) for each in values)


def _tests(review: Review, columns: Iterable[str], usage: Usage) -> bool:
    """It has a test that can leave rows out, or groups the rows by something else."""
    if usage.does("group by") and review.result and not set(columns) & set(review.result.columns):
        return usage.does(_DENIES) or not usage.does(r"\bwhere\b")
    return usage.does(r"\bwhere\b|\bhaving\b|^condition|\bcase\b|except") and usage.does(_DENIES)


def _is_tested(review: Review, columns: Iterable[str]) -> bool:
    return any(review.anywhere(rf"\b(?:where|having)\b.*(?<!\')\b{re.escape(folded(name))}\b") for name in columns)


def _keeps_it(review: Review, said: str, *, omits: bool) -> bool:
    """Whether a condition keeps the very rows that these words are against."""
    heard = [word for word in words(said) if not word.is_common]
    filters = [each for usage in review.usages for each in usage.conditions if each.is_filter]
    denied = {each.column for each in filters if each.is_negative}
    return not review.anywhere("branch:no") and any(
        (omits and each.operator == "is_empty" and has(_EMPTY, said))
        or (each.operator == "equals" and occurrences(stems(str(each.value)), heard if omits else heard[:1]))
        for each in filters
        if each.column not in denied
    )


def _spare_tests(review: Review) -> list[Usage]:
    """One entry for each test that no other words of the request explain."""
    text = review.request.rest
    named = {key(cell) for each in review.mentions.cells for cell in each.cells}
    numbers = {value for each in numerals(text) for value in each.values}
    spare = []
    for usage in review.usages:
        for each in usage.conditions:
            unsaid = [value for value in each.values if key(str(value)) not in named and value not in numbers]
            unsaid = [value for value in unsaid if each.is_negative or key(str(value)) not in key(text)]
            spare += [usage] * (len(unsaid) if each.values else 1)
        spare += [usage] * len(pattern(_OTHER_TESTS).findall(usage.code))
    return spare
