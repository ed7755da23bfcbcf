"""Claims on the fields that a request withholds or masks. Each is followed to the step that would send it."""

import re
from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from sayso.assistant.account.claims import Claim, Review
from sayso.assistant.account.lineage import carried_as
from sayso.assistant.account.usage import Usage
from sayso.assistant.gaps import Gap, unused
from sayso.assistant.ground import masks
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.negations import Negation
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.request import Span, blanked, overlaps
from sayso.assistant.outline import ref
from sayso.assistant.words import folded, has, key, name_stems, occurrences, pattern, stems, terms, words
from sayso.text import Text

_ALL_OTHER_FIELDS = (
    r"\bother (?:fields|columns|details|data|info)|\b(?:any|no)thing else|(?:别的|其[他余]的?)(?:信息|字段|列|内容)"
)
_ONLY = r"\b(?:only|just)\b|[只仅][需要]*(?:发送?|传|带|保留|包含|要)"
_BETWEEN_FIELDS = r"^(?:[\s,、和与及]|\b(?:and|the|their|its|number|name)\b)*$"
_WITHHOLDS = r"send|share|post|private|confidential|secret|see|leave|tell|reveal|disclose|expose|[发传给让]|隐私|保密"
_OF_A_FIELD = r"\b(?:field|column|attribute|key|value|detail|info\w*|data|number)s?\b|字段|这?一?列|信息"
_OF_ROWS = r"\b(?:any\w*|every\w*|ones?|those|rows?|lines?|who|whose|that|which|where|with|blank|empty|missing)\b|的|空"


def claims(review: Review) -> Iterator[Claim]:
    request = review.request
    for cue in pattern(cues.MASK).finditer(request.rest):
        clause = next(span for span in request.clauses if span[0] <= cue.start() < span[1])
        for field in _fields(review, clause, near=cue.end())[:1]:
            yield _withheld(review, cue.span(), field, f"Hide part of {field} with *, as the request says.")
            if end := masks.shown_end(request.phrase(clause)):
                gap = unused(request.phrase(clause), f"Mask {field} with {end}.")
                yield Claim(cue.span(), partial(_hides_the_other_end, review, field, end), gap, True)
    for found in pattern(_ALL_OTHER_FIELDS).finditer(request.rest):
        if has(_ONLY, request.rest):
            yield _no_other_fields(review, found.span())
    yield from _only_these_fields(review)


def _hides_the_other_end(review: Review, field: str, end: str, _: Usage) -> bool:
    takes = r"left\(|substr\w*\([^,]*, 1," if end == "show_only_last" else r"right\("
    return not review.anywhere(rf"(?={takes})[^,]*\b{re.escape(folded(field))}\b")


def left_out(review: Review, negation: Negation, part: Span, span: Span) -> Iterator[Claim]:
    """Nothing, if the words are about rows."""
    said, cue = review.request.rest[slice(*part)], review.request.phrase(negation.cue)
    if has(_ALL_OTHER_FIELDS, said):
        yield _no_other_fields(review, span)
        return
    is_a_field = has(_OF_A_FIELD, said) or has("tell|reveal|disclose", cue)
    is_about_rows = any(overlaps(each.span, part) for each in review.mentions.whole_cells)
    is_about_rows |= not is_a_field and (any(numerals(said)) or has(_OF_ROWS, said) or not negation.omits)
    fields = [] if is_about_rows or not review.has_data else _fields(review, part)
    if not _is_tested(review, fields, may_be_empty=not has(_WITHHOLDS, cue)):
        yield from (_withheld(review, span, field, f"Do not give the column {field}.") for field in fields)


