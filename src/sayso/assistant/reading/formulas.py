"""Columns that a request defines, such as "margin is Price minus Cost"."""

import re
from dataclasses import dataclass

from sayso.assistant.reading.columns import Column, Sheet, mark_columns, synonyms
from sayso.assistant.reading.words import Legend, Wordings, first_of, has, reworded, rx
from sayso.text import Text

_OPERATORS = {
    "*": r"\*|×|\bx\b|\btimes\b|\bmultiplied (?:by|with)\b|乘以|乘上|乘",
    "/": r"/|÷|\bdivided by\b|除以",
    "+": r"\+|\bplus\b|加上|加",
    "-": r"(?<= )-(?= )|\bminus\b|减去|减",
}
_OPERATOR = "|".join(_OPERATORS.values())
_OPERAND = r"(?:(?:the|its|each|their) )?(?:<N>|(?<![\w.])\d+(?:\.\d+)?%?)"
_REWORDINGS: Wordings = {
    r"\bcolumn, (\w+|<NKDQ>), (?=equal to|that is|which is|holding)": r"column called \1 ",
    rf"\b(?:multiply(?:ing)?|(?:the )?product of) ({_OPERAND})(?: column)? (?:by|with|and) ({_OPERAND})": r"\1 * \2",
    rf"\bdivid(?:e|ing) ({_OPERAND}) by ({_OPERAND})": r"\1 / \2",
    rf"\bsubtract(?:ing)? ({_OPERAND}) from ({_OPERAND})": r"\2 - \1",
    rf"\b(?:the )?difference between ({_OPERAND}) and ({_OPERAND})": r"\1 - \2",
    r"(<N>) (?:\w+ )?times (?:the|its|their) (<N>)(?: of each)?": r"\1 * \2",
    r"(<N>)的 ?([\d.]+) ?倍": r"\1 * \2",
    r"(<N>)[和与](<N>)(?:相乘|的乘积)": r"\1 * \2",
    rf"\b(?:discount|reduce|lower|cut) (?:every |each |all )?({_OPERAND}) by ([\d.]+) ?%": r"\1 * (1 - \2%)",
    rf"\b(?:raise|increase) (?:every |each |all )?({_OPERAND}) by ([\d.]+) ?%": r"\1 * (1 + \2%)",
    r"(<N>),? (?:increased|raised|marked up) by ([\d.]+) ?%": r"\1 * (1 + \2%)",
    r"(<N>),? (?:decreased|reduced|discounted|lowered|cut) by ([\d.]+) ?%": r"\1 * (1 - \2%)",
    r"\b(?:double|twice) (?:the )?(<N>)|(<N>)(?: doubled|翻倍)": r"\1\2 * 2",
    r"\b(?:half (?:of )?|halve )(?:the )?(<N>)|(<N>)(?: halved|减半)": r"\1\2 / 2",
    r"(\d+(?:\.\d+)?) ?% of (?:the )?(?=<N>)": r"\1% * ",
    r"(<N>) (?:(?:minus|less) ([\d.]+) ?%(?! of)|with ([\d.]+) ?% (?:taken |knocked )?(?:off|discount))": (
        r"\1 * (1 - \2\3%)"
    ),
    r"(<N>) ?打(\d\d?(?:\.\d)?)折": lambda found: f"{found[1]} * 0.{found[2].replace('.', '')}",
    r"(<N>) (?:plus|with) (\d+(?:\.\d+)?) ?%": r"\1 * (1 + \2%)",
}
_NAME = r"(?:<NKDQ>|[a-z]\w*(?: [a-z]\w*)??)"
_NAMED_BEFORE = (
    rf"\b(?:called|named) ({_NAME})(?:,? (?:that|which|with|equal|as|holding|containing|for|by|is)\b[^.]*?|[ ,:=(]*)$",
    rf"\b(?:an?|the|new) (?:new )?({_NAME}) (?:column|field)\b[^.]{{0,30}}$",
    rf"(?:^|[.,;] |\b(?:a|an|the|where|with|column|add|compute|calculate|define|out|total|by|of|and|if) )({_NAME})"
    r"(?: (?:for|of|on|per) (?:each |every |a )?(?:row|line))?"
    r"(?:,? (?:is|as|equals|means|being|which is|defined as|i\.e\.)(?: just| the)? | ?[=(:] ?)$",
    r"(?:^|[,。;列算出按总增加个])(<NKDQ>|[一-鿿]{2,4}?)(?:这?一?列)?,?(?:等于|就是|是|为|即|按|=|\() ?$",
)
_NAMED_AFTER = (
    r"^(?: (?:for|of|on|per) (?:each |every )?(?:row|line))?,? (?:to (?:get|give|make)|as|into|in(?= a new)|giving"
    r"|(?:and )?(?:call|name|label) (?:it|that|the (?:new )?(?:column|result))|(?:called|named)) "
    rf"(?:(?:an?|the|new|column|called|named) )*({_NAME})(?=$|[.,;]| (?:and|then|column|for|per)\b)",
    r"^,?(?:得到|算出|作为|得出|记为|计算)(<NKDQ>|[一-鿿]{2,4}?)(?=$|[,。;列])",
)
_IS_A_FUNCTION = r"^(?:total|sum|average|count|it|that|this|which|column|new)$"


