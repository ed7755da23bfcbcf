"""The main role: hears a message and decides whose it is.

Confirming, accepting, saving and running are recognised by code, in the person's own typed words. A model is asked only
to choose among doing a job once, planning, changing and replying.
"""

import copy
import re

from sayso.assistant import diagnosis, editor, one_off, patches, planner, plans, running
from sayso.assistant.desk import Desk
from sayso.assistant.outline import Raw, Sketch
from sayso.assistant.reading.times import read_schedule
from sayso.assistant.reading.words import has, rx
from sayso.assistant.state import Attachment, Offer
from sayso.assistant.turn import Turn, stale
from sayso.assistant.whole import record
from sayso.text import Text

_END = r"(?:,? please)?[.!。！吧 ]*$"
_CONFIRMS = (
    r"^(?:(?:yes|ok|okay|好的?|可以)[,， ]*)?(?:(?:i )?confirm(?:ed)?(?: it| the plan"
    rf"| this)?(?: (?:version |v)?(\d+))?|确认(?:方案)?(?:第 ?(\d+) ?版)?){_END}"
)
_APPROVES = rf"^(?:(?:yes|ok|okay)[, ]*)?(?:go ahead|looks good|sounds good|build it|do it|没问题|就这样){_END}"
_ACCEPTS = rf"^(?:accept|apply)(?: it| the change)?{_END}|^(?:接受|应用){_END}"
_DECLINES = rf"^(?:n|no|nope|reject(?: it)?|cancel(?: it)?|never mind|forget it|不|不要|不用|拒绝|取消|算了){_END}"
_USES_OFFER = rf"^(?:use (?:it|that)(?: one)?|就?用它|就?用这个){_END}"
_WANTS_NEW = rf"^(?:(?:no, )?(?:make|plan|build) a new one|new|新建一个){_END}"
_UNDOES = rf"^(?:undo(?: it| that)?|撤销){_END}"
_SAVES = rf"^(?:save(?: it)?|保存){_END}"
_RUNS = (
    r"^(?:(?:ok|okay|yes|now|please|good|great|then|just|confirm|and|can you|could you)\b[,. ]*)*(?:run|execute"
    r"|start|try)(?: (?:it|this|that|the workflow|again)\b(?! (?:at|every|each|daily|weekly|on \w+days?\b))"
    r"|\W*$)|^(?:请|现在|那|好的?|确认并?|[,，]|用.{0,20}?)*(?:运行|执行|跑)(?:一下|一次|一遍|它"
    r"|这个.{0,8})?\W*(?:$|[:：])"
)
_REHEARSES = r"^(?:\w+[, ]+){0,2}(?:rehearse|(?:do a )?dry[- ]run)\b|^.{0,12}(?:演练|试运行)"
_ASKS_WHY = (
    r"^(?:why did (?:it|that|the run) fail|what went wrong|diagnose|(?:fix|mend|repair) it)\b|为什么.{0,4}失败"
    r"|哪里出错|^修复"
)
_KEEPS_IT = (
    r"\b(?:make|turn|save|keep) (?:that|this|it) (?:(?:as|into) )?an? (?:\w+ )?workflow|[做存变]成.{0,3}工作流"
    r"|保存为工作流"
)
_REUSES = (
    r"\b(?:workflow|automat\w+|reus\w+|regularly|whenever|from now on|(?:do not|don't) run"
    r"|(?:need|do|want) (?:this|it) (?:again|every|each))\b|工作流|自动|以后|定期|每[天周月次]都|[别要不]运行"
)
_GREETS = r"^(?:hi|hello|hey|help|thanks?(?: you)?|what can you do|你好|您好|帮助|谢谢|你能做什么)\W*$"
_ASKS = r"^(?:which|what|who|how (?:many|much)|analy[sz]e)\b|[?？]$|^分析|多少|哪"
_STARTS_ANOTHER = r"\b(?:new|another|separate|second) workflow\b|^new job|(?:新|另一?个)的?工作流"
_NAMES_A_FILE = (
    r"\b(?:this|these|the|attached) (?:\w+ )?(?:files?|(?:spread)?sheets?|data|table)\b"
    r"|这[个份张].{0,4}(?:文件|表|数据)"
)
_HELP = Text(
    "Tell me a job, and attach a file if it has one. I can do it once, or plan a workflow for you to confirm.",
    "告诉我要做什么，有文件的话请一并附上。我可以只做一次，也可以制定工作流方案请你确认。",
)
_HISTORY = 8


