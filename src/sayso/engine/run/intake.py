"""Which runs of the queue this process takes: its share of them, and suspects of a crash one at a time."""

import math
import time
from typing import Any

from sayso.store import queue, runs
from sayso.store.crashes import SUSPECT_FROM
from sayso.store.executors import Executor, Member
from sayso.store.runs import Run

LEGS_AT_ONCE = 64
# A server that has workers keeps its time for the API.
LEGS_BESIDE_WORKERS = 4
# By then those whose share it was have had their chance.
_ANYONES_AFTER_S = 0.5
# How long a suspect has before the next joins it. It triples with each death that had several suspects.
_TRIAL_S = 10


class Intake:
    def __init__(self, executor: Executor) -> None:
        self._me = executor
        self._store = executor.store
        self.places = LEGS_AT_ONCE
        self.is_alone = True
        self._sharers = 1
        self._trial_ends_at = 0.0

    def meet(self, members: list[Member]) -> None:
        """Learn who else takes work."""
        others = [each for each in members if each.is_alive and each.serves and each.id != self._me.id]
        workers = [each for each in others if not each.has_api]
        has_workers = any(not each.labels for each in workers)
        self.is_alone = not others
        self.places = LEGS_BESIDE_WORKERS if has_workers and self._me.has_api else LEGS_AT_ONCE
        self._sharers = len(workers) + (not self._me.has_api) if has_workers else len(others) + 1

    def keeps_new_run(self, legs: int) -> bool:
        """Whether a run that starts here skips the queue."""
        return legs < self.places if self.is_alone else legs == 0

    def take(self, legs: int) -> list[Run]:
        """`legs` is how many this process has under way."""
        me = self._me
        due = queue.due(self._store, me.names)
        suspects = [row for row in due if row.crashes >= SUSPECT_FROM]
        usual = [row for row in due if row.crashes < SUSPECT_FROM]
        screens = [row.id for row in usual if row.worker == f"@{me.id}"]
        labelled = [row.id for row in usual if row.worker in me.labels]
        common = [row for row in usual if row.worker is None]
        taken = self._take(screens, len(screens))
        taken += self._take(labelled, LEGS_AT_ONCE - legs - len(taken))
        taken += self._next_suspect(suspects) if suspects and legs + len(taken) < self.places else []
        return taken + self._take([row.id for row in common], self._share(common, legs + len(taken)))

    def _take(self, ids: list[str], most: int) -> list[Run]:
        return queue.take(self._store, ids, most, self._me.id, self._me.names)

    def _share(self, due: list[Any], legs: int) -> int:
        room = self.places - legs
        if self.is_alone or room <= 0 or not due:
            return room
        fair = math.ceil((queue.under_way(self._store) + len(due)) / self._sharers) - legs
        return min(room, max(fair, sum(row.wake_at < time.time() - _ANYONES_AFTER_S for row in due)))

    def _next_suspect(self, suspects: list[Any]) -> list[Run]:
        if time.monotonic() < self._trial_ends_at and any(
            row.crashes >= SUSPECT_FROM for row in runs.owned_by(self._store, self._me.id).values()
        ):
            return []
        # The newest first, since the trouble began when it came. If that proved nothing, the oldest.
        retrials = max(row.crashes for row in suspects) - SUSPECT_FROM
        chosen = (min if retrials % 2 else max)(row.id for row in suspects)
        self._trial_ends_at = time.monotonic() + _TRIAL_S * 3 ** min(retrials, 5)
        return self._take([chosen], 1)
