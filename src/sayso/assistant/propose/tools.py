"""What a capable model may do while it plans. None of it changes anything."""

import json
from collections.abc import Awaitable, Callable

from sayso import models
from sayso.assistant.ground.queries import ground_query
from sayso.assistant.inspect.addresses import page_after, visit
from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import Proposal
from sayso.assistant.prompts import record
from sayso.assistant.propose.written import Written, proposal_of
from sayso.assistant.trial.bench import Bench
from sayso.drivers.tables import stored
from sayso.flow.editing import Json

# Gives what a proposal would do to the samples, and its faults.
Rehearse = Callable[[Proposal], str]

_TEXT: Json = {"type": "string"}
_ROWS_SHOWN = 30
_LONGEST_RESULT = 6000
_ELEMENTS_SHOWN = 80


class Tools:
    def __init__(self, job: Job, rehearse: Rehearse) -> None:
        self.job, self._rehearse = job, rehearse
        context = job.context
        may_visit = context.may_visit and bool(job.request.addresses)
        self._offered: dict[str, tuple[str, str, Callable[[str], Awaitable[str]]]] = {
            "catalog": ("words", "Search the node types, and get their props.", self._catalog),
            "rehearse": ("proposal", "Try a proposal, given as JSON text, on the samples. Nothing is sent.", self._try),
        }
        if context.samples:
            self._offered["query"] = ("sql", "Run a SELECT on the attached tables.", self._query)
        if may_visit:
            self._offered["fetch"] = ("url", "GET an address that the person named.", self._fetch)
            about = "The elements of the page after these browser steps, given as a JSON list of {type, props}."
            self._offered["page"] = ("steps", about, self._page)

    @property
    def specs(self) -> list[models.ToolSpec]:
        return [
            models.ToolSpec(name=name, description=about, parameters=record(**{argument: _TEXT}))
            for name, (argument, about, _) in self._offered.items()
        ]

    async def answer(self, call: models.ToolCall) -> models.Message:
        try:
            argument, _, use = self._offered[call.name]
            given = call.arguments[argument]
            result = await use(given if isinstance(given, str) else compact(given))
        except (KeyError, TypeError, ValueError) as fault:
            result = f"That call cannot be used: {fault}"
        cut = " … (cut)" * (len(result) > _LONGEST_RESULT)
        return models.Message("tool", result[:_LONGEST_RESULT] + cut, call=call)

    async def _catalog(self, words: str) -> str:
        inventory = self.job.context.inventory
        names = [words] if words in inventory.space.catalog else inventory.node_types(words, 4)
        return f"{inventory.references({'type': name} for name in names)}\n\n{inventory.listing(words)}"

    async def _try(self, proposal: str) -> str:
        return self._rehearse(proposal_of(self.job, Written.model_validate_json(proposal)))

    async def _query(self, sql: str) -> str:
        context = self.job.context
        bench, samples = Bench(context, {"nodes": []}), {each.name: each for each in context.samples}
        query = ground_query(bench, sql, samples, self.job.request.text, self.job.mentions, is_sent=True)
        if query.gaps:
            return " ".join(gap.for_a_model for gap in query.gaps)
        table = bench.query({name: table for name in query.tables if (table := samples[name].table)}, query.text)
        return f"{table.count} rows: {compact(stored.rows(table, limit=_ROWS_SHOWN))}"

    async def _fetch(self, url: str) -> str:
        context = self.job.context
        await visit(context, self.job.request, url)
        return compact(context.replies[url]) if url in context.replies else "It was not named, or did not answer."

    async def _page(self, steps: str) -> str:
        nodes, named = json.loads(steps), {each.url for each in self.job.request.addresses}
        if any(node["props"].get("url", next(iter(named))) not in named for node in nodes):
            return "Only an address that the person named can be opened."
        page = await page_after(self.job.context, [{"type": node["type"], "props": node["props"]} for node in nodes])
        if page is None:
            return "The page cannot be reached without an irreversible step."
        return "\n".join(compact(each.node("id")) for each in page.elements[:_ELEMENTS_SHOWN])
