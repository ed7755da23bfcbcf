"""A plan's life: proposed, revised, and then confirmed and built. Confirming creates a workflow and never runs it."""

from sayso.assistant import builder, describing, editor, planner
from sayso.assistant.desk import Desk
from sayso.assistant.drafting import NOT_UNDERSTOOD
from sayso.assistant.grounding import lowered
from sayso.assistant.outline import Raw, Sketch
from sayso.assistant.reading.words import has
from sayso.assistant.state import Attachment, Draft, Plan, PlanStep
from sayso.assistant.turn import Turn, stale, worded
from sayso.errors import Problem
from sayso.service import checking, workflows
from sayso.text import Text

CONFIRM = Text("Confirm", "确认")
REHEARSE = Text("Rehearse it", "演练一下")
RUN = Text("Run it", "运行")
SAVE = Text("Save it", "保存")
AGREES = (
    r"^(?:y|yes|yep|yeah|ok|okay|sure|right|correct|that's right|fine|是|是的|对|对的|好|好的|可以|没错|嗯"
    r"|行)[.!。！ ]*$"
)


def propose(turn: Turn, desk: Desk, sketch: Sketch, attachments: list[Attachment], *notes: Text | str) -> None:
    conversation, catalog, document = turn.conversation, turn.space.catalog, sketch.document
    for earlier in [*conversation.plans, *conversation.patches]:
        earlier.status = "superseded" if earlier.status == "proposed" else earlier.status  # type: ignore[attr-defined]
    files = {source.input: source.for_a_person() for source in desk.sources}
    fields = [field for node in document["nodes"] if node["type"] == "input" for field in node["props"]["fields"]]
    asked = list(dict.fromkeys(map(str, sketch.questions)))
    missing = [str(Text(f"I need {what}.", f"请提供：{what}。")) for what in describing.gaps(document)]
    missing += [
        str(
            Text(
                f'I have no step for "{words}". Can you say it another way?', f"“{words}”没有对应的步骤，能换个说法吗？"
            )
        )
        for words in sketch.unread
        if not any(words in each for each in missing)
    ]
    plan = Plan(
        version=len(conversation.plans) + 1,
        name=document["name"],
        goal=document.get("description", ""),
        inputs=[f"{field['name']}: {files.get(field['name'], field.get('type', 'text'))}" for field in fields],
        outputs=describing.outputs(document),
        steps=[
            PlanStep(text=text, depth=depth, type=type)
            for text, depth, type in describing.steps(catalog, document, sketch.tasks)
        ],
        effects=describing.effects(catalog, document) + list(map(str, lowered(catalog, document))),
        assumptions=list(dict.fromkeys(map(str, sketch.assumptions))),
        questions=asked + missing,
        checks=[check["name"] for check in document.get("checks", [])],
        skeleton=document,
        tasks=sketch.tasks,
        words=desk.words,
        attachments=attachments,
        asked=asked,
        unread=sketch.unread,
    )
    conversation.plans.append(plan)
    conversation.offer = None
    lead = Text(
        "Here is the plan. Confirm it, or say what to change. Confirming builds it and runs nothing.",
        "方案如下。请确认，或告诉我要改什么。确认后只搭建，不会运行。",
    )
    if plan.questions:
        lead = Text(
            "Here is the plan so far. Please answer its questions; then you can confirm it.",
            "目前的方案如下。请先回答其中的问题，再确认。",
        )
    turn.say(*notes, lead, plan=plan.version, suggestions=() if missing else (CONFIRM,))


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


async def revise(turn: Turn, plan: Plan, text: str, attachments: list[Attachment]) -> None:
    """An answer or a change gives the next version, which needs its own confirmation."""
    from sayso.flow.diff import diff

    kept = attachments or plan.attachments
    async with turn.desk(f"{plan.words}\n{text}", kept, local_only=plan.skeleton.get("local_only", False)) as desk:
        if has(AGREES, text) and plan.asked:
            settled = Text(f"{plan.asked[0]} Agreed.", f"{plan.asked[0]}已同意。")
            sketch = Sketch(
                plan.skeleton,
                plan.tasks,
                [*map(Text.plain, plan.assumptions), settled],
                list(map(Text.plain, plan.asked[1:])),
                plan.unread,
            )
            return propose(turn, desk, sketch, kept)
        if attachments or plan.unread or desk.is_capable:
            return propose(
                turn, desk, await planner.plan(desk, _restated(plan, text, is_capable=desk.is_capable)), kept
            )
        sketch = await editor.edit(desk, plan.skeleton, text)
        if sketch.document == plan.skeleton:
            return turn.say(
                NOT_UNDERSTOOD,
                Text("The plan is unchanged and not confirmed.", "方案没有变化，也尚未确认。"),
                suggestions=(CONFIRM,),
            )
        sketch.tasks = plan.tasks | sketch.tasks
        sketch.assumptions[:0] = map(Text.plain, plan.assumptions)
        sketch.questions[:0] = map(Text.plain, plan.asked[1:])
        sketch.document["description"] = f"{plan.goal}\n{text}"
        changes = [
            change.sentence
            for change in diff(plan.skeleton, sketch.document, turn.space.catalog)
            if change.part == "node"
        ]
        return propose(turn, desk, sketch, kept, *changes)


