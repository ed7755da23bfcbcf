"""A leg: one stretch of a run in one process, until the run ends or has to wait."""

import asyncio
import time
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from sayso.drivers.tables import StoredTables
from sayso.engine.documents import load_document
from sayso.engine.frames import Frame, Standing
from sayso.engine.journal import Journal
from sayso.engine.outcomes import perform
from sayso.engine.sessions import Sessions
from sayso.engine.signals import NodeError, Parked, error_json
from sayso.engine.verdict import judge
from sayso.engine.waits import Waits
from sayso.engine.walker import walk
from sayso.errors import StepError
from sayso.flow.declaration import Catalog
from sayso.flow.when import run_names
from sayso.store import executors, journal, mirror, questions, runs, secrets
from sayso.store.executors import Executor
from sayso.store.files import decode
from sayso.store.runs import Run, Status
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.engine.step import RunningStep


_BREATHE_EVERY_S = 0.005
_PUBLISH_EVERY_S = 0.2


class Leg:
    """Built in a thread, since it reads the store; everything else happens on the engine's event loop."""

    nudged: asyncio.Future[None]
    # Walks and steps call each other, so they reach this through their leg and not by import.
    perform = staticmethod(perform)

    def __init__(self, executor: Executor, catalog: Catalog, run: Run, sessions: Sessions, shared: Sessions) -> None:
        self.executor = executor
        self.store = store = executor.store
        self.catalog = catalog
        self.run = run
        self.sessions = sessions
        self.shared = shared
        self.tables = StoredTables()
        self.document = load_document(store, run.terms.document)
        mirror.pull(store.settings, run.id)
        is_first = run.leg == 1
        self.journal = Journal(store, run, [] if is_first else journal.entries(store, run.id))
        self.waits = Waits(self, [] if is_first else questions.of_run(store, run.id))
        self.secrets = secrets.values(store)
        self.masker = secrets.masker(store)
        self.nudges = 0
        self.attempting: set[RunningStep] = set()
        # By node, when a target that answered 429 may be called again.
        self.cool_downs: dict[str, float] = {}
        self.wanted_worker: str | None = None
        self._resources: set[str] = set()
        self._ending: tuple[Status, list[dict[str, Any]]] | None = None
        self._is_winding_down = False
        self._is_leaving = False
        self._began = self._breathed = time.monotonic()
        self._publish_at = self._began + _PUBLISH_EVERY_S

    @property
    def is_interrupted(self) -> bool:
        """Steps under way are cut short, where that is safe."""
        return self.run.status != "running" or self._is_leaving or self._ending is not None

    @property
    def is_halted(self) -> bool:
        """No step may start."""
        return self.is_interrupted or self._is_winding_down

    async def go(self) -> None:
        """Leaves `run` as it is stored. Raises Abandoned."""
        self.nudged = asyncio.get_running_loop().create_future()
        status, report = await self._walk()
        while not await self._finish(status, report):
            await self.refresh()
            if status not in runs.ENDED:
                status, report = await self._walk()

    async def _walk(self) -> tuple[Status, dict[str, Any]]:
        run, terms = self.run, self.run.terms
        self._is_winding_down = False
        names = {
            "input": decode(terms.inputs, self.store.settings),
            "run": run_names(run.id, run.workflow, run.started_at, terms.due_at, terms.zone),
        }
        frame = Frame(self, self.document, "", names, Standing(), local_only=self.document.local_only)
        try:
            for resource in sorted(self.document.resources):
                await self.hold(resource, "")
            await walk(frame)
        except Parked:
            if self._ending:
                return self._ending[0], {"errors": self._ending[1]}
            kinds = {asked.question.kind for asked in self.waits.open.values()}
            return (
                "running" if not kinds else "confirmation_required" if kinds == {"confirmation"} else "waiting_human"
            ), {}
        except StepError as error:
            return "failed", {"errors": [NodeError(None, error).to_json()]}
        await self.sessions.close()
        if self.document.checks or not isinstance(frame.output, str | int | float | None):
            report = await asyncio.to_thread(judge, self.document, frame)
        else:
            report = judge(self.document, frame)
        return ("failed" if report["errors"] else "partial" if frame.incomplete else "success"), report

    async def _finish(self, status: Status, report: dict[str, Any]) -> bool:
        """Hand the run back. False if an answer or a command came first."""
        run, waits, now = self.run, self.waits, time.time()
        if run.status == "stopped" or (run.status == "paused" and status not in runs.ENDED):
            status = run.status
        has_ended = status in runs.ENDED
        if has_ended:
            await self.sessions.close()
        wake_at = now if self._is_leaving or self.wanted_worker else min(waits.timers.values(), default=None)
        values: dict[str, Any] = {
            "status": status,
            "report": self._report() | report,
            "owner": None,
            "worker": self.wanted_worker
            or (f"@{self.executor.id}" if self.sessions and self.executor.serves else None),
            "wake_at": wake_at if status in runs.ACTIVE else None,
            "busy_s": self._busy_s(),
            "ended_at": now if has_ended else None,
        }
        # A halted walk has not come past every step that waits, so it cannot tell which questions are stale.
        withdraws = bool(waits.asked) and (has_ended or not self.is_halted)
        frees = (bool(self._resources) or run.leg > 1) and status != "running" and not self.sessions

        def tidy(db: sa.Connection) -> None:
            if withdraws:
                questions.withdraw(db, run.id, () if has_ended else [asked.id for asked in waits.open.values()])
            if frees:
                executors.end_leases(db, run.id)

        if not await self.journal.commit(tidy, unless_signalled=True, **values):
            return False
        vars(run).update(values)
        return True

    def _report(self) -> dict[str, Any]:
        return self.journal.report.to_json((node.id for node in self.document.walk()), self.store.settings)

    def _busy_s(self) -> float:
        return self.run.busy_s + time.monotonic() - self._began

    async def tick(self) -> None:
        """Called a few times a second: timers, the time limit, and progress for those who watch."""
        due = [path for path, moment in self.waits.timers.items() if moment <= time.time()]
        if due and not self.is_halted:
            self._nudge()
        limit = self.document.limits.max_seconds
        if limit and self._busy_s() > limit and not self._ending:
            message = Text(
                f"The run has worked for longer than its limit of {limit:g} s. Resume it, or raise limits.max_seconds.",
                f"运行时间超过了 {limit:g} 秒的上限。可以继续运行，或调高 limits.max_seconds。",
            )
            self._end("failed", [error_json("LIMIT_EXCEEDED", None, message)])
        started = time.monotonic()
        if started > self._publish_at and self.journal.has_news:
            report = self._report()
            # A large report is published less often, so that it never takes more than a twentieth of the time.
            self._publish_at = started + max(_PUBLISH_EVERY_S, 20 * (time.monotonic() - started))
            await self.journal.commit(report=report)

    async def refresh(self) -> None:
        """Take in answers and commands."""
        current = await asyncio.to_thread(runs.get, self.store, self.run.id)
        asked = await asyncio.to_thread(questions.of_run, self.store, self.run.id)
        if current.signal < self.run.signal:
            return
        self.waits.asked |= {each.id: each for each in asked}
        self.run.signal, self.run.status = current.signal, current.status
        self._is_leaving |= current.leg != self.run.leg
        self._interrupt_if_halted()

    def stop(self, node: str, reason: Text) -> None:
        self._end("stopped", [error_json("REJECTED", node, reason)])

    def wind_down(self) -> None:
        """Let the steps under way finish, and start no more."""
        self._is_winding_down = True
        self._nudge()

    def leave(self) -> None:
        """Hand the run on, since this process is about to end."""
        self._is_leaving = True
        self._interrupt_if_halted()

    def _end(self, status: Status, errors: list[dict[str, Any]]) -> None:
        if self._ending is None:
            self._ending = status, errors
            self._interrupt_if_halted()

    def _interrupt_if_halted(self) -> None:
        if self.is_interrupted:
            for step in list(self.attempting):
                step.interrupt()
        self._nudge()

    def _nudge(self) -> None:
        self.nudges += 1
        self.nudged.set_result(None)
        self.nudged = asyncio.get_running_loop().create_future()

    async def breathe(self) -> None:
        """Pure steps never wait, so a long line of them has to make room for other runs and for commands."""
        if self.journal.is_full:
            await self.journal.commit()
        if time.monotonic() - self._breathed > _BREATHE_EVERY_S:
            await asyncio.sleep(0)
            self._breathed = time.monotonic()

    async def hold(self, resource: str, path: str) -> None:
        if resource not in self._resources:
            await self.waits.poll(lambda: executors.lease(self.store, resource, self.run.id, self.executor.id), path)
            self.waits.forget(path)
            self._resources.add(resource)
