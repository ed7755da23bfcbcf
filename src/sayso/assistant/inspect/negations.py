"""Where a request leaves something out, or denies it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sayso.assistant.inspect import cues
from sayso.assistant.inspect.request import Request, Span, blanked, overlaps
from sayso.assistant.words import has, pattern, terms

_MUST_NOT = r"(?:(?:do|does|must|should|need|is|are)(?: not| never|n['’]t)|never)"
_TAKE_IN = r"(?:send|sent|include|share|post|count|show|list|see|belong|appear|go|leave)(?:e?d|n)?"
_OMITS = (
    r"\b(?:without|except(?: for)?|exclud\w+|(?:leav|tak)\w+ (?:out|off)|(?:set|put)(?:ting)? aside|disregard\w*"
    r"|omit\w*|skip\w*|ignor\w+|drop(?:ping)?"
    r"|remov\w+|strip\w*(?: out)?|minus|bar(?:ring)?(?! (?:chart|graph|code))|other than|apart from|besides|aside from"
    r"|(?:but|and) (?:not|no)|everything but|all but|not (?:counting|including)|outside(?: of)?"
    rf"|{_MUST_NOT} (?:need to )?(?:send|include|share|post|count|show|see|tell|reveal|disclose|expose))\b"
    r"|除了|[除刨]去|去掉|去除|排除|[剔删刨][掉除去]|撇开|跳过|忽略|不要|不带|不含|不包[括含]|别[带发把]"
    r"|(?:^|(?<=[，。；：]))(?:不算|不计|不统计|不考虑)"
    r"|除(?![非以法])(?=[^，。；]{1,12}外)|(?:不用|不必|无需|不需要|不)(?:显示|列出)|不[能许得可](?:出现|包含|带|含)"
)
_DENIES = (
    r"\b(?:not|no|never|nobody|none|neither|non|unless|\w+n['’]t)\b"
    r"|没有?|未|非(?!常)|不是|不在|不属于|不为|除非|从不|无(?!论)"
)
_AT_THE_END = r"(?=[^\w]*(?:[，。；,.;]|$))"
# These come after what they leave out.
_FOLLOWS_IT = (
    r"(?:(?<=的)[就都也先]?(?:不|别|无需)[^，。；,.;\s_]{1,4}|[剔删刨][除掉]|除外|不算|不计|不用|不要|去掉|删掉|排除|跳过|隐私|保密"
    r"|(?:不[要用能必许]?|别|无需)[发带传给放算含交让列计统纳考参透泄][^，。；,.;\s_]{0,4})(?:[了上]|在内|[出过进][去来])?"
    rf"{_AT_THE_END}|[以之]外"
    r"|\b(?:(?:(?:left|taken|stripped) out|removed|omitted|excluded|stripped|dropped|skipped|ignored|aside"
    r"|stays? out"
    rf"|{_MUST_NOT} (?:be )?{_TAKE_IN}(?: (?:her|him|them|it|those|out))?"
    r"|(?:drop|skip|ignore|exclude) (?:her|him|them|it)"
    r"|(?:must|should)(?: not|n['’]t) be(?: \w+)?|(?:stays?|remains?|kept|is|are) (?:private|confidential|secret))"
    rf"(?: (?:of|from|in) (?:the [a-z]+|it|there))?)\b{_AT_THE_END}"
)
_SPLIT = r"\b(?:leave|keep|take) ((?:\w+ ){1,5})(?:out|off)\b"
_ENDS_IT = (
    r"\b(?:and|then|before) (?:post|send|save|sort|total|export|give|list|show"
    r"|put|submit)\w*|\b(?:(?<!comes )(?<!come )(?<!up )to|per|by|from) |[后再并]|以外|之外|外$"
)
_BEGINS_IT = (
    r"\b(?:with|but|make sure|so)\b|\b(?:post|send|sum|total|add up|list|show|count|export|give)\b.*?\band\b|但是?|注意"
)
_JOINS = r"\b(?:and|or|nor)\b|[、和及与或,]"
_OTHER_CUES_READ_IT = r"duplicat|repeat|重复|(?<!other )\bthan\b|(?:but|for) the (?:first|last)"
_SHORT_CLAUSE = 3


@dataclass(frozen=True)
class Negation:
    cue: Span
    # Each of the things that it is about.
    parts: tuple[Span, ...]
    # It leaves something out, as "without" does. "Not" may only describe.
    omits: bool


def negations(request: Request, names: Iterable[Span], cells: Collection[Span]) -> list[Negation]:
    """A "no" inside one of the table's own `names` denies nothing. Words such as "from" go on into a cell."""
    read = (each.span() for each in pattern(f"{cues.NOT_SEEN}|{cues.UNROUNDED}").finditer(request.rest))
    text = blanked(request.rest, [*names, *read, *request.quotations, *request.field_lists], "_")
    found: list[Negation] = []
    for cue in pattern(f"(?P<split>{_SPLIT})|(?P<after>{_FOLLOWS_IT})|(?P<omits>{_OMITS})|{_DENIES}").finditer(text):
        clause = next((span for span in request.clauses if span[0] <= cue.start() < span[1]), cue.span())
        if cue["split"] or cue["after"]:
            start, end = cue.span(2) if cue["split"] else _subject(request, text, clause, cue)
            # In "除了 A 以外" and "it is not real, so drop it", the two cues are one.
            found = [each for each in found if not overlaps(each.cue, (start, end))]
        else:
            start, end = cue.end(), _end_of_list(request, clause) if cue["omits"] else clause[1]
            stops = pattern(_ENDS_IT).finditer(text, start, end)
            end = next(
                (each.start() for each in stops if all(at != each.end() for at, _ in cells) or each[0][-1] != " "), end
            )
        cuts = [start, *(at for each in pattern(_JOINS).finditer(text, start, end) for at in each.span()), end]
        parts = [span for span in zip(cuts[::2], cuts[1::2], strict=True) if request.rest[slice(*span)].strip()]
        omits = bool(cue["split"] or cue["after"] or cue["omits"])
        is_listed = omits or has(r"\b(?:or|nor)\b|[或、]", text[start:end])
        is_about_grouping = has(r"^not (?:one )?(?:per|for each)\b|^不是每", text[cue.start() :])
        if not (is_about_grouping or has(_OTHER_CUES_READ_IT, f"{cue[0]}{text[start:end]}"[:24])):
            found.append(Negation(cue.span(), tuple(parts if is_listed else parts[:1]) or (cue.span(),), omits))
    return found


def _subject(request: Request, text: str, clause: Span, cue: re.Match[str]) -> Span:
    """The words before the cue. In "Kim has left, so skip her" they are the clause before."""
    start, end = clause[0], cue.start()
    earlier = [span for span in request.clauses if span[1] <= start]
    if earlier and not terms(request.rest[start:end]) and has(r" (?:her|him|them|it)$", cue[0]):
        start, end = earlier[-1]
    cuts = [each.end() for each in pattern(_BEGINS_IT).finditer(text, start, end)]
    cuts += [each.span[1] for each in request.addresses if start <= each.span[0] < end]
    return max([start, *cuts]), end


def _end_of_list(request: Request, clause: Span) -> int:
    """Commas part the items of a list too."""
    end = clause[1]
    for start, stop in (span for span in request.clauses if span[0] >= clause[1]):
        item = request.text[start:stop]
        is_item = len(item.split()) <= _SHORT_CLAUSE and item.isascii() and not has(cues.COURTESY, item)
        if request.text[end:start].strip() != "," or not is_item:
            break
        end = stop
    return end
