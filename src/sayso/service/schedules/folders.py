"""Starts a run for each file that arrives in a watched folder."""

import contextlib
import os
import stat
import time
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from sayso.errors import RequestError, StepError
from sayso.flow.values import File
from sayso.service.errors import as_refusal
from sayso.service.schedules.triggered import pinned_by, start_triggered
from sayso.service.workspace import Workspace
from sayso.store import runs, schedules
from sayso.store.files import RunFiles
from sayso.store.schedules import Schedule
from sayso.text import Text

# A file that is still being copied keeps changing.
STILL_FOR_S = 2
_UNFINISHED = (".*", "~$*", "*.tmp", "*.part", "*.crdownload")

_first_seen: dict[tuple[str, str, str], float] = {}


@dataclass(frozen=True)
class _Found:
    file: File
    # Changes when the file does.
    stamp: str


def files_to_leave_alone(space: Workspace, schedule: Schedule) -> dict[str, str]:
    """The stamps of what is there when it is turned on, less what an earlier turning on has yet to take."""
    stamps = {path: found.stamp for path, found in _files(space, schedule).items()}
    for earlier in (each for each in schedules.watching(space.store) if each.workflow == schedule.workflow):
        with contextlib.suppress(RequestError):
            for path in _arrivals(space, earlier):
                stamps.pop(path, None)
    return stamps


def _files(space: Workspace, schedule: Schedule) -> dict[str, _Found]:
    found, reach = {}, RunFiles(space.settings, "watch", store=space.store)
    for props in (node.props for node in pinned_by(schedule).document(space).nodes if node.type == "trigger_file"):
        for path in _listed(reach, props["folder"]):
            # A name from an old archive may not be UTF-8, and no database stores it as it is.
            name = os.fsencode(path.name).decode(errors="replace")
            key = os.fsencode(path).decode(errors="backslashreplace")
            is_wanted = fnmatch(name.lower(), props.get("pattern", "*").lower())
            if is_wanted and not any(fnmatch(name.lower(), each) for each in _UNFINISHED):
                # It may vanish meanwhile, or be a link that leads out of the allowed folders.
                with contextlib.suppress(OSError, StepError):
                    if not stat.S_ISREG((status := reach.locate(str(path)).stat()).st_mode):
                        continue
                    found[key] = _Found(File(path, name, status.st_size), f"{status.st_size}:{status.st_mtime_ns}")
    return found


def _listed(reach: RunFiles, folder: str) -> list[Path]:
    try:
        with as_refusal():
            return list(reach.locate(folder).iterdir())
    except OSError as error:
        message = Text(
            f'Cannot read the folder "{folder}": {error.strerror}.', f"无法读取文件夹“{folder}”：{error.strerror}。"
        )
        raise RequestError("FILE_NOT_FOUND", message) from None


def _arrivals(space: Workspace, schedule: Schedule) -> dict[str, _Found]:
    seen = schedules.seen(space.store, schedule.workflow)
    return {path: found for path, found in sorted(_files(space, schedule).items()) if seen.get(path) != found.stamp}


def watch_folders(space: Workspace, now: float | None = None) -> None:
    now = now or time.time()
    waiting = {}
    for schedule in schedules.watching(space.store):
        if not any(node.type == "trigger_file" for node in pinned_by(schedule).document(space).nodes):
            continue
        notice = None
        try:
            arrivals = _arrivals(space, schedule)
        except RequestError as error:
            arrivals, notice = {}, error.message.to_json()
        for path, found in arrivals.items():
            arrival = schedule.workflow, path, found.stamp
            waiting[arrival] = _first_seen.get(arrival, now)
            if now - waiting[arrival] >= STILL_FOR_S:
                try:
                    _take(space, schedule, path, found)
                except RequestError as error:
                    # It is tried again, and does not hold up the files after it.
                    notice = error.message.to_json()
        if notice != schedule.notice and (notice or schedule.next_at is None):
            schedules.change(space.store, schedule, notice=notice)
    _first_seen.clear()
    _first_seen.update(waiting)


def _take(space: Workspace, schedule: Schedule, path: str, found: _Found) -> None:
    recent = runs.newest(space.store, 200, workflow=schedule.workflow)
    # A workflow that writes into the folder that it watches would otherwise feed itself for ever.
    if not any(path in run.report.get("files", ()) for run in recent):
        start_triggered(space, schedule, "file", f"{path}\n{found.stamp}", given={"file": found.file})
    schedules.mark_seen(space.store, schedule.workflow, path, found.stamp)