async def respond(turn: Turn, text: str, attachments: list[Attachment], on_canvas: Raw | None) -> None:
    if await _obey(turn, text, attachments, on_canvas):
        return None
    conversation = turn.conversation
    if on_canvas and on_canvas.get("nodes"):
        return await patches.edit(turn, text, on_canvas, is_on_canvas=True)
    if has(_GREETS, text):
        return turn.say(_HELP)
    if has(_KEEPS_IT, text) and conversation.done:
        return await _keep(turn, text)
    if rx(_KEEPS_IT).fullmatch(text.rstrip(".。")):
        return turn.say(Text("Nothing has been done yet that I could keep.", "还没有做过可以保存的任务。"), _HELP)
    plan, held = conversation.open_plan, patches.current(turn)
    if not text and not plan:
        async with turn.desk("", attachments) as desk:
            return turn.say(
                *(source.for_a_person() for source in desk.sources), Text("What shall I do with it?", "要用它做什么？")
            )
    need, reply = await _need(turn, text, attachments, has_work=bool(plan or held))
    if need == "reply":
        return turn.say(reply or _HELP)
    if need == "change" and plan:
        return await plans.revise(turn, plan, text, attachments)
    if need == "change" and held:
        return await patches.edit(turn, text, held, is_on_canvas=False)
    return await begin(turn, text, wants_plan=need == "plan")


async def _obey(turn: Turn, text: str, attachments: list[Attachment], on_canvas: Raw | None) -> bool:
    conversation = turn.conversation
    plan, patch = conversation.open_plan, conversation.open_patch
    # A bare yes counts only for what the last reply put before the person, and never while it could answer a question.
    last = next((message for message in reversed(conversation.messages) if message.role == "assistant"), None)
    agrees, confirms = has(f"{plans.AGREES}|{_APPROVES}", text), rx(_CONFIRMS).search(text)
    if patch and (has(_ACCEPTS, text) or ((agrees or confirms) and last and last.patch)):
        patches.accept(turn, patch.number, on_canvas)
    elif patch and has(_DECLINES, text):
        patches.reject(turn, patch.number)
    elif conversation.offer and (agrees or confirms or has(f"{_USES_OFFER}|{_DECLINES}|{_WANTS_NEW}", text)):
        await answer_offer(turn, accepts=bool(agrees or confirms) or has(_USES_OFFER, text))
    elif (
        not attachments
        and conversation.plans
        and (confirms or (plan and agrees and not plan.questions and last and last.plan))
    ):
        version = int(next(filter(None, confirms.groups() if confirms else ()), conversation.plans[-1].version))
        await plans.confirm(turn, version)
    elif plan and has(_DECLINES, text) and not (plan.questions and has(r"^(?:n|no|nope|不)\W*$", text)):
        reject(turn, plan.version)
    elif has(_UNDOES, text):
        accepted = [each.number for each in conversation.patches if each.status == "accepted"]
        if not accepted:
            raise stale(Text("There is no change to undo.", "没有可撤销的改动。"))
        patches.undo(turn, accepted[-1], on_canvas)
    elif has(_SAVES, text) and not plan:
        plans.save(turn)
    elif has(f"{_REHEARSES}|{_RUNS}", text) or _takes_up_named(turn, text):
        await running.run_held(turn, attachments, {}, rehearse=has(_REHEARSES, text), words=text)
    elif has(_ASKS_WHY, text) and conversation.last_run:
        await diagnosis.diagnose(turn, conversation.last_run)
    elif (agrees or confirms or has(_DECLINES, text)) and not (plan and plan.asked and agrees):
        turn.say(
            Text(
                'That settles nothing. Answer the plan\'s question, or say "confirm".',
                "这不能确定任何事。请回答方案中的问题，或说“确认”。",
            )
            if plan
            else _HELP
        )
    else:
        return False
    return True


def _takes_up_named(turn: Turn, text: str) -> bool:
    """ "Run NAME" makes that saved workflow the one in hand."""
    named = re.match(
        r"(?:(?:please|now) )?(?:run|运行) ?[\"“]?(.+?)[\"”]?(?: (?:on|with) .*|[.。]?)$", text, re.IGNORECASE
    )
    if not named or named[1] not in turn.space.known("workflow"):
        return False
    if not turn.conversation.open_plan:
        patches.take_up(turn, named[1])
    return True


