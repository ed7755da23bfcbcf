"""The main role: hears a message and decides whose it is.

Confirming, accepting, saving and running are recognised by code, in the person's own typed words. A model is asked only
whether a message is a new job or a change to the work in hand.
"""

import re

from sayso.assistant.conversation import diagnosis, drafts, jobs, patches, plans, running
from sayso.assistant.conversation.commands import Command, command_in, rest_after_keeping, values_in
from sayso.assistant.conversation.state import Attachment, Done, Draft, Pending, Plan
from sayso.assistant.conversation.turn import Turn
from sayso.assistant.inspect.job import inspect_job
from sayso.assistant.prompts import prompt, record
from sayso.assistant.propose import changes, exact, overview
from sayso.assistant.words import has
from sayso.flow.editing import Json
from sayso.service.settings import glossary
from sayso.text import Text

_STARTS_ANOTHER = r"\b(?:new|another|separate|second) (?:workflow|job)\b|(?:新|另一?个)的?(?:工作流|任务)"
_HELP = Text(
    "Tell me a job, and attach a file if it has one. I can do it once, or plan a workflow for you to confirm.",
    "告诉我要做什么，有文件的话请一并附上。我可以只做一次，也可以制定工作流方案请你确认。",
)
_AGREES = ("yes", "go ahead", "confirm")
_DECLINES = ("no", "decline")


async def respond(turn: Turn, text: str, attachments: list[Attachment], on_canvas: Json | None) -> None:
    conversation = turn.conversation
    wanted_run, conversation.wanted_run = conversation.wanted_run, None
    asked, conversation.unsettled = conversation.unsettled, None
    if (command := command_in(text)) and await _obey(turn, command, attachments, on_canvas):
        return None
    if wanted_run and ("=" in text or (attachments and not text)):
        return await running.run_held(turn, attachments, values_in(text), rehearse=wanted_run == "rehearse")
    if on_canvas and on_canvas.get("nodes"):
        return await patches.edit(turn, text, on_canvas, asked, is_on_canvas=True)
    if conversation.done and (rest := rest_after_keeping(text)):
        return await jobs.keep(turn, rest)
    plan = conversation.open_plan
    if plan and attachments and not has(_STARTS_ANOTHER, text):
        return await plans.revise(turn, plan, text, attachments)
    if not text:
        return await _look_at(turn, attachments)
    work = conversation.in_hand
    if attachments or work is None or not await _goes_on(turn, work, text, is_asked=bool(asked)):
        return await jobs.begin(turn, text)
    if isinstance(work, Done):
        return await jobs.go_on(turn, work, text)
    if isinstance(work, Plan):
        return await plans.revise(turn, work, text, [])
    return await patches.edit(turn, text, work.document, asked, is_on_canvas=False)


async def _look_at(turn: Turn, attachments: list[Attachment]) -> None:
    if draft := turn.conversation.draft:
        draft.attachments, draft.last_run = attachments, None
    if isinstance(job := turn.conversation.in_hand, Done):
        job.attachments = attachments
    async with turn.context(attachments) as context:
        turn.say(*(source.in_words() for source in context.sources), Text("What shall I do with it?", "要用它做什么？"))


async def _goes_on(turn: Turn, work: Done | Plan | Draft, text: str, *, is_asked: bool) -> bool:
    """Whether the message answers or changes the work in hand."""
    if has(_STARTS_ANOTHER, text):
        return False
    document = work.skeleton if isinstance(work, Plan) else work.document
    goal = work.goal if isinstance(work, Plan) else work.request if isinstance(work, Done) else ""
    is_asked |= isinstance(work, Pending | Plan) and bool(work.questions)
    async with turn.context(work.attachments, document) as context:
        as_new = inspect_job(context, text, None)
        if as_new.request.remarks or overview.is_asked_for(as_new):
            return False
        if await changes.exactly(inspect_job(context, text, document)):
            return True
        reading, is_question = exact.read(as_new), as_new.request.is_question
        if reading and reading.shown != "*":
            return False
        if is_asked and not is_question:
            return True
        if not context.has_model:
            return not (reading or is_question)
        if is_question and not context.budget.tool_rounds:
            return False
        messages = prompt("talk", work=goal or document.get("description") or document.get("name"), message=text)
        return bool((await context.fill(messages, record(kind={"enum": ["new job", "change"]})))["kind"] == "change")


