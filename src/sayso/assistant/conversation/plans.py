"""A plan's life: proposed, revised, and then confirmed and built. Confirming creates a workflow and never runs it."""

from collections.abc import Sequence

from sayso.assistant.builder import build
from sayso.assistant.conversation import drafts
from sayso.assistant.conversation.state import Attachment, Plan
from sayso.assistant.conversation.turn import Turn, stale, worded
from sayso.assistant.effects import lowered_effects
from sayso.assistant.gaps import marked
from sayso.assistant.judging import Outcome
from sayso.assistant.pipeline import work_out
from sayso.assistant.readback import summary
from sayso.assistant.trial.bench import Bench
from sayso.flow.diff import diff
from sayso.flow.editing import fields_of
from sayso.service.settings.glossary import Term
from sayso.text import Text

CONFIRM = Text("Confirm", "确认")

_LONGEST_TERM, _LONGEST_MEANING = 120, 1000


def propose(
    turn: Turn, outcome: Outcome, words: str, attachments: list[Attachment], *notes: Text, answered: Sequence[str] = ()
) -> None:
    catalog, document = turn.space.catalog, outcome.document
    files = {source.input: source.in_words() for source in outcome.bench.context.sources}
    fields = fields_of(document["nodes"])
    document["description"] = words
    plan = Plan(
        version=len(turn.conversation.plans) + 1,
        name=document.get("name") or "workflow",
        goal=words,
        inputs=[f"{field['name']}: {files.get(field['name'], field.get('type', 'text'))}" for field in fields],
        outputs=summary.outputs(catalog, document),
        steps=outcome.steps,
        effects=summary.effects(catalog, document) + list(map(str, lowered_effects(catalog, document))),
        assumptions=list(dict.fromkeys(map(str, outcome.assumptions))),
        questions=list(map(str, outcome.questions)),
        checks=[check["name"] for check in document.get("checks", [])],
        skeleton=document,
        ties=outcome.ties,
        words=words,
        attachments=attachments,
        asked=[str(gap.text) for gap in outcome.gaps if gap.is_doubt],
        unread=[str(gap.text) for gap in outcome.gaps if not gap.is_doubt],
        answered=list(answered),
        term=next((gap.term for gap in outcome.gaps[:1]), None),
    )
    _show(turn, plan, *notes)


def _show(turn: Turn, plan: Plan, *notes: Text) -> None:
    conversation = turn.conversation
    for earlier in (conversation.open_plan, conversation.open_patch):
        if earlier:
            earlier.status = "superseded"
    conversation.plans.append(plan)
    conversation.offer = conversation.pending = None
    lead = Text(
        "Here is the plan. Confirm it, or say what to change. Confirming builds it and runs nothing.",
        "方案如下。请确认，或告诉我要改什么。确认后只搭建，不会运行。",
    )
    if plan.questions:
        lead = Text(
            "Here is the plan so far. Please answer its questions; then you can confirm it.",
            "目前的方案如下。请先回答其中的问题，再确认。",
        )
    turn.say(*notes, lead, plan=plan.version, suggestions=() if plan.questions else (CONFIRM,))


def open_version(turn: Turn, version: int) -> Plan:
    plan = turn.conversation.open_plan
    if plan is None or plan.version != version:
        raise stale(
            Text(
                f"Version {version} of the plan is not open. Look at the latest.",
                f"方案第 {version} 版已不再有效，请查看最新版本。",
            )
        )
    return plan


def reject(turn: Turn, version: int) -> None:
    open_version(turn, version).status = "rejected"
    turn.say(Text("The plan is dropped. Nothing was saved.", "已放弃该方案，没有保存任何内容。"))


def agree(turn: Turn, plan: Plan) -> None:
    """A yes settles the first doubt, and confirms nothing."""
    doubt, *others = plan.asked
    settled = str(Text(f"{doubt} You said to leave it as shown.", f"{doubt}你已同意按所示处理。"))
    changed = {
        "version": plan.version + 1,
        "asked": others,
        "answered": [*plan.answered, doubt],
        "questions": [each for each in plan.questions if each != doubt],
        "assumptions": [*plan.assumptions, settled],
        "term": None,
    }
    _show(turn, plan.model_copy(update=changed, deep=True))


def with_answer(turn: Turn, words: str, answer: str, term: str | None) -> str:
    """The request with the answer in it. A term's meaning is noted, so that it can be remembered."""
    turn.conversation.new_term = None
    if not (term and answer):
        return f"{words}\n{answer}".strip()
    turn.conversation.new_term = Term(term=term[:_LONGEST_TERM], meaning=answer[:_LONGEST_MEANING])
    return f"{words} ({term}: {answer})"


