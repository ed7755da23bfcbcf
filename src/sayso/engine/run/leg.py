"""A leg: one stretch of a run in one process, until the run ends or has to wait."""

import asyncio
import time
from typing import Any

from sayso.drivers.tables import StoredTables
from sayso.engine.documents import load_document
from sayso.engine.journal import Journal
from sayso.engine.paths import UNDOING
from sayso.engine.repeats import Repeats
from sayso.engine.revisions.versions import Revisions
from sayso.engine.run.memory import refuse_if_taken_over, remember
from sayso.engine.signals import NodeError, Parked, error_json
from sayso.engine.state.context import RunContext
from sayso.engine.state.control import Control
from sayso.engine.state.scopes import GraphScope, Upstream
from sayso.engine.state.secrets import RunSecrets
from sayso.engine.state.sessions import Sessions
from sayso.engine.state.waits import Waits
from sayso.engine.walk.undo import account, undo_steps, undoing
from sayso.engine.walk.verdict import judge
from sayso.engine.walk.walker import walk
from sayso.errors import StepError
from sayso.flow.declaration import Catalog
from sayso.flow.when import run_names
from sayso.store import executors, journal, mirror, questions, runs
from sayso.store.database import Connection
from sayso.store.executors import Executor
from sayso.store.files import decode
from sayso.store.runs import Run, Status
from sayso.text import Text

_PUBLISH_EVERY_S = 0.2


class Leg:
    """May be built in a thread, since it reads the store; everything else happens on the engine's event loop."""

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
            secrets=RunSecrets(store, self.journal, self._secrets_named(catalog)),
            revisions=Revisions(store, run.terms, catalog),
            repeats=Repeats(store, run),
            sessions=sessions,
            shared_sessions=shared,
        )
        self._began = time.monotonic()
        self._publish_at = self._began + _PUBLISH_EVERY_S

    def _secrets_named(self, catalog: Catalog) -> set[str]:
        """Those of the steps that have run. A run from an earlier release has no record of what it used."""
        if self.run.leg == 1 or "sent" in self.run.report:
            return set()
        ran = (node for node in self.document.walk() if node.id in self.journal.report.steps and node.type in catalog)
        return {name for node in ran for name in catalog[node.type].secrets_in(node.props)}

    async def go(self) -> None:
        """Leaves `run` as it is stored. Raises Abandoned."""
        self.control.start()
        status, report = await self._walk()
        while not await self._finish(status, report):
            await self.waits.refresh()
            if status not in runs.ENDED:
                status, report = await self._walk()

    async def _walk(self) -> tuple[Status, dict[str, Any]]:
        """Forwards, or back once the run is being undone."""
        if not self.journal.get(UNDOING):
            status, report = await self._forwards()
            can_undo = any(entry.undo for entry in self.journal.report.effects.values())
            if not (status == "failed" and self.document.on_failure == "undo" and can_undo):
                return status, report
            self.journal.put(undoing(report["errors"], None))
            self.control.ending = None
            self.waits.open.clear()
            self.waits.timers.clear()
        return await self._backwards()

    async def _backwards(self) -> tuple[Status, dict[str, Any]]:
        cause = self.journal.get(UNDOING)
        assert cause
        try:
            await self._take_resources()
            await undo_steps(self._context, self._run_names(), is_asked_for=cause.output["by"] is not None)
        except Parked:
            return self._parked()
        return "failed", {"errors": cause.output["errors"]}

    def _run_names(self) -> dict[str, str]:
        run = self.run
        return run_names(run.id, run.workflow, run.started_at, run.terms.due_at, run.terms.zone, run.requester)

    async def _take_resources(self) -> None:
        self.control.is_winding_down = False
        for resource in sorted(self.document.resources):
            await self.waits.hold(resource, "")

    def _parked(self) -> tuple[Status, dict[str, Any]]:
        if self.control.ending:
            return self.control.ending[0], {"errors": self.control.ending[1]}
        kinds = {asked.question.kind for asked in self.waits.open.values()}
        return "running" if not kinds else "confirmation_required" if kinds == {"confirmation"} else "waiting_human", {}

    async def _forwards(self) -> tuple[Status, dict[str, Any]]:
        names = {"input": decode(self.run.terms.inputs, self.store.settings), "run": self._run_names()}
        local_only = self.document.local_only or self.run.terms.local_only
        scope = GraphScope(self._context, self.document, "", names, Upstream(), local_only=local_only)
        try:
            await refuse_if_taken_over(self.store, self.run, self.journal)
            await self._take_resources()
            await walk(scope)
        except Parked:
            return self._parked()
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
            "crashes": 0,
        }
        # A halted walk has not come past every step that waits, so it cannot tell which questions are stale.
        withdraws = bool(waits.asked) and (has_ended or not self.control.is_halted)
        frees = (bool(waits.resources) or run.leg > 1) and status != "running" and not self.sessions

        def tidy(db: Connection) -> None:
            if withdraws:
                questions.withdraw(db, run.id, () if has_ended else [asked.id for asked in waits.open.values()])
            if frees:
                executors.end_leases(db, run.id)
            if status == "success":
                remember(self.store, db, run, self.journal, values["report"])

        if not await self.journal.commit(tidy, unless_signalled=True, **values):
            return False
        vars(run).update(values)
        return True

    def _report(self) -> dict[str, Any]:
        report = self.journal.report.to_json((node.id for node in self.document.walk()), self.store.settings)
        return report | {"undo": account(self.journal)} if self.journal.get(UNDOING) else report

    def _busy_s(self) -> float:
        return self.run.busy_s + time.monotonic() - self._began

    async def tick(self) -> None:
        """Called a few times a second: timers, the time limit, and progress for those who watch."""
        due = [path for path, moment in self.waits.timers.items() if moment <= time.time()]
        if due and not self.control.is_halted:
            self.control.nudge()
        limit = self.document.limits.max_seconds
        if limit and self._busy_s() > limit and not (self.control.ending or self.journal.get(UNDOING)):
            message = Text(
                f"The run has worked for longer than its limit of {limit:g} s. Resume it, or raise limits.max_seconds.",
                f"运行时间超过了 {limit:g} 秒的上限。可以继续运行，或调高 limits.max_seconds。",
            )
            self.control.end("failed", [error_json("LIMIT_EXCEEDED", None, message)])
        started = time.monotonic()
        if started > self._publish_at and self.journal.has_news:
            report, self.journal.has_news = self._report(), False
            # A large report is published less often, so that it never takes more than a twentieth of the time.
            self._publish_at = started + max(_PUBLISH_EVERY_S, 20 * (time.monotonic() - started))
            await self.journal.commit(report=report)
