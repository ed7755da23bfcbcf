"""Comparisons, such as "at least 10" or "不包含", in the words of the table_filter node."""

import datetime as dt
import re

from sayso.assistant.reading.words import Legend, first_of, rx

OPPOSITES = {
    "equals": "not_equals",
    "greater_than": "at_most",
    "less_than": "at_least",
    "contains": "not_contains",
    "starts_with": "not_starts_with",
    "one_of": "none_of",
    "is_empty": "not_empty",
}
OPPOSITES |= {opposite: operator for operator, opposite in OPPOSITES.items()}
SIGNS = {"equals": "==", "not_equals": "!=", "greater_than": ">", "at_least": ">=", "less_than": "<", "at_most": "<="}

_MORE = r"(?:greater|more|higher|larger|bigger|longer|older|dearer|more expensive)"
_LESS = r"(?:less|fewer|lower|smaller|shorter|cheaper|younger)"
_ORDER = {
    "at_least": rf">=|≥|\bat least|\b{_MORE} than or equal to|\b(?:at|equal to) or (?:above|over|{_MORE} than)"
    r"|\b(?:a )?minimum of|\breach(?:es)?\b|\bhits\b|大于或?等于|至少|达到|满",
    "at_most": rf"<=|≤|\bat most|\b{_LESS} than or equal to|\b(?:at|equal to) or (?:below|under|{_LESS} than)|\bup to"
    r"|\b(?:a )?maximum of|小于或?等于|至多",
    "greater_than": (
        rf">|\b{_MORE} than|\b(?:over|above|exceed(?:s|ed|ing)?|beyond|past|in excess of|tops)\b|大于|超过|高于"
        r"|多于|超出|高过"
    ),
    "less_than": rf"<|\b{_LESS} than|\b(?:under|below|beneath)\b|小于|低于|少于|不足|不到|不满|跌破",
    "not_equals": r"!=|<>|≠|\b(?:other than|different from|differs from|anything but)",
    "equals": r"==?|\b(?:exactly|equals?(?: to)?)\b|等于",
}
ORDER = "|".join(_ORDER.values())
NOT = r"\b(?:not|no|never)\b|n't\b|不(?![足到满同])|没有?|未|非"
UNIT = r"(?: ?(?:%|pounds?|dollars?|euros?|yuan|quid|degrees?|percent|元|块|英镑|美元|件|个|条|笔|行|次|度))?"
AMOUNT = rf"[£$€¥]?(<NUM>){UNIT}"
_NO_BOUND = r"(?!(?: than)? [£$€¥]?-?\d)"
OR_MORE = rf" ?(?:(?:or|and) (?:more|above|over|higher|greater|up)\b{_NO_BOUND}|\+|[及或]?以上)"
OR_LESS = rf" ?(?:(?:or|and) (?:less|fewer|below|under|lower)\b{_NO_BOUND}|[及或]?以下|以内)"
EMPTY = r"\b(?:empty|blank|missing|null|absent|unknown)\b|为空|是空|空白|空着|空的|留空|缺失|空值"

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b"
_PERIODS = {
    r"\byesterday(?:'s)?|昨天|昨日": ("yesterday", "today"),
    r"\btoday(?:'s)?|今天|今日": ("today", "tomorrow"),
    r"\blast week(?:'s)?|上周": ("last_week_start", "week_start"),
    r"\bthis week(?:'s)?|本周|这周": ("week_start", "tomorrow"),
    r"\blast month(?:'s)?|上个?月": ("last_month_start", "month_start"),
    r"\bthis month(?:'s)?|本月|这个月": ("month_start", "tomorrow"),
}


def operator_of(words: str) -> str | None:
    """The comparison that the words make, with any "not" before it applied."""
    operator = first_of(_ORDER, words)
    if operator and rx(NOT).search(rx(_ORDER[operator]).split(words)[0]):
        return OPPOSITES[operator]
    return operator


def month_number(name: str) -> int:
    return _MONTHS.index(name[:3].lower()) + 1


def mark_days(text: str, legend: Legend) -> str:
    """Each day or period stands for its first day and the day after its last."""

    def mark(match: re.Match[str]) -> str:
        parts = match.groupdict()
        month = int(parts["m"]) if parts["m"].isdecimal() else month_number(parts["m"])
        try:
            start = dt.date(int(parts["y"]), month, int(parts.get("d") or 1))
        except ValueError:
            return match[0]
        end = start + dt.timedelta(days=1) if parts.get("d") else (start + dt.timedelta(days=31)).replace(day=1)
        return legend.mark("T", match[0], (str(start), str(end)))

    for pattern in (
        r"(?P<y>\d{4}) ?[-/年] ?(?P<m>\d\d?)(?: ?[-/月] ?(?P<d>\d\d?) ?[日号]?| ?月份?)",
        rf"(?:\b(?P<d>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<m>{MONTH}),? (?P<y>\d{{4}})",
        rf"(?P<m>{MONTH}) (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{{4}})",
    ):
        text = rx(pattern).sub(mark, text)
    for pattern, names in _PERIODS.items():
        bounds = tuple(f"{{{{ run.{name} }}}}" for name in names)
        # "Today's file" names the attachment, and "compared with last month" is no filter.
        things = r" file| export| meeting| call|文件|这|开?会"
        apart = rf"(?<!with )(?<!against )(?<![与和比])(?:{pattern})(?!'s)(?!的?(?:{things}))"
        text = rx(apart).sub(lambda m, b=bounds: legend.mark("T", m[0], b), text)  # type: ignore[misc]
    return text
