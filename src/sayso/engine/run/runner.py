"""Runs legs in this process, on an event loop of its own, and looks out for runs that need one."""

import asyncio
import datetime as dt
import logging
import sys
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from sayso.engine.run import durable
from sayso.engine.run.leg import Leg
from sayso.engine.run.telemetry import Telemetry
from sayso.engine.signals import Abandoned
from sayso.engine.state.sessions import Sessions
from sayso.errors import SaysoError, StorageError
from sayso.flow.declaration import Catalog
from sayso.store import executors, runs
from sayso.store.database import Store, storage_error
from sayso.store.executors import Executor
from sayso.store.runs import Run

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

T = TypeVar("T")
log = logging.getLogger(__name__)

TICK_S = 0.1
STOP_WITHIN_S = 30
SESSION_IDLE_S = 1800
_SHARED_IDLE_S = 300
_ROLL_CALL_EVERY_S = 1
_RETRY_LEG_AFTER_S = 5


class Runner:
    """One that `serves` also takes work from the queue, wakes due runs and adopts orphans."""

    def __init__(self, store: Store, catalog: Catalog, *, serves: bool = False, labels: tuple[str, ...] = ()) -> None:
        self.store = store
        self._telemetry = Telemetry.if_wanted()
        self.executor = Executor(store, serves, labels)
        self._catalog = catalog
        self._legs: dict[str, Leg] = {}
        self._endings: dict[str, Future[Run | None]] = {}
        self._sessions: dict[str, Sessions] = {}
        self._shared = Sessions()
        self._taken: dict[str, Run] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_stopping = False
        self._in_touch_since = time.monotonic()
        self.loop = new_event_loop()
        threading.Thread(target=self.loop.run_forever, name="sayso-engine", daemon=True).start()
        try:
            self.submit(self._launch()).result()
        except BaseException:
            self.close()
            raise

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Run something on the engine's loop, from any thread."""
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    @property
    def has_room(self) -> bool:
        return len(self._endings) < durable.LEGS_AT_ONCE and not self._is_stopping

    def begin(self, run: Run) -> None:
        """Start the leg of a run that this executor has just taken."""
        ending = self._endings[run.id] = Future()
        self.loop.call_soon_threadsafe(lambda: self._spawn(self._start(run, ending)))

    def ending(self, run_id: str) -> Future[Run | None] | None:
        """For a run that has a leg here: the run as that leg leaves it, or None if it was taken away."""
        return self._endings.get(run_id)

    def advance(self, run_id: str) -> None:
        """Have the run go on now: tell its leg to look again, or give it one if it is due."""
        self.submit(self._advance(run_id)).result()

    def forget_old_legs(self) -> None:
        durable.forget_finished(dt.datetime.now(dt.UTC) - dt.timedelta(days=1))

    def close(self) -> None:
        """Let irreversible steps in flight finish, and leave every run for the next process."""
        try:
            self.submit(self._wind_up()).result()
            self.executor.leave()
        except StorageError as error:
            log.warning("%s", error)
        finally:
            self.loop.call_soon_threadsafe(self.loop.stop)
            if self._telemetry:
                self._telemetry.close()

    async def _launch(self) -> None:
        queues = [None, *self.executor.labels] if self.executor.serves else []
        try:
            await durable.launch(self.store, self.executor.id, queues, self._run_leg)
        except Exception as error:
            raise storage_error(getattr(error, "orig", error)) from error
        self._spawn(self._watch())
        self._spawn(self._keep_in_touch())

    async def _wind_up(self) -> None:
        self._is_stopping = True
        for leg in self._legs.values():
            leg.control.leave()
        deadline = time.monotonic() + STOP_WITHIN_S
        while self._endings and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        for run_id in list(self._sessions):
            await self._sessions.pop(run_id).close()
        await self._shared.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        if others:
            await asyncio.wait(others, timeout=2)
        durable.shut_down()

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        task = self.loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    # Legs

    async def _start(self, run: Run, ending: Future[Run | None]) -> None:
        self._taken[run.id] = run
        try:
            await durable.run_here(run.id, run.leg)
        except Exception as error:
            if self._taken.pop(run.id, None):
                self._give_up(run.id, ending, storage_error(getattr(error, "orig", error)))

    async def _run_leg(self, run_id: str, number: int) -> None:
        run = self._taken.pop(run_id) if run_id in self._taken and self._taken[run_id].leg == number else None
        if run is None:
            run = await self._take_queued(run_id, number)
            if run is None:
                return
            self._endings[run_id] = Future()
        ending = self._endings[run_id]
        sessions = self._sessions.pop(run_id, None) or Sessions()
        leg, began_at = None, time.time()
        try:
            leg = await asyncio.to_thread(Leg, self.executor, self._catalog, run, sessions, self._shared)
            self._legs[run_id] = leg
            await leg.go()
            log.info(
                "Run %s of %s: %s", run_id, run.workflow, run.status, extra={"run_id": run_id, "status": run.status}
            )
            if self._telemetry:
                self._telemetry.record(run, began_at, leg.journal)
            self._resolve(run_id, ending, run)
        except Abandoned as abandoned:
            self._give_up(run_id, ending, abandoned.cause)
        except SaysoError as error:
            self._give_up(run_id, ending, error)
        except Exception as error:
            log.exception("A leg of run %s broke off", run_id)
            self._give_up(run_id, ending, error)
        finally:
            if self._legs.get(run_id) is leg:
                self._legs.pop(run_id, None)
            if sessions:
                self._sessions[run_id] = sessions

    async def _take_queued(self, run_id: str, number: int) -> Run | None:
        # The queue holds the only word that this run is due, so a database that is away is waited for.
        while True:
            try:
                return await asyncio.to_thread(runs.take, self.store, run_id, number, self.executor.id)
            except StorageError:
                await asyncio.sleep(1)

    def _resolve(self, run_id: str, ending: Future[Run | None], outcome: Run | Exception | None) -> None:
        if self._endings.get(run_id) is ending:
            del self._endings[run_id]
        if isinstance(outcome, Exception):
            ending.set_exception(outcome)
        else:
            ending.set_result(outcome)

    def _give_up(self, run_id: str, ending: Future[Run | None], cause: Exception | None) -> None:
        if cause:
            log.warning("Run %s cannot go on for now: %s", run_id, cause)
        self._resolve(run_id, ending, cause)

    async def _advance(self, run_id: str) -> None:
        if leg := self._legs.get(run_id):
            await leg.waits.refresh()
            return
        run = await asyncio.to_thread(runs.get, self.store, run_id)
        if run.wake_at and run.wake_at <= time.time():
            await self._dispatch(run.id, run.leg + 1, run.worker)
        elif run.status in runs.ENDED and run_id in self._sessions:
            await self._sessions.pop(run_id).close()

    async def _dispatch(self, run_id: str, number: int, worker: str | None) -> None:
        me = self.executor
        if worker and worker.startswith("@") and worker != f"@{me.id}":
            return
        fits = worker is None or worker.startswith("@") or worker in me.labels
        if fits and (self.has_room or (worker or "").startswith("@")):
            if run := await asyncio.to_thread(runs.take, self.store, run_id, number, me.id):
                self.begin(run)
        else:
            await durable.enqueue(run_id, number, worker)
            await asyncio.to_thread(runs.mark_queued, self.store, run_id, number)

    # Looking out

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(TICK_S)
            try:
                await self._tend_legs()
                if self.executor.serves and not self._is_stopping:
                    for due in await asyncio.to_thread(runs.due, self.store, self.executor.id):
                        await self._dispatch(due.id, due.leg + 1, due.worker)
            except Exception as error:
                log.warning("Looking for work failed: %s", error)
                await asyncio.sleep(1)

    async def _tend_legs(self) -> None:
        legs = list(self._legs.values())
        owned = await asyncio.to_thread(runs.owned_by, self.store, self.executor.id) if legs else {}
        for leg in legs:
            row = owned.get(leg.run.id)
            if self._legs.get(leg.run.id) is leg:
                self._spawn(self._tick(leg, row is None or (row.leg, row.signal) != (leg.run.leg, leg.run.signal)))

    async def _tick(self, leg: Leg, has_news: bool) -> None:
        try:
            if has_news:
                await leg.waits.refresh()
            await leg.tick()
        except Abandoned:
            leg.control.leave()
        except StorageError as error:
            log.warning("%s", error)

    async def _keep_in_touch(self) -> None:
        beaten_at = time.monotonic()
        strays: set[tuple[str, int]] = set()
        while True:
            try:
                if not self.store.is_embedded and time.monotonic() - beaten_at > executors.HEARTBEAT_S:
                    if time.monotonic() - beaten_at > executors.SILENT_FOR_S / 2:
                        self._in_touch_since = time.monotonic()
                    await asyncio.to_thread(self.executor.beat)
                    beaten_at = time.monotonic()
                if self.executor.serves:
                    await self._adopt_orphans()
                    strays = await self._release_strays(strays)
                    await self._close_idle_sessions()
            except Exception as error:
                log.warning("Keeping in touch with the database failed: %s", error)
                self._in_touch_since = time.monotonic()
            await asyncio.sleep(_ROLL_CALL_EVERY_S)

    async def _adopt_orphans(self) -> None:
        # After the database was away everyone looks silent, so they get time to be heard again.
        is_fair = self.store.is_embedded or time.monotonic() - self._in_touch_since > 2 * executors.HEARTBEAT_S
        for id, is_alive in (await asyncio.to_thread(executors.roll_call, self.store)).items():
            if is_fair and not is_alive and id != self.executor.id:
                await durable.recover(id)
                await asyncio.to_thread(executors.bury, self.store, id)

    async def _release_strays(self, seen_before: set[tuple[str, int]]) -> set[tuple[str, int]]:
        """Runs that are ours on paper but have had no leg for two rounds, since the storage failed under it."""
        owned = await asyncio.to_thread(runs.owned_by, self.store, self.executor.id)
        strays = {(id, row.leg) for id, row in owned.items() if id not in self._endings}
        for id, _ in strays & seen_before:
            await asyncio.to_thread(runs.release, self.store, self.executor.id, id, _RETRY_LEG_AFTER_S)
        return strays

    async def _close_idle_sessions(self) -> None:
        if time.monotonic() - self._shared.used_at > _SHARED_IDLE_S:
            await self._shared.close()
        for run_id, sessions in list(self._sessions.items()):
            run = await asyncio.to_thread(runs.get, self.store, run_id)
            is_idle = run.status in runs.ENDED or time.monotonic() - sessions.used_at > SESSION_IDLE_S
            if is_idle and self._sessions.get(run_id) is sessions:
                del self._sessions[run_id]
                await sessions.close()
                await asyncio.to_thread(self._end_leases, run_id)

    def _end_leases(self, run_id: str) -> None:
        with self.store.write() as db:
            executors.end_leases(db, run_id)
