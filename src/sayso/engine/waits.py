"""A leg's waits: for a time, for a person, and for something that another run holds."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sayso.engine.signals import Parked
from sayso.flow.questions import Answer, Question
from sayso.flow.values import digest, to_json
from sayso.store import questions
from sayso.store.questions import Asked

if TYPE_CHECKING:
    from sayso.engine.leg import Leg

# A longer wait parks the run, which then costs nothing until its time.
LONGEST_WAIT_IN_LEG_S = 30
ROWS_IN_QUESTION = 20
_POLL_S = 0.1


class Waits:
    def __init__(self, leg: "Leg", asked: list[Asked]) -> None:
        self._leg = leg
        self.asked = {each.id: each for each in asked}
        # By step path, what the steps that are parked now wait for.
        self.open: dict[str, Asked] = {}
        self.timers: dict[str, float] = {}

    def forget(self, path: str) -> None:
        self.open.pop(path, None)
        self.timers.pop(path, None)

    def has_doubt(self, prefix: str) -> bool:
        return any(
            path.startswith(prefix) and each.question.kind == "unknown_outcome" for path, each in self.open.items()
        )

    async def until(self, moment: float, path: str) -> None:
        leg = self._leg
        while (left := moment - time.time()) > 0:
            if leg.is_halted:
                raise Parked
            if left > LONGEST_WAIT_IN_LEG_S:
                self.timers[path] = moment
                raise Parked
            await asyncio.wait([leg.nudged], timeout=left)

    async def poll(self, is_over: Callable[[], bool], path: str) -> None:
        gives_way_at = time.time() + LONGEST_WAIT_IN_LEG_S
        while not await asyncio.to_thread(is_over):
            if time.time() > gives_way_at:
                # Frees this leg's place, which the run that is waited for may need.
                self.timers[path] = time.time() + 1
                raise Parked
            await self.until(time.time() + _POLL_S, path)

    def _id(self, question: Question, binding: tuple[Any, ...]) -> str:
        return "q" + digest(self._leg.run.id, question.kind, binding)[:15]

    def answer_to(self, question: Question, *binding: Any) -> Answer | None:
        asked = self.asked.get(self._id(question, binding))
        return asked.answer if asked else None

    async def ask(self, path: str, node: str, question: Question, *binding: Any) -> Answer:
        """An answer holds for whatever `binding` identifies, and for nothing else."""
        leg, now = self._leg, time.time()
        if question.kind == "approval" and leg.run.terms.approvals != "ask":
            return Answer(choice=leg.run.terms.approvals, by="rehearsal", at=now)
        id = self._id(question, binding)
        asked = self.asked.get(id)
        if asked and asked.is_open and asked.expires_at and asked.expires_at <= now:
            await asyncio.to_thread(questions.settle, leg.store, asked, Answer(choice="timeout", by=None, at=now))
            await leg.refresh()
            asked = self.asked[id]
        if asked and asked.answer:
            return asked.answer
        if asked is None or not asked.is_open:
            shown = question.model_copy(update={"details": to_json(question.details, leg.tables, ROWS_IN_QUESTION)})
            expires_at = now + question.timeout_s if question.timeout_s else None
            new = asked = self.asked[id] = Asked(id, leg.run.id, path, node, shown, True, None, now, expires_at)
            await leg.journal.commit(lambda db: questions.put(leg.store, db, new))
        self.open[path] = asked
        if asked.expires_at:
            self.timers[path] = asked.expires_at
        raise Parked
