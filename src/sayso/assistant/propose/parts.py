"""A small model's proposal, asked for part by part. After a fault, only the faulty part is asked for again."""

from collections.abc import Sequence
from typing import Any

from sayso import models
from sayso.assistant.gaps import Gap, Part
from sayso.assistant.ground import masks
from sayso.assistant.inspect import cells, cues
from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.samples import Sample, schema
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import Proposal, Step, assemble
from sayso.assistant.prompts import prompt, record, several
from sayso.assistant.propose import settings, sources
from sayso.assistant.propose.composing import compose
from sayso.assistant.propose.moves import ENDINGS, Move, choices, tidied
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import has
from sayso.flow.editing import Json

_MOST_MOVES = 14
_MOST_NAMES = 12
_FAULTS_AT_ONCE = 3


class ModelReader:
    """Keeps each question's dialogue, so that an answer is asked for once, and again only with its faults."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._dialogues: dict[str, tuple[list[models.Message], Any]] = {}
        self._faults: dict[Part | None, list[str]] = {}
        self._has_query_fault = False

    def hear(self, gaps: Sequence[Gap]) -> None:
        self._faults = {}
        for gap in gaps:
            self._faults.setdefault(gap.part, []).append(gap.for_a_model)
        self._has_query_fault |= "query" in self._faults

    async def ask(self, part: Part, messages: list[models.Message], form: Json | None = None) -> Any:
        context, question = self.job.context, messages[-1].content
        if question in self._dialogues:
            messages, answer = self._dialogues[question]
            if not (faults := self._faults.get(part)):
                return answer
            again = " ".join([*faults[:_FAULTS_AT_ONCE], "Write it again, mended."])
            messages = [
                *messages,
                models.Message("assistant", compact(answer) if form else answer),
                models.Message("user", again),
            ]
        answer = await context.fill(messages, form) if form else (await context.reply(messages)).text
        self._dialogues[question] = messages, answer
        return answer

    async def moves(self, offered: list[Move], words: str) -> list[Move]:
        if all(move.kind in ENDINGS for move in offered):
            return offered
        by_label = {str(move): move for move in offered}
        messages = prompt("steps", choices=compact(list(by_label)), request=words)
        most = min(_MOST_MOVES, 2 * len(offered))
        answer = await self.ask("steps", messages, record(steps=several({"enum": list(by_label)}, most)))
        return tidied(self.job, [by_label[label] for label in answer["steps"]])

    async def query(self, samples: Sequence[Sample], words: str, *, is_needed: bool) -> str | None:
        if not (is_needed or self._has_query_fault):
            return None
        job = self.job
        hints = masks.HINT * has(cues.MASK, words)
        if not any(sample.table for sample in samples):
            messages = prompt("unseen", tables=", ".join(each.name for each in samples), hints=hints, request=words)
            return str(await self.ask("query", messages))
        is_attached = [each.name for each in samples] == [each.name for each in job.mentions.samples]
        mentions = job.mentions if is_attached else Mentions(job.request, samples)
        # A word that is also a column's name seldom means the cell.
        found = [each for each in mentions.cells if all(each.span != column.span for column in mentions.columns)]
        found = [each for each in found if each not in (*mentions.counted_too, *mentions.denied)]
        hints = cells.hints(found, samples, mentions.left_out) + hints
        # The examples for a question show joins and look-ups, and those for a job exceptions and rates.
        is_question = len(samples) > 1 or (job.request.is_question and not has(r"[a-z]{3}\. |。.", words))
        tables = schema(samples, job.context.budget.examples)
        messages = prompt("question" if is_question else "job", schema=tables, hints=hints, request=words)
        return str(await self.ask("query", messages))

    async def test(self, fields: Sequence[str], words: str) -> str:
        messages = prompt(
            "test", fields=", ".join(fields) or "unknown", request=self.job.request.for_a_model, words=words
        )
        return str(await self.ask("query", messages))

    async def names(self, of: str, words: str) -> list[str]:
        form = record(names=several({"type": "string", "maxLength": 40}, _MOST_NAMES))
        return list(dict.fromkeys((await self.ask("query", prompt("names", of=of, request=words), form))["names"]))

    async def settings(self, step: Step, earlier: list[Step], words: str) -> None:
        steps = [Step(each.id, each.type, each.props) for each in (*earlier, step) if each.id and not each.body]
        document = assemble(sources.file_fields(self.job, steps), steps, sources.ids_for(self.job))
        step.props = await settings.filled(Bench(self.job.context, document), step.id, words)


class Parts:
    def __init__(self, job: Job) -> None:
        self.job, self.reader = job, ModelReader(job)

    async def propose(self, gaps: Sequence[Gap]) -> Proposal | None:
        job, offered = self.job, choices(self.job)
        if not job.context.samples and all(move.kind in ENDINGS for move in offered):
            return None
        self.reader.hear(gaps)
        return await compose(job, await self.reader.moves(offered, job.request.for_a_model), self.reader)
