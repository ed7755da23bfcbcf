"""A patch's life: proposed with its diff, then accepted or rejected, and perhaps undone. It belongs to one workflow."""

import copy

from sayso.assistant.conversation import drafts, plans
from sayso.assistant.conversation.state import Draft, Patch, Unsettled
from sayso.assistant.conversation.turn import Turn, stale, worded
from sayso.assistant.drafting import require_readable
from sayso.assistant.effects import lowered_effects
from sayso.assistant.pipeline import work_out
from sayso.flow.diff import diff
from sayso.flow.editing import Json, nodes_of
from sayso.service import checking, workflows
from sayso.text import Text

ACCEPT = Text("Accept", "接受")
REJECT = Text("Reject", "拒绝")
UNDO = Text("Undo", "撤销")
CONTINUE = Text("Continue the run", "继续运行")


async def edit(turn: Turn, text: str, before: Json, asked: Unsettled | None, *, is_on_canvas: bool) -> None:
    """If the last change was `asked` about, the text is the answer, and means little without that change."""
    conversation, draft = turn.conversation, turn.conversation.draft
    request = plans.with_answer(turn, asked.request, text, asked.term) if asked else text
    answered = asked.answered if asked else []
    reads_a_table = any(node["type"] == "excel_read" for node in nodes_of(before))
    files = ((draft and draft.attachments) or conversation.attachments) if reads_a_table else []
    async with turn.context(files, before) as context:
        outcome = await work_out(context, request, before, answered)
        if outcome.document == before or not all(gap.is_doubt for gap in outcome.gaps):
            turn.say(*outcome.questions, Text("Nothing was changed.", "没有做任何修改。"))
        else:
            if draft is None or draft.name != before.get("name", draft.workflow):
                draft = drafts.new(turn, before)
            elif _differs(draft.document, before):
                drafts.put(turn.space, draft, before)
            patch = propose(turn, request, before, outcome.document, draft, *outcome.assumptions)
            patch.steps, patch.questions = outcome.steps, list(map(str, outcome.questions))
            if is_on_canvas:
                patch.is_on_canvas, patch.workflow = True, None
    if outcome.gaps and ((first := outcome.gaps[0]).term or first.part is None):
        conversation.unsettled = Unsettled(request=request, answered=[*answered, str(first.text)], term=first.term)
    if asked:
        plans.offer_to_remember(turn)


def propose(turn: Turn, request: str, before: Json, after: Json, draft: Draft, *notes: Text) -> Patch:
    """What is said of a change comes from its diff, never from the model that made it."""
    conversation, catalog = turn.conversation, turn.space.catalog
    if earlier := conversation.open_patch:
        earlier.status = "superseded"
    patch = Patch(
        number=len(conversation.patches) + 1,
        request=request,
        before=before,
        after=after,
        changes=[str(change.sentence) for change in diff(before, after, catalog)],
        problems=worded(checking.check(turn.space, after).problems),
        lowered=list(map(str, lowered_effects(catalog, after, before))),
        workflow=draft.workflow,
        job=draft.job,
    )
    conversation.patches.append(patch)
    lead = Text("Here is the change. Nothing is changed until you accept it.", "改动如下。在你接受之前不会生效。")
    turn.say(lead, *dict.fromkeys(notes), patch=patch.number, suggestions=(ACCEPT, REJECT))
    return patch


def _numbered(turn: Turn, number: int, status: str) -> Patch:
    patch = next((patch for patch in turn.conversation.patches if patch.number == number), None)
    if patch is None or patch.status != status:
        raise stale(
            Text(
                f"Change {number} is not {status}. Look at the latest.",
                f"第 {number} 项改动的状态已变化，请查看最新内容。",
            )
        )
    return patch