def _fields(review: Review, span: Span, near: int = 0) -> list[str]:
    """The columns that these words name, nearest first. With none to look at, the words themselves are the name."""
    request, mentions = review.request, review.mentions
    said = request.rest[slice(*span)]
    if known := [name for each in mentions.samples if each.table for name in each.table.columns] or request.fields:
        named = [each for each in mentions.columns if overlaps(each.span, span)]
        named = [e for e in named if not any(overlaps(e.span, o.span) and len(o.column) > len(e.column) for o in named)]
        whole = [each.column for each in sorted(named, key=lambda each: abs(each.span[0] - near))]
        whole += [name for name in request.fields if occurrences(name_stems(name), words(said))]
        if found := whole or [name for name in known if terms(name) & terms(said)]:
            return found
        if any(each.table for each in mentions.samples):
            return []
    text = pattern(rf"{_OF_A_FIELD}|{cues.MASK}|\b(?:digits?|middle|last|first)\b").sub(" ", said)
    telling = [text[word.start : word.end] for word in words(text) if not word.is_common and not word.stem.isdigit()]
    if not (latin := re.findall(r"[A-Za-z]\w*_\w+", text) or [each for each in telling if each.isascii()]):
        return ["".join(telling)] * (0 < len(telling) <= 4 and not near)
    used = [each for each in latin if any(usage.tree and usage.names(each) for usage in review.usages)]
    nearest = min(used or latin, key=lambda each: abs(request.rest.find(each, span[0]) - near))
    return [nearest] if near else [" ".join(latin)] * (len(latin) <= 2)


def _is_tested(review: Review, fields: list[str], *, may_be_empty: bool) -> bool:
    """ "Without a customer" is about rows, and so is "without a receipt" where a row says "no"."""
    conditions = (each for usage in review.usages for each in usage.conditions)
    return any(
        (may_be_empty and key(each.column) in map(key, fields) and each.says_none)
        or any(occurrences(stems(str(value)), words(field)) for value in each.values for field in fields)
        for each in conditions
    )


def _withheld(review: Review, span: Span, field: str, remedy: str) -> Claim:
    listed = review.request.fields
    if listed and field not in listed and not any(each.table for each in review.mentions.samples):
        # Its name is none of the listed ones, so that it is out cannot be told.
        asked = Text(
            f'Which of {", ".join(listed)} is "{field}"? Is it left out below?',
            f"“{field}”是 {'、'.join(listed)} 中的哪一个？下面的步骤已经去掉它了吗？",
        )
        return Claim(span, lambda _: False, Gap(asked, part=None, is_doubt=True), True)
    ends = [each for each in review.senders if not each.is_removed]
    ends = ends or [each for each in review.usages if each.type in ("output", "excel_write")]
    ends = ends or [Usage({"id": "", "type": "output", "props": {"value": ref(e.id)}}) for e in review.usages[-1:]]
    values = [[value for name, value in each.props.items() if name != "url"] for each in ends]
    is_added_in = has(r"count|[算计]", review.request.phrase(span).replace(field, "")) and review.anywhere(
        rf"(?:^table_compute|sum\()[^)]*{re.escape(folded(field))}"
    )
    is_out = not (is_added_in or carried_as(review.bench.document, values, field))
    said = Text(f"{field} would go out as it is, though you asked otherwise.", f"{field} 会原样发出，与你的要求不符。")
    is_reworked = has(r"\{\{[^}]*[|~\[(]", str(values).replace("rows[0]", ""))
    gap = Gap(said, remedy, is_doubt=is_reworked or not review.senders)
    shapes = ("table_pick", "table_query", "table_group")
    return Claim(span, lambda usage: is_out and (usage.type in shapes or usage in ends), gap, True)


def _no_other_fields(review: Review, span: Span) -> Claim:
    """Each field that is given was asked for, and is not just one that the address is said to have."""
    asked_for = words(blanked(review.request.rest, review.request.field_lists))

    def is_met(usage: Usage) -> bool:
        if isinstance(usage.tree, exp.Select) and not usage.tree.is_star:
            given = [column.name for each in usage.tree.expressions for column in each.find_all(exp.Column)]
        else:
            given = usage.props.get("columns", []) if usage.type == "table_pick" else []
        return bool(given) and all(occurrences(name_stems(name), asked_for) for name in given)

    return Claim(span, is_met, unused(review.request.phrase(span), "Select only the fields to send."), True)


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
