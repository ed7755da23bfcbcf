"""From "if the count is under ten" to an expression over what the steps before have given."""

import json

from sayso.assistant.outline import Raw, ref
from sayso.assistant.reading.columns import spoken, synonyms
from sayso.assistant.reading.comparisons import (
    AMOUNT,
    EMPTY,
    NOT,
    OPPOSITES,
    OR_LESS,
    OR_MORE,
    ORDER,
    SIGNS,
    operator_of,
)
from sayso.assistant.reading.words import has, identifier, is_chinese, number, rx
from sayso.assistant.staged.state import Data, Work
from sayso.text import Text

_FILLER = (
    r"\b(?:the|its|their|his|her|an?|our|is|are|was|were|be|has|have|been|it|that|this|field|value of|returned"
    r"|reported|reports|lists|contains|current"
    r"|response|reply|result|json|in|of|from|comes? back|says?|shows?|goes|gone|gets?|drops?|falls?|fell"
    r"|dropped|fallen|rises?|risen"
    r"|climbs?|now|still|does|do|not|no|there|any|ever|one|strictly|reach\w*|hits|at|left|remain\w*"
    r"|number(?= of)|than|with"
    r"|whose|where|flag|should|would|must|to|as|costs?(?= *$))\b"
    r"|n't|'s|[的其中里是为不没有了]|返回|字段|结果|<U>"
)
_THINGS = r"\b(?:items?|entries|rows|records|results|lines|of them)\b|[条行项]"
_JUDGED = (
    r"\b(?:sounds?|seems?|looks?|about|asks?|wants?|angry|upset|rude|complain\w*|spam|urgent|negative|positive"
    r"|unhappy)\b|投诉|生气|紧急|负面"
)


def read_condition(work: Work, words: str) -> Raw:
    """The props of a condition node. What only a reader can judge becomes a question for the model."""
    words = rx(r" (?:at|from|in|on|according to) <U>|<U> (?:says|shows|reports)(?: that)?(?= \w+ is )").sub("", words)
    words = rx(
        r"^<U> (?:says|shows|reports|has|gives|returns|comes back with)(?: that)? (?!any\b|no\b|nothing)(?=[a-z_]+ \S)"
    ).sub("", words)
    words = rx(r"(^|\b(?:and|or) )((?!is )\w+) (?:as )?(true|false)\b").sub(r"\1\2 is \3", words)
    words = rx(r"\bor (?=more|less|fewer|above|below|over|under|higher|lower|greater|equal)(?!\w+(?: than)? -?\d)").sub(
        "or\u00a0", words
    )
    if work.data and work.data.kind != "text" and not has("sentiment|tone|review|feedback|mood", words):
        words = rx(r"\bpositive\b|为正数?").sub("above 0", rx(r"\bnegative\b|为负数?").sub("below 0", words))
    parts = rx(r"(?<!\d)(?:,? (and|or|but) )|(?<=\d) (and|or|but) (?!\d)|(并且|而且|且|或者)").split(words)
    tests, joints = parts[::4], [next(filter(None, parts[at + 1 : at + 4])) for at in range(0, len(parts) - 1, 4)]
    expressions = []
    for test in tests:
        expression, work.tested = _test(work, test.replace("\u00a0", " ").strip(), work.tested)
        if expression is None:
            return {"question": f"{work.said(words.replace(chr(160), ' '))}?\n\n{ref(work.material().expression)}"}
        expressions.append(expression)
    joined = expressions[0]
    for joint, expression in zip(joints, expressions[1:], strict=True):
        joined += f" {'or' if has('or|或', joint) else 'and'} {expression}"
    return {"expression": joined}


