"""Claims on what a request says to do: each kind of word needs a step, or a part of a query, that answers to it."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.account.claims import Claim, Review
from sayso.assistant.account.counting import distinct
from sayso.assistant.account.usage import Usage
from sayso.assistant.gaps import unused
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.request import Span, blanked, overlaps
from sayso.assistant.words import has, is_chinese, pattern


class Cue(NamedTuple):
    said: str
    done: str
    remedy: str = ""


_RANKS = r"order by|max\(|min\(|rank\(|row_number"
# In a ranking, the highest place has the lowest number.
_BY_PLACE = r"(?:order by|min\(|max\()[^,]*(?:rank|pos|place|seed|peak|排名|名次)"
_BY_AGE = r"(?:order by|min\(|max\()[^,]*(?:age|days|龄)"
_CLAMPS = r"least\(|greatest\("
_COMPARES = rf"[<>]|between| - |{_CLAMPS}|{_RANKS}"
_LIMITS = rf"[<>]|between|{_CLAMPS}|\blimit\b|^(?!table_)"
_STEPS_ON = r"rowid|[-+] 1|lead\(|lag\(|offset|interval"
_TESTS = r"^condition|^router|\bwhere\b|\bhaving\b|\bcase\b|on_error"
_DATA = (
    Cue(r"\b(?:average|avg|mean)\b|平均|均值|人均", r"avg\(|/", "Use avg()."),
    Cue(r"\bmedian\b|中位", r"median|quantile|percentile", "Use median()."),
    Cue(r"\b(?:totals?|sum|add(?:ed)? up|combined|altogether)\b|合计|总和|总共|一共|汇总|求和|总[额数计量]",
        r"sum\(|count\(|\+", "Use sum()."),
    Cue(
        r"\b(?:(?<!at )most(?! recent)|highest|largest|biggest|greatest|maximum|longest|dearest)\b|最[高多大长贵]",
        rf"\bdesc\b|max\(|{_CLAMPS}|{_BY_PLACE}|age.* asc\b",
        "Take the greatest: ORDER BY it DESC.",
    ),
    Cue(
        r"\b(?:(?<!at )least|lowest|smallest|fewest|minimum|shortest|cheapest)\b|最[低少小短]|最便宜",
        rf"\basc\b|min\(|{_CLAMPS}|{_BY_PLACE}",
        "Take the least: ORDER BY it ASC.",
    ),
    Cue(r"\b(?:last(?! ?name)|youngest|best|worst"
        r"|top(?![ -]up))\b|最[好差近后年]|前(?=\d|[三五十])", rf"{_RANKS}|rowid|<=|right\(|left\(|substr"),
    Cue(r"\b(?:oldest|earliest)\b|最[早老]", rf"\basc\b|min\(|{_BY_AGE}", "Take the earliest: ORDER BY it ASC."),
    Cue(r"\b(?:newest|latest|most recent)\b|最[晚新]", rf"\bdesc\b|max\(|{_BY_AGE}", "ORDER BY it DESC."),
    Cue(r"\b(?:sort\w*|order(?:ed)? (?:\w+ )?by|ranked)\b|排序|排列", "order by"),
    Cue(r"\bdescending\b|降序|从[高大多]到[低小少]", r"\bdesc\b"),
    Cue(r"\b(?:ascending|alphabetical\w*)\b|升序|从[低小少]到[高大多]", r"order by"),
    Cue(r"(?<!% )\b(?:\w+ than|exceed\w*|above|below)\b|超过|[大小高低多少早晚]于", rf"{_COMPARES}|rowid"),
    Cue(r"\bon or (?:before|after)\b|\bno (?:later|earlier) than\b", r"[<>]=|between", "That day counts too."),
    Cue(r"\b(?:any|all|none) of (?:their|its) (?!details|information|columns|pages)", r"having|select.*select|\bjoin\b",
        "Test each one's total, with HAVING."),
    Cue(r"\b(?:fully|part(?:ial)?ly)\b", r'" (?:[<>]=?|<>|=) "| - |[^<>]= \'?[a-z]', "Compare it with the whole."),
    Cue(r"\bpart(?:ial)?ly\b", r"> 0|<> 0|[^<>]= '?[a-z]", "It also has to be above 0."),
    Cue(r"\banonymous(?:ly)?\b|匿名", r"exclude|^table_pick"),
    Cue(r"\bcapp?(?:ed)? (?:at|of)\b|\blimited to (?=\W?\d)|封顶", r"least\(|\bcase\b|\blimit\b", "Use least()."),
    Cue(r"\b(?:after|before|prior|following)\b|之[前后]|以[前后]",
        rf"{_COMPARES}|{_STEPS_ON}|^approval|^wait|^http"),
    Cue(r"\b(?:next|previous|preceding)\b", rf"[<>]|between| - |{_STEPS_ON}|^approval|^wait|^http|^browser",
        "Take the neighbouring row, by rowid."),
    Cue(r"\b(?:distinct|different|unique|duplicat\w+|de-?dup\w*)\b|不同|去重|重复",
        r"distinct|group by|<>|partition", "Use DISTINCT."),
    Cue(r"\bdifference\b|\bhow (?:many|much) (?:more|less|fewer|\w+er)\b|\bminus\b|相差|差[值额多]|减去",
        r" - |diff|exclude|table_compare", "Subtract."),
    Cue(r"\b(?:percent(?:age)?|proportion|ratio|share of)\b|占比|比例|百分比", r"/|(?<!\()\*|[ (]%|percent|pct"),
    Cue(r"\ball (?:the |their |its )?(?:details|information|columns)\b|(?:所有|全部)的?(?:信息|详情|字段)",
        r"^excel_read|^http_request"),
    Cue(r"\bsame\b|相同|一样", r"select.*select|join|group by|distinct|\" = \"|^http"),
    Cue(r"\b(?:consecutive\w*|in a row|streak|running total|cumulative)\b|连续|累计", r"\bover\b|sum\("),
    Cue(r"\bround(?:ed|ing)? (?:\w+ )?(?:to|up|down|off)\b|\bdecimal places?|四舍五入|位小数|取整",
        r"round|floor|ceil", "Use round()."),
    Cue(r"\b(?:upper|lower) ?case\b|\bin capitals\b|[大小]写", r"upper|lower"),
    Cue(cues.MASK, r"\|\||concat|replace|repeat|pad|exclude|^table_pick|~|^function|\[-?\d*:",
        "Replace the hidden characters with *."),
)  # fmt: skip
_ACTIONS = (
    Cue(cues.APPROVAL, r"^approval"),
    Cue(cues.AI, r"^agent|^extract|^router|^evaluate|^condition"),
    Cue(cues.EXTRACT, r"^extract|^table_|^browser_read|^document_read|^pdf_split|^file_unzip"),
    Cue(cues.LINE_ITEMS, r'^extract.*"columns"|^(?:table|excel|http|browser|sql|memory|online)_|^agent'),
    Cue(cues.CLASSIFY, r"^router|^agent|^extract|\bcase\b"),
    Cue(cues.MESSAGE, r"^message_send|^http_request: .*(?:post|put|patch)"),
    Cue(cues.SEND, r"^message_send|^http_request: .*(?:post|put|patch)|^browser_|^sql_|^tool|^subflow|^a2a"
        r"|^drive_upload|^online_sheet_(?:append|update)"),
    Cue(cues.WAIT, r"^wait"),
    Cue(cues.SAVE, r"^excel_(?:write|fill|split)|^file_|^report|^sql_|^browser_(?:download|screenshot|click)"
        r"|^http.*(?:post|\.\w{3,4}\b)|^docx|^pdf|^memory_save|^drive_upload|^online_sheet"),
    Cue(r"\b(?:to|into|as|an?|one) pdfs?\b|[成为出] ?pdf", r"\.pdf|^pdf_|^document_read"),
    Cue(r"\btemplate\b|模板", r"^\w+_fill|^agent"),
    Cue(r"\breconcile\b|对账(?!单)", r"^table_reconcile|\bjoin\b"),
    Cue(r"\bunzip|解压", r"^file_unzip"),
    Cue(cues.NOT_SEEN, r'^only_new|"once"'),
    Cue(cues.REMEMBER, r"^memory_save|^only_new|^sql_|^online_sheet"),
    Cue(cues.ONLINE_SHEET, r"^online_sheet|^http_request|^browser_|^tool"),
    Cue(cues.DRIVE, r"^drive_|^online_sheet|^http_request|^file_|^tool"),
    Cue(cues.REVIEW, r"^review"),
    Cue(cues.SINCE_LAST_RUN, r"^cursor|^only_new"),
    Cue(cues.ALL_PAGES, r'"by":|next page|下一页|^loop|^browser_read|^pdf_|^document_read'),
    Cue(cues.REPLY_TO_CALLER, r"^webhook_reply"),
    Cue(cues.MAIL_ARRIVES, r"^trigger_mail"),
    Cue(cues.CHART, r"^chart"),
    Cue(cues.REPORT, r"^report|^agent|^docx"),
    Cue(cues.IF, rf"{_TESTS}|^trigger_|^approval|retry|branch:error"),
    Cue(cues.ONE_BY_ONE, r"^foreach"),
    Cue(cues.RETRY, r'"retry"'),
    Cue(cues.FAILS, r'"on_error"|"retry"|"fallback"|branch:error|on_item_error|continue'),
    Cue(r"\b(?:never|not) (?:\w+ ){0,3}twice|\bonly once\b(?! (?:the|an?|it|s?he|they|we|\w+ (?:has|have|is))\b)"
        r"|\bat most once\b|\bonce (?:per|for each)\b|\b(?:appears?|occurs?|listed) twice"
        r"|\balready (?:been )?sent|只发一次|不要重复[发提]|发过的", r'"once"|distinct|group by'),
    Cue(r"\buntil\b|直到", r"^loop|^wait|[<>]"),
)  # fmt: skip
_BRANCHES = r"branch:no.*branch:yes|branch:rejected|branch:default|\belse\b"
_NEGATES = r"\bnot \(|\bnot exists|\bin \(select|\bexcept\b|\bcase\b|branch:no|\bnot [^ ]+ [<>]"
_KEEPS_ONE = r"limit 1\b(?!.*partition by)|rank\(\) over \(order by"
_DATED = r"^(?: date)?(?: is| was)? (?:in|on|before|after|since|between|by)\b|^[在是为早晚]"
_BY_TIME = r"\b(?:earliest|latest|newest|most recent(?:ly)?)\b|最[早晚新]"
_NOT_FOR_EACH = r"\b(?:rather than|instead of|not) (?:one )?(?:per|for each) \w+"
_BARE_WORDS = r"\w+(?:(?:, ?|、)\w+(?= ?(?:[,、.)）。，]|and |和))){2,}(?:,? and \w+|和 ?\w+)?"
_FOR_EACH = r"\b(?:each|per|every)\b(?! time (?:i|we)\b)|每[个位一家种类]|各个?|分别"


def claims(review: Review) -> Iterator[Claim]:
    request, text = review.request, review.request.rest
    # Where no table can be seen, a list of bare words names the fields: "id, status, total".
    listed = () if any(each.table for each in review.mentions.samples) else pattern(_BARE_WORDS).finditer(text)
    unrounded = list(pattern(cues.UNROUNDED).finditer(text))
    unlisted = blanked(text, (each.span() for each in (*listed, *unrounded)))
    for found in unrounded:
        yield Claim(found.span(), lambda _: not review.anywhere(r"round\(|floor|ceil"), unused(found[0]), True)
    for cue in _DATA if review.has_data else ():
        for found in pattern(cue.said).finditer(unlisted):
            may_be_a_name = cue.remedy.endswith("().") or (is_chinese(found[0]) and text.count(found[0]) == 1)
            name = found[0] if may_be_a_name else ""
            yield Claim(found.span(), partial(_answers, cue, name), unused(found[0], cue.remedy), " or " in found[0])
    only_reads = review.result is not None and not (review.senders or review.anywhere("^excel_write"))
    # Where nothing is sent or saved, these words describe the rows.
    idle = (cues.APPROVAL, cues.ONE_BY_ONE) if only_reads and not review.anywhere("^foreach|_fill") else ()
    for cue in (each for each in _ACTIONS if not (request.is_question or each.said in idle)):
        for found in pattern(cue.said).finditer(review.mentions.own_words):
            gap = unused(request.clause_at(found.start()), part="steps")
            # The words in the middle of a long match are not read by it.
            is_short = len(found[0].split()) <= 4 and not any(has(each.said, found[0]) for each in _DATA)
            is_whole = is_short or cue.said in (cues.NOT_SEEN, cues.MAIL_ARRIVES)
            span = found.span() if is_whole else (found.start(), found.start() + len(found[0].split()[0]))
            yield Claim(span, partial(Usage.does, source=cue.done), gap, cue.said == cues.ONE_BY_ONE)
    yield from _otherwise(review)
    for found in pattern(_NOT_FOR_EACH).finditer(text):
        yield Claim(found.span(), partial(Usage.does, source="group by|distinct|partition"), unused(found[0]))
    for each in review.mentions.columns:
        if lead := pattern(rf"(?:{cues.EITHER_WAY})(?: the)? ?$").search(text[: each.span[0]]):
            span = lead.start(), each.span[1]
            gap = unused(request.phrase(span), f"Do not test {each.column}.")
            yield Claim(span, partial(_leaves_untested, review, each.column), gap, True)
    for found in pattern(cues.TAKES).finditer(text):
        yield Claim(found.span(), partial(Usage.does, source=r'^input.*"textarea"'), None)
    for found in pattern(cues.ALL_AT_ONCE).finditer(text) if review.senders else ():
        gap = unused(found[0], "Send once, not for each row.", "steps")
        yield Claim(found.span(), lambda usage: usage in review.senders and not review.anywhere("^foreach"), gap, True)
    for found in pattern(_for_each(review)).finditer(text):
        keys = [each for each in review.mentions.columns if 0 <= each.span[0] - found.end() <= 1]
        gap = unused(request.clause_at(found.start()), "Use GROUP BY, and no LIMIT.")
        is_met = partial(_keeps_apart, review, [each.column for each in keys], found[0].lower() == "per")
        yield Claim(found.span(), is_met, gap)
        if keys and any(map(is_met, review.usages)):
            yield Claim((found.start(), keys[0].span[1]), partial(_groups_by, keys[0].column), None)
    dates = _date_columns(review)
    for found in pattern(_BY_TIME).finditer(review.mentions.own_words) if dates and not request.is_question else ():
        gap = unused(found[0], f"Rank by the date, with arg_min(…, {dates[0]}) or arg_max(…, {dates[0]}).")
        yield Claim(found.span(), lambda usage: usage.does(_RANKS) and any(map(usage.names, dates)), gap, True)
    for each in (each for each in review.mentions.columns if not review.mentions.only_describes(each)):
        if has(r"\bby (?:the |their |its )?$|按照? ?$", text[: each.span[0]]):
            gap = unused(request.phrase(each.span), f"Order or group by {each.column}.")
            yield Claim(each.span, partial(_goes_by, each.span, review), gap, True)
        elif has(_DATED, text[each.span[1] :]) and each.column in dates:
            gap = unused(request.phrase(each.span), f"The date to test is {each.column}.")
            yield Claim(each.span, partial(_goes_by, each.span, review), gap, True)
    yield from _bounds(review)


def _otherwise(review: Review) -> Iterator[Claim]:
    """Beside a field that is withheld or masked, "the rest" are the other fields."""
    request, mentions = review.request, review.mentions
    withholds = has(cues.MASK, request.rest) or any(each.omits for each in mentions.negations)
    for found in pattern(cues.OTHERWISE).finditer(mentions.own_words):
        may_be_fields = withholds and len(review.senders) < 2 and has(cues.THE_REST, found[0])
        done = _BRANCHES + r"|\* (?:exclude|replace)|^table_pick" * bool(may_be_fields)
        gap = None if request.is_question else unused(request.clause_at(found.start()), part="steps")
        yield Claim(found.span(), partial(Usage.does, source=done), gap)


def _leaves_untested(review: Review, column: str, usage: Usage) -> bool:
    return usage.type == "excel_read" and all(c.column != column for each in review.usages for c in each.conditions)


def _groups_by(column: str, usage: Usage) -> bool:
    return usage.does("group by|partition by") and usage.names(column)


def _goes_by(span: Span, review: Review, usage: Usage) -> bool:
    names = [each.column for each in review.mentions.columns if overlaps(each.span, span)]
    if (group := usage.tree and usage.tree.args.get("group")) and all(
        each.find(exp.Case) for each in group.expressions
    ):
        return any(each.name in names for each in usage.tree.expressions)
    return usage.type not in ("table_pick", "excel_read") and any(map(usage.names, names))


def _answers(cue: Cue, name: str, usage: Usage) -> bool:
    """A column that is called "Total" or "Average" has done the work already."""
    return usage.does(cue.done) or (usage.type.startswith(("table_", "extract")) and usage.names(name))


def _date_columns(review: Review) -> list[str]:
    columns = (each for sample in review.mentions.samples for each in sample.columns.values())
    return [each.name for each in columns if each.type.startswith("date")]


def _for_each(review: Review) -> str:
    """ "Per month" is only a way to group where the table tells the months apart."""
    names = " ".join(name for sample in review.mentions.samples for name in sample.columns)
    periods = [unit for unit in "年季月周日天" if unit in names or _date_columns(review)]
    return "|".join([_FOR_EACH, *(f"每{unit}" for unit in periods if review.request.is_question)])


def _keeps_apart(review: Review, keys: list[str], may_be_a_rate: bool, usage: Usage) -> bool:
    is_cut = review.anywhere(_KEEPS_ONE) and not review.anywhere("^foreach")
    if any(_repeats(review, key) for key in keys) or (keys and is_cut and not may_be_a_rate):
        return False
    return usage.does(r"group by|partition by|^foreach|/") or not review.anywhere(r"(?:sum|count|avg|min|max)\(")


def _repeats(review: Review, key: str) -> bool:
    """A figure "for each owner" is one row for each, unless another column says what the rows are."""
    result, samples = review.result, review.mentions.samples
    if result is None or len(result.columns) < 2:
        return False
    is_figures = [name for name in result.columns if any(each.column(name) for each in samples)] == [key]
    return is_figures and distinct(review, result, key) < result.count - 1


def _bounds(review: Review) -> Iterator[Claim]:
    for bound in review.mentions.bounds:
        span, values = bound.numeral.span, bound.numeral.values
        gap = unused(review.request.clause_at(span[0]), f"The test is {bound.sign} {bound.numeral.likeliest:.15g}.")
        signs = bound.signs if bound.may_turn or review.anywhere(_NEGATES) else {bound.sign}
        yield Claim(span, partial(_is_bound, review, signs, values), gap, True)


def _is_bound(review: Review, signs: set[str], values: frozenset[float], usage: Usage) -> bool:
    def limits(each: Usage) -> set[tuple[str, float]]:
        found = pattern(r"(?<![<>])([<>]=?) ?\(?'?-?(\d+(?:\.\d+)?)\b(?![-.]| [*/])").findall(each.code)
        return {(sign, float(value)) for sign, value in found}

    clamps = usage.tree.find_all(exp.Least, exp.Greatest) if usage.tree else ()
    for clamp in (each for each in clamps if values & set(map(sql.constant, each.iter_expressions()))):
        return ("<=" if isinstance(clamp, exp.Least) else ">=") in signs
    # Where the number is no plain bound, as in "over 30 days ago", it only has to be used.
    is_plain = any(value in values for each in review.usages for _, value in limits(each)) and not review.anywhere(
        r" - |interval"
    )
    if not is_plain:
        return (bool(values & usage.numbers) and usage.does(_LIMITS)) or usage.type in ("agent", "extract")
    return any(sign in signs and value in values for sign, value in limits(usage))
