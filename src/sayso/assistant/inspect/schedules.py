"""When a workflow should start, from words to cron text."""

import re
import zoneinfo
from dataclasses import dataclass
from itertools import groupby

from sayso.assistant.inspect.numerals import ORDINALS, SPELT, number
from sayso.assistant.words import has, pattern

DEFAULT_HOUR = 9

MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b"

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
_DAY = (
    r"(?:\b(?:(?:sun|mon|tues|wednes|thurs|fri|satur)days?|mon|tues?|wed|thur?s?|fri)\b"
    r"|(?:周|星期|礼拜)[一二三四五六日天])"
)
_ORDINALS = ORDINALS | {"first": 1, "fifteenth": 15}
_ORDINAL = rf"\b(?:\d\d?(?:st|nd|rd|th)|{'|'.join(_ORDINALS)}|last)\b"
_EVERY = r"\b(?:every|each|once (?:a|an|per|every))"
_OF_MONTH = r" of (?:the|every|each) (?:month|quarter)"
_YEARLY = rf"{_EVERY} year\b|\b(?:annually|yearly)\b|每年"
_ALL_WEEK = r"\b(?:seven|7) days a week\b"
_RECURS = (
    rf"(?:{_YEARLY})(?=.*(?:{MONTH}|月))|"
    rf"{_EVERY} (?:(?:{SPELT}|single|other|second|working|business|calendar|half|an|quarter|of)[ -]){{0,3}}"
    r"(?:minute|min|hour|day|morning|afternoon|evening|night|week|weekday|workday"
    r"|weekend|month"
    rf"|quarter)s?\b|{_EVERY} (?:other |second )?{_DAY}|\b(?:hourly|daily|nightly"
    r"|weekly|monthly|quarterly|weekdays|weekends|workdays)\b"
    r"(?! (?:rate|wage|pay|fee|cost|salary|price|rent|charge)s?\b)"
    rf"|\bon the hour(?= from | between )|{_ALL_WEEK}|\b(?:working|business) days"
    rf"|days? (?:to|through|until) {_DAY}|(?:sun|mon|tues|wednes|thurs|fri|satur)days"
    rf"|{_OF_MONTH}"
    rf"|(?:{_DAY}|weekday|weekend) (?:morning|afternoon|evening|night|lunchtime)s\b"
    rf"|^{_DAY}(?:(?:,| and|, and) {_DAY})+ (?:at )?\d"
    rf"|twice a day|每个?(?:天|日|晚|早|周|星期|礼拜|月|季度)|每隔?(?:{SPELT}|半)? ?个?(?:分钟|小时)"
    r"|每隔? ?\d+ ?(?:分钟|个?小时)|工作日|每逢|逢(?=周|星期|礼拜)|天天|月[底末初]"
)
_CLOCK = (
    r" ?(?:\bat )?\b(?P<part>half(?: past)?|(?:(?:a )?quarter|five|ten|twenty(?:[- ]five)?|\d\d? minutes)(?: minutes)?"
    rf" (?:past|after|to)) (?P<of>{SPELT})(?: ?(?P<half>[ap])\.?m\b)?"
    r"|(?:\bat )?\b(?P<word>noon|midday|midnight)\b"
    rf"|(?P<zh>凌晨|早上|早晨|清晨|上午|中午|下午|傍晚|晚上|夜里|早|晚)? ?(?P<at>\bat |\band )?(?P<hour>{SPELT})"
    r"(?:[:.h](?P<minute>\d\d)|[ -](?P<said>fifteen|thirty|forty[- ]five|ten|twenty|forty|fifty)\b"
    rf"| ?(?P<dian>[点时])钟?整? ?(?P<rest>半|[一三]刻|{SPELT})? ?分?)?"
    r"(?: ?(?P<m>[ap])(?:m\b|\.m\.)| (?P<oclock>o'clock))?"
)
_ZONES = {"beijing": "Asia/Shanghai", "china": "Asia/Shanghai", "北京": "Asia/Shanghai", "uk": "Europe/London"}


