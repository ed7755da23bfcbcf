"""The workflows that a conversation is about. One is in hand, and the others are set aside, never dropped."""

import secrets

from sayso.assistant.conversation.state import Conversation, Draft
from sayso.assistant.conversation.turn import Turn, stale, worded
from sayso.assistant.readback import summary
from sayso.errors import ConflictError, NotFoundError
from sayso.flow.editing import Json
from sayso.service import checking, workflows
from sayso.service.workspace import Workspace
from sayso.store import workflows as stored
from sayso.text import Text

REHEARSE = Text("Rehearse it", "演练一下")
RUN = Text("Run it", "运行")
SAVE = Text("Save it", "保存")


def put(space: Workspace, draft: Draft, document: Json, version: int | None = None) -> Draft:
    """`version` is the saved version that the document is, if any."""
    draft.document, draft.version, draft.base = document, version, version or draft.version or draft.base
    draft.problems = worded(checking.check(space, document).problems)
    draft.unverified = list(map(str, summary.unverified(space.catalog, document)))
    return draft


def brought_up_to_date(space: Workspace, conversation: Conversation) -> Conversation:
    """A saved workflow may have been edited or deleted elsewhere. Unsaved changes to it are kept."""
    for draft in (each for each in conversation.drafts if each.workflow):
        try:
            latest = stored.version(space.store, str(draft.workflow), None)
        except NotFoundError:
            draft.workflow = draft.version = draft.base = None
            continue
        # One that was deleted and saved anew may have reached the same number.
        saved = stored.document(space.store, latest.digest) if draft.version else None
        if saved and (saved, latest.number) != (draft.document, draft.version):
            put(space, draft, saved, latest.number)
    return conversation


def take_in_hand(turn: Turn, draft: Draft) -> Draft:
    conversation = turn.conversation
    conversation.pending = conversation.unsettled = None
    if (held := conversation.draft) is not draft:
        conversation.set_aside = [each for each in (*conversation.set_aside, held) if each and each is not draft]
        conversation.draft, conversation.wanted_run = draft, None
        if (patch := conversation.open_patch) and patch.job != draft.job:
            patch.status = "superseded"
    return draft


def new(turn: Turn, document: Json, **known: object) -> Draft:
    draft = Draft.model_validate({"job": secrets.token_hex(4), "document": document} | known)
    return take_in_hand(turn, put(turn.space, draft, document, draft.version))


def take_up(turn: Turn, name: str) -> Draft:
    """The saved workflow of that name, with any changes to it that are not saved yet."""
    if held := next((each for each in turn.conversation.drafts if each.workflow == name), None):
        return take_in_hand(turn, held)
    pinned = workflows.pin_saved(turn.space, name)
    return new(turn, stored.document(turn.space.store, pinned.digest), workflow=name, version=pinned.version)


def set_aside_note(conversation: Conversation, earlier: Draft | None) -> Text | str:
    if earlier is None or earlier is conversation.draft or earlier.version is not None:
        return ""
    name = earlier.name
    return Text(
        f'The unsaved draft "{name}" is set aside. Say "back to {name}" to go on with it.',
        f"未保存的草稿“{name}”已搁置。说“回到 {name}”即可继续。",
    )


def save(turn: Turn, name: str | None = None) -> None:
    """A new workflow never replaces one of the same name."""
    if (draft := turn.conversation.draft) is None:
        raise stale(Text("There is no draft to save. Confirm a plan first.", "还没有可保存的草稿，请先确认方案。"))
    taken, base = turn.space.known("workflow"), 0
    if draft.workflow and name in (None, draft.workflow):
        name, base = draft.workflow, draft.base or 0
    elif name is None:
        wanted = draft.document.get("name") or "workflow"
        names = (wanted if count == 1 else f"{wanted}-{count}" for count in range(1, len(taken) + 2))
        name = next(each for each in names if each not in taken)
    elif name in taken:
        message = Text(
            f'A workflow called "{name}" exists. Choose another name.', f"已有名为“{name}”的工作流，请换一个名称。"
        )
        raise ConflictError("NAME_TAKEN", message)
    if not (draft.version and name == draft.workflow):
        saved = workflows.save(turn.space, draft.document, name=name, actor=turn.actor, base=base)
        draft.version = draft.base = saved.number
    draft.document, draft.workflow, draft.lowered = draft.document | {"name": name}, name, []
    present(turn, draft, Text(f'Checked and saved as "{name}".', f"已通过检查，并保存为“{name}”。"), RUN)


def present(turn: Turn, draft: Draft, lead: Text, next_step: Text) -> None:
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
