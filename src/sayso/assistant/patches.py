"""A patch's life: proposed with its diff, then accepted or rejected, and perhaps undone."""

import copy

from sayso.assistant import editor, plans
from sayso.assistant.drafting import NOT_UNDERSTOOD
from sayso.assistant.grounding import lowered
from sayso.assistant.outline import Raw, nodes_of
from sayso.assistant.state import Patch
from sayso.assistant.turn import Turn, stale, worded
from sayso.errors import Problem
from sayso.flow.diff import diff
from sayso.service import checking, workflows
from sayso.store.workflows import document as stored_document
from sayso.text import Text

ACCEPT = Text("Accept", "接受")
REJECT = Text("Reject", "拒绝")
UNDO = Text("Undo", "撤销")


def take_up(turn: Turn, name: str) -> Raw:
    """Hold the latest version of a saved workflow, with whatever was edited by hand since."""
    pinned, held = workflows.pin_saved(turn.space, name), turn.conversation.draft
    if not (held and (held.workflow, held.base) == (name, pinned.version)):
        held = plans.hold(
            turn,
            stored_document(turn.space.store, pinned.digest),
            workflow=name,
            version=pinned.version,
            base=pinned.version,
            plan=held and held.plan,
        )
    return held.document


def current(turn: Turn) -> Raw | None:
    draft = turn.conversation.draft
    if draft and draft.version is not None and draft.workflow in turn.space.known("workflow"):
        return take_up(turn, str(draft.workflow))
    return draft.document if draft else None


async def edit(turn: Turn, text: str, before: Raw, *, is_on_canvas: bool) -> None:
    conversation = turn.conversation
    reads_a_file = any(node["type"] == "excel_read" for node in nodes_of(before))
    async with turn.desk(
        text, conversation.attachments if reads_a_file else [], local_only=bool(before.get("local_only"))
    ) as desk:
        sketch, problems = await editor.edit_and_build(desk, before, text)
    if sketch.document == before:
        return turn.say(NOT_UNDERSTOOD)
    unread = [Text(f'I did nothing about "{words}".', f"没有处理“{words}”。") for words in sketch.unread]
    workflow = None if is_on_canvas or not conversation.draft else conversation.draft.workflow
    return propose(
        turn, text, before, sketch.document, workflow, problems, *sketch.assumptions, *sketch.questions, *unread
    )


def propose(
    turn: Turn,
    request: str,
    before: Raw,
    after: Raw,
    workflow: str | None,
    problems: list[Problem] | None,
    *notes: Text,
) -> None:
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
        problems=worded(checking.check(turn.space, after).problems if problems is None else problems),
        lowered=list(map(str, lowered(catalog, after, before))),
        workflow=workflow,
    )
    conversation.patches.append(patch)
    lead = Text("Here is the change. Nothing is changed until you accept it.", "改动如下。在你接受之前不会生效。")
    turn.say(lead, *dict.fromkeys(notes), patch=patch.number, suggestions=(ACCEPT, REJECT))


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


def accept(turn: Turn, number: int, on_canvas: Raw | None = None) -> None:
    patch = _numbered(turn, number, "proposed")
    outcome = _move(turn, patch, patch.before, patch.after, on_canvas)
    patch.status = "accepted"
    turn.say(
        Text("Changed:", "已修改："),
        *(f"- {change}" for change in patch.changes),
        outcome,
        shows_draft=True,
        suggestions=(UNDO,),
    )


def reject(turn: Turn, number: int) -> None:
    _numbered(turn, number, "proposed").status = "rejected"
    turn.say(Text("Left as it was.", "已保持原样。"))


def undo(turn: Turn, number: int, on_canvas: Raw | None = None) -> None:
    patch = _numbered(turn, number, "accepted")
    outcome = _move(turn, patch, patch.after, patch.before, on_canvas)
    patch.status = "undone"
    turn.say(Text("Undone.", "已撤销。"), outcome, shows_draft=True)


def _move(turn: Turn, patch: Patch, start: Raw, end: Raw, on_canvas: Raw | None) -> Text | str:
    """Refuses if the document has changed since, as going on would lose that change."""
    if on_canvas is not None:
        editor.require_readable(on_canvas)
    now = on_canvas if on_canvas is not None else take_up(turn, patch.workflow) if patch.workflow else start
    if diff(start, now):
        raise stale(
            Text(
                "The workflow has changed since this was proposed. Ask for the change again.",
                "提出这项改动之后，工作流又被修改过。请重新提出。",
            )
        )
    document, places = copy.deepcopy(end), {node["id"]: node for node in nodes_of(now)}
    for node in nodes_of(document):
        node |= {axis: places[node["id"]][axis] for axis in "xy" if axis in places.get(node["id"], {})}
    held = turn.conversation.draft
    known = (
        held.model_dump(include={"workflow", "base", "plan"})
        if held and patch.workflow in (None, held.workflow)
        else {}
    )
    draft = plans.hold(turn, document, **known)
    if not patch.workflow:
        draft.lowered = list(map(str, lowered(turn.space.catalog, document))) if draft.plan else []
        return (
            Text('It is not saved yet: say "save it".', "尚未保存，说“保存”即可。")
            if draft.plan and not draft.problems
            else ""
        )
    if draft.problems:
        return Text("It is not saved yet.", "尚未保存。") + Text.plain(draft.problems[0].message)
    draft.version = draft.base = workflows.save(
        turn.space, document, name=patch.workflow, actor=turn.actor, note=patch.request[:200], base=draft.base
    ).number
    return Text(f"Saved as version {draft.version}.", f"已保存为第 {draft.version} 版。")