_ANY_MONTH = rf"{MONTH}|{SPELT}月份?"
_PERIOD = rf"(?:{_DAY}|\bweekends?\b|周末|{_ANY_MONTH})"
_THROUGH = r" ?(?:to|through|until|-|到|至) ?"
_PERIODS = rf"{_PERIOD}(?:(?:{_THROUGH}|(?:,? (?:and|or) |, |[、和及与])(?:(?:on|in) )?){_PERIOD})*"
_HOUR = rf"(?:(?:凌晨|早上|上午|中午|下午|晚上)?{SPELT}(?::00|点)?(?: ?[ap]m\b)?(?![\d:半])|noon|midnight)"
_BUT = (
    r"(?:\b(?:except(?: for)?|(?:but |though |just )?(?:not|never|skip(?:ping)?)|other than|apart from|excluding"
    r"|leav(?:e|ing) out|(?:we )?(?:do not|don['’]t|never) (?:run|do)(?: it| this)?)|(?<=day )but)"
)
_ASIDE = (
    r"(?:除外|[以之]外|跳过|暂停|休息|放假|不[运执]行|不[跑发用做]|(?: is| are)? (?:excluded|skipped|left out|off)\b)"
)
_DATE = r"(?:the \d\d?(?:st|nd|rd|th)(?: of (?:the|each|every) month)?(?= ?[.,;]|$)|(?:每个?月)?\d\d?号)"
# A time that was read as wanted, next to a word against it, or a range of which only the ends were read.
_MAY_BE_MISREAD = rf"(?:{_BUT}|\bbut|\bbar|\bsave|除了?) ?¦|¦{_ASIDE}|¦ ?(?:through|until|-|到|至) ?¦"
_ONLY = r"\bonly\b|[只仅]"
_ONLY_IN = (
    rf"(?:(?<=¦)[ ,]*(?:in|from|during) |(?:\bbut |但)?(?:{_ONLY})(?: (?:in|from|during) |在|限于?)?)"
    rf"((?={_ANY_MONTH}){_PERIODS})(?:[运执]行)?"
)
_WINDOW = rf"(?:\b(?:between|from) |[只仅]?[在从])({_HOUR})(?: (?:and|to) |[到至])({_HOUR})(?: inclusive|之间)?"
_DAILY = rf"{_EVERY} (?:day|morning|evening|night)|daily|nightly|{_ALL_WEEK}|每[天日晚早]"
# "Every day" within days that are named right beside it.
_NARROWED = rf"{_ONLY}|(?:{_DAY}|工作日|周末|号)的?每|(?:{_DAILY}),? (?:from )?{_DAY}{_THROUGH}{_DAY}"
# What a schedule that was read in full leaves none of.
TIME_WORDS = rf"{_DAY}|\b(?:holidays?|weekends?|noon|midnight|o'clock|\d ?[ap]m)\b|节假日|假期|周末|\d:\d\d"
_CLAUSE = r"(?:[^.;:。；：\n]|(?<=\d)[.:](?=\d)|(?<=[ap])\.(?=m)|(?<=\.m)\.)+"


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str | None
    # Which of "time" and "day" the words gave; the others are defaults.
    stated: frozenset[str]
    # False if cron cannot say it, as with every second week.
    is_exact: bool
    # The stretches of the request that were read.
    spans: tuple[tuple[int, int], ...]

    @property
    def props(self) -> dict[str, str]:
        return {"cron": self.cron} | ({"timezone": self.timezone} if self.timezone else {})


@dataclass
class _Unread:
    """Text from which each pattern takes its words away, so that none is read twice and the rest can be reported."""

    text: str

    def take(self, source: str) -> list[re.Match[str]]:
        found = list(pattern(source).finditer(self.text))
        for match in found:
            self.drop(*match.span())
        return found

    def take_one(self, source: str) -> re.Match[str] | None:
        if match := pattern(source).search(self.text):
            self.drop(*match.span())
        return match

    def drop(self, start: int, end: int) -> None:
        self.text = self.text[:start] + "¦" * (end - start) + self.text[end:]


def month_number(name: str) -> int:
    return _MONTHS.index(name[:3].lower()) + 1 if name.isascii() else int(number(name.rstrip("月份")))