def _test(work: Work, words: str, earlier: str) -> tuple[str | None, str]:
    data = work.data
    if between := rx(rf"(.*?)(?:between|在) ?{AMOUNT} ?(?:and|到|和) ?{AMOUNT}").search(words):
        field = _field(work, between[1], "number")
        return f"({field} >= {between[2]} and {field} <= {between[3]})", field
    compared = rx(rf"(.*?)((?:(?:\bno |\bnot |n't |不|没有?)?(?:{ORDER}))) ?{AMOUNT}(.*)").search(words)
    open_ended = rx(rf"(.*?)(){AMOUNT}({OR_MORE}|{OR_LESS})").search(words)
    equal = rx(rf"(.*?)(\bis(?: not|n't)? |不?[是为]){AMOUNT}()$").search(rx(r"\bzero\b").sub("0", words))
    if found := open_ended or compared or equal:
        if found is open_ended:
            operator = "at_least" if has(OR_MORE, found[4]) else "at_most"
        else:
            operator = operator_of(found[1][-12:] + found[2]) or ("not_equals" if has(NOT, found[2]) else "equals")
        noun, after = _noun(found[1]), "" if found is open_ended else _noun(found[4])
        # In a Chinese sentence, an English word can only be the field's name.
        noun = noun or (" ".join(rx("[a-z_]+").findall(found[1])) if is_chinese(words) else "")
        counts = has(r"\bthere (?:are|is)\b|\bnumber of\b|\b(?:it|list) (?:has|holds|contains)", found[1])
        # "More than 5 orders" counts a list of orders, and is a field of any other reply.
        is_the_list = data and (data.kind == "table" or (noun or after) in f"{data.node} {data.called}")
        is_counted = (
            (counts and is_the_list)
            or has(rf"{_THINGS}", words[found.end(3) :])
            or has(rf"number of (?:{_THINGS})|[条行个]数", found[1])
        )
        if data and is_counted and (data.kind == "table" or not has(r"left|in stock|remaining", words)):
            field = _size(data)
        elif (
            data
            and data.kind == "reply"
            and data.node
            and has(r"^(?:http )?status(?: code)?$|^状态码", noun)
            and 100 <= number(found[3]) < 600
        ):
            return _status(work, data, operator, found[3]), earlier
        else:
            field = earlier if earlier and not noun else _field(work, noun or after or found[1], "number")
        return f"{field} {SIGNS[operator]} {number(found[3])}", field
    both = rx(rf"(.+?)((?:\bnot |不)?(?!==?|exactly|equal|other|any|等于)(?:{ORDER})) ?(.+)").search(words)
    if both and data and data.kind != "text" and _noun(both[1]) and has(r"^\w+(?: \w+)?$", _noun(both[3])):
        field, other = (_field(work, each, "number") for each in (both[1], both[3]))
        return f"{field} {SIGNS[operator_of(both[2]) or 'equals']} {other}", field
    is_negated = has(NOT, words)
    if (
        data
        and data.kind != "text"
        and has(
            r"^(?:there(?: is| are|'s| were)|any|some|nothing|none|no\b)|\b(?:has|returns|finds?) (?:any|no)"
            r"|^没?有|^(?:the )?(?:it|list|table|result|reply|response|列表|结果)(?: is| was|'s| not|n't"
            rf"|不)* ?(?:{EMPTY})",
            words,
        )
    ):
        is_empty = (is_negated or has(r"^no(?:thing|ne)", words)) != has(EMPTY, words)
        return f"{_size(data)} {'==' if is_empty else '>'} 0", earlier
    if holds := rx(
        r"(.*?)(?:\b(?:contains?|mentions?|includes?)\b|包含|含有|提到) ?(?:the word )?(<Q>|\w+$|[一-鿿]+$)"
    ).search(words):
        is_whole = not _noun(holds[1]) or has(r"page|text|message|body|e-?mail|内容|页面", holds[1])
        field = work.material().expression if is_whole else _field(work, holds[1], "text")
        return f"{_quoted(work, holds[2])} {'not in' if is_negated else 'in'} ({field} | string | lower)", field
    stated = rx(
        r"(.*?)(?:\b(?:is|are|be|equals?|says|shows|reads|was)(?:n't| not)?(?: equal(?: to)?| set to| anything (?:but"
        r"|other than|except)"
        r"| other than| still)?\b|!=|==?|不?(?:是|为|等于)) ?(.+)"
    ).search(words)
    is_text = data is None or data.kind == "text"
    if not stated or (is_text and not has("<Q>", words)) or (has(_JUDGED, words) and not _noun(stated[1])):
        return None, earlier
    is_negated = is_negated or has(r"!=|anything but|other than|except", words)
    noun, value = _noun(stated[1]), stated[2].strip()
    if not has(r"^(?:<QV>|[\w-]+(?: [\w-]+)?|[一-鿿]{1,6})$", value) or has(r"^an? ", value):
        return None, earlier
    if has(r"^(?:true|false|真|假)$", value) or has(EMPTY, value) or not (noun or earlier or has("<Q>", value)):
        # In "if it is true" the value is not the field's name, as it is in "if it is urgent".
        is_about_it = not noun and has(r"^(?:true|false|真|假)$", value)
        field = (is_about_it and earlier) or _field(work, "" if is_about_it else noun or value, "boolean")
        return (f"not {field}" if is_negated != has(rf"false|假|{EMPTY}", value) else field), field
    field = earlier if earlier and not noun else _field(work, stated[1], "text")
    return f"{field} | lower {SIGNS[OPPOSITES['equals'] if is_negated else 'equals']} {_quoted(work, value)}", field


