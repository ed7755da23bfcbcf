"""Runs legs in this process, on an event loop of its own."""

import asyncio
import logging
import sys
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from sayso.engine.quick import here_if_quick
from sayso.engine.run.leg import Leg
from sayso.engine.run.lookout import RETRY_LEG_AFTER_S, Lookout
from sayso.engine.run.telemetry import Telemetry
from sayso.engine.signals import Abandoned
from sayso.engine.state.sessions import Sessions
from sayso.errors import SaysoError, StorageError
from sayso.flow.declaration import Catalog
from sayso.store import crashes, executors, queue, runs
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
_SWEEP_SESSIONS_EVERY_S = 1
# Enough that steps which block in a thread leave some for the commits of the other runs.
_THREADS = 1024


class Runner:
    """One that `serves` also takes work from the queue, wakes due runs and adopts orphans."""

    def __init__(self, executor: Executor, catalog: Catalog) -> None:
        self.executor = executor
        self.store = executor.store
        self._telemetry = Telemetry.if_wanted()
        self._catalog = catalog
        self._legs: dict[str, Leg] = {}
        self._endings: dict[str, Future[Run | None]] = {}
        self._sessions: dict[str, Sessions] = {}
        self._shared = Sessions()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._has_legs = asyncio.Event()
        self._is_stopping = False
        self._lookout = Lookout(executor, self._endings, self.begin)
        self.loop = new_event_loop()
        self.loop.set_default_executor(ThreadPoolExecutor(_THREADS, "sayso-step"))
        threading.Thread(target=self.loop.run_forever, name="sayso-engine", daemon=True).start()
        self.loop.call_soon_threadsafe(lambda: self._spawn(self._tend()))
        try:
            self._lookout.start()
        except BaseException:
            self.close()
            raise

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Run something on the engine's loop, from any thread."""
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    @property
    def keeps_new_run(self) -> bool:
        """Whether a run that starts now is this process's own, or goes to the queue."""
        return self._lookout.intake.keeps_new_run(len(self._endings)) and not self._is_stopping

    def begin(self, run: Run) -> None:
        """Start the leg of a run that this executor has just taken."""
        ending = self._endings[run.id] = Future()
        self._lookout.stalled.pop(run.id, None)
        self.loop.call_soon_threadsafe(lambda: self._spawn(self._run_leg(run, ending)))

    def ending(self, run_id: str) -> Future[Run | None] | None:
        """For a run that has a leg here: the run as that leg leaves it, or None if it was taken away.

        A failure of the storage stays for those who ask later, since the database cannot tell them of it.
        """
        return self._endings.get(run_id) or self._lookout.stalled.get(run_id)

    def advance(self, run_id: str) -> None:
        """Have the run go on now: tell its leg to look again, or give it one if it is due."""
        self.submit(self._advance(run_id)).result()

    def close(self) -> None:
        """Let irreversible steps in flight finish, and leave every run for the next process."""
        self._is_stopping = True
        try:
            self._lookout.stop_taking()
            self.submit(self._wind_up()).result()
            self._lookout.stop_beating()
            self.executor.leave()
        except StorageError as error:
            log.warning("%s", error)
        finally:
            self.loop.call_soon_threadsafe(self.loop.stop)
            if self._telemetry:
                self._telemetry.close()

    async def _wind_up(self) -> None:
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

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        task = self.loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    # Legs

    async def _run_leg(self, run: Run, ending: Future[Run | None]) -> None:
        run_id = run.id
        sessions = self._sessions.pop(run_id, None) or Sessions()
        leg, began_at = None, time.time()
        try:
            build = partial(Leg, self.executor, self._catalog, run, sessions, self._shared)
            leg = await (here_if_quick(self.store, build) if run.leg == 1 else asyncio.to_thread(build))
            self._legs[run_id] = leg
            self._has_legs.set()
            leg.control.is_leaving = self._is_stopping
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
            with suppress(StorageError):
                await asyncio.to_thread(crashes.record, self.store, self.executor.id, run_id, RETRY_LEG_AFTER_S)
            self._give_up(run_id, ending, error)
        finally:
            if self._legs.get(run_id) is leg:
                self._legs.pop(run_id, None)
            if sessions:
                self._sessions[run_id] = sessions

    def _resolve(self, run_id: str, ending: Future[Run | None], outcome: Run | Exception | None) -> None:
        if self._endings.get(run_id) is ending:
            if isinstance(outcome, StorageError) and self.executor.serves:
                self._lookout.stalled[run_id] = ending
            del self._endings[run_id]
            self._lookout.place_is_free()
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
            me = self.executor
            has_room = len(self._endings) < self._lookout.intake.places or run.worker == f"@{me.id}"
            if has_room and not self._is_stopping:
                for taken in await asyncio.to_thread(queue.take, self.store, [run_id], 1, me.id, me.names):
                    self.begin(taken)
        elif run.status in runs.ENDED and run_id in self._sessions:
            await self._sessions.pop(run_id).close()

    # Looking after them

    async def _tend(self) -> None:
        swept_at = time.monotonic()
        while True:
            if not (self._legs or self._sessions):
                self._has_legs.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SHARED_IDLE_S / 10):
                        await self._has_legs.wait()
            await asyncio.sleep(TICK_S)
            try:
                await self._tend_legs()
                if self.executor.serves and time.monotonic() - swept_at > _SWEEP_SESSIONS_EVERY_S:
                    swept_at = time.monotonic()
                    self._spawn(self._close_idle_sessions())
            except Exception as error:
                log.warning("Looking for commands failed: %s", error)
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

    async def _close_idle_sessions(self) -> None:
        if time.monotonic() - self._shared.used_at > _SHARED_IDLE_S:
            await self._shared.close()
        # The next sweep tries again.
        with suppress(SaysoError):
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
