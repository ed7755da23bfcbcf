"""Claims on what a request leaves out. Each thing that is left out needs an answer of its own, the right way round."""

import re
from collections.abc import Iterator
from functools import partial

from sayso.assistant.account.claims import Claim, Review
from sayso.assistant.account.lineage import carried_as
from sayso.assistant.account.usage import Usage
from sayso.assistant.gaps import Gap, unused
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.cells import CellMatch
from sayso.assistant.inspect.negations import Negation, cells_alone, negations
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.request import Span, overlaps
from sayso.assistant.words import folded, has, is_chinese, key, occurrences, pattern, stems, terms, words
from sayso.drivers.tables.session import literal
from sayso.text import Text

_ALL_OTHER_FIELDS = (
    r"\bother (?:fields|columns|details|data|info)|\banything else|(?:别的|其[他余]的?)(?:信息|字段|列|内容)"
)
_ONLY = r"\b(?:only|just)\b|[只仅][需要]*(?:发送?|传|带|保留|包含|要)"
_BETWEEN_FIELDS = r"^(?:[\s,、和与及]|\b(?:and|the|their|its|number|name)\b)*$"
_EMPTY = r"\b(?:blank|empty|missing|no|without)\b|空|没有"
_IS_NONE = r"^(?:(?:is|are)n['’]t|不是|不属于)"
_WITHHOLDS = r"send|share|post|private|confidential|secret|see|leave|tell|reveal|disclose|expose|[发传给让]|隐私|保密"
_OF_A_FIELD = r"\b(?:field|column|attribute|key|value|detail|info\w*|data|number)s?\b|字段|这?一?列|信息"
_OF_ROWS = r"\b(?:any\w*|every\w*|ones?|those|rows?|lines?|who|whose|that|which|where|with|blank|empty|missing)\b|的|空"


def claims(review: Review) -> Iterator[Claim]:
    found, spare = negations(review.mentions), _spare_tests(review)
    for negation in found:
        for part in negation.parts:
            yield from _left_out(review, negation, part, spare)
    denied = [part for each in found for part in each.parts]
    for match in (each for each in review.mentions.cells if each.is_whole):
        is_alone = not any(overlaps(match.span, each.span) for each in review.mentions.columns)
        is_wanted = is_alone and not any(overlaps(match.span, span) for span in denied)
        is_wanted &= not any(
            0 <= each.cue[0] - match.span[1] <= 1 and has(_IS_NONE, review.request.rest[each.cue[0] :])
            for each in found
        )
        signs = {sign for sign in (True, False) for usage in review.usages if _tests(match, usage, is_negative=sign)}
        # "Others like it" looks the row up, and then leaves it out.
        if is_wanted and signs == {True}:
            # Only the person is asked: told to keep them, a model turns a right exception round.
            yield Claim(match.span, lambda _: False, unused(match.phrase, part=None), True)
    yield from _only_these_fields(review)
    for cue in pattern(cues.MASK).finditer(review.request.rest):
        clause = next(span for span in review.request.clauses if span[0] <= cue.start() < span[1])
        for field in _fields(review, clause, after=cue.end())[:1]:
            yield _withheld(review, cue.span(), field, f"Hide part of {field} with *, as the request says.")


