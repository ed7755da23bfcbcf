"""A leg: one stretch of a run in one process, until the run ends or has to wait."""

import asyncio
import time
from typing import Any

from sayso.drivers.tables import StoredTables
from sayso.engine.documents import load_document
from sayso.engine.journal import Journal
from sayso.engine.signals import NodeError, Parked, error_json
from sayso.engine.state.context import RunContext
from sayso.engine.state.control import Control
from sayso.engine.state.scopes import GraphScope, Upstream
from sayso.engine.state.sessions import Sessions
from sayso.engine.state.waits import Waits
from sayso.engine.walk.verdict import judge
from sayso.engine.walk.walker import walk
from sayso.errors import StepError
from sayso.flow.declaration import Catalog
from sayso.flow.when import run_names
from sayso.store import executors, journal, mirror, questions, runs, secrets
from sayso.store.database import Connection
from sayso.store.executors import Executor
from sayso.store.files import decode
from sayso.store.runs import Run, Status
from sayso.text import Text

_PUBLISH_EVERY_S = 0.2


class Leg:
    """Built in a thread, since it reads the store; everything else happens on the engine's event loop."""

    def __init__(self, executor: Executor, catalog: Catalog, run: Run, sessions: Sessions, shared: Sessions) -> None:
        self.executor = executor
        self.store = store = executor.store
        self.run = run
        self.sessions = sessions
        self.document = load_document(store, run.terms.document)
        mirror.pull(store.settings, run.id)
        is_first = run.leg == 1
        self.journal = Journal(store, run, [] if is_first else journal.entries(store, run.id))
        self.control = Control(run)
        self.waits = Waits(
            executor, run, self.journal, self.control, [] if is_first else questions.of_run(store, run.id)
        )
        self._context = RunContext(
            run=run,
            document=self.document,
            store=store,
            catalog=catalog,
            tables=StoredTables(),
            worker_labels=executor.labels,
            journal=self.journal,
            control=self.control,
            waits=self.waits,
            secrets=secrets.values(store),
            masker=secrets.masker(store),
            sessions=sessions,
            shared_sessions=shared,
        )
        self._began = time.monotonic()
        self._publish_at = self._began + _PUBLISH_EVERY_S

    async def go(self) -> None:
        """Leaves `run` as it is stored. Raises Abandoned."""
        self.control.start()
        status, report = await self._walk()
        while not await self._finish(status, report):
            await self.waits.refresh()
            if status not in runs.ENDED:
                status, report = await self._walk()

    async def _walk(self) -> tuple[Status, dict[str, Any]]:
        run, terms = self.run, self.run.terms
        self.control.is_winding_down = False
        names = {
            "input": decode(terms.inputs, self.store.settings),
            "run": run_names(run.id, run.workflow, run.started_at, terms.due_at, terms.zone),
        }
        scope = GraphScope(self._context, self.document, "", names, Upstream(), local_only=self.document.local_only)
        try:
            for resource in sorted(self.document.resources):
                await self.waits.hold(resource, "")
            await walk(scope)
        except Parked:
            if self.control.ending:
                return self.control.ending[0], {"errors": self.control.ending[1]}
            kinds = {asked.question.kind for asked in self.waits.open.values()}
            return (
                "running" if not kinds else "confirmation_required" if kinds == {"confirmation"} else "waiting_human"
            ), {}
        except StepError as error:
            return "failed", {"errors": [NodeError(None, error).to_json()]}
        await self.sessions.close()
        if self.document.checks or not isinstance(scope.output, str | int | float | None):
            report = await asyncio.to_thread(judge, self.document, scope)
        else:
            report = judge(self.document, scope)
        return ("failed" if report["errors"] else "partial" if scope.incomplete else "success"), report

    async def _finish(self, status: Status, report: dict[str, Any]) -> bool:
        """Hand the run back. False if an answer or a command came first."""
        run, waits, now = self.run, self.waits, time.time()
        if run.status == "stopped" or (run.status == "paused" and status not in runs.ENDED):
            status = run.status
        has_ended = status in runs.ENDED
        if has_ended:
            await self.sessions.close()
        wake_at = (
            now if self.control.is_leaving or self.control.wanted_worker else min(waits.timers.values(), default=None)
        )
        values: dict[str, Any] = {
            "status": status,
            "report": self._report() | report,
            "owner": None,
            "worker": self.control.wanted_worker
            or (f"@{self.executor.id}" if self.sessions and self.executor.serves else None),
            "wake_at": wake_at if status in runs.ACTIVE else None,
            "busy_s": self._busy_s(),
            "ended_at": now if has_ended else None,
        }
        # A halted walk has not come past every step that waits, so it cannot tell which questions are stale.
        withdraws = bool(waits.asked) and (has_ended or not self.control.is_halted)
        frees = (bool(waits.resources) or run.leg > 1) and status != "running" and not self.sessions

        def tidy(db: Connection) -> None:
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
        if due and not self.control.is_halted:
            self.control.nudge()
        limit = self.document.limits.max_seconds
        if limit and self._busy_s() > limit and not self.control.ending:
            message = Text(
                f"The run has worked for longer than its limit of {limit:g} s. Resume it, or raise limits.max_seconds.",
                f"运行时间超过了 {limit:g} 秒的上限。可以继续运行，或调高 limits.max_seconds。",
            )
            self.control.end("failed", [error_json("LIMIT_EXCEEDED", None, message)])
        started = time.monotonic()
        if started > self._publish_at and self.journal.has_news:
            report = self._report()
            # A large report is published less often, so that it never takes more than a twentieth of the time.
            self._publish_at = started + max(_PUBLISH_EVERY_S, 20 * (time.monotonic() - started))
            await self.journal.commit(report=report)
