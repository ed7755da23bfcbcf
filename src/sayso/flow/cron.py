"""Cron text: five fields, or six with seconds first."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from sayso.text import Text

_SOME_DAY = dt.datetime(2024, 1, 1)


@dataclass(frozen=True)
class Cron:
    # cronsim is right across clock changes with five fields only, so the seconds are added here.
    seconds: tuple[int, ...]
    minutes: str

    @classmethod
    def parse(cls, text: str) -> "Cron":
        """Raises ValueError with the remedy."""
        fields = text.replace("?", "*").split()
        try:
            if len(fields) not in (5, 6):
                raise CronSimError
            seconds = CronSim(f"{fields[0]} * * * *", _SOME_DAY).minutes if len(fields) == 6 else {0}
            cron = cls(tuple(sorted(seconds)), " ".join(fields[-5:]))
            next(CronSim(cron.minutes, _SOME_DAY))
        except (CronSimError, StopIteration):
            raise ValueError(
                Text(
                    'write minute, hour, day, month and weekday, such as "0 10 * * 1-5" for 10:00 on weekdays',
                    "请依次填写分、时、日、月、星期，例如“0 10 * * 1-5”表示周一至周五 10:00",
                )
            ) from None
        return cron

    def daily(self) -> "Cron":
        """The same times of day, on every day."""
        return Cron(self.seconds, " ".join([*self.minutes.split()[:2], "* * *"]))

    def times_after(self, moment: float, zone: str) -> Iterator[int]:
        """Due times, in order. A time that a clock change skips is due right after it; one that repeats, once."""
        start = dt.datetime.fromtimestamp(moment - 60, ZoneInfo(zone))
        for minute in CronSim(self.minutes, start):
            yield from (due for second in self.seconds if (due := int(minute.timestamp()) + second) > moment)