def read_schedule(request: str, *, must_recur: bool = True) -> Schedule | None:
    """From the sentence that says how often, and from exceptions to it."""
    sentences = list(pattern(_CLAUSE).finditer(request))
    if not (found := next((each for each in sentences if has(_RECURS if must_recur else r"\d", each[0])), None)):
        return None
    exceptions = _Unread(request)
    left_out = _left_out(exceptions, _PERIODS)
    dates = {int(re.findall(r"\d+", each)[0]) for each in _left_out(exceptions, _DATE)}
    hours = {_hour(each) for each in _left_out(exceptions, rf"(?=\S*\d ?[ap]m|\S*\d[点:]|noon|mid){_HOUR}")}
    text = (" " * found.start() + exceptions.text[slice(*found.span())]).ljust(len(request))
    unread = _Unread(text)
    is_exact = not unread.take(
        rf"\bevery (?:other|second|{SPELT}) (?:day|week|month|\w+day)s?\b|每隔?{SPELT}个?[天周月]"
    )
    interval = _interval(unread, hours)
    day, month, weekday = _days(unread)
    clock = interval or _clock(unread, text)
    stated = {"time"} if clock else set()
    if (day, weekday) != ("*", "*") or has(_DAILY, text):
        stated.add("day")
    elif has(r"month|quarter(?:ly)?\b(?! past| to| of an| hour)|每个?(?:月|季度)", text):
        day = "1"
    elif has(r"week|每个?(?:周|星期|礼拜)", text):
        weekday = "1"
    if not (must_recur or stated):
        return None
    zone = _zone(unread)
    unread.take(rf"{_RECURS}|{_YEARLY}")
    unread.take(
        r"\bin the (?:morning|afternoon|evening)|\bat night|(?<=¦ )(?:morning|afternoon|evening|night|lunchtime)s?\b"
        rf"|{_EVERY}(?= ?¦)|每个?逢?(?=¦)|早上|晚上|上午|下午"
    )
    if only := unread.take_one(_ONLY_IN):
        month = _field(_periods(only[1])[0])
    unread.take(r"\b(?:(?:on|at|in)(?: the)?|the) (?=¦)")
    months, days = _periods(", ".join(left_out))
    is_exact &= not (has(_MAY_BE_MISREAD, unread.text) or (hours and not interval))
    # Beside "every day", a day that is named may be the one that is wanted or the one that is not.
    is_exact &= (day, weekday) == ("*", "*") or not (dates or (has(_DAILY, text) and not has(_NARROWED, text)))
    day = _field(set(range(1, 32)) - dates) if dates and is_exact else day
    is_exact &= not (days and (day != "*" or has("[#L]", weekday)))
    month = _field(_members(month, range(1, 13)) - months) if months else month
    weekday = _field(_members(weekday, range(7)) - days) if days and is_exact else weekday
    hour = 18 if has(r"evening|night|晚", text) else DEFAULT_HOUR
    spans = {each.span() for marked in (unread, exceptions) for each in re.finditer("¦+(?:[ ,]+¦+)*", marked.text)}
    cron = f"{clock or f'0 {hour}'} {day} {month} {weekday}"
    return Schedule(cron, zone, frozenset(stated), is_exact, tuple(sorted(spans)))


def _left_out(unread: _Unread, what: str) -> list[str]:
    lead = rf"{_BUT} (?:(?:on|in|during|at) )?(?:(?:a|the) )?"
    found = unread.take(rf"{lead}({what})(?: (?:one|run)\b)?|除了?({what})(?:[以之]?外)?|({what}){_ASIDE}")
    return [next(filter(None, each.groups())) for each in found]


def _hour(words: str) -> int:
    return _time(next(pattern(_CLOCK).finditer(words)), "")[0]


def _periods(text: str) -> tuple[set[int], set[int]]:
    """The months and the weekdays in a list of them."""
    months: set[int] = set()
    days = {0, 6} if has("weekend|周末", text) else set()
    for unit, found, read, count in ((_ANY_MONTH, months, month_number, 12), (_DAY, days, _weekday, 7)):
        for span in pattern(rf"({unit})(?:{_THROUGH}({unit}))?").finditer(text):
            first, last = read(span[1]), read(span[2] or span[1])
            steps = ((first + step) % count for step in range((last - first) % count + 1))
            found.update(each or (12 if found is months else 0) for each in steps)
    return months, days


