"""When a schedule is due: its cron text in its zone, on working days if it says so."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from sayso.flow.cron import Cron
from sayso.text import Text

if TYPE_CHECKING:
    from holidays import HolidayBase

_DAY = dt.timedelta(days=1)
_YEAR = 366 * _DAY
_LONGEST_BREAK = 21 * _DAY
_MOST_DAYS_IF_WEEKLY = 53
# A timetable that finds no working day for this long has none.
_HORIZON = 10 * _YEAR


@lru_cache(maxsize=64)
def _calendar(country: str, year: int) -> "HolidayBase":
    import holidays

    return holidays.country_holidays(country, years=year)


def has_calendar(country: str, year: int) -> bool:
    calendar = _calendar(country, year)
    # China announces each year's days off and make-up days late in the year before.
    is_announced = country != "CN" or any(day.year == year for day in calendar.weekend_workdays)
    return is_announced and year <= calendar.end_year


@dataclass(frozen=True)
class Timetable:
    cron: str
    zone: str
    working_days: str | None = None
    missed: str = "latest"
    overlap: str = "skip"
    on_day_off: str = "skip"

    @classmethod
    def of(cls, props: Mapping[str, Any], default_zone: str) -> "Timetable":
        """From a `trigger_schedule` node's checked props."""
        given = {name: value for name, value in props.items() if value and name != "timezone"}
        return cls(zone=props.get("timezone") or default_zone, **given)

    def local(self, moment: float) -> dt.datetime:
        return dt.datetime.fromtimestamp(moment, ZoneInfo(self.zone))

    def times_after(self, moment: float) -> Iterator[int]:
        cron = Cron.parse(self.cron)
        if not self.working_days:
            yield from cron.times_after(moment, self.zone)
            return
        done_until = moment
        for named in self._days_due(cron, self.local(moment).date() - _LONGEST_BREAK):
            if day := self._moved(named):
                end = self._end_of(day)
                # Days that move to the same working day share its times.
                start, done_until = max(done_until, self._end_of(day - _DAY)), max(done_until, end)
                yield from takewhile(end.__ge__, cron.daily().times_after(start, self.zone)) if start < end else ()

    def _end_of(self, day: dt.date) -> float:
        return dt.datetime.combine(day + _DAY, dt.time(), ZoneInfo(self.zone)).timestamp() - 1

    def _days_due(self, cron: Cron, after: dt.date) -> Iterator[dt.date]:
        """The days that the cron text names."""
        last = after + _HORIZON
        while (due := next(cron.times_after(self._end_of(after), self.zone), None)) and after < last:
            yield (after := self.local(due).date())

    def _is_day_off(self, day: dt.date) -> bool:
        return bool(self.working_days and not _calendar(self.working_days, day.year).is_working_day(day))

    def _moved(self, day: dt.date) -> dt.date | None:
        """The working day that takes this day's runs. None if they are skipped."""
        while self._is_day_off(day):
            if self.on_day_off == "skip":
                return None
            day += _DAY if self.on_day_off == "next" else -_DAY
        return day

    def skip_warning(self, moment: float) -> Text | None:
        """Losing a monthly or weekly run to a day off is seldom meant, unlike a daily one's weekends."""
        cron, today = Cron.parse(self.cron), self.local(moment).date()
        if not self.working_days or self.on_day_off != "skip":
            return None
        due = list(takewhile((today + _YEAR).__ge__, self._days_due(cron, today)))
        if len(due) > _MOST_DAYS_IF_WEEKLY or not (skipped := list(filter(self._is_day_off, due))):
            return None
        days = ", ".join(map(str, skipped[:4])) + (", …" if skipped[4:] else "")
        return Text(
            f"These are days off, so there is no run for them: {days}. To run on the working day before or after, "
            'set "On a day off" (on_day_off) to previous or next.',
            f"以下日期是休息日，不会运行：{days}。如需提前或顺延到工作日，请把“遇到休息日”（on_day_off）"
            "设为 previous 或 next。",
        )

    def latest(self, since: float, until: float) -> int | None:
        """The last due time from `since` to `until`, found without walking through a long outage tick by tick."""
        span = 1.0
        while True:
            start, found = max(since - 1, until - span), None
            for due in self.times_after(start):
                if due > until:
                    break
                found = due
            if found or start < since:
                return found
            span *= 4

    def calendar_warning(self, moments: list[int]) -> Text | None:
        years = (self.local(moment).year for moment in moments)
        year = next((y for y in years if self.working_days and not has_calendar(self.working_days, y)), None)
        if year is None:
            return None
        return Text(
            f"The holiday calendar of {self.working_days} has run out: it lacks the arrangements for {year}, so only "
            'weekends and fixed holidays are left out. Update Sayso, or its "holidays" package.',
            f"{self.working_days} 的节假日日历没有 {year} 年的放假调休安排，"
            "目前只会跳过周末和法定节日。请更新 Sayso 或 holidays 包。",
        )

    def in_words(self) -> Text:
        cron = Cron.parse(self.cron)
        text = cron.minutes if cron.seconds == (0,) else self.cron
        en, zh = _described(text)
        zh = _in_plain_chinese(text) or zh.replace(", ", "，")
        if re.fullmatch(r"\d+ \d+ \* \* \*", text) and not self.working_days:
            en += ", every day"
        if self.working_days and self.on_day_off != "skip":
            moved = "提前到上一个" if self.on_day_off == "previous" else "顺延到下一个"
            en += f", or on the {self.on_day_off} working day in {self.working_days} if that is a day off"
            zh += f"，遇 {self.working_days} 的休息日{moved}工作日"
        elif self.working_days:
            en, zh = f"{en}, on working days in {self.working_days}", f"{zh}，仅 {self.working_days} 的工作日"
        return Text(f"{en} ({self.zone})", f"{zh}（{self.zone}）")


@lru_cache(maxsize=10_000)
def _described(cron: str) -> tuple[str, ...]:
    """In English and Chinese. The library reads its translations from disk each time."""
    from cron_descriptor import Options, get_description  # type: ignore[import-untyped]

    return tuple(
        get_description(cron, Options(locale_code=code, use_24hour_time_format=True)) for code in ("en_US", "zh_CN")
    )


def _in_plain_chinese(cron: str) -> str | None:
    """The commonest schedules as people say them, where the library's Chinese is stilted."""
    if not (parts := re.fullmatch(r"(\d+) (\d+) (\*|\d+|L) \* (\*|[0-7][0-7,-]*)", cron)):
        return None
    minute, hour, day, weekdays = parts.groups()
    time = f"{int(hour):02}:{int(minute):02}"
    if weekdays == "*":
        return {"*": f"每天 {time}", "L": f"每月最后一天 {time}"}.get(day, f"每月 {day} 日 {time}")
    names = {ord(str(number)): f"周{name}" for number, name in enumerate("日一二三四五六日")} | {
        ord(","): "、",
        ord("-"): "至",
    }
    return f"每{weekdays.replace('1,2,3,4,5', '1-5').translate(names)} {time}" if day == "*" else None
