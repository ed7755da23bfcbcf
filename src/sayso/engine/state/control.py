"""Whether a leg may go on, and waking its parked steps when that changes."""

import asyncio
from typing import Any

from sayso.engine.signals import error_json
from sayso.engine.state.cancellation import Cancellation
from sayso.store.runs import Run, Status
from sayso.text import Text


class Control:
    nudged: asyncio.Future[None]

    def __init__(self, run: Run) -> None:
        self._run = run
        self.nudges = 0
        self.attempting: set[Cancellation] = set()
        # The label of a worker that a parked step needs.
        self.wanted_worker: str | None = None
        self.ending: tuple[Status, list[dict[str, Any]]] | None = None
        self.is_winding_down = False
        self.is_leaving = False

    def start(self) -> None:
        """Call on the engine's event loop."""
        self.nudged = asyncio.get_running_loop().create_future()

    @property
    def is_interrupted(self) -> bool:
        """Steps under way are cut short, where that is safe."""
        return self._run.status != "running" or self.is_leaving or self.ending is not None

    @property
    def is_halted(self) -> bool:
        """No step may start."""
        return self.is_interrupted or self.is_winding_down

    def stop(self, node: str, reason: Text) -> None:
        self.end("stopped", [error_json("REJECTED", node, reason)])

    def end(self, status: Status, errors: list[dict[str, Any]]) -> None:
        if self.ending is None:
            self.ending = status, errors
            self.nudge()

    def wind_down(self) -> None:
        """Let the steps under way finish, and start no more."""
        self.is_winding_down = True
        self.nudge()

    def leave(self) -> None:
        """Hand the run on, since this process is about to end."""
        self.is_leaving = True
        self.nudge()

    def nudge(self) -> None:
        """Have every step look again: those that wait, and those under way if the leg is interrupted."""
        if self.is_interrupted:
            for attempt in list(self.attempting):
                attempt.interrupt()
        self.nudges += 1
        self.nudged.set_result(None)
        self.start()
