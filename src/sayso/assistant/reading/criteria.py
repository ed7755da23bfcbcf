"""Single tests of a row, such as "from Spain" or "at least 10 units"."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sayso.assistant.reading.columns import ROW_WORDS, Sheet, Value
from sayso.assistant.reading.comparisons import AMOUNT, EMPTY, NOT, OPPOSITES, OR_LESS, OR_MORE, ORDER, operator_of
from sayso.assistant.reading.words import Legend, Unread, first_of, has, number, rx

_BE = (
    r"(?:[ (]|\b(?:is|are|was|were|of|be|has|have|been|does|do|that|which|either|column|field|value|goes|falls|strictly"
    r"|at(?! least| most| or))\b|n't|\bnot?\b|[的是为在都列值不没有未])*"
)
_TOTALLED = r"\b(?:total|sum|averag(?:e|es|ing)|mean|combined|overall|altogether|count)\b|总|合计|平均|累计"
_LITERAL = (
    r"(?:<VQ>|(?-i:[A-Z][A-Z\d'-]+(?: [A-Z][A-Z\d'-]+)+)"
    rf"|\b(?!(?:more|less|fewer|at|over|under|any|an?|no|exactly)\b|{ROW_WORDS})[\w-]+)"
)
_TEXT_TESTS = {
    "starts_with": r"\b(?:start|begin|prefix|open)\w* (?:with|by)",
    "ends_with": r"\bend\w* (?:with|in)",
    "contains": r"\b(?:contain|includ|mention)\w*|包含|含有|带有|[里中]有|含|带",
}


@dataclass(frozen=True)
class Test:
    # None stands for the figure that the request works out.
    column: str | None
    # A table_filter operator, "between", or a comparison with the column's own average.
    operator: str
    value: Any = None
    # The comparison is with a group's figure, not with a row's.
    is_of_total: bool = False
    # What is counted, for "more than 30 lines": "" for rows, or a column for its different values.
    counts: str | None = None
    is_negated: bool = False

    def opposite(self) -> "Test":
        if self.operator in OPPOSITES:
            return replace(self, operator=OPPOSITES[self.operator])
        return replace(self, is_negated=not self.is_negated)


AVERAGE = object()
_Found = tuple[re.Match[str], Test]


def tests_in(unread: Unread, sheet: Sheet, legend: Legend) -> Iterator[_Found]:
    yield from _text_tests(unread, sheet, legend)
    yield from _day_tests(unread, sheet, legend)
    yield from _clock_tests(unread, sheet)
    yield from _number_tests(unread, sheet, legend)
    for match in unread.take(rf"(<C>)({_BE})(?:left )?(?:{EMPTY}|\b(filled in|present|known|set)\b)"):
        is_negated = has(NOT, match[2]) or has(r"\b(?:no|without(?: an?)?) $", match.string[: match.start()])
        is_empty = is_negated == bool(match[3])
        yield match, Test(legend[match[1]].name, "is_empty" if is_empty else "not_empty")
    lacks = rf"(?:\b(?:without|no|lack\w*|(?:do|does)(?:n't| not) have)\b|{EMPTY}|没有?填?写?|未填写?|缺少?|无)"
    for match in unread.take(rf"{lacks}(?: (?:a|an|any|the|their))? ?(<C>)(?! column| ?<V>)"):
        yield match, Test(legend[match[1]].name, "is_empty")
    for match in unread.take(
        r"(?:\b(?:that|which|who) (?:do )?ha(?:ve|s)|\bwith) an? (?:known |valid )?(<K>)(?! (?:of|that|in)"
        r"| ?<VQ>)|有(<K>)的"
    ):
        yield match, Test(legend[match[1] or match[2]].name, "not_empty")
    for match in unread.take(
        rf"(\bno )?(?:(?:{EMPTY}|\blacking an?|\bwithout an?|\bwith no) (?:ids?|ones|values|codes|names)\b"
        r"|(?<!only )\bblanks\b)"
    ):
        yield match, Test(None, "not_empty" if match[1] else "is_empty")
    yield from _value_tests(unread, legend)


def _text(words: str, legend: Legend) -> str:
    meaning = legend[words] if has("^<VQ>$", words) else words
    return legend.words(words).strip("\"'“”‘’「」") if isinstance(meaning, Value) else str(meaning)


def _text_tests(unread: Unread, sheet: Sheet, legend: Legend) -> Iterator[_Found]:
    wordy = (
        sheet.meaning("description")
        or sheet.meaning("product")
        or max(sheet.of_kind("K"), key=lambda column: column.distinct, default=None)
    )
    word = r"(?:(?:the|a|an) )?(?:(?:word|letter|text|phrase|term|string|字母) ?)?"
    for match in unread.take(rf"(<K>)({_BE})以 ?{word}({_LITERAL}|[一-鿿]+?) ?(开头|打头|结尾)"):
        test = Test(
            legend[match[1]].name, "starts_with" if match[4] != "结尾" else "ends_with", _text(match[3], legend)
        )
        yield match, test.opposite() if has(NOT, match[2]) else test
    for match in unread.take(
        rf"(\b(?:without|no) )?{word}({_LITERAL}) (?:appears |occurs |somewhere |anywhere )?in (?:the|their"
        r"|its) (?:<K> )?(<K>|name\b|title\b)(?! column)"
    ):
        column = legend[match[3]] if has("<K>", match[3]) else wordy
        if column and (
            has(r"^<VQ>$", match[2])
            or match[2].isupper()
            or has(r"word |\b(?:with|has|have|having) $", match[0][:9] + "")
            or has(r"\b(?:with|has|have|having) $", match.string[: match.start()])
        ):
            yield (
                match,
                Test(column.name, "not_contains" if match[1] else "contains", _text(match[2], legend)),
            )
        else:
            unread.text = unread.text[: match.start()] + match[0] + unread.text[match.end() :]
    for operator, verb in _TEXT_TESTS.items():
        named = (
            rf"(<K>)((?: whose (?:number|code|name|id))?{_BE}[里中]?不?)(?:{verb}) ?{word}({_LITERAL}"
            r"|(?![几多哪])[一-鿿]+?(?=的|$))"
        )
        for match in [
            *unread.take(named),
            *unread.take(rf"()((?:not |n't |不)?)(?:{verb}) ?{word}(<Q>|(?-i:[A-Z]{{2,}}))"),
        ]:
            column = legend[match[1]] if match[1] else wordy
            # "Products containing LAMP" means their description, not their code.
            if (
                match[1]
                and operator == "contains"
                and column is sheet.meaning("product")
                and not has("code|id|号|码", legend.words(match[1]))
            ):
                column = wordy
            if column:
                test = Test(column.name, operator, _text(match[3], legend))
                yield match, test.opposite() if has(NOT, match[2]) else test
    if described := sheet.meaning("description"):
        for match in unread.take(
            rf"\b((?-i:(?!CSV|XLSX|EXCEL|ALL|ONLY|TOP|NOT)[A-Z]{{3,}})|<Q>)(?= (?:{ROW_WORDS}|products))"
            r"|(?<=with )<Q>(?! in)"
        ):
            yield match, Test(described.name, "contains", _text(match[0], legend))


def _day_tests(unread: Unread, sheet: Sheet, legend: Legend) -> Iterator[_Found]:
    if not (dates := sheet.of_kind("D")):
        return
    since, until = r"since|from|on or after|starting", r"until|up to|through|by|on or before"
    pattern = (
        rf"(?:(<D>){_BE})?(?:\b(between|after|before|{since}|{until}) )?(<T>)(?: ?(?:and|to|until|till|through"
        r"|[-–~到至]) ?(<T>))? ?"
        r"([之以][后前]|以来|起)?"
    )
    for match in unread.take(pattern):
        name = (legend[match[1]] if match[1] else dates[0]).name
        start, end = legend[match[3]][0], legend[match[4] or match[3]][1]
        cue = "" if match[4] else (match[2] or match[5] or "").lower()
        if has(r"^after|后", cue):
            yield match, Test(name, "at_least", end)
        elif has(r"^before|前", cue):
            yield match, Test(name, "less_than", start)
        elif has(rf"^(?:{until})", cue):
            yield match, Test(name, "less_than", end)
        elif has(r"since|or after|starting|以来|起", cue):
            yield match, Test(name, "at_least", start)
        else:
            yield match, Test(name, "within", (start, end))


def _clock_tests(unread: Unread, sheet: Sheet) -> Iterator[_Found]:
    half = r" ?[ap]\.?m\b\.?| in the (?:morning|afternoon|evening)"
    english = (
        r"\b(?P<side>after|from|since|later than|before|until|earlier than) (?:noon|midday|(?P<hour>\d\d?)"
        rf"(?::(?P<minute>\d\d)| o'clock|(?={half}))(?P<half>{half})?)"
    )
    chinese = r"(?P<half>[上中下]午|[早晚]上)?(?P<hour>\d\d?)[点:](?P<minute>\d\d|半)?分?钟?[之以]?(?P<side>[前后])"
    for date in sheet.of_kind("D")[:1]:
        for match in [*unread.take(english), *unread.take(chinese)]:
            hour, minute = int(match["hour"] or 12), int((match["minute"] or "0").replace("半", "30"))
            hour += 12 * (hour < 12 and has("p|noon|even|下|晚", match["half"] or ""))
            operator = first_of({"greater_than": "after|later|后", "at_least": "from|since"}, match["side"])
            yield match, Test(date.name, operator or "less_than", dt.time(hour % 24, minute % 60))


def _number_tests(unread: Unread, sheet: Sheet, legend: Legend) -> Iterator[_Found]:
    subject = rf"(?:(?P<column><N>)(?P<be>(?:{_BE}(?:sold|bought|ordered|in total|total|总和|合计|总计|之和))?{_BE}))?"
    counted = (
        r"(?: ?(?:different |distinct |unique )?(?P<after><NK>"
        r"|\b(?:rows?|lines?|orders|records?|times|entries|transactions|items)\b|记录|订单))?"
    )
    forms = {
        "between": rf"(?:\b(?:between|from) |在|介于)? ?{AMOUNT} ?(?:\band\b|\bto\b|到|至|和|~) ?{AMOUNT}(?: ?之间)?",
        "at_least": AMOUNT + r"(?: (?P<inner><N>))?" + OR_MORE,
        "at_most": AMOUNT + r"(?: (?P<inner><N>))?" + OR_LESS,
        "order": (
            rf"(?:\bno |\bnot |不|未|没有?)?(?:{ORDER})[ -]?(?:{AMOUNT}"
            r"|(?P<mean>(?:the )?(?:overall )?(?:average|mean)\b|平均(?:值|水平)?))"
        ),
        "sign": r"\b(?:negative|positive|non-?zero)\b|负数|正数|为负|为正|负值|负的",
        "equals": AMOUNT,
    }
    for form, pattern in forms.items():
        for match in rx(subject + f"(?P<test>{pattern})" + counted).finditer(unread.text):
            if test := _number_test(form, match, sheet, legend):
                keeps_noun = match["after"] and test.counts is None and not has("<N>", match["after"])
                unread.drop(match.start(), match.end("test") if keeps_noun else match.end())
                yield match, test


def _number_test(form: str, match: re.Match[str], sheet: Sheet, legend: Legend) -> Test | None:
    words, after, lead = match["test"], match["after"] or "", match.string[: match.start()]
    marker = match["column"] or match.groupdict().get("inner") or (after if has("<N>", after) else None)
    column = legend[marker] if marker else None
    if has("<N>", after) and has(r"^ (?:of|at)? ?$", match["be"] or ""):
        column = legend[after]
    if (
        column is None
        and has(r"[£$€¥]|cheap|dear|expensive|pound|dollar|euro|元|块", words)
        and not has(rf"{_TOTALLED}|\bit is $", lead)
    ):
        column = sheet.meaning("price", "N") or sheet.meaning("amount", "N")
    if column is None and (has("件", words) or has("items", after)):
        column = sheet.meaning("quantity", "N")
    values = [number(each) for each in rx("<NUM>").findall(words)]
    if form == "between" and not has(r"between|from|之间|介于", words) and not column:
        return None
    if form == "equals":
        is_stated = match["column"] and has(r"\b(?:is|are|of|was|at)\b|为|是", match["be"])
        if not (is_stated or (values == [0] and column)):
            return None
    operator, value = form, (tuple(values) if form == "between" else values[0] if values else 0)
    if form == "order":
        operator = operator_of(words) or "equals"
        value = AVERAGE if match["mean"] else value  # type: ignore[assignment]
    elif form == "sign":
        operator = "less_than" if has("neg|负", words) else "greater_than" if has("pos|正", words) else "not_equals"
    counts = None
    if (
        column is None
        and form != "sign"
        and (after or has("[条笔行次]", words) or has(r"(?:count|[行条笔单录]数)\W*(?:is )?$", lead))
    ):
        counts = legend[after].name if has("<K>", after) else ""
    is_of_total = has(rf"(?:{_TOTALLED})s?(?: of| is| are)? ?$", lead) or has(_TOTALLED, match["be"] or "")
    is_of_total = is_of_total or has(r"^(?: of)? (?:in total|altogether|overall|in all)", match.string[match.end() :])
    is_of_total = is_of_total or (has(r"<K>(?: that is| that are)? $", lead) and has("^worth", legend.words(match[0])))
    is_of_total = is_of_total or has(r"(?:加起来|一共|总共|累计)[^¦,]{0,4}$", lead)
    test = Test(column and column.name, operator, value, is_of_total, counts)
    is_negated = has(NOT, match["be"] or "")
    return test.opposite() if is_negated else test


def _value_tests(unread: Unread, legend: Legend) -> Iterator[_Found]:
    joint = r" ?(?:,? ?(?:\b(?:and|n?or)\b|[,、和或与及/]者?)) ?(?:(?:from|in|the) )*"
    name = r"(?-i:[A-Z][\w-]*(?: [A-Z][\w-]*)*)"
    is_ = (
        r"(?: ?(?:\b(?:is|are|equals?|equal|to|of|not|either|one|in|other than|named|called|number|no\.)\b|n't|!="
        r"|==?|#|:|不?(?:是|为|等于)))*"
    )
    literal = rf"(?:<VQ>|\b\d[\w-]*|\b[a-z]+\d[\w-]*|{name})"
    for match in rx(rf"(<K>)({is_}) ?(?:the )?({literal}(?:{joint}{literal})*)").finditer(unread.text):
        parts = rx(literal).findall(match[3])
        is_bare_count = not match[2].strip() and has(r"^\d{1,2}$", parts[0])
        if is_bare_count or (not has(r"\bis|are|equal|=|是|为|于", match[2]) and has(rf"^(?:<V>|{name}$)", parts[0])):
            continue
        unread.drop(*match.span())
        values = [legend[part].text if has("<V>", part) else _text(part, legend) for part in parts]
        test = _among(legend[match[1]].name, values)
        yield match, test.opposite() if has(rf"{NOT}|!=|other", match[2]) else test
    for match in unread.take(rf"<V>(?:{joint}<V>)*"):
        named = legend.all("V", match[0])
        for column in dict.fromkeys(value.column for value in named):
            yield match, _among(column, [value.text for value in named if value.column == column])


def _among(column: str, values: list[str]) -> Test:
    return Test(column, "equals", values[0]) if len(values) == 1 else Test(column, "one_of", values)
