"""What a process does for itself and not for one run. It has threads of its own, so that no run can hold it up."""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future

from sayso.engine.run.intake import Intake
from sayso.errors import StorageError
from sayso.store import executors, queue, runs
from sayso.store.executors import Executor
from sayso.store.runs import Run

log = logging.getLogger(__name__)

RETRY_LEG_AFTER_S = 5
_LOOK_EVERY_S = 0.1
# In a fleet that has just had work, more is likely to follow.
_LOOK_WHEN_BUSY_EVERY_S = 0.025
# With more under way, runs are long or the cores are full, and looking so often would only take their time.
_FEW_LEGS = 4
_LOOK_WHEN_QUIET_EVERY_S = 0.3
_LATELY_S = 2
_ROLL_CALL_EVERY_S = 1


class Lookout:
    """Keeps up the heartbeat. For an executor that serves, it also takes due runs and adopts orphans."""

    def __init__(self, executor: Executor, legs: Collection[str], begin: Callable[[Run], None]) -> None:
        """`legs` is a live view of the ids of the runs that are under way here."""
        self.intake = Intake(executor)
        self._me, self._store = executor, executor.store
        self._legs, self._begin = legs, begin
        # The endings of legs under which the storage failed, until their runs are back in the queue.
        self.stalled: dict[str, Future[Run | None]] = {}
        self._woken, self._silenced = threading.Event(), threading.Event()
        self._is_taking = True
        self._in_touch_since = time.monotonic()
        self._next_due = self._took_at = self._changed_at = 0.0
        self._looked_at: object = None
        # The version of the database at which a roll call found nobody else, and nothing to look after.
        self._settled_at: object = None
        self._strays: set[tuple[str, int]] = set()
        self._looking = threading.Thread(target=self._look_out, name="sayso-lookout", daemon=True)
        self._beating = threading.Thread(target=self._beat, name="sayso-heartbeat", daemon=True)

    def start(self) -> None:
        if not self._store.is_embedded:
            self._beating.start()
        if self._me.serves:
            self.intake.meet(executors.members(self._store))
            self._looking.start()

    def wake(self) -> None:
        self._woken.set()

    def place_is_free(self) -> None:
        if self._next_due <= time.time():
            self.wake()

    def stop_taking(self) -> None:
        self._is_taking = False
        self.wake()
        if self._looking.is_alive():
            self._looking.join(executors.SILENT_FOR_S)

    def stop_beating(self) -> None:
        self._silenced.set()
        if self._beating.is_alive():
            self._beating.join(executors.SILENT_FOR_S)

    def _beat(self) -> None:
        beaten_at = time.monotonic()
        while not self._silenced.wait(executors.HEARTBEAT_S):
            try:
                self._me.beat()
            except StorageError as error:
                log.warning("Keeping in touch with the database failed: %s", error)
                self._in_touch_since = math.inf
            else:
                now = time.monotonic()
                is_back = now - beaten_at > executors.SILENT_FOR_S / 2
                self._in_touch_since, beaten_at = now if is_back else min(now, self._in_touch_since), now

    def _look_out(self) -> None:
        called_at = -math.inf
        while self._is_taking:
            self._woken.clear()
            try:
                version = self._store.version()
                if version != self._settled_at and time.monotonic() - called_at >= _ROLL_CALL_EVERY_S:
                    called_at = time.monotonic()
                    self._call_the_roll(version)
                if version != self._looked_at or self._next_due <= time.time():
                    self._take_due_runs()
                    self._looked_at, self._changed_at = version, time.monotonic()
                pause_s = self._pause_s()
            except Exception as error:
                log.warning("Looking for work failed: %s", error)
                pause_s = 1
                self._in_touch_since = max(self._in_touch_since, time.monotonic())
            self._woken.wait(pause_s)

    def _pause_s(self) -> float:
        is_busy = time.monotonic() - self._took_at < _LATELY_S
        if is_busy and not self.intake.is_alone and len(self._legs) < _FEW_LEGS:
            return _LOOK_WHEN_BUSY_EVERY_S
        is_quiet = time.monotonic() - self._changed_at > _LATELY_S and self._next_due > time.time() + _LATELY_S
        return _LOOK_WHEN_QUIET_EVERY_S if is_quiet else _LOOK_EVERY_S

    def _take_due_runs(self) -> None:
        self._next_due = queue.next_due(self._store, self._me.names) or math.inf
        if self._next_due <= time.time():
            for run in self.intake.take(len(self._legs)):
                self._took_at = time.monotonic()
                self._begin(run)

    def _call_the_roll(self, version: object) -> None:
        members = executors.members(self._store)
        self.intake.meet(members)
        # After the database was away everyone looks silent, so they get time to be heard again.
        is_fair = self._store.is_embedded or time.monotonic() - self._in_touch_since > 2 * executors.HEARTBEAT_S
        for member in members:
            if is_fair and not member.is_alive and member.id != self._me.id:
                executors.bury(self._store, member.id)
                self._looked_at = None
        # Runs that are ours on paper but have had no leg for two rounds, since the storage failed under it.
        stalled, owned = set(self.stalled), runs.owned_by(self._store, self._me.id)
        for id in stalled - owned.keys():
            self.stalled.pop(id, None)
        strays = {(id, row.leg) for id, row in owned.items() if id not in self._legs}
        for id, _ in strays & self._strays:
            runs.release(self._store, self._me.id, id, RETRY_LEG_AFTER_S)
        self._strays = strays
        self._settled_at = version if len(members) == 1 and not owned else None
