"""A new job. It is done at once only if it changes nothing outside, is not meant to be kept, and raises no question."""

import copy
import re

from sayso.assistant.conversation import drafts, plans, results, running
from sayso.assistant.conversation.state import Attachment, Done, Offer, Pending
from sayso.assistant.conversation.turn import Turn, stale
from sayso.assistant.effects import is_outward
from sayso.assistant.inspect.context import Context
from sayso.assistant.inspect.job import inspect_job
from sayso.assistant.judging import Outcome
from sayso.assistant.pipeline import work_out
from sayso.assistant.readback.lines import PlanStep
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import has, nearest, terms
from sayso.flow.editing import fields_of, nodes_of
from sayso.flow.inputs import input_fields
from sayso.service import workflows
from sayso.text import Text

MAKE_IT_A_WORKFLOW = Text("Make that a workflow", "把它做成工作流")

_WAITS_OR_ACTS = ("trigger_", "approval", "ask", "desktop_", "android_")
_ALIKE = 0.6


async def begin(turn: Turn, request: str, *, offers: bool = True) -> None:
    conversation = turn.conversation
    conversation.pending = None
    is_fresh = bool(conversation.messages and conversation.messages[-1].attachments) or not offers
    is_about_a_file = is_fresh or not has(r"https?://", request) or has(r"file|table|sheet|rows?|文件|表", request)
    attachments = conversation.attachments if is_about_a_file else []
    async with turn.context(attachments) as context:
        said = inspect_job(context, request, None).request
        is_kept = said.is_to_be_kept or not offers or has(r"\bworkflow\b|工作流", request)
        if offers and (is_kept or said.addresses) and _offer(turn, context, request):
            return
        await _carry_out(turn, context, request, attachments, [], is_kept=is_kept)


async def go_on(turn: Turn, job: Done, text: str) -> None:
    """An answer to the question about a one-off job, or more words for the last one. With none, it is done again."""
    pending, turn.conversation.pending = turn.conversation.pending, None
    request = plans.with_answer(turn, job.request, text, pending.term if pending else None)
    answered = [*pending.answered, *(pending.questions[:1] if text else ())] if pending else []
    async with turn.context(job.attachments) as context:
        is_kept = inspect_job(context, request, None).request.is_to_be_kept
        await _carry_out(turn, context, request, job.attachments, answered, is_kept=is_kept)
    plans.offer_to_remember(turn)


async def _carry_out(
    turn: Turn, context: Context, request: str, attachments: list[Attachment], answered: list[str], *, is_kept: bool
) -> None:
    outcome = await work_out(context, request, None, answered)
    if not outcome.steps:
        return turn.say(*outcome.questions)
    if is_kept or not _is_harmless(outcome):
        return plans.propose(turn, outcome, request, attachments, answered=answered)
    assumptions = list(map(str, outcome.assumptions))
    job = Done(
        request=request, document=outcome.document, attachments=attachments, ties=outcome.ties, assumptions=assumptions
    )
    if not (questions := outcome.questions):
        return await _do_once(turn, job, outcome.steps)
    is_doubt = len(questions) == sum(gap.is_doubt for gap in outcome.gaps)
    turn.conversation.pending = Pending(
        **dict(job),
        steps=outcome.steps,
        questions=list(map(str, questions)),
        is_doubt=is_doubt,
        answered=answered,
        term=next((gap.term for gap in outcome.gaps[:1]), None),
    )
    as_shown = Text("Answer, or say yes to go ahead as shown below.", "请回答；如果按下面的步骤做就可以，请说“是”。")
    return turn.say(*questions, as_shown if is_doubt else "", steps=outcome.steps if is_doubt else [])


def _is_harmless(outcome: Outcome) -> bool:
    """Whether it only reads, and needs no input but the attached files."""
    context, nodes = outcome.bench.context, list(nodes_of(outcome.document))
    asked = {field["name"] for field in fields_of(nodes)}
    acts = any(
        is_outward(context.space.catalog, {"type": node["type"], "props": node["props"]})
        or node["type"].startswith(_WAITS_OR_ACTS)
        for node in nodes
    )
    return not acts and asked <= {source.input for source in context.sources}