def _status(work: Work, data: Data, operator: str, code: str) -> str:
    """A 4xx or 5xx fails the request, so it has to go on for the condition to see it."""
    for step in work.made:
        if step.id == data.node:
            step.options |= {"on_error": "continue", "fallback": {"status": 599, "body": None}}
    return f"{data.node}.status {SIGNS[operator]} {code}"


def _quoted(work: Work, words: str) -> str:
    return json.dumps(
        str(work.legend[words] if has("^<Q>$", words) else work.legend.words(words)).lower(), ensure_ascii=False
    )


def _noun(words: str) -> str:
    # Standing alone, these are a field's name.
    alone = rx(r"^(?:the )?(left|remaining|returned|current|flag)(?: is)? *$").search(words)
    return alone[1] if alone else " ".join(rx(_FILLER).sub(" ", words).split())


def _size(data: Data) -> str:
    return f"{data.expression}.count" if data.kind == "table" else f"{data.expression} | length"


def member(expression: str, name: str) -> str:
    return f"{expression}.{name}" if name.isidentifier() else f"{expression}[{json.dumps(name, ensure_ascii=False)}]"


def _field(work: Work, words: str, type: str) -> str:
    name, data = work.legend.words(_noun(words)).strip("\"'“”‘’"), work.data
    if data is None:
        return work.ask_for(identifier(name or "value"), type)
    if data.kind == "text" and name:
        description = {"name": identifier(name), "type": type, "description": name}
        return member(
            work.add("found", "extract", text=ref(data.expression), fields=[description]).id, identifier(name)
        )
    if not name and data.called:
        return f"({_field(work, data.called, type)} | default({data.expression}))"
    if not name and data.kind == "reply" and (whole_or_field := rx(r"\b(?:result|response|reply)\b").search(words)):
        return f"({data.expression}.{whole_or_field[0].lower()} | default({data.expression}))"
    step = next((step for step in work.made if step.id == data.node and step.type == "extract"), None)
    if not name and step and (typed := [each["name"] for each in step.props["fields"] if each["type"] == type]):
        return member(data.expression, typed[-1])
    if not name:
        return member(data.expression, data.fields[0]) if len(data.fields) == 1 else data.expression
    whole = data.expression
    if data.kind == "table":
        whole += ".rows[0]"
    fields = data.fields or (tuple(column.name for column in work.sheet.columns) if data.kind != "reply" else ())
    said = {word for part in [spoken(name), *spoken(name).split()] for word in synonyms(part)}
    for fits in (
        lambda known: known == spoken(name),
        lambda known: known in said,
        lambda known: said & set(known.split()),
    ):
        if found := next((field for field in fields if fits(spoken(field))), None):
            return member(whole, found)
    if step:
        step.props["fields"].append({"name": identifier(name), "type": type, "description": name})
        return member(whole, identifier(name))
    parts = name.split()
    spellings = list(dict.fromkeys(["_".join(parts), parts[-1], parts[0]]))
    listed = " / ".join(spellings)
    work.sketch.assumptions.append(Text(f'The data has a field "{listed}".', f"数据中有“{listed}”字段。"))
    first, *others = (member(whole, spelling) for spelling in spellings)
    return f"({first}{''.join(f' | default({other})' for other in others)})" if others else first
