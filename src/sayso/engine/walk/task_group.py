"""Runs a graph's nodes, or a batch's items, side by side."""

import asyncio
from collections.abc import Awaitable, Callable

from sayso.engine.signals import Abandoned, Parked
from sayso.engine.state.context import RunContext
from sayso.errors import StepError

Job = Callable[[], Awaitable[None]]


class TaskGroup:
    """A job that parks keeps its place, and starts again when the run is nudged.

    After a failure no job starts, and those under way finish, so that no outcome is lost.
    """

    def __init__(
        self, context: RunContext, prefix: str, width: int, on_failure: Callable[[], None] | None = None
    ) -> None:
        self._context = context
        self._control = context.control
        self._prefix = prefix
        self._width = width
        self._on_failure = on_failure
        self._running: set[asyncio.Task[None]] = set()
        self._parked: list[tuple[Job, int]] = []
        self._failure: BaseException | None = None

    async def work(self, next_job: Callable[[], Job | None]) -> None:
        try:
            while (jobs := self._startable(next_job)) or self._running:
                if len(jobs) == 1 and not self._running and not self._parked:
                    await self._attempt(jobs[0])
                    await self._context.waits.yield_turn()
                    continue
                self._running.update(asyncio.create_task(self._attempt(job)) for job in jobs)
                await asyncio.wait([*self._running, self._control.nudged], return_when=asyncio.FIRST_COMPLETED)
                self._running = {task for task in self._running if not task.done()}
        finally:
            for task in self._running:
                task.cancel()
            if self._running:
                await asyncio.wait(self._running)
        # An unknown outcome must reach a person even if another branch has failed meanwhile.
        if self._failure and not (
            isinstance(self._failure, StepError) and self._context.waits.has_unknown_outcome(self._prefix)
        ):
            raise self._failure
        if self._parked or self._failure:
            raise Parked

    def _startable(self, next_job: Callable[[], Job | None]) -> list[Job]:
        if self._failure:
            return []
        jobs = [job for job, nudges in self._parked if nudges != self._control.nudges]
        if jobs:
            self._parked = [waiting for waiting in self._parked if waiting[1] == self._control.nudges]
        while len(jobs) + len(self._running) + len(self._parked) < self._width and (job := next_job()):
            jobs.append(job)
        return jobs

    async def _attempt(self, job: Job) -> None:
        nudges = self._control.nudges
        try:
            await job()
        except Parked:
            self._parked.append((job, nudges))
        except (Exception, Abandoned) as failure:
            if self._failure is None or isinstance(failure, Abandoned):
                self._failure = failure
            if self._on_failure:
                self._on_failure()
