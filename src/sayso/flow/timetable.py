"""When a schedule is due: its cron text in its zone, on working days if it says so."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from sayso.flow.cron import Cron
from sayso.text import Text

if TYPE_CHECKING:
    from holidays import HolidayBase

_DAY_S = 86_400
# A timetable that finds no working day for this long has none.
_HORIZON_S = 10 * 366 * _DAY_S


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

    @classmethod
    def of(cls, props: Mapping[str, Any], default_zone: str) -> "Timetable":
        """From a `trigger_schedule` node's checked props."""
        given = {name: value for name, value in props.items() if value and name != "timezone"}
        return cls(zone=props.get("timezone") or default_zone, **given)

    def local(self, moment: float) -> dt.datetime:
        return dt.datetime.fromtimestamp(moment, ZoneInfo(self.zone))

    def times_after(self, moment: float) -> Iterator[int]:
        cron, give_up_at = Cron.parse(self.cron), moment + _HORIZON_S
        times = cron.times_after(moment, self.zone)
        while (due := next(times, None)) and due < give_up_at:
            local = self.local(due)
            if not self.working_days or _calendar(self.working_days, local.year).is_working_day(local.date()):
                yield due
            else:
                times = cron.times_after(local.replace(hour=23, minute=59, second=59).timestamp(), self.zone)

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
        from cron_descriptor import Options, get_description  # type: ignore[import-untyped]

        cron = Cron.parse(self.cron)
        text = cron.minutes if cron.seconds == (0,) else self.cron
        en, zh = (
            get_description(text, Options(locale_code=code, use_24hour_time_format=True)) for code in ("en_US", "zh_CN")
        )
        zh = _in_plain_chinese(text) or zh.replace(", ", "，")
        if re.fullmatch(r"\d+ \d+ \* \* \*", text) and not self.working_days:
            en += ", every day"
        if self.working_days:
            en, zh = f"{en}, on working days in {self.working_days}", f"{zh}，仅 {self.working_days} 的工作日"
        return Text(f"{en} ({self.zone})", f"{zh}（{self.zone}）")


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