def _left_out(review: Review, negation: Negation, part: Span, spare: list[Usage]) -> Iterator[Claim]:
    request, mentions = review.request, review.mentions
    span = min(negation.cue[0], part[0]), max(negation.cue[1], part[1])
    said, phrase = request.rest[slice(*part)], request.phrase(span)
    gap = unused(phrase, "Leave that out.")
    cells = [each for each in mentions.cells if overlaps(each.span, part) and each.is_whole]
    in_part = [each for each in mentions.cells if overlaps(each.span, part) and len(each.cells) == 1]
    columns = [each.column for each in mentions.columns if overlaps(each.span, part)]
    is_a_field = has(_OF_A_FIELD, said) or has("tell|reveal|disclose", request.phrase(negation.cue))
    is_about_rows = bool(cells) or ((any(numerals(said)) or has(_OF_ROWS, said)) and not is_a_field)
    fields = [] if is_about_rows else _fields(review, part)
    may_be_rows = _is_tested(review, fields, may_be_empty=not has(_WITHHOLDS, request.phrase(negation.cue)))
    kept = {usage.id for usage in review.usages if not usage.is_removed}
    if gone := [usage for usage in review.usages if usage.id not in kept]:
        yield Claim(span, lambda usage: usage in gone, gap)
    elif quoted := [request.phrase(each)[1:-1] for each in request.quotations if overlaps(each, part) and not cells]:
        yield Claim(span, partial(_denies, quoted), gap, True)
    elif (
        fields
        and request.field_lists
        and is_chinese(fields[0])
        and not is_chinese(request.phrase(request.field_lists[0]))
    ):
        # The field is named in another language, so only that one is dropped can be told.
        yield Claim(span, lambda usage: usage.type == "table_pick" or usage.does("exclude"), gap, True)
    elif not cells and any(_tests(match, usage, is_negative=True) for match in in_part for usage in review.usages):
        yield Claim(span, partial(_excludes, review, in_part), gap, True)
    elif has(_ALL_OTHER_FIELDS, said):
        yield Claim(span, lambda usage: usage.type == "table_pick" or usage.does(r"^table_query: select [^*]"), gap)
    elif cells_alone(mentions, part):
        gap = unused(phrase, f"Leave out the rows whose {cells[0].column} is {literal(cells[0].cells[0])}.")
        yield Claim(span, partial(_excludes, review, cells), gap, True)
    elif fields and (negation.omits or has(_OF_A_FIELD, said)) and not may_be_rows:
        yield from (_withheld(review, span, field, f"Do not give the column {field}.") for field in fields)
    elif columns or any(numerals(said)):
        denied = [each for each in cells if not request.rest[negation.cue[1] : each.span[0]].strip()]
        is_turned = any(_tests(match, usage, is_negative=False) for match in denied for usage in review.usages)
        is_met = not is_turned or review.anywhere(r"\bcase\b|is null\b(?!\))|= 0|branch:no")
        if {each.span for each in denied} & {each.span for each in mentions.columns}:
            # "Not paid" is met by a test of the column Paid, or of the status "paid".
            is_met &= any(_excludes(review, denied, each) or _tests_column(each, columns) for each in review.usages)
        if negation.omits and len(negation.parts) > 1 and not (cells or any(numerals(said))):
            # The test for another thing in the list does not do for this one.
            is_met &= bool(spare) or any(_tests_column(each, columns) for each in review.usages)
        yield Claim(span, lambda usage: is_met and _tests_any(review, columns, usage), gap, True)
    else:
        answer = spare.pop() if spare and not _keeps_it(review, said, omits=negation.omits) else None
        yield Claim(span, lambda usage: usage is answer or (usage.type == "agent" and usage.says(said)), gap, True)


def _denies(values: list[str], usage: Usage) -> bool:
    denied = {key(str(value)) for each in usage.conditions if each.is_negative for value in each.values}
    is_reworked = usage.does(r"^condition|exclude|^table_pick|^agent") and any(map(usage.names, values))
    return (
        is_reworked
        or set(map(key, values)) <= denied
        or (bool(denied) and is_chinese(values[0]) != is_chinese(min(denied)))
    )


def _keeps_it(review: Review, said: str, *, omits: bool) -> bool:
    """Whether a condition keeps the very rows that these words are against."""
    if review.anywhere(r"\bcase\b|branch:no"):
        return False
    heard = [word for word in words(said) if not word.is_common]
    conditions = [each for usage in review.usages for each in usage.conditions]
    denied = {each.column for each in conditions if each.is_negative}
    return any(
        (omits and each.operator == "is_empty" and has(_EMPTY, said))
        or (each.operator == "equals" and occurrences(stems(str(each.value)), heard if omits else heard[:1]))
        for each in conditions
        if each.column not in denied
    )


def _fields(review: Review, span: Span, after: int = 0) -> list[str]:
    """The columns that these words name. With none to look at, the words themselves are the name."""
    if any(sample.table for sample in review.mentions.samples):
        named = [each for each in review.mentions.columns if overlaps(each.span, span)]
        longest = [
            one
            for one in named
            if not any(overlaps(one.span, o.span) and len(o.column) > len(one.column) for o in named)
        ]
        said = terms(review.request.rest[slice(*span)])
        in_part = [name for s in review.mentions.samples if s.table for name in s.table.columns if terms(name) & said]
        return [each.column for each in sorted(longest, key=lambda each: abs(each.span[0] - after))] or in_part
    text = pattern(rf"{_OF_A_FIELD}|{cues.MASK}|\b(?:digits?|middle|last|first)\b").sub(
        " ", review.request.rest[slice(*span)]
    )
    telling = [text[word.start : word.end] for word in words(text) if not word.is_common and not word.stem.isdigit()]
    if latin := re.findall(r"[A-Za-z]\w*_\w+", text) or [each for each in telling if each.isascii()]:
        known = [each for each in latin if any(usage.tree and usage.names(each) for usage in review.usages)]
        nearest = sorted(known or latin, key=lambda each: abs(review.request.rest.find(each, span[0]) - after))
        listed = [each for each in latin if len(occurrences(stems(each), words(review.request.rest))) > 1]
        latin = listed if len(listed) == 1 and latin[-1] in listed else latin
        return nearest[:1] if after else [" ".join(latin)] * (len(latin) <= 2)
    return ["".join(telling)] * (0 < len(telling) <= 4 and not after)


def _is_tested(review: Review, fields: list[str], *, may_be_empty: bool) -> bool:
    """ "Without a customer" is about rows."""
    conditions = (each for usage in review.usages for each in usage.conditions)
    return any(
        (may_be_empty and each.operator == "is_empty" and key(each.column) in map(key, fields))
        or any(occurrences(stems(str(value)), words(field)) for value in each.values for field in fields)
        for each in conditions
    )