async def decide(turn: Turn, pending: Pending, *, agrees: bool, is_dropped: bool) -> None:
    if is_dropped:
        turn.conversation.pending = None
        return turn.say(Text("Dropped. Nothing was run.", "已放弃，没有运行任何内容。"))
    if not (agrees and pending.is_doubt):
        how = Text("Then tell me how it should be.", "那么请告诉我应该怎样。")
        return turn.say(how if pending.is_doubt else pending.questions[0])
    turn.conversation.pending = None
    return await _do_once(turn, Done.model_validate(pending.model_dump(include=set(Done.model_fields))), pending.steps)


async def _do_once(turn: Turn, job: Done, steps: list[PlanStep]) -> None:
    """Through the engine, with no workflow saved."""
    pinned = workflows.pin_unsaved(turn.space, job.document)
    wanted = {field.name for field in input_fields(pinned.document(turn.space))}
    given = {name: file for name, file in running.as_planned(turn.files(job.attachments)).items() if name in wanted}
    result = await running.start(turn, pinned, given)
    turn.conversation.done = job
    suggestions = (MAKE_IT_A_WORKFLOW,) if result.success else ()
    results.explain(turn, job.document, result, given, *job.assumptions, suggestions=suggestions, steps=steps)


async def keep(turn: Turn, change: str) -> None:
    """Plans from the very steps that were just run, with any change that is said along with it."""
    if (done := turn.conversation.done) is None:
        return turn.say(Text("Nothing has been done yet that I could keep.", "还没有做过可以保存的任务。"))
    async with turn.context(done.attachments, done.document) as context:
        unchanged = Outcome(Bench(context, copy.deepcopy(done.document)), [])
        outcome = await work_out(context, change, done.document) if change else unchanged
        outcome.ties = done.ties | outcome.ties
        outcome.assumptions[:0] = map(Text.plain, done.assumptions)
        return plans.propose(turn, outcome, f"{done.request}\n{change}".strip(), done.attachments)


def _offer(turn: Turn, context: Context, request: str) -> bool:
    if not (name := _saved_that_fits(context, request)):
        return False
    description = context.inventory.known("workflow")[name].get("description") or ""
    turn.conversation.offer = Offer(workflow=name, description=description, request=request)
    lead = Text(
        f'The saved workflow "{name}" may already do this. Use it, or plan a new one?',
        f"已保存的工作流“{name}”可能正合适。用它，还是新建一个？",
    )
    turn.say(lead, shows_offer=True, suggestions=(Text("Use it", "用它"), Text("Plan a new one", "新建一个")))
    return True


def _saved_that_fits(context: Context, request: str) -> str | None:
    """One that was made for much the same words, and that the attached table could feed."""
    saved = context.inventory.known("workflow")
    about, wanted = {name: each.get("description") or name for name, each in saved.items()}, terms(request)
    for name in nearest(request, about, 3):
        theirs = terms(re.split(r"[.。;；]\s", about[name])[0]) | terms(about[name]) & wanted
        reads = any(node["type"] in ("excel_read", "document_read") for node in nodes_of(saved[name]))
        takes_it = not context.sources or (reads and Bench(context, saved[name]).check().valid)
        if len(wanted & theirs) >= _ALIKE * len(wanted | theirs) and takes_it:
            return name
    return None


async def answer_offer(turn: Turn, *, accepts: bool) -> None:
    conversation = turn.conversation
    if (offer := conversation.offer) is None:
        raise stale(Text("No workflow is on offer now.", "目前没有待选择的工作流。"))
    conversation.offer, earlier = None, conversation.draft
    if not accepts:
        return await begin(turn, offer.request, offers=False)
    draft = drafts.take_up(turn, offer.workflow)
    draft.attachments, draft.last_run = conversation.attachments, None
    words = Text(
        f'"{offer.workflow}" is ready. You can run it or change it.', f"“{offer.workflow}”已就绪，可以运行或修改。"
    )
    return turn.say(
        words, drafts.set_aside_note(conversation, earlier), shows_draft=True, suggestions=(drafts.REHEARSE, drafts.RUN)
    )
