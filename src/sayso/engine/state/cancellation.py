"""Cutting a step short for a timeout, a pause or a stop, but never between an irreversible act and its record."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sayso.engine.signals import Parked

_CANCEL_AGAIN_S = 0.5


class OverdueError(Exception):
    """The attempt ran past its limit."""


class Cancellation:
    """One for each step. `parent` is that of the step that holds it."""

    def __init__(self, parent: "Cancellation | None", may_pause: bool) -> None:
        self.callbacks: list[Callable[[], object]] = []
        self.is_acting = False
        self._parent = parent
        self._may_pause = may_pause
        # Irreversible steps in flight at or under this one.
        self._acting = 0
        self._cut: asyncio.Timeout | None = None
        self._task: asyncio.Task[Any] | None = None
        self._limit_s: float | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._is_interrupted = False
        self._is_overdue = False

    async def run(self, work: Callable[[], Awaitable[Any]], limit_s: float | None, is_interrupted: bool) -> Any:
        """Raises OverdueError, or Parked if the run was paused or stopped."""
        self._is_interrupted, self._is_overdue, self._task = is_interrupted, False, asyncio.current_task()
        if self._is_due:
            # The pause or stop came while this step was being made ready.
            raise Parked
        self._limit_s = limit_s
        self.restart()
        cut = asyncio.timeout(None)
        try:
            async with cut as self._cut:
                return await work()
        except TimeoutError:
            if not cut.expired():
                raise
            for callback in self.callbacks:
                callback()
            raise (OverdueError if self._is_overdue else Parked) from None
        finally:
            self._cut = None
            if self._alarm:
                self._alarm.cancel()

    def restart(self) -> None:
        """Count the limit from now."""
        if self._alarm:
            self._alarm.cancel()
        self._alarm = asyncio.get_running_loop().call_later(self._limit_s, self._expire) if self._limit_s else None

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        """For a wait that is other runs' doing."""
        loop, alarm = asyncio.get_running_loop(), self._alarm
        if not alarm or not self._cut or self._is_overdue:
            yield
            return
        left_s, self._alarm = alarm.when() - loop.time(), None
        alarm.cancel()
        try:
            yield
        finally:
            if self._cut and not self._alarm:
                self._alarm = loop.call_later(left_s, self._expire)

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._cut_if_due()

    def begin_acting(self) -> None:
        self.is_acting = True
        for each in self._upwards():
            each._acting += 1

    def end_acting(self) -> None:
        if self.is_acting:
            self.is_acting = False
            for each in self._upwards():
                each._acting -= 1
                each._cut_if_due()

    def _upwards(self) -> Iterator["Cancellation"]:
        each: Cancellation | None = self
        while each:
            yield each
            each = each._parent

    def _expire(self) -> None:
        self._is_overdue = True
        self._cut_if_due()

    @property
    def _is_due(self) -> bool:
        pauses = self._is_interrupted and not self.is_acting and self._may_pause
        return self._acting <= self.is_acting and (self._is_overdue or pauses)

    def _cut_if_due(self) -> None:
        if self._cut and not self._cut.expired() and self._cut.when() is None and self._is_due:
            self._cut.reschedule(0)
            asyncio.get_running_loop().call_later(_CANCEL_AGAIN_S, self._cancel_again, self._cut)

    def _cancel_again(self, cut: asyncio.Timeout) -> None:
        """A library can swallow a cancellation, as `asyncio.wait_for` does on Python 3.11 if its result comes too."""
        if self._cut is cut and self._task:
            if self._is_due:
                # The timeout claims a cancellation as its own only if just one is counted.
                self._task.uncancel()
                self._task.cancel()
            asyncio.get_running_loop().call_later(_CANCEL_AGAIN_S, self._cancel_again, cut)