def _restated(plan: Plan, text: str, *, is_capable: bool) -> str:
    if is_capable:
        return "\n".join(
            [plan.goal, *(f"(Sayso asked: {question})" for question in plan.questions[:1] if text), text]
        ).strip()
    if plan.unread and text and plan.unread[0] in plan.goal:
        return plan.goal.replace(plan.unread[0], text.rstrip(".。"))
    return f"{plan.goal}\n{text}".strip()


async def confirm(turn: Turn, version: int) -> None:
    """Reached only from the person's button or their own typed word. No model output leads here."""
    conversation = turn.conversation
    plan = conversation.plans[-1] if conversation.plans else None
    # A build that a crash or the model cut short can be asked for again.
    was_cut_short = (
        plan
        and plan.version == version
        and plan.status == "confirmed"
        and not (conversation.draft and conversation.draft.plan == version)
    )
    if not (plan and was_cut_short):
        plan = open_version(turn, version)
    plan.status, plan.confirmed_by = "confirmed", turn.actor.name
    turn.commit()
    await _build(turn, plan)


async def _build(turn: Turn, plan: Plan) -> None:
    async with turn.desk(plan.words, plan.attachments, local_only=plan.skeleton.get("local_only", False)) as desk:
        built = await builder.build(desk, plan.skeleton, plan.tasks)
    draft = hold(turn, built.document, built.problems, plan=plan.version)
    draft.lowered = list(map(str, lowered(turn.space.catalog, built.document)))
    if draft.problems:
        lead = Text(
            "This draft is not finished, so it is not saved and cannot run. Tell me what is missing, or mend "
            "it on the canvas:",
            "草稿尚未完成，因此没有保存，也不能运行。请告诉我缺少的内容，或在画布上修改：",
        )
        turn.say(lead, *(f"- {problem.message}" for problem in draft.problems), shows_draft=True)
    elif draft.lowered:
        lead = Text(
            "It is built but not saved. Saving it accepts these lowered effects:",
            "已搭建好，但尚未保存。保存即表示接受以下被降低的影响级别：",
        )
        turn.say(lead, *(f"- {words}" for words in draft.lowered), shows_draft=True, suggestions=(SAVE,))
    elif turn.saves_on_confirm:
        save(turn)
    else:
        _present(turn, draft, Text("Built and checked, and not saved yet.", "已搭建并通过检查，尚未保存。"), SAVE)


def hold(turn: Turn, document: Raw, problems: list[Problem] | None = None, **known: object) -> Draft:
    """Make this the document that the conversation is about."""
    problems = checking.check(turn.space, document).problems if problems is None else problems
    unverified = list(map(str, describing.unverified(turn.space.catalog, document)))
    turn.conversation.draft = Draft.model_validate(
        {"document": document, "problems": worded(problems), "unverified": unverified} | known
    )
    return turn.conversation.draft


def save(turn: Turn, name: str | None = None) -> None:
    """A new workflow never replaces one of the same name."""
    if (draft := turn.conversation.draft) is None:
        raise stale(Text("There is no draft to save. Confirm a plan first.", "还没有可保存的草稿，请先确认方案。"))
    if draft.workflow and name in (None, draft.workflow):
        name, base = draft.workflow, draft.base
    else:
        taken, wanted = turn.space.known("workflow"), draft.document.get("name") or "workflow"
        names = (wanted if count == 1 else f"{wanted}-{count}" for count in range(1, len(taken) + 2))
        name, base = name or next(each for each in names if each not in taken), 0
    saved = workflows.save(turn.space, draft.document, name=name, actor=turn.actor, base=base)
    draft.document, draft.workflow, draft.lowered = draft.document | {"name": name}, name, []
    draft.version = draft.base = saved.number
    _present(turn, draft, Text(f'Checked and saved as "{name}".', f"已通过检查，并保存为“{name}”。"), RUN)


def _present(turn: Turn, draft: Draft, lead: Text, next_step: Text) -> None:
    turn.say(
        lead + Text("Still unverified:", "尚未验证的有：") if draft.unverified else lead,
        *(f"- {words}" for words in draft.unverified),
        Text(
            "I can rehearse it on the sample, which only reads and sends nothing.",
            "可以用样例演练一次：只读取，不对外发送任何内容。",
        ),
        shows_draft=True,
        suggestions=(REHEARSE, next_step),
    )
