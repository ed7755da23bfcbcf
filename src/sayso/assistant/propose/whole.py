"""A capable model's proposal, written whole, with read-only tools."""

import copy
from collections.abc import Sequence

from sayso import models
from sayso.assistant.gaps import Gap
from sayso.assistant.inspect import cells
from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.samples import Sample, links
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import Proposal
from sayso.assistant.prompts import prompt
from sayso.assistant.propose.tools import Rehearse, Tools
from sayso.assistant.propose.written import Written, proposal_of
from sayso.drivers.tables import stored
from sayso.flow.editing import nodes_of
from sayso.models.failures import BadReplyError
from sayso.models.reading import one_object
from sayso.text import Text

_USUAL_TYPES = ("table_query", "http_request", "foreach", "condition", "excel_write")
# So small a table is shown whole, which saves a round of tools.
_CELLS_SHOWN = 400
_ROWS_SHOWN = 4
_UNREADABLE_REPLIES = 2
_FAULTS = (
    "Code tried that and compared it with the request:\n{}\nGive the "
    "whole JSON again, mended. If there are only doubts "
    'and the proposal does meet the request, reply {{"stands": "one sentence for the person on how it does"}}.'
)


class Whole:
    def __init__(self, job: Job, rehearse: Rehearse) -> None:
        self.job, self.tools = job, Tools(job, rehearse)
        self.messages = _opening(job)
        self._last: Proposal | None = None
        # What the model said, if it took the message for no job.
        self.reply = ""

    async def propose(self, gaps: Sequence[Gap]) -> Proposal | None:
        if gaps:
            faults = "\n".join(f"- {'Doubt' if gap.is_doubt else 'Fault'}: {gap.for_a_model}" for gap in gaps)
            self.messages.append(models.Message("user", _FAULTS.format(faults)))
        for tries_left in range(_UNREADABLE_REPLIES, -1, -1):
            text = await self._text()
            try:
                return self._read(Written.model_validate(one_object(text, list(Written.model_fields))))
            except (ValueError, KeyError) as error:
                fault = f"there is no node {error}" if isinstance(error, KeyError) else str(error)[:600]
                if not tries_left:
                    raise BadReplyError(self.job.context.model.name, fault, text) from None
                self.messages.append(
                    models.Message("user", f"That cannot be used: {fault}. Answer again, with JSON only.")
                )
        return None

    def _read(self, written: Written) -> Proposal | None:
        if written.stands and self._last and not (written.steps or written.operations):
            self._last.stands = True
            self._last.assumptions.append(Text.plain(written.stands))
        elif written.steps or written.operations or written.questions:
            self._last = proposal_of(self.job, written)
        else:
            self.reply, self._last = written.reply, None
        return copy.deepcopy(self._last)

    async def _text(self) -> str:
        context = self.job.context
        for rounds_left in range(context.budget.tool_rounds, -1, -1):
            if not rounds_left:
                self.messages.append(models.Message("user", "Use no more tools. Give the JSON now."))
            reply = await context.reply(self.messages, self.tools.specs)
            if not (reply.tool_calls and rounds_left):
                break
            context.hooks.activity(Text("Looking closer", "正在进一步查看"))
            self.messages += [reply.as_message(), *[await self.tools.answer(call) for call in reply.tool_calls]]
        self.messages.append(models.Message("assistant", reply.text or "…"))
        return reply.text


def _opening(job: Job) -> list[models.Message]:
    inventory, request, before = job.context.inventory, job.request, job.before
    types = [{"type": name} for name in ("table_query",) if request.is_question] or [
        *({"type": name} for name in (*_USUAL_TYPES, *inventory.node_types(request.text, 4))),
        *nodes_of(before or {}),
    ]
    schedule = f"\nThe schedule was read as {compact(request.schedule.props)}." if request.schedule else ""
    workflow = compact({key: before.get(key) for key in ("nodes", "edges")}) if before else ""
    return prompt(
        "plan",
        summaries=inventory.summaries(request.text),
        references=inventory.references(types),
        listing=inventory.listing(request.text),
        example="(none)" if before or request.is_question else inventory.example(request.text),
        attached=_attached(job),
        task=f"Give operations that change this workflow:\n{workflow}\n\nChange" if before else "Request",
        request=request.text + schedule,
    )


def _attached(job: Job) -> str:
    context, lines = job.context, []
    for source in context.sources:
        lines.append(f"input.{source.input} is the file {compact(source.file.name)}.")
        lines += [f"  It has these blanks to fill (name.* takes rows): {compact(source.blanks)}"] * bool(source.blanks)
        lines += [_table(sheet.sample, context.budget.examples, is_read=job.before is None) for sheet in source.sheets]
    lines += [
        f"{one.name}.{mine} refers to {other.name}.{theirs}" for one, mine, other, theirs in links(context.samples)
    ]
    return "\n".join([*lines, cells.hints(job.mentions.cells, context.samples, [])]).strip() or "(nothing)"


def _table(sample: Sample, examples: int, *, is_read: bool) -> str:
    assert sample.table
    count, width = sample.table.count, len(sample.columns)
    rows = stored.rows(sample.table, limit=count if count * width <= _CELLS_SHOWN else _ROWS_SHOWN)
    lines = [f"The step {sample.name} reads its {count} rows." if is_read else f"It has {count} rows."]
    for column in sample.columns.values():
        shown = column.values[:examples] if len(rows) < count else []
        more = f", of {column.distinct} different" if len(shown) < column.distinct else ""
        lines.append(
            f"  {compact(column.name)} {column.type}, {column.empty} empty"
            + f": {compact(shown)[:300]}{more}" * bool(shown)
        )
    lines.append("  All rows:" if len(rows) == count else "  First rows:")
    return "\n".join([*lines, *(f"  {compact(list(row.values()))[:600]}" for row in rows)])
