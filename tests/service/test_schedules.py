import datetime as dt
import os
import sys
import time
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from sayso.errors import RequestError
from sayso.flow.timetable import Timetable
from sayso.flow.when import run_names
from sayso.service import runs, schedules, workflows
from sayso.service.schedules.firing import fire_schedules
from sayso.service.schedules.folders import watch_folders
from sayso.store import schedules as stored
from tests.support.flows import gives, line, step

DAY_S = 86_400


def times(table, after, count):
    start = dt.datetime.fromisoformat(after).replace(tzinfo=ZoneInfo(table.zone)).timestamp()
    return [f"{table.local(due):%m-%d %H:%M:%S%z}" for due in islice(table.times_after(start), count)]


def test_both_clock_changes():
    spring = Timetable("15 30 2 * * *", "America/New_York")
    assert times(spring, "2026-03-07T12:00", 2) == ["03-08 03:00:15-0400", "03-09 02:30:15-0400"]
    autumn = Timetable("0 30 1 * * *", "America/New_York")
    assert times(autumn, "2026-10-31T12:00", 2) == ["11-01 01:30:00-0400", "11-02 01:30:00-0500"]


@pytest.mark.parametrize("minutes_after", [0, 1, 29, 31, 59, 61])
def test_a_repeated_hour_is_not_due_again_from_any_point_in_it(minutes_after):
    autumn = Timetable("30 1 * * *", "America/New_York")
    first = dt.datetime(2026, 11, 1, 5, 30, tzinfo=dt.UTC).timestamp()
    assert next(autumn.times_after(first + 60 * minutes_after)) == first + DAY_S + 3600


def test_working_days_in_china_include_make_up_days():
    table = Timetable("0 9 * * *", "Asia/Shanghai", "CN")
    assert [due[:5] for due in times(table, "2026-09-30T12:00", 4)] == ["10-08", "10-09", "10-10", "10-12"]
    assert table.calendar_warning([dt.datetime(2026, 6, 1).timestamp()]) is None
    assert "run out" in table.calendar_warning([dt.datetime(2060, 6, 1).timestamp()]).en


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("skip", ["03-31", "04-30", "06-30"]),
        # Saturday 28 February 2026 is a make-up working day, and 31 January is not.
        ("previous", ["01-30", "02-28", "03-31"]),
        ("next", ["02-02", "02-28", "03-31"]),
    ],
)
def test_the_last_of_the_month_moves_to_a_working_day(rule, days):
    table = Timetable("0 9 L * *", "Asia/Shanghai", "CN", on_day_off=rule)
    after = "2026-03-01T12:00" if rule == "skip" else "2026-01-10T12:00"
    assert times(table, after, 3) == [f"{day} 09:00:00+0800" for day in days]


def test_a_moved_run_is_due_once_from_wherever_one_looks():
    table = Timetable("0 9 L * *", "Asia/Shanghai", "CN", on_day_off="next")
    assert times(table, "2026-02-01T12:00", 1) == ["02-02 09:00:00+0800"]
    assert times(table, "2026-02-02T09:00", 1) == ["02-28 09:00:00+0800"]
    daily = Timetable("0 9 * * *", "Asia/Shanghai", "CN", on_day_off="previous")
    assert [due[:5] for due in times(daily, "2026-01-15T12:00", 3)] == ["01-16", "01-19", "01-20"]


def test_a_monthly_schedule_says_which_runs_it_skips_and_a_daily_one_does_not():
    new_year = dt.datetime(2026, 1, 5).timestamp()
    assert "2026-01-31, 2026-05-31" in Timetable("0 9 L * *", "Asia/Shanghai", "CN").skip_warning(new_year).en
    assert Timetable("0 9 * * *", "Asia/Shanghai", "CN").skip_warning(new_year) is None
    assert "on_day_off" in schedules.preview({"cron": "0 9 1 * *", "working_days": "US"}).warning
    moved = schedules.preview({"cron": "0 9 1 * *", "working_days": "US", "on_day_off": "next"})
    assert (moved.warning, "next working day" in moved.words) == (None, True)


def test_calendar_words_follow_the_workflows_zone():
    moment = dt.datetime(2026, 2, 28, 17, tzinfo=dt.UTC).timestamp()
    names = run_names("r", "w", moment, None, "Asia/Shanghai")
    assert (names["yesterday"], names["last_month"], names["last_month_end"]) == ("2026-02-28", "2026-02", "2026-02-28")


def test_a_schedule_in_words():
    assert Timetable("0 10 * * *", "UTC").in_words().zh == "每天 10:00（UTC）"
    assert Timetable("5 9 * * 1,2,3,4,5", "UTC").in_words().zh == "每周一至周五 09:05（UTC）"
    preview = schedules.preview({"cron": "30 8 * * 1", "timezone": "Asia/Shanghai"})
    assert "Monday" in preview.words
    assert [(due.weekday(), due.hour) for due in preview.next_times] == [(0, 8)] * 3