def accept(turn: Turn, number: int, on_canvas: Json | None = None) -> None:
    patch = _numbered(turn, number, "proposed")
    draft, outcome = _move(turn, patch, patch.before, patch.after, on_canvas)
    patch.status = "accepted"
    draft.last_run = patch.run_id or draft.last_run
    onward = (CONTINUE,) if patch.run_id and draft.version else (drafts.RUN,) if patch.run_id else ()
    changes = (f"- {change}" for change in patch.changes)
    turn.say(Text("Changed:", "已修改："), *changes, outcome, shows_draft=True, suggestions=(*onward, UNDO))


def reject(turn: Turn, number: int) -> None:
    _numbered(turn, number, "proposed").status = "rejected"
    turn.conversation.unsettled = None
    turn.say(Text("Left as it was.", "已保持原样。"))


def undo(turn: Turn, number: int, on_canvas: Json | None = None) -> None:
    patch = _numbered(turn, number, "accepted")
    draft, outcome = _move(turn, patch, patch.after, patch.before, on_canvas)
    patch.status, name = "undone", draft.name
    undone = Text(f'Undone in "{name}".', f"已在“{name}”中撤销。") if name else Text("Undone.", "已撤销。")
    turn.say(undone, outcome, shows_draft=True)


def undo_latest(turn: Turn, on_canvas: Json | None) -> None:
    """Only of the workflow in hand."""
    draft = turn.conversation.draft
    ours = [p for p in turn.conversation.patches if p.status == "accepted" and draft and p.job in (None, draft.job)]
    if not ours:
        raise stale(Text("There is no change to undo.", "没有可撤销的改动。"))
    undo(turn, ours[-1].number, on_canvas)


def _differs(one: Json, other: Json) -> bool:
    """Saving gives a workflow its name, which is no change to it."""
    return bool(diff(one | {"name": ""}, other | {"name": ""}))


def _draft_of(turn: Turn, patch: Patch, start: Json) -> Draft:
    """A patch of the first release names no draft, so it goes by its workflow or its document."""
    if patch.job is None and patch.workflow:
        return drafts.take_up(turn, patch.workflow)
    for draft in turn.conversation.drafts:
        if draft.job == patch.job or (patch.job is None and not _differs(draft.document, start)):
            return draft
    return drafts.new(turn, start)


def _move(turn: Turn, patch: Patch, start: Json, end: Json, on_canvas: Json | None) -> tuple[Draft, Text | str]:
    """Refuses if the document has changed since, as going on would lose that change."""
    draft = _draft_of(turn, patch, start)
    if on_canvas is not None:
        require_readable(on_canvas)
    now = on_canvas if on_canvas is not None else draft.document
    if _differs(start, now):
        changed = Text(
            "The workflow has been changed since, and that would be lost. Ask for the change anew.",
            "此后工作流又被修改过，继续会丢失那些修改。请重新提出要改什么。",
        )
        raise stale(changed)
    document = copy.deepcopy(end) | {key: now[key] for key in now.keys() & {"name"}}
    places = {node["id"]: node for node in nodes_of(now)}
    for node in nodes_of(document):
        node |= {axis: places[node["id"]][axis] for axis in "xy" if axis in places.get(node["id"], {})}
    drafts.put(turn.space, drafts.take_in_hand(turn, draft), document)
    was_never_saved = draft.plan and not draft.workflow
    draft.lowered = list(map(str, lowered_effects(turn.space.catalog, document))) if was_never_saved else []
    if patch.is_on_canvas or (patch.job is None and not patch.workflow):
        return draft, ""
    if draft.problems:
        return draft, Text("It is not saved yet.", "尚未保存。") + Text.plain(draft.problems[0].message)
    if not draft.workflow:
        return draft, Text('It is not saved yet: say "save it".', "尚未保存，说“保存”即可。")
    saved = workflows.save(
        turn.space, document, name=draft.workflow, actor=turn.actor, note=patch.request[:200], base=draft.base
    )
    draft.version = draft.base = saved.number
    return draft, Text(f"Saved as version {draft.version}.", f"已保存为第 {draft.version} 版。")
