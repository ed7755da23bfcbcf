"""From words to a judged proposal, the same way for every model, and for one-off jobs, plans and changes alike."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Protocol

from sayso import models
from sayso.assistant.gaps import Gap
from sayso.assistant.inspect.context import Context
from sayso.assistant.inspect.job import Job, inspect_job
from sayso.assistant.judging import Outcome, judge, rehearsal
from sayso.assistant.outline import Proposal
from sayso.assistant.propose import changes, exact, overview
from sayso.assistant.propose.parts import Parts
from sayso.assistant.propose.whole import Whole
from sayso.assistant.trial.bench import Bench
from sayso.errors import StepError
from sayso.flow.editing import Json
from sayso.text import Text

NO_JOB = Text(
    "I could not find a job in that. Say what to do, and attach the file or give the address that it is about.",
    "没能从中看出要做什么。请说明要做的事，并附上相关文件或给出网址。",
)
NO_CHANGE = Text(
    "I could not tell what to change. Name the step and its new value, or make the change on the canvas.",
    "没能理解要改什么。请说明是哪个步骤、改成什么，或直接在画布上修改。",
)
_NO_FILE = Text("Attach the file, and say that again.", "请先附上文件，再说一次。")


class Proposer(Protocol):
    async def propose(self, gaps: Sequence[Gap]) -> Proposal | None:
        """The first proposal, or the next after these gaps in the last."""


async def work_out(context: Context, said: str, before: Json | None = None, answered: Collection[str] = ()) -> Outcome:
    """`before` is the workflow that the words change. `answered` are the doubts that the person has replied to."""
    context.hooks.activity(
        Text("Planning", "正在制定方案") if before is None else Text("Working out the change", "正在确定改动")
    )
    job = inspect_job(context, said, before)
    if before is None and not context.sources and overview.is_asked_for(job):
        return _nothing(job, _NO_FILE)
    proposal = await changes.exactly(job) if before is not None else overview.propose(job) or await exact.propose(job)
    if proposal and (not (outcome := _judged(job, proposal, answered)).gaps or not context.has_model):
        return outcome
    outcome = await _by_model(job, answered)
    if any(gap.part for gap in outcome.gaps) and context.hand_to_stronger():
        return min(await _by_model(job, answered), outcome, key=_shortfall)
    return outcome


async def repair(context: Context, before: Json, error: str) -> Json:
    """The document with a capable model's change for a failed run, or as it was.

    The error may quote a page or a reply, so it is not among the person's words, and can ground no address.
    """
    if not context.budget.tool_rounds:
        return before
    job = inspect_job(context, "", before)
    proposer = Whole(job, partial(rehearsal, job))
    proposer.messages.append(models.Message("user", f"Mend this, if a change can. {error}"))
    if (proposal := await proposer.propose([])) is None:
        return before
    outcome = judge(job, proposal)
    return outcome.document if all(gap.is_doubt for gap in outcome.gaps) else before


async def _by_model(job: Job, answered: Collection[str]) -> Outcome:
    context = job.context
    if context.has_model:
        await context.model.first()
    budget = context.budget
    in_parts: Proposer = Parts(job) if job.before is None else changes.Changes(job)
    proposer = Whole(job, partial(rehearsal, job)) if budget.tool_rounds else in_parts
    outcomes: list[Outcome] = []
    gaps: list[Gap] = []
    for _ in range(1 + budget.corrections):
        try:
            proposal = await proposer.propose(gaps)
        except StepError as error:
            if not outcomes or error.code not in ("BAD_REPLY", "REPLY_CUT"):
                raise
            outcomes[-1].gaps.append(Gap(error.message, part=None))
            return outcomes[-1]
        if proposal is None:
            break
        settled = {str(gap.text) for gap in gaps} if proposal.stands and budget.settles_doubts else set()
        outcome = _judged(job, proposal, {*answered, *settled})
        gaps = [gap for gap in outcome.gaps if gap.part or (gap.is_doubt and budget.settles_doubts)]
        # Asking afresh after this gave more wrong answers than right ones.
        is_repeated = any(each.gaps == outcome.gaps for each in outcomes)
        outcomes.append(outcome)
        if not gaps or is_repeated:
            break
        context.hooks.activity(Text("Checking it against the request", "正在对照需求核对"))
    if not outcomes:
        said = Text.plain(proposer.reply) if isinstance(proposer, Whole) and proposer.reply else None
        return _nothing(job, said or (NO_JOB if job.before is None else NO_CHANGE))
    best = min(reversed(outcomes), key=_shortfall)
    # A correction that closed no gap has only strayed further from the request.
    return next(each for each in outcomes if each.gaps == best.gaps)


def _judged(job: Job, proposal: Proposal, answered: Collection[str]) -> Outcome:
    if proposal.document == job.before and not proposal.questions:
        return _nothing(job, NO_CHANGE)
    outcome = judge(job, proposal)
    outcome.gaps = [gap for gap in outcome.gaps if not (gap.is_doubt and str(gap.text) in answered)]
    return outcome


def _nothing(job: Job, reason: Text) -> Outcome:
    return Outcome(Bench(job.context, job.before or {"nodes": []}), [Gap(reason, part="steps")])


def _shortfall(outcome: Outcome) -> tuple[int, int]:
    return sum(not gap.is_doubt for gap in outcome.gaps), len(outcome.gaps)
