"""Earlier prompts and answers, kept within a run or across runs."""

import asyncio
from dataclasses import dataclass

from pydantic import BaseModel

from sayso.flow.values import digest
from sayso.nodes.step import Step
from sayso.store.database import Store
from sayso.store.records import Records
from sayso.text import Text

MAX_EXCHANGES = 50


class Exchange(BaseModel):
    step: str
    prompt: str
    answer: str
    # It must not later be shown to a model in a cloud.
    local_only: bool = False


class Kept(BaseModel):
    owner: str = ""
    exchanges: list[Exchange] = []

    def plus(self, exchange: Exchange) -> "Kept":
        """A step that is done again after a crash replaces its own exchange."""
        others = [each for each in self.exchanges if each.step != exchange.step]
        return Kept(owner=self.owner, exchanges=[*others, exchange][-MAX_EXCHANGES:])


MEMORIES = Records("agent_memory", Kept, Text("memory", "记忆"))


@dataclass(frozen=True)
class Memory:
    step: Step
    scope: str
    # A saved agent's name, or WORKFLOW/NODE.
    owner: str
    key: str
    # A visitor or a sender, whose words no other may be shown.
    audience: str | None = None
    window: int = MAX_EXCHANGES

    @property
    def _name(self) -> str:
        return (
            f"agent-memory:{self.key}"
            if self.scope == "run"
            else digest(self.owner, self.key, *filter(None, [self.audience]))
        )

    def _of_run(self) -> Kept:
        return Kept.model_validate(self.step.recall(self._name) or {})

    async def read(self, characters: int, is_local: bool) -> list[Exchange]:
        """The latest exchanges that fit, oldest first."""
        if self.scope == "none":
            return []
        kept = (
            self._of_run()
            if self.scope == "run"
            else await asyncio.to_thread(MEMORIES.find, self.step.store, self._name)
        )
        latest = []
        for exchange in reversed(kept.exchanges[-self.window :] if kept else []):
            if exchange.step != self.step.idempotency_key and (is_local or not exchange.local_only):
                characters -= len(exchange.prompt) + len(exchange.answer)
                if characters < 0:
                    break
                latest.append(exchange)
        return latest[::-1]

    async def add(self, prompt: str, answer: str, local_only: bool) -> None:
        exchange = Exchange(step=self.step.idempotency_key, prompt=prompt, answer=answer, local_only=local_only)
        if self.scope == "run":
            self.step.keep(self._name, self._of_run().plus(exchange))
        elif self.scope == "agent" and not self.step.is_rehearsal:
            blank = Kept(owner=self.owner)
            await asyncio.to_thread(
                MEMORIES.change, self.step.store, self._name, lambda kept: (kept or blank).plus(exchange)
            )


def forget(store: Store, owner: str) -> int:
    """Gives the number of exchanges that were forgotten."""
    theirs = {name: kept for name, kept in MEMORIES.all(store).items() if kept.owner == owner}
    for name in theirs:
        MEMORIES.delete(store, name)
    return sum(len(kept.exchanges) for kept in theirs.values())
