"""The names under `run`: which run this is, and calendar words in the workflow's time zone."""

import datetime as dt
from zoneinfo import ZoneInfo


def local_zone() -> str:
    import tzlocal

    return tzlocal.get_localzone_name() or "UTC"


def run_names(
    id: str, workflow: str, started_at: float, due_at: float | None, zone: str, requester: str = ""
) -> dict[str, str]:
    """Days count from the due time, so a run that catches up after midnight still means the day that it was for."""
    started = dt.datetime.fromtimestamp(started_at, ZoneInfo(zone))
    due = dt.datetime.fromtimestamp(due_at, ZoneInfo(zone)) if due_at else started
    today, day = due.date(), dt.timedelta(days=1)
    monday = today - today.weekday() * day
    last_month_end = today.replace(day=1) - day
    return {
        "id": id,
        "workflow": workflow,
        "requester": requester,
        "timezone": zone,
        "started_at": started.isoformat(timespec="seconds"),
        "due_at": due.isoformat(timespec="seconds"),
        "today": str(today),
        "yesterday": str(today - day),
        "tomorrow": str(today + day),
        "week_start": str(monday),
        "last_week_start": str(monday - 7 * day),
        "last_week_end": str(monday - day),
        "this_month": str(today)[:7],
        "month_start": str(today.replace(day=1)),
        "last_month": str(last_month_end)[:7],
        "last_month_start": str(last_month_end.replace(day=1)),
        "last_month_end": str(last_month_end),
    }


RUN_NAMES = tuple(run_names("", "", 1e9, None, "UTC"))
