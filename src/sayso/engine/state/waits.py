"""A leg's waits: for a time, for a person, and for something that another run holds."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from sayso.drivers.tables import StoredTables
from sayso.engine.journal import Journal
from sayso.engine.signals import Parked
from sayso.engine.state.control import Control
from sayso.flow.questions import Answer, Question
from sayso.flow.values import digest, files_in, to_json
from sayso.store import executors, questions, runs
from sayso.store.executors import Executor
from sayso.store.files import stored_path
from sayso.store.questions import Asked
from sayso.store.runs import Run

# A longer wait parks the run, which then costs nothing until its time.
LONGEST_WAIT_IN_LEG_S = 30
ROWS_IN_QUESTION = 20
_POLL_S = 0.1
_YIELD_EVERY_S = 0.005


class Waits:
    def __init__(self, executor: Executor, run: Run, journal: Journal, control: Control, asked: list[Asked]) -> None:
        self._executor = executor
        self._store = executor.store
        self._run = run
        self._journal = journal
        self._control = control
        self._yielded_at = time.monotonic()
        self.asked = {each.id: each for each in asked}
        # By step path, what the steps that are parked now wait for.
        self.open: dict[str, Asked] = {}
        self.timers: dict[str, float] = {}
        # By node, when a target that answered 429 may be called again.
        self.cool_downs: dict[str, float] = {}
        self.resources: set[str] = set()
        # By step path, the business key that the step has asked for in this leg.
        self.business_keys: dict[str, tuple[str, str]] = {}

    async def refresh(self) -> None:
        """Take in answers and commands."""
        current = await asyncio.to_thread(runs.get, self._store, self._run.id)
        asked = await asyncio.to_thread(questions.of_run, self._store, self._run.id)
        if current.signal < self._run.signal:
            return
        self.asked |= {each.id: each for each in asked}
        self._run.signal, self._run.status = current.signal, current.status
        self._control.is_leaving |= current.leg != self._run.leg
        self._control.nudge()

    async def yield_turn(self) -> None:
        """Pure steps never wait, so a long line of them has to make room for other runs and for commands."""
        if self._journal.is_full:
            await self._journal.commit()
        if time.monotonic() - self._yielded_at > _YIELD_EVERY_S:
            await asyncio.sleep(0)
            self._yielded_at = time.monotonic()

    async def hold(self, resource: str, path: str) -> None:
        if resource not in self.resources:
            await self.poll(lambda: executors.lease(self._store, resource, self._run.id, self._executor.id), path)
            self.forget(path)
            self.resources.add(resource)

    def forget(self, path: str) -> None:
        self.open.pop(path, None)
        self.timers.pop(path, None)

    def has_unknown_outcome(self, prefix: str) -> bool:
        return any(
            path.startswith(prefix) and each.question.kind == "unknown_outcome" for path, each in self.open.items()
        )

    async def until(self, moment: float, path: str) -> None:
        while (left := moment - time.time()) > 0:
            if self._control.is_halted:
                raise Parked
            # A run that only waits must not be blamed for the next crash as well.
            if left > (_POLL_S if self._run.crashes else LONGEST_WAIT_IN_LEG_S):
                self.timers[path] = moment
                raise Parked
            await asyncio.wait([self._control.nudged], timeout=left)

    async def poll(self, is_over: Callable[[], bool], path: str) -> None:
        gives_way_at = time.time() + LONGEST_WAIT_IN_LEG_S
        while not await asyncio.to_thread(is_over):
            if time.time() > gives_way_at:
                # Frees this leg's place, which the run that is waited for may need.
                self.timers[path] = time.time() + 1
                raise Parked
            await self.until(time.time() + _POLL_S, path)

    def _id(self, question: Question, binding: tuple[Any, ...]) -> str:
        return "q" + digest(self._run.id, question.kind, binding)[:15]

    def answer_to(self, question: Question, *binding: Any) -> Answer | None:
        asked = self.asked.get(self._id(question, binding))
        return asked.answer if asked else None

    async def ask(
        self,
        path: str,
        node: str,
        question: Question,
        *binding: Any,
        amend: Callable[[Question], Question] | None = None,
    ) -> Answer:
        """An answer holds for whatever `binding` identifies, and for nothing else.

        `amend` adds what is slow to find out, and runs in a thread only when the question is first put.
        """
        now = time.time()
        if question.kind == "approval" and self._run.terms.approvals != "ask":
            return Answer(choice=self._run.terms.approvals, by="rehearsal", at=now)
        id = self._id(question, binding)
        if amend and id not in self.asked:
            question = await asyncio.to_thread(amend, question)
        asked = self.asked.get(id)
        if asked and asked.is_open and asked.expires_at and asked.expires_at <= now:
            await asyncio.to_thread(questions.settle, self._store, asked, Answer(choice="timeout", by=None, at=now))
            await self.refresh()
            asked = self.asked[id]
        if asked and asked.answer:
            return asked.answer
        if asked is None or not asked.is_open:
            details = to_json(question.details, StoredTables(), ROWS_IN_QUESTION)
            files = {stored_path(file.path, self._store.settings): file.name for file in files_in(question.details)}
            shown = question.model_copy(update={"details": details, "files": tuple(files.items())})
            expires_at = now + question.timeout_s if question.timeout_s else None
            new = asked = self.asked[id] = Asked(id, self._run.id, path, node, shown, True, None, now, expires_at)
            await self._journal.commit(lambda db: questions.put(self._store, db, new))
        self.open[path] = asked
        if asked.expires_at:
            self.timers[path] = asked.expires_at
        raise Parked