def _members(field: str, every: range) -> set[int]:
    if field == "*":
        return set(every)
    bounds = ([int(end) for end in part.split("-")] for part in field.split(","))
    return {each if each in every else 0 for ends in bounds for each in range(ends[0], ends[-1] + 1)}


def _field(members: set[int]) -> str:
    runs = [[each for _, each in run] for _, run in groupby(enumerate(sorted(members)), lambda at: at[1] - at[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)


def _interval(unread: _Unread, left_out: set[int]) -> str | None:
    if unread.take_one(r"\bevery half(?: an|-| )? ?hour|每隔?半个?小时"):
        minutes, hours = "*/30", 1
    elif unread.take_one(r"\bevery quarter (?:of an )?hour"):
        minutes, hours = "*/15", 1
    elif found := unread.take_one(
        rf"(?:{_EVERY} |每隔? ?)({SPELT})? ?个?(min(?:ute)?s?\b|分钟|hours?\b|小时)|\bhourly"
    ):
        count = int(number(found[1] or "1"))
        if has("min|分", found[2] or "") and count < 60:
            minutes, hours = f"*/{count}" if count > 1 else "*", 1
        else:
            past = unread.take_one(r"\bat (\d\d?) (?:minutes )?past(?: the hour)?|\bon the hour|整点")
            minutes, hours = (past and past[1]) or "0", count // 60 if has("min|分", found[2] or "") else count
    elif has(_WINDOW, unread.text) and unread.take_one(r"\bon the hour|整点"):
        minutes, hours = "0", 1
    else:
        return None
    start, end, span = 0, 23, "*"
    if window := unread.take_one(_WINDOW):
        start, end = _hour(window[1]), _hour(window[2])
        end += 12 * (end < start <= 12)
        span = f"{start}-{end}"
    if left_out or end < start:
        every = range(start, end + 24 * (end < start) + 1, hours)
        return f"{minutes} {_field({each % 24 for each in every} - left_out)}"
    return f"{minutes} {span}" + (f"/{hours}" if hours > 1 else "")


def _weekday(words: str) -> int:
    return _DAYS.index(words[:3].lower()) if words.isascii() else "日一二三四五六".find(words[-1].replace("天", "日"))


def _ordinal(words: str) -> str:
    return "L" if words.lower() == "last" else str(_ORDINALS.get(words.lower()) or int(words[:-2]))


def _days(unread: _Unread) -> tuple[str, str, str]:
    month = "1,4,7,10" if has(r"(?:every|each|the) quarter\b(?! past| to)|quarterly|每个?季度", unread.text) else "*"
    if has(_YEARLY, unread.text):
        nth_day, of_month = r"(\d\d?)(?:st|nd|rd|th)?", f"({MONTH})"
        if date := unread.take_one(
            rf"{nth_day} (?:of )?{of_month}|{of_month} (?:the )?{nth_day}|({SPELT})月({SPELT})[号日]"
        ):
            month = str(month_number(f"{date[5]}月" if date[5] else date[2] or date[3]))
            return f"{number(date[1] or date[4] or date[6]):g}", month, "*"
    if nth := unread.take_one(rf"({_ORDINAL}) ({_DAY}){_OF_MONTH}"):
        place = _ordinal(nth[1])
        return "*", month, f"{_weekday(nth[2])}{'L' if place == 'L' else '#' + place}"
    if has(r"month|quarter|每个?(?:月|季度)|月[底末初]", unread.text):
        if unread.take_one(rf"\bend{_OF_MONTH}|(?:每个?月的?)?月?[底末](?:最后一天)?|每个?月的?最后一天"):
            return "L", month, "*"
        if unread.take_one(rf"\b(?:start|beginning){_OF_MONTH}|(?:每个?月的?)?月初|每个?月的?(?:第一天|初)"):
            return "1", month, "*"
        if first := unread.take_one(rf"\bfirst ({SPELT}) days{_OF_MONTH}|(?:但?[只仅][限在])?每个?月的?前({SPELT})天"):
            return f"1-{number(first[1] or first[2]):g}", month, "*"
        nth_day = r"(?:the )?(\d\d?)(?:st|nd|rd|th|号|日)"
        if span := unread.take_one(rf"(?:\bfrom )?{nth_day}{_THROUGH}{nth_day}(?:{_OF_MONTH})?"):
            return f"{span[1]}-{span[2]}", month, "*"
        several = rf"{_ORDINAL}(?:(?:,| and)(?: the)? {_ORDINAL})*(?: day)?"
        if found := unread.take_one(rf"{several}{_OF_MONTH}|\bon the {several}"):
            return ",".join(map(_ordinal, pattern(_ORDINAL).findall(found[0]))), month, "*"
        if dates := unread.take(rf"(?:\bday )(\d\d?)|({SPELT}) ?[号日]"):
            return ",".join(f"{number(date[1] or date[2]):g}" for date in dates), month, "*"
    if span := unread.take_one(rf"(?:\bfrom )?({_DAY}){_THROUGH}({_DAY}|[二三四五六日])"):
        return "*", month, f"{_weekday(span[1])}-{_weekday(span[2]) or 7}"
    if unread.take(r"\b(?:week|work|working |business )days?\b|工作日"):
        return "*", month, "1-5"
    if unread.take(r"\bweekends?\b|周末"):
        return "*", month, "0,6"
    named = set()
    for found in unread.take(rf"({_DAY})((?:[、和]?[一二三四五六](?![点十时]))*)"):
        named |= {_weekday(found[1]), *map(_weekday, re.sub("[、和]", "", found[2]))}
    return "*", month, ",".join(map(str, sorted(named))) or "*"


def _clock(unread: _Unread, whole: str) -> str | None:
    times: list[tuple[int, int]] = []
    # "Work starts at six, so at quarter to six…": the time that is spelt out in full is the one meant.
    mentions = list(pattern(_CLOCK).finditer(unread.text))
    for found in [found for found in mentions if found["part"]] or mentions:
        is_plain = (
            not any(found[name] for name in ("part", "word", "said", "dian", "m", "oclock")) and ":" not in found[0]
        )
        follows = bool(times) and unread.text[: found.start()].rstrip().endswith("¦")
        if has(r"\b(?:after|before|since|until) ?$", unread.text[: found.start()]):
            continue
        if is_plain and not (follows if has("^ ?and", found[0]) else found["at"] and not times):
            continue
        hour, minute = _time(found, whole)
        if hour < 24 and minute < 60 and (not times or minute == times[0][1]):
            times.append((hour, minute))
            unread.drop(*found.span())
    return f"{times[0][1]} {','.join(str(hour) for hour, _ in sorted(set(times)))}" if times else None


def _time(found: re.Match[str], whole: str) -> tuple[int, int]:
    if found["word"]:
        return (0 if found["word"].lower() == "midnight" else 12), 0
    hour = int(number(found["of"] or found["hour"]))
    rest = found["minute"] or found["said"] or found["rest"] or "0"
    minute = {"半": 30, "一刻": 15, "三刻": 45}.get(rest) or int(number(rest))
    half = (found["m"] or found["half"] or "").lower()
    if half == "a" or found["zh"] == "凌晨" or (hour == 12 and has("晚|夜", found["zh"] or "")):
        hour %= 12
    elif (
        half == "p"
        or has("下午|晚|夜", found["zh"] or "")
        or (found["zh"] == "中午" and hour < 3)
        or (not found["zh"] and has(r"afternoon|evening" if hour < 6 else r"evening|night", whole))
    ):
        hour += 12 * (hour < 12)
    if found["part"]:
        part = found["part"].lower()
        count = re.sub(r"(?: minutes)* \w+$", "", part)
        minute = 30 if "half" in part else 15 if "quarter" in part else int(number(count))
        if part.endswith(" to"):
            hour, minute = (hour - 1) % 24, 60 - minute
    return hour, minute


def _zone(unread: _Unread) -> str | None:
    if unread.take_one(r"\b(?:UTC|GMT)\b"):
        return "UTC"
    for found in pattern(r"\(?\b((?:New |Hong |Los )?[a-z]+) time\b\)?|(北京)时间|\b[a-z]+/([a-z_]+)\b").finditer(
        unread.text
    ):
        city = next(filter(None, found.groups())).lower().replace(" ", "_")
        zones = (zone for zone in sorted(zoneinfo.available_timezones()) if zone.lower().endswith(f"/{city}"))
        if zone := _ZONES.get(city) or next(zones, None):
            unread.drop(*found.span())
            return zone
    return None
