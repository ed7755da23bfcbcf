"""Starts a run for each file that arrives in a watched folder."""

import contextlib
import time
from fnmatch import fnmatch
from pathlib import Path

from sayso.errors import RequestError, StepError
from sayso.flow.document import Document
from sayso.flow.values import File
from sayso.service.duties import duty
from sayso.service.triggered import pinned_by, start_triggered
from sayso.service.workspace import Workspace
from sayso.store import runs, schedules
from sayso.store.files import RunFiles
from sayso.store.schedules import Schedule
from sayso.text import Text

# A file that is still being copied keeps changing.
STILL_FOR_S = 2
_UNFINISHED = (".*", "~$*", "*.tmp", "*.part", "*.crdownload")

_first_seen: dict[tuple[str, str, str], float] = {}


def files_in_watched_folders(space: Workspace, document: Document) -> dict[str, str]:
    """Each path with a stamp that changes when the file does."""
    found, reach = {}, RunFiles(space.settings, "watch")
    for props in (node.props for node in document.nodes if node.type == "trigger_file"):
        try:
            paths = list(reach.locate(props["folder"]).iterdir())
        except StepError as error:
            raise RequestError(error.code, error.message) from None
        except OSError as error:
            folder = props["folder"]
            message = Text(
                f'Cannot read the folder "{folder}": {error.strerror}.', f"无法读取文件夹“{folder}”：{error.strerror}。"
            )
            raise RequestError("FILE_NOT_FOUND", message) from None
        for path in paths:
            name = path.name.lower()
            if fnmatch(name, props.get("pattern", "*").lower()) and not any(
                fnmatch(name, each) for each in _UNFINISHED
            ):
                # It may vanish meanwhile, or be a link that leads out of the allowed folders.
                with contextlib.suppress(OSError, StepError):
                    status = reach.readable(str(path)).stat()
                    found[str(path)] = f"{status.st_size}:{status.st_mtime_ns}"
    return found


@duty(every_s=1)
def watch_folders(space: Workspace, now: float | None = None) -> None:
    now = now or time.time()
    waiting = {}
    for schedule in schedules.watching(space.store):
        notice = None
        try:
            seen = schedules.seen(space.store, schedule.workflow)
            for path, stamp in sorted(files_in_watched_folders(space, pinned_by(schedule).document(space)).items()):
                arrival = schedule.workflow, path, stamp
                if seen.get(path) != stamp:
                    waiting[arrival] = _first_seen.get(arrival, now)
                    if now - waiting[arrival] >= STILL_FOR_S:
                        _take(space, schedule, path, stamp)
        except RequestError as error:
            notice = error.message.to_json()
        if notice != schedule.notice and (notice or schedule.next_at is None):
            schedules.change(space.store, schedule, notice=notice)
    _first_seen.clear()
    _first_seen.update(waiting)


def _take(space: Workspace, schedule: Schedule, path: str, stamp: str) -> None:
    recent = runs.newest(space.store, 200, workflow=schedule.workflow)
    # A workflow that writes into the folder that it watches would otherwise feed itself for ever.
    if not any(path in run.report.get("files", ()) for run in recent):
        with contextlib.suppress(FileNotFoundError):
            start_triggered(space, schedule, "file", f"{path}\n{stamp}", file=File.at(Path(path)))
    schedules.mark_seen(space.store, schedule.workflow, path, stamp)