@dataclass(frozen=True)
class Formula:
    name: str
    formula: str


def read_formulas(text: str, sheet: Sheet, legend: Legend, assumptions: list[Text]) -> tuple[str, list[Formula]]:
    """Adds the new columns to `sheet`, and gives the text with each definition replaced by its column."""
    text = reworded(text, _REWORDINGS)
    formulas = []
    sums = rx(rf"{_OPERAND}(?: ?(?:{_OPERATOR}) ?(?:\(1 [+-] [\d.]+%\)|{_OPERAND}))+")
    while match := next((each for each in sums.finditer(text) if has("<N>", each[0])), None):
        name, start, end = _name(match, legend)
        while any(column.name.lower() == name.lower() for column in sheet.columns):
            name += "_new"
        formulas.append(Formula(name, _formula(match[0], legend)))
        sheet.columns.append(column := Column(name, "N"))
        text = text[:start] + legend.mark("N", text[start:end], column) + text[end:]
        if not has(_IS_A_FUNCTION, name):
            text = mark_columns(text, Sheet([column]), legend)
        else:
            noun = rx(rf"(?:(?<=where )|(?<=whose )|(?<=by )|(?<=the )){name}\b(?! (?:of )?(?:the )?<N>| per| by| for)")
            text = noun.sub(lambda m, c=column: legend.mark("N", m[0], c), text)  # type: ignore[misc]
    quantity, price = sheet.meaning("quantity", "N"), sheet.meaning("price", "N")
    if quantity and price and not sheet.meaning("revenue") and not formulas:
        # "Sales" and "value" are too common to mean money unless they are measured.
        money = "|".join(word for word in synonyms("revenue") if word not in ("sales", "value", "amount", "worth"))
        measured = (
            r"\b(?:total|sum of|by|average|highest|most|biggest|largest) (?:the )?(?:sales|value|amount)\b"
            r"(?! (?:of |for )?(?:the )?<N>| rows)|\b(?:sales|value) (?:per|by)\b|\bworth\b|\bvaluable\b"
        )
        if has(rf"(?<![a-z])(?:{money})|{measured}", text):
            sheet.columns.append(
                column := Column("revenue" if has("[a-z]{3}", text) and not has("[一-鿿]", text) else "金额", "N")
            )
            formulas.append(Formula(column.name, f"{_bracketed(quantity.name)} * {_bracketed(price.name)}"))
            words = column.name, quantity.name, price.name
            assumptions.append(Text("The {} is {} × {}.".format(*words), "{}按 {} × {} 计算。".format(*words)))
            text = mark_columns(rx(r"\bvaluable\b").sub("value", text), Sheet([column]), legend)
    return text, formulas


def _name(match: re.Match[str], legend: Legend) -> tuple[str, int, int]:
    """The new column's name, and the span of words that define it."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    for pattern in _NAMED_AFTER:
        if named := rx(pattern).search(after):
            return _plain(named[1], legend), match.start(), match.end() + named.end()
    for pattern in _NAMED_BEFORE:
        if named := rx(pattern).search(before):
            words = rx(
                r"^(?:(?:total|average|\w+est|most|least|top|by|their|its|overall|sum|work|the|a|add|compute"
                r"|calculate|by|of|where|with|if|and|out|define"
                r"|column) |总)+(?=.)"
            ).sub("", named[1])
            if not has(r"^(?:it|that|this|which|column|new|new column)$", words):
                closes = "(" in before[named.end(1) :] and after.startswith(")")
                return _plain(words, legend), named.end(1) - len(words), match.end() + closes
    return "金额" if has("[一-鿿]", match.string) else "value", match.start(), match.end()


def _plain(words: str, legend: Legend) -> str:
    return legend.words(words).strip("\"'“”‘’「」")


def _bracketed(name: str) -> str:
    return name if name.isidentifier() else f"[{name}]"


def _formula(words: str, legend: Legend) -> str:
    parts = []
    for token in rx(rf"<N>|\d+(?:\.\d+)?%?|[()]|{_OPERATOR}").findall(words):
        if has("<N>", token):
            parts.append(_bracketed(legend[token].name))
        elif token.endswith("%"):
            parts.append(f"{float(token[:-1]) / 100:g}")
        else:
            parts.append(token if has(r"^[\d()]", token) else first_of(_OPERATORS, f" {token} ") or token)
    return " ".join(parts)
