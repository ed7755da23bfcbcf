"""The tasks that a server repeats in the background.

Every server of a fleet runs each of them, so a task claims its work in the database.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sayso.service.admin.retention import apply_retention
from sayso.service.browser.live import close_idle_windows
from sayso.service.evaluation.batches import advance_evaluations
from sayso.service.evaluation.data_sets import drop_files_of_lost_data_sets
from sayso.service.publishing.callbacks import deliver_callbacks, sweep_calls
from sayso.service.runs.notices import send_notices
from sayso.service.runs.uploads import drop_old_uploads
from sayso.service.schedules.firing import fire_schedules
from sayso.service.schedules.folders import watch_folders
from sayso.service.schedules.mail import watch_mail
from sayso.service.workspace import Workspace
from sayso.store import deliveries, notices, schedules
from sayso.store.database import Store

log = logging.getLogger(__name__)

# A task returns True if there is more to do at once.
Task = Callable[[Workspace], object]

# The server finishes starting before the tasks compete with it.
_HEAD_START_S = 0.3

SECONDS_BETWEEN: dict[Task, float] = {
    fire_schedules: 1,
    watch_folders: 1,
    advance_evaluations: 1,
    deliver_callbacks: 1,
    send_notices: 2,
    watch_mail: 30,
    close_idle_windows: 30,
    apply_retention: 3600,
    drop_old_uploads: 3600,
    drop_files_of_lost_data_sets: 3600,
    sweep_calls: 3600,
}
# When a frequent task next has something to do, unless the database changes. Until then it rests.
_NEXT_DUE: dict[Task, Callable[[Store], float | None]] = {
    fire_schedules: schedules.next_due,
    watch_folders: lambda store: time.time() if schedules.watching(store) else None,
    advance_evaluations: lambda _: None,
    deliver_callbacks: deliveries.next_due,
    send_notices: notices.next_due,
}


class _Rest:
    def __init__(self, store: Store, next_due: Callable[[Store], float | None]) -> None:
        self._store, self._next_due = store, next_due
        self._version: object = None
        self._until: float | None = None

    def is_over(self) -> bool:
        if (version := self._store.version()) != self._version:
            self._version, self._until = version, None
            return True
        self._until = self._until or self._next_due(self._store) or math.inf
        return self._until <= time.time()


@contextmanager
def serving(space: Workspace) -> Iterator[None]:
    """Run the engine and every background task for as long as the block lasts."""
    _ = space.runner
    stopping = threading.Event()

    def repeat(work: Task, every_s: float) -> None:
        was_failing = has_more = False
        rest = _Rest(space.store, _NEXT_DUE[work]) if work in _NEXT_DUE else None
        stopping.wait(_HEAD_START_S)
        while not stopping.is_set():
            try:
                if has_more or was_failing or rest is None or rest.is_over():
                    has_more, was_failing = work(space) is True, False
            except Exception as error:
                # Once for an outage, not every second.
                log.log(logging.DEBUG if was_failing else logging.WARNING, "%s failed: %s", work.__name__, error)
                has_more, was_failing = False, True
            # On the clock's whole seconds, which is when schedules fall due.
            stopping.wait(0 if has_more else every_s - time.time() % every_s)

    threads = [
        threading.Thread(target=repeat, args=each, name=each[0].__name__, daemon=True)
        for each in SECONDS_BETWEEN.items()
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(timeout=5)