async def _need(turn: Turn, text: str, attachments: list[Attachment], *, has_work: bool) -> tuple[str, str]:
    conversation = turn.conversation
    is_new = has(_STARTS_ANOTHER, text) or (bool(attachments) and not conversation.open_plan)
    if conversation.open_plan and not is_new and (attachments or has(plans.AGREES, text)):
        return "change", ""
    if (not has_work or is_new) and (has(_REUSES, text) or (not conversation.attachments and read_schedule(text))):
        return "plan", ""
    if attachments:
        return "once", ""
    async with turn.desk(
        text, [], local_only=bool(conversation.draft and conversation.draft.document.get("local_only"))
    ) as desk:
        if not desk.is_capable:
            is_question = has(_ASKS, text) and not has(r"^(?:can|could) you", text)
            return "change" if has_work and not (is_new or is_question) else "once", ""
        state = (
            "a plan that waits for confirmation" if conversation.open_plan else "a workflow" if has_work else "nothing"
        )
        history = "\n".join(f"{message.role}: {message.text[:2000]}" for message in conversation.messages[-_HISTORY:])
        schema = record(["need"], need={"enum": ["once", "plan", "change", "reply"]}, reply={"type": "string"})
        answer = await desk.ask("talk", schema, state=state, history=history)
        return answer["need"], answer.get("reply", "")


async def begin(turn: Turn, request: str, *, wants_plan: bool, offers: bool = True) -> None:
    """A new job. It is done at once only if it changes nothing outside and is not meant to be kept."""
    conversation = turn.conversation
    is_fresh = bool(conversation.messages and conversation.messages[-1].attachments) or not offers
    attachments = (
        conversation.attachments
        if is_fresh or not has(r"https?://", request) or has(r"file|table|rows?|文件|表", request)
        else []
    )
    async with turn.desk(request, attachments) as desk:
        if wants_plan and offers and _offer(turn, desk, request):
            return
        sketch = one_off.standard(desk, request) or await planner.plan(desk, request)
        if (
            not wants_plan
            and one_off.is_harmless(desk, sketch)
            and await one_off.do_once(turn, desk, request, sketch, attachments)
        ):
            return
        if not wants_plan and offers and _offer(turn, desk, request):
            return
        if sketch.unread == [request] and not attachments and has(_NAMES_A_FILE, request):
            turn.say(Text("Attach the file, and say that again.", "请先附上文件，再说一次。"))
        elif sketch.unread == [request]:
            turn.say(Text("I could not find a job in that.", "没能从中看出要做什么。"), _HELP)
        else:
            plans.propose(turn, desk, sketch, attachments)


def _offer(turn: Turn, desk: Desk, request: str) -> bool:
    if not (name := planner.saved_that_fits(desk, request)):
        return False
    description = desk.inventory.known("workflow")[name].get("description") or ""
    turn.conversation.offer = Offer(workflow=name, description=description, request=request)
    lead = Text(
        f'The saved workflow "{name}" may already do this. Use it, or plan a new one?',
        f"已保存的工作流“{name}”可能正合适。用它，还是新建一个？",
    )
    turn.say(lead, shows_offer=True, suggestions=(Text("Use it", "用它"), Text("Plan a new one", "新建一个")))
    return True


async def answer_offer(turn: Turn, *, accepts: bool) -> None:
    if (offer := turn.conversation.offer) is None:
        raise stale(Text("No workflow is on offer now.", "目前没有待选择的工作流。"))
    turn.conversation.offer = None
    if not accepts:
        return await begin(turn, offer.request, wants_plan=True, offers=False)
    patches.take_up(turn, offer.workflow)
    words = Text(
        f'"{offer.workflow}" is ready. You can run it or change it.', f"“{offer.workflow}”已就绪，可以运行或修改。"
    )
    return turn.say(words, shows_draft=True, suggestions=(plans.REHEARSE, plans.RUN))


def reject(turn: Turn, version: int) -> None:
    plans.open_version(turn, version).status = "rejected"
    turn.say(Text("The plan is dropped. Nothing was saved.", "已放弃该方案，没有保存任何内容。"))


async def _keep(turn: Turn, text: str) -> None:
    """Plans from the very steps that were just run, with any schedule or change that is said along with it."""
    if done := turn.conversation.done:
        async with turn.desk(f"{done.request}\n{text}", done.attachments) as desk:
            sketch, rest = (
                Sketch(copy.deepcopy(done.document)),
                rx(rf"^.*?(?:{_KEEPS_IT})").sub("", text).strip(" ,.。，"),
            )
            if len(rest) > len("please"):
                sketch = await editor.edit(desk, done.document, rest)
            plans.propose(turn, desk, sketch, done.attachments)