@pytest.fixture
def daily(space):
    def daily(*nodes, consent=False, **props):
        trigger = step("due", "trigger_schedule", cron="0 10 * * *", timezone="UTC", **props)
        workflows.save(space, line(trigger, *nodes, name="daily"))
        return schedules.turn_on(space, "daily", consent=consent).next_times[0].timestamp()

    return daily


def fire(space, now):
    fire_schedules(space, now)
    return [runs.wait(space, result.run_id) for result in runs.newest(space)]


def test_saving_turns_nothing_on_and_changes_nothing_that_is_on(space, daily, remote):
    due = daily(step("pay", "http_request", method="POST", url=remote.url), gives("first"), consent=True)
    workflows.save(space, line(step("due", "trigger_schedule", cron="* * * * *"), name="other"))
    workflows.save(space, line(gives("second"), name="daily"))
    assert [result.output for result in fire(space, due)] == ["first"]
    schedules.turn_off(space, "daily")
    assert len(fire(space, due + DAY_S)) == 1


def test_one_run_per_due_time_even_if_the_server_dies_before_moving_on(space, daily):
    due = daily(gives("{{ due }}"))
    (before,) = stored.all_on(space.store)
    assert fire(space, due - 1) == []
    fire(space, due)
    stored.put(space.store, before, {})
    assert [result.output for result in fire(space, due + 5)] == [dt.datetime.fromtimestamp(due, dt.UTC).isoformat()]


@pytest.mark.parametrize(("missed", "count"), [("latest", 1), ("skip", 0)])
def test_missed_times(space, daily, missed, count):
    latest = daily(gives("{{ run.today }}"), missed=missed) + 3 * DAY_S
    day = str(dt.datetime.fromtimestamp(latest, dt.UTC).date())
    assert [result.output for result in fire(space, latest + 20 * 3600)] == [day] * count


@pytest.mark.parametrize(("overlap", "count"), [("skip", 1), ("allow", 2)])
def test_overlaps_and_no_consent_by_default(space, daily, remote, overlap, count):
    due = daily(step("pay", "http_request", method="POST", url=remote.url), overlap=overlap)
    fire(space, due)
    assert [result.status for result in fire(space, due + DAY_S)] == ["confirmation_required"] * count
    assert ("had not ended" in schedules.views(space)[0].warning) == (overlap == "skip")


def test_a_watched_folder_starts_one_run_for_each_finished_new_file(space, folder):
    (folder / "old.csv").write_text("old")
    trigger = step("new", "trigger_file", folder=str(folder), pattern="*.csv")
    workflows.save(space, line(trigger, gives("{{ new }}"), name="inbox"))
    schedules.turn_on(space, "inbox")
    for name in ("New.CSV", "~$New.csv", "notes.txt"):
        (folder / name).write_text("ha")
    now = time.time()
    watch_folders(space, now)
    (folder / "New.CSV").write_text("half and whole")
    for seconds in (3, 6, 9, 12):
        watch_folders(space, now + seconds)
    assert [runs.wait(space, each.run_id).output for each in runs.newest(space)] == [{"name": "New.CSV", "size": 14}]


@pytest.fixture
def watch(space, folder):
    """Turns a watched folder on. Each call looks at it, and gives the names of all the files that have had a run."""
    workflows.save(space, line(step("new", "trigger_file", folder=str(folder)), gives("{{ new.name }}"), name="inbox"))
    schedules.turn_on(space, "inbox")

    def watch():
        for seconds in (0, 3):
            watch_folders(space, time.time() + seconds)
        return sorted(runs.wait(space, each.run_id).output for each in runs.newest(space))

    return watch


def test_a_file_that_cannot_be_read_holds_up_no_other(space, folder, watch, monkeypatch):
    def open_unless_locked(path, *arguments, real=Path.open, **options):
        if path == folder / "a.csv":
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **options)

    for name in ("a.csv", "b.csv"):
        (folder / name).touch()
    with monkeypatch.context() as locked:
        locked.setattr(Path, "open", open_unless_locked)
        assert watch() == ["b.csv"]
        assert '"a.csv" cannot be read' in schedules.views(space)[0].warning
    assert watch() == ["a.csv", "b.csv"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_whose_name_is_not_utf8_is_taken(folder, watch):
    (folder / os.fsdecode("订单.csv".encode("gbk"))).touch()
    assert [Path(name).suffix for name in watch()] == [".csv"]


def test_turning_on_again_keeps_the_files_that_wait(space, folder, watch):
    (folder / "while-down.csv").touch()
    schedules.turn_on(space, "inbox")
    assert watch() == ["while-down.csv"]


def test_a_folder_outside_the_allowed_ones_is_refused(space, tmp_path):
    workflows.save(space, line(step("new", "trigger_file", folder=str(tmp_path)), name="inbox"))
    with pytest.raises(RequestError, match="SAYSO_FOLDERS"):
        schedules.turn_on(space, "inbox")