def _withheld(review: Review, span: Span, field: str, remedy: str) -> Claim:
    ends = [each for each in review.senders if not each.is_removed]
    ends = ends or [each for each in review.usages if each.type in ("output", "excel_write")]
    ends = ends or [
        Usage({"id": "", "type": "output", "props": {"value": "{{ " + each.id + " }}"}}) for each in review.usages[-1:]
    ]
    values = [[value for name, value in each.props.items() if name != "url"] for each in ends]
    is_added_in = has(r"count|[算计]", review.request.phrase(span).replace(field, "")) and review.anywhere(
        rf"(?:^table_compute|sum\()[^)]*{re.escape(folded(field))}"
    )
    is_out = not (is_added_in or carried_as(review.bench.document, values, field))
    words = Text(f"{field} would go out as it is, though you asked otherwise.", f"{field} 会原样发出，与你的要求不符。")
    is_reworked = has(r"\{\{[^}]*[|~\[(]", str(values).replace("rows[0]", ""))
    gap = Gap(words, remedy, is_doubt=is_reworked or not review.senders)
    return Claim(
        span,
        lambda usage: is_out and (usage.type in ("table_pick", "table_query", "table_group") or usage in ends),
        gap,
        True,
    )


def _tests(match: CellMatch, usage: Usage, *, is_negative: bool) -> bool:
    cells = {key(each) for each in (*match.cells, match.phrase)}
    is_chosen = usage.does(r"\bcase\b|filter ?\(")
    return not is_chosen and any(
        each.is_negative == is_negative and cells & {key(str(value)) for value in each.values}
        for each in usage.conditions
    )


def _excludes(review: Review, cells: list[CellMatch], usage: Usage) -> bool:
    if any(_tests(match, usage, is_negative=True) for match in cells):
        return True
    if usage.does(r"\bcase\b|^condition|^router|^function|is null|except|= 0") and any(
        usage.names(each.phrase) for each in cells
    ):
        return usage.type != "condition" or usage.does(r"!=|\bnot\b|branch:no")
    is_kept = any(_tests(match, each, is_negative=False) for match in cells for each in review.usages)
    chosen = {each.column for each in usage.conditions if each.values and not each.is_negative}
    return not is_kept and any(match.column in chosen for match in cells)


def _tests_column(usage: Usage, columns: list[str]) -> bool:
    return any(usage.does(rf"\b(?:where|having)\b.*(?<!')\b{re.escape(folded(name))}\b(?!')") for name in columns)


def _only_these_fields(review: Review) -> Iterator[Claim]:
    """Naming the fields to give leaves out all others."""
    request, mentions = review.request, review.mentions
    for cue in pattern(_ONLY).finditer(request.rest) if review.senders and review.result else ():
        named, end = list[str](), cue.end()
        for each in sorted(mentions.columns, key=lambda each: each.span):
            if each.span[0] >= end and has(_BETWEEN_FIELDS, request.rest[end : each.span[0]]):
                named, end = [*named, each.column], each.span[1]
        is_a_list = len(named) > 1 or (named and has("[发传带]", cue[0]) and has(r"^\W", f"{request.rest[end:]}."))
        if is_a_list and review.result:
            known = (name for name in review.result.columns if any(each.column(name) for each in mentions.samples))
            is_met = set(known) <= set(named)
            gap = unused(request.phrase((cue.start(), end)), f"Select only {', '.join(named)}.")
            yield Claim((cue.start(), end), partial(_is_a_sender, review, is_met), gap, True)


def _is_a_sender(review: Review, is_met: bool, usage: Usage) -> bool:
    return is_met and usage in review.senders


def _tests_any(review: Review, columns: list[str], usage: Usage) -> bool:
    is_grouped_otherwise = usage.does("group by") and review.result and not set(columns) & set(review.result.columns)
    is_test = usage.does(r"\bwhere\b|\bhaving\b|^condition|\bcase\b|except")
    return bool(is_grouped_otherwise) or (
        is_test and usage.does(r"[<>!]|\bnot\b|null|except|= ?(?:0|false|'no?')|branch:no")
    )


def _spare_tests(review: Review) -> list[Usage]:
    """One entry for each test or dropped column that no other words of the request explain."""
    request = review.request
    named = {key(cell) for each in review.mentions.cells for cell in each.cells}
    numbers = {value for each in numerals(request.rest) for value in each.values}
    spare = []
    for usage in review.usages:
        for each in usage.conditions:
            said = [
                v
                for v in each.values
                if key(str(v)) in named or v in numbers or (not each.is_negative and key(str(v)) in key(request.rest))
            ]
            spare += [usage] * (len(each.values) - len(said) if each.values else 1)
        others = (
            r"\bexcept\b|\bexclude\b|not exists|not .* in \(select|\" (?:[<>]=?|<>|=) \""
            r"|!=|= false|not \"|branch:no|^condition.*\bnot\b|current_date|on_error"
        )
        spare += [usage] * len(pattern(others).findall(usage.code))
    return spare
