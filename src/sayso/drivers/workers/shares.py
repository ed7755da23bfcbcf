"""Turns at something scarce, shared out so that no run can keep another waiting."""

import asyncio
import os
import threading
from collections import Counter, deque
from concurrent.futures import Future

# Enough to keep the cores busy. Beyond that, only a run that has no turn gets one.
_BUSY = max(4, min(os.cpu_count() or 1, 8))
_SPARE = 8


class Shares:
    def __init__(self, busy: int = _BUSY, spare: int = _SPARE) -> None:
        self._busy, self._most = busy, busy + spare
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[Future[None]]] = {}
        # A process may have several workspaces, each with its own event loop.
        self._lock = threading.Lock()

    async def take(self, run_id: str) -> None:
        turn: Future[None] = Future()
        with self._lock:
            self._waiting.setdefault(run_id, deque()).append(turn)
            self._hand_out()
        try:
            if not turn.done():
                await asyncio.wrap_future(turn)
        except asyncio.CancelledError:
            if not turn.cancel():
                self.give_back(run_id)
            raise

    def give_back(self, run_id: str) -> None:
        with self._lock:
            self._held -= Counter([run_id])
            self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting:
            run_id = min(self._waiting, key=self._held.__getitem__)
            if self._held.total() >= (self._busy if self._held[run_id] else self._most):
                return
            turns = self._waiting.pop(run_id)
            if (turn := turns.popleft()).set_running_or_notify_cancel():
                self._held[run_id] += 1
                turn.set_result(None)
            if turns:
                self._waiting[run_id] = turns


SANDBOXES = Shares()
TABLE_WORK = Shares()
VALUE_WORK = Shares()