async def _obey(turn: Turn, command: Command, attachments: list[Attachment], on_canvas: Json | None) -> bool:
    """False if the words turn out to be no command here."""
    conversation, kind = turn.conversation, command.kind
    if kind in ("run named", "back to"):
        return await _take_named(turn, command, attachments)
    if kind == "run" and not command.given and isinstance(job := conversation.in_hand, Done):
        job.attachments = attachments or job.attachments
        await jobs.go_on(turn, job, "")
    elif kind in ("run", "rehearse"):
        await running.run_held(turn, attachments, _values(turn, command), rehearse=kind == "rehearse")
    elif kind == "undo":
        patches.undo_latest(turn, on_canvas)
    elif kind == "save" and not conversation.open_plan:
        drafts.save(turn)
    elif kind == "remember" and (term := conversation.new_term):
        glossary.save(turn.space, term.term, term.meaning)
        conversation.new_term = None
        turn.say(
            Text(f'"{term.term}" is in the glossary, under Settings.', f"已把“{term.term}”加入术语表，可在设置中查看。")
        )
    elif kind == "continue" and conversation.draft and conversation.draft.last_run:
        await running.continue_failed(turn, conversation.draft)
    elif kind == "diagnose" and conversation.last_run:
        await diagnosis.diagnose(turn, conversation.last_run)
    elif kind == "keep":
        await jobs.keep(turn, "")
    elif attachments and kind in _AGREES:
        return False
    elif not await _decide(turn, command, on_canvas):
        unsettled = Text(
            'That settles nothing. Answer the question, or say "confirm".', "这不能确定任何事。请回答问题，或说“确认”。"
        )
        turn.say(unsettled if conversation.open_plan and kind != "help" else _HELP)
    return True


async def _decide(turn: Turn, command: Command, on_canvas: Json | None) -> bool:
    """A bare yes counts only for what the last reply put before the person."""
    conversation, kind = turn.conversation, command.kind
    plan, patch = conversation.open_plan, conversation.open_patch
    last = next((message for message in reversed(conversation.messages) if message.role == "assistant"), None)
    if conversation.pending and kind in (*_AGREES, *_DECLINES):
        await jobs.decide(turn, conversation.pending, agrees=kind in _AGREES, is_dropped=kind == "decline")
    elif patch and (kind == "accept" or (kind in _AGREES and last and last.patch)):
        patches.accept(turn, patch.number, on_canvas)
    elif patch and kind in _DECLINES:
        patches.reject(turn, patch.number)
    elif conversation.offer and kind in (*_AGREES, *_DECLINES, "use it", "new one"):
        await jobs.answer_offer(turn, accepts=kind in (*_AGREES, "use it"))
    elif conversation.plans and (
        kind == "confirm" or (plan and kind in _AGREES and not plan.questions and last and last.plan)
    ):
        await plans.confirm(turn, int(command.given.get("version", conversation.plans[-1].version)))
    elif plan and plan.asked and kind in _AGREES:
        plans.agree(turn, plan)
    elif plan and (kind == "decline" or (kind == "no" and not plan.questions)):
        plans.reject(turn, plan.version)
    else:
        return False
    return True


def _values(turn: Turn, command: Command) -> Json:
    draft, text = turn.conversation.draft, command.given.get("text")
    if not (draft and text):
        return values_in(command.given.get("values", ""))
    typed = [field.name for field in running.fields_of(draft) if field.type != "file"]
    is_the_value = len(typed) == 1 and not re.search(rf"\b{typed[0]} *=", text)
    return {typed[0]: text} if is_the_value else values_in(text)


async def _take_named(turn: Turn, command: Command, attachments: list[Attachment]) -> bool:
    conversation, name = turn.conversation, command.given["name"]
    # Drafts may share a name, and to go back is to leave the one in hand.
    earlier, nearest = conversation.draft, conversation.set_aside if command.kind == "back to" else []
    if held := next(
        (each for each in (*nearest, *conversation.drafts) if not each.version and each.name == name), None
    ):
        drafts.take_in_hand(turn, held)
    elif name not in turn.space.known("workflow"):
        return False
    elif not (conversation.open_plan and command.kind == "run named"):
        drafts.take_up(turn, name)
    if note := drafts.set_aside_note(conversation, earlier):
        turn.say(note)
    if command.kind == "back to" and conversation.open_plan:
        waiting = Text(
            f'A plan is still open. Say "confirm" or "cancel" first, and then "back to {name}".',
            f"还有一个方案没有确定。请先说“确认”或“取消”，再说“回到 {name}”。",
        )
        turn.say(waiting)
    elif command.kind == "back to":
        turn.say(Text(f'"{name}" is in hand again.', f"已回到“{name}”。"), shows_draft=True)
    else:
        await running.run_held(turn, attachments, _values(turn, command), rehearse=False)
    return True