def offer_to_remember(turn: Turn) -> None:
    if term := turn.conversation.new_term:
        reply = turn.conversation.messages[-1]
        offer = Text(
            f'To have the whole team use this meaning of "{term.term}", say "remember it".',
            f"如果希望全团队都按这个含义理解“{term.term}”，请说“记住它”。",
        )
        reply.text += f"\n{offer}"
        reply.suggestions.append(str(Text("Remember it", "记住它")))


async def revise(turn: Turn, plan: Plan, text: str, attachments: list[Attachment]) -> None:
    """An answer or a change gives the next version, which needs its own confirmation."""
    kept = attachments or plan.attachments
    words = with_answer(turn, plan.words, text, plan.term)
    async with turn.context(kept, plan.skeleton) as context:
        if attachments or plan.questions or plan.tasks:
            answered = [*plan.answered, *(plan.asked[:1] if text else ())]
            propose(turn, await work_out(context, words, None, answered), words, kept, answered=answered)
            return offer_to_remember(turn)
        outcome = await work_out(context, text, plan.skeleton)
        if outcome.document == plan.skeleton:
            unchanged = Text("The plan is unchanged and not confirmed.", "方案没有变化，也尚未确认。")
            return turn.say(*outcome.questions, unchanged, suggestions=(CONFIRM,))
        outcome.ties = plan.ties | {id: [*plan.ties.get(id, []), *phrases] for id, phrases in outcome.ties.items()}
        outcome.assumptions[:0] = map(Text.plain, plan.assumptions)
        changes = [
            each.sentence for each in diff(plan.skeleton, outcome.document, turn.space.catalog) if each.part == "node"
        ]
        return propose(turn, outcome, words, kept, *changes, answered=plan.answered)


async def confirm(turn: Turn, version: int) -> None:
    """Reached only from the person's button or their own typed word. No model output leads here."""
    conversation = turn.conversation
    plan = conversation.plans[-1] if conversation.plans else None
    is_built = any(draft.plan == version for draft in conversation.drafts)
    # A build that a crash or the model cut short can be asked for again.
    if not (plan and (plan.version, plan.status) == (version, "confirmed") and not is_built):
        plan = open_version(turn, version)
    if plan.tasks:
        completed = Text(
            "That plan left some settings open. Here it is with all of them.",
            "那个方案还有一些设置未确定，下面是补全后的版本。",
        )
        turn.say(completed)
        return await revise(turn, plan, "", [])
    plan.status, plan.confirmed_by = "confirmed", turn.actor.name
    turn.commit()
    return await _build(turn, plan)


async def _build(turn: Turn, plan: Plan) -> None:
    async with turn.context(plan.attachments, plan.skeleton) as context:
        mendable = {str(problem.message) for problem in Bench(context, plan.skeleton).check().problems}
        document, problems = await build(
            context, marked(plan.skeleton, [q for q in plan.unread if q not in mendable]), plan.words
        )
    if context.local_only:
        document["local_only"] = True
    earlier = turn.conversation.draft
    draft = drafts.new(turn, document, plan=plan.version, attachments=plan.attachments)
    draft.problems, draft.unverified = worded(problems), [*draft.unverified, *plan.asked]
    draft.lowered = list(map(str, lowered_effects(turn.space.catalog, document)))
    if note := drafts.set_aside_note(turn.conversation, earlier):
        turn.say(note)
    if draft.problems:
        lead = Text(
            "This draft is not finished, so it is not saved and cannot run. "
            "Tell me what is missing, or fix it on the canvas:",
            "草稿尚未完成，因此没有保存，也不能运行。请告诉我缺少的内容，或在画布上修改：",
        )
        turn.say(lead, *(f"- {problem.message}" for problem in draft.problems), shows_draft=True)
    elif draft.lowered:
        lead = Text(
            "It is built but not saved. Saving it accepts these lowered effects:",
            "已搭建好，但尚未保存。保存即表示接受以下被降低的影响级别：",
        )
        turn.say(lead, *(f"- {words}" for words in draft.lowered), shows_draft=True, suggestions=(drafts.SAVE,))
    elif turn.saves_on_confirm:
        drafts.save(turn)
    else:
        drafts.present(
            turn, draft, Text("Built and checked, and not saved yet.", "已搭建并通过检查，尚未保存。"), drafts.SAVE
        )
