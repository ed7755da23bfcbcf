"""Starts the runs that schedules are due for."""

import logging
import time

from sayso.errors import RequestError
from sayso.flow.timetable import Timetable
from sayso.service.schedules import next_times, timetables
from sayso.service.schedules.triggered import pinned_by, start_triggered
from sayso.service.workspace import Workspace
from sayso.store import runs, schedules
from sayso.store.schedules import Schedule
from sayso.text import Text

log = logging.getLogger(__name__)

# A due time counts as missed only after this long, so a restart at that very second loses nothing.
LATE_AFTER_S = 60


def fire_schedules(space: Workspace, now: float | None = None) -> None:
    now = now or time.time()
    for schedule in schedules.due(space.store, now):
        tables = timetables(pinned_by(schedule).document(space))
        due = {moment: table for table in tables if (moment := table.latest(schedule.next_at or now, now))}
        # The run starts before the schedule moves on: after a crash between the two, its key gives the same run.
        notice = _fire(space, schedule, due[max(due)], max(due), now) if due else None
        if notice:
            log.warning("%s: %s", schedule.workflow, notice)
        next_at = next(iter(next_times(tables, now, 1)), None)
        schedules.change(space.store, schedule, next_at=next_at, notice=notice and notice.to_json())


def _fire(space: Workspace, schedule: Schedule, table: Timetable, due: int, now: float) -> Text | None:
    """What the owner should know, if anything."""
    when = f"{table.local(due):%Y-%m-%d %H:%M:%S}"
    if table.missed == "skip" and now - due > LATE_AFTER_S:
        return Text(f"The run at {when} was missed, and skipped.", f"错过了 {when} 的运行，已跳过。")
    last = runs.newest(space.store, 1, workflow=schedule.workflow, trigger="schedule")
    if last and (last[0].terms.due_at or 0) >= due:
        return None
    if last and table.overlap == "skip" and last[0].status not in runs.ENDED:
        return Text(
            f"The run at {when} was skipped, since run {last[0].id} had not ended.",
            f"{when} 的运行已跳过，因为运行 {last[0].id} 尚未结束。",
        )
    try:
        start_triggered(space, schedule, "schedule", str(due), due_at=due)
    except RequestError as error:
        return Text(f"The run at {when} could not start.", f"{when} 的运行未能开始。") + error.message
    return table.calendar_warning([due])
