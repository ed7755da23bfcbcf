"""The one gate that every proposal passes. What the request says and no step answers to is a gap."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sayso.assistant.account import additions, answers, counting, exceptions, grain, operations, values, withholding
from sayso.assistant.account.claims import Claim, Review
from sayso.assistant.account.usage import Usage
from sayso.assistant.gaps import Gap, unused
from sayso.assistant.ground.document import changed_nodes
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.request import Request, Span, blanked, overlaps
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import has, is_chinese, pattern, terms, words
from sayso.flow.editing import Json, graphs_of, nodes_of
from sayso.text import Text

# Steps that take a person's words as they are.
_READ_WORDS = ("agent", "extract", "evaluate", "retrieve")
_EXACT_WORK = r"sum|total|add up|average|count|sort|求和|合计|汇总|平均|排序"
# What follows says what the clause before means, and is accounted for in its place.
_DEFINES = r"^[,，] ?(?:which (?:are|is|means?)\b|that is\b|meaning\b|i\.e\.|namely\b|也?就是|即|指的是)"
_NO_QUALIFIERS = (
    r"^(?:attach|follow|whole|entir|list|given|individu|various|respect|correspond|own|name|sampl|new|week|month|dai"
    r"|year|total|many|differ|distinct|possibl|singl|separ|full|complet|overal|actual|still|current|sale|thi)|^\d"
    r"|^(?:through|across|among|within|between|during|under|over|after|before|without|several|multiple)$"
)


@dataclass
class Account:
    gaps: list[Gap] = field(default_factory=list)
    # For each node, the stretches of the request that it answers to.
    ties: dict[str, list[Span]] = field(default_factory=dict)


def account(bench: Bench, request: Request, mentions: Mentions, before: Json | None, *, is_exact: bool) -> Account:
    """With `before`, the request is a change, and only what differs can answer to it."""
    review = Review(request, mentions, bench, _usages(bench.document, before))
    claims = [
        *values.claims(review),
        *operations.claims(review),
        *counting.claims(review),
        *exceptions.claims(review),
        *withholding.claims(review),
    ]
    answering = [[usage for usage in review.usages if _meets(review, claim, usage)] for claim in claims]
    met = [claim.span for claim, usages in zip(claims, answering, strict=True) if usages]
    found = Account()
    for claim, usages in zip(claims, answering, strict=True):
        is_within = any(span != claim.span and span[0] <= claim.span[0] and claim.span[1] <= span[1] for span in met)
        # A column's name is shown with the phrase that it stands in, and not again at each step that uses it.
        is_shown = not (is_within and any(each.span == claim.span for each in mentions.columns))
        for usage in sorted(usages, key=lambda each: each.type == "excel_read")[:is_shown]:
            found.ties.setdefault(usage.id, []).append(claim.span)
        is_read_otherwise = not claim.is_strict and any(overlaps(claim.span, span) for span in met)
        if claim.gap and not usages and not is_read_otherwise:
            found.gaps.append(claim.gap)
    if not (found.gaps or is_exact):
        found.gaps += [*_unread_clauses(review, met), *_unread_qualifiers(review, met)]
    if not is_exact:
        found.gaps += [
            *additions.invented_limits(review),
            *additions.invented_tests(review),
            *additions.stacked_twice(review),
            *grain.bounded_rows(review),
            *grain.zeroed_rows(review),
            *grain.tested_row_by_row(review),
            *answers.nameless_figures(review),
            *answers.nearer_columns(review),
            *counting.counted_named_row(review),
            *grain.ranked_rows(review),
            *grain.one_row_for_all(review),
        ]
    found.gaps += [
        *additions.invented_conditions(review),
        *counting.counted_rows(review),
        *counting.counted_repeats(review),
        *additions.unread_twins(review),
    ]
    # Its remedy is the most exact, and a small model heeds only the first few.
    found.gaps[:0] = () if is_exact else answers.neighbours(review)
    found.gaps = list(dict.fromkeys(found.gaps))
    return found


def _usages(document: Json, before: Json | None) -> list[Usage]:
    """A node that has gained a branch counts as changed."""
    now, earlier, changed = _branches(document), _branches(before or {}), changed_nodes(document, before)
    kept = [
        Usage(node, tuple(sorted(now[node["id"]])))
        for node in nodes_of(document)
        if node in changed or now[node["id"]] - earlier[node["id"]]
    ]
    return kept + [Usage(node, is_removed=True) for node in (changed_nodes(before, document) if before else ())]


def _branches(document: Json) -> dict[str, set[str]]:
    labels: dict[str, set[str]] = defaultdict(set)
    for edge in (edge for graph in graphs_of(document) for edge in graph.get("edges", [])):
        if edge.get("label") and not edge["to"].startswith("done") and not edge["to"].endswith("_result"):
            labels[edge["from"]].add(edge["label"])
    return labels


def _meets(review: Review, claim: Claim, usage: Usage) -> bool:
    if claim.is_met_by(usage):
        return True
    phrase = review.request.phrase(claim.span)
    reads_words = usage.type in _READ_WORDS or usage.props.get("question") or usage.type == "router"
    is_data = any(overlaps(claim.span, each.span) for each in review.mentions.cells) or has(_EXACT_WORK, phrase)
    is_a_step = claim.gap is not None and claim.gap.part == "steps"
    return bool(reads_words) and not (is_data or is_a_step) and usage.says(phrase)


def _unread_clauses(review: Review, met: list[Span]) -> Iterator[Gap]:
    """A clause of which nothing at all shows in the workflow."""
    request = review.request
    shown = terms(" ".join(str(usage.props) for usage in review.usages))
    shown |= terms(" ".join(f"{each.name} {' '.join(each.columns)}" for each in review.mentions.samples))
    telling = {span: terms(pattern(cues.COURTESY).sub(" ", request.rest[slice(*span)])) for span in request.clauses}
    met = [*met, *request.field_lists]
    clauses = [span for span in request.clauses if telling[span] or any(overlaps(span, each) for each in met)]
    for span in clauses if len(clauses) > 1 else ():
        is_a_question = has(r"^\W*(?:wh|how)|[谁哪]|什么|多少", request.phrase(span)) and request.is_question
        is_defined = has(_DEFINES, request.text[span[1] :])
        # "…, which pay nothing" says what becomes of the rows that a CASE sets apart.
        is_defined |= has(r"^which\b", request.phrase(span)) and review.anywhere(r"\bcase\b")
        if not (any(overlaps(span, each) for each in met) or telling[span] & shown or is_a_question or is_defined):
            yield unused(request.phrase(span))


def _unread_qualifiers(review: Review, met: list[Span]) -> Iterator[Gap]:
    """A word such as "overdue" before the name of the rows, where no condition is left that could stand for it."""
    request, mentions = review.request, review.mentions
    tests = sum(
        len(pattern(r"[<>=]+| in |like|is null|is not null").findall(_tests_of(each))) for each in review.usages
    )
    explained = {each.span for each in mentions.cells if each.span in met}
    if tests > len(explained):
        return
    text = blanked(pattern(cues.COURTESY).sub(lambda found: " " * len(found[0]), request.rest), met, "_")
    rows = [span for span, _ in mentions.tables]
    rows += [
        each.span for each in mentions.columns if request.phrase(each.span).casefold() == f"{each.column}s".casefold()
    ]
    for start, end in dict.fromkeys(rows):
        lead = pattern(r"[a-z]+ (?:\w+ )*?([a-z-]{3,}) $|([^\x00-\x7f]{2})的$").search(text[:start].rpartition(",")[2])
        word = next(filter(None, lead.groups())) if lead else ""
        is_defined = f"({word}".casefold() in request.text.casefold()
        if (
            word
            and not is_defined
            and not all(each.is_common for each in words(word))
            and not has(_NO_QUALIFIERS, word)
        ):
            term = f"{word}{'' if is_chinese(word) else ' '}{request.text[start:end]}"
            asked = Text(f'What counts as "{term}"?', f"怎样才算“{term}”？")
            yield Gap(asked, f'That ignores "{word}". Keep only those rows.', is_doubt=True, term=term)


def _tests_of(usage: Usage) -> str:
    found = pattern(r"\b(?:where|having|case|condition:) .*").search(usage.code)
    return found[0] if found else ""
