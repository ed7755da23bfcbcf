"""Which rows a clause keeps."""

import re
from dataclasses import replace

from sayso.assistant.reading.columns import Sheet
from sayso.assistant.reading.criteria import Test, tests_in
from sayso.assistant.reading.words import Legend, Unread, has, rx

DROPS = (
    r"\b(?:exclud\w+|except|without|remov\w+|drop(?:ping)?|delet\w+|ignor\w+|skip(?:ping)?|omit(?:ting)?"
    r"|discard\w*|outside"
    r"|disregard\w*|(?:leav\w+|filter\w*|tak\w+|throw\w*|strip\w*|cut\w*|weed) (?:out|away)|get rid of"
    r"|(?:leav|sett?|putt?)\w* aside|(?:apart|aside) from|(?:minus|less|bar|barring|sans)(?= (?:any|all|the"
    r"|those)\b)|ditch\w*|bin(?= the| any)"
    r"|other than|besides|(?:all|every\w*(?: \S+)?|any\w*(?: \S+)?) but|(?:not|n't) (?:count|includ|want|need)\w*)\b"
    r"|除了|除去|除开|不要|不含|不包括|不算|不看"
)
_DROPS_ANYWHERE = (
    r"\b(?:leave|filter|take|throw) .* (?:out|away)\b|\b(?:excluded|removed|ignored|disregarded|omitted|discarded"
    r"|skipped|left out)\b|去掉|去除|排除"
    r"|剔除|删除|删掉|过滤掉|筛掉|忽略|除外|以外|之外"
)
# Said after what it drops, as in "blank ones don't count".
DROPS_AFTER = (
    r"\b(?:(?:do|does|should|must)(?: not|n't) (?:count|matter|appear|be \w+ed)|(?:is|are) not (?:wanted|needed"
    r"|relevant|counted|included|required|of interest)|(?:can|must|should) go|aside"
    r"|(?:be|been|are|is) (?:dropped|skipped|omitted|discarded|deleted|disregarded|ignored|excluded|removed"
    r"|\w+ out))(?: first)?\W*$|(?:不予?|别|不必|无需)(?:要|算|计|用|看|需要|统计|考虑|管)"
    r"(?:算|管|了|入|在内|进去|进来|上)*\W*$"
)
DROPS_THOSE = (
    rf"^(?:(?:{DROPS}) (?:those|these|them|it)(?: rows| lines| ones)?|\w+ (?:those|these|them)(?: rows| lines| ones)? "
    r"(?:out|away))"
    r"(?: first)?$|^先?把?(?:这些|它们)[行条]?先?都?(?:去掉|删掉|删除|剔除|排除)"
)
_DROPS_COLUMNS = r"\b(?:remov|drop|delet|omit)\w* (?:the )?<C>(?:(?:,| and) <C>)* columns?"
_PREPOSITIONS = r"outside|other than|besides|apart from|aside from|without|but$"
_LISTS = r"\b(?:and|n?or)\b|[,、和与及或]"
_KEEPS = r"\b(?:keep\w*|only|just|show|list|find)\b|只|保留"
_NEGATED = (
    r"(?:\b(?:not|neither)\b|n't)(?: (?:yet|been|from|in|to|for|the|a|an|be|equal|come|go|going|sold|shipped|placed"
    r"|based"
    r"|made|by|ones?|those|rows|lines|orders|any|anything|if|where|with|that|are|is|have|has|located"
    r"|outside))* ?$|\bnon-$|(?:不是|不在|非|不等于|不为|不属于|不来自)(?:来自)? ?$"
)


def read_filters(unread: Unread, sheet: Sheet, legend: Legend, before: Test | None) -> list[list[Test]]:
    """Every inner list has to hold, and holds if any of its tests does. `before` lends its column to "and under 5"."""
    clause = unread.text
    found = sorted(tests_in(unread, sheet, legend), key=lambda pair: pair[0].start())
    groups: list[list[Test]] = []
    end, was_dropped = 0, False
    for match, test in found:
        lead = clause[end : match.start()]
        if (
            test.column is None
            and before
            and test.counts is None
            and has(r"^\W*(?:and|but|or|且|并且|但是?|或者?)\W*$", lead)
        ):
            test = replace(test, column=before.column, is_of_total=before.is_of_total)
        before, end = test, match.end()
        is_dropped = _is_dropped(clause, match, [other for other, _ in found])
        if has(_NEGATED, lead) != is_dropped:
            test = test.opposite()
        is_either = has(r"\bor\b|或", lead) and not is_dropped
        # Dropping rows that are both A and B keeps those that are not A or not B.
        is_described = has(r"\b(?:where|whose|with|that|if)\b|且", clause[: match.start()])
        is_joined = has(r"^ ?(?:and|且|并且)(?: the| whose| its)? ?$", lead) or not has(rf"{_LISTS}|{DROPS}", lead)
        is_both = is_dropped and was_dropped and is_described and is_joined
        if groups and (is_either or is_both):
            groups[-1].append(test)
        elif not any([test] == group for group in groups):
            groups.append([test])
        was_dropped = is_dropped
    return groups


def _is_dropped(clause: str, match: re.Match[str], others: list[re.Match[str]]) -> bool:
    bare = Unread(clause)
    for other in others:
        bare.drop(*other.span())
    if has(DROPS_AFTER, bare.text):
        return True
    if has(_DROPS_ANYWHERE, bare.text) and not has(rf"(?!\w+ed\b)(?:{DROPS})", bare.text):
        # "英国以外" closes its scope; the other words open one, or govern the whole clause.
        closing = rx("以外|之外|除外").search(bare.text)
        return closing is None or match.start() < closing.start()
    lead = rx(rf"\b(?:remov|drop|delet)\w* (?:the |any |all )?duplicates?|{_DROPS_COLUMNS}").sub(
        "", bare.text[: match.start()]
    )
    cues = list(rx(rf"(?P<drop>{DROPS})(?: only| just)?|{_KEEPS}").finditer(lead))
    if not (cues and cues[-1]["drop"]):
        return False
    # "Outside the UK with a price over 5" leaves out only the UK, where "remove …" would govern both.
    between = rx("¦+").split(lead[cues[-1].end() :])[1:]
    return not has(_PREPOSITIONS, cues[-1][0]) or all(
        has(_LISTS, words) and not has("with|where", words) for words in between
    )
