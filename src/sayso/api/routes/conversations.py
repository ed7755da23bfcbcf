"""Conversations with the assistant."""

import asyncio
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from sayso.api.deps import Builder, Space
from sayso.api.routing import Body, Count, api_router
from sayso.api.streams import Event, EventStream, event_stream
from sayso.assistant.conversation.state import Conversation, ConversationSummary
from sayso.errors import NotFoundError
from sayso.service.actors import Actor
from sayso.service.workspace import Workspace

if TYPE_CHECKING:
    from sayso.assistant.conversation.assistant import Assistant
from sayso.store.conversations import stamps

router = api_router("conversations", role="builder")

_LOOK_EVERY_S = 0.4


class ConversationStart(Body):
    workflow: str | None = None
    local_only: bool = False


class InHouse(Body):
    local_only: bool


class Said(Body):
    text: str = ""
    uploads: list[str] = Field(default=[])
    document: dict[str, Any] | None = None


class Revision(Body):
    text: str


class OfferAnswer(Body):
    accept: bool


class DraftName(Body):
    name: str | None = None


class DraftRun(Body):
    rehearse: bool = False
    uploads: list[str] = Field(default=[])
    inputs: dict[str, Any] = Field(default={})


class OnCanvas(Body):
    document: dict[str, Any] | None = None


class FailedRun(Body):
    run_id: str


def _assistant(space: Workspace, actor: Actor) -> "Assistant":
    from sayso.assistant.conversation.assistant import Assistant

    return Assistant(space, actor)


@router.get("/conversations")
def list_conversations(space: Space, actor: Builder) -> list[ConversationSummary]:
    """The caller's own, newest first."""
    return _assistant(space, actor).newest()


@router.post("/conversations")
def begin_conversation(space: Space, actor: Builder, body: ConversationStart | None = None) -> Conversation:
    """With `workflow`, the conversation is about that saved workflow."""
    body = body or ConversationStart()
    return _assistant(space, actor).begin(body.workflow, local_only=body.local_only)


@router.get("/conversations/{id}")
def get_conversation(id: str, space: Space, actor: Builder) -> Conversation:
    """Only its owner can read it."""
    return _assistant(space, actor).get(id)


@router.delete("/conversations/{id}", status_code=204)
def delete_conversation(id: str, space: Space, actor: Builder) -> None:
    """Workflows and runs that came of it stay."""
    _assistant(space, actor).delete(id)


@router.get("/conversations/{id}/events", response_class=EventStream)
def follow_conversation(id: str, space: Space, actor: Builder) -> EventStream:
    """A `conversation` event at once, and again at each change."""
    assistant = _assistant(space, actor)
    first = assistant.get(id)

    async def changes() -> AsyncIterator[Event]:
        shown, now = None, first
        with space.watcher(stamps).watch(id) as watch:
            while True:
                if now != shown:
                    yield Event("conversation", shown := now)
                await asyncio.sleep(_LOOK_EVERY_S)
                # A turn whose process has died lapses without a write.
                await watch.changed(1 if now.activity else None)
                try:
                    now = await asyncio.to_thread(assistant.get, id)
                except NotFoundError:
                    yield Event("end")
                    return

    return event_stream(changes())


@router.post("/conversations/{id}/messages")
def send_message(id: str, body: Said, space: Space, actor: Builder) -> Conversation:
    """Answers when the turn is done. With `document`, the text is an edit of that document."""
    return _assistant(space, actor).say(id, body.text, body.uploads, body.document)


@router.post("/conversations/{id}/stop", status_code=204)
def stop_turn(id: str, space: Space, actor: Builder) -> None:
    """Ends the turn that is under way, and any run that it waits for."""
    _assistant(space, actor).stop(id)


@router.put("/conversations/{id}/in-house")
def keep_in_house(id: str, body: InHouse, space: Space, actor: Builder) -> Conversation:
    """While it is on, only local models are asked, here and by the workflows that are made here."""
    return _assistant(space, actor).keep_in_house(id, body.local_only)


@router.post("/conversations/{id}/plans/{version}/confirm")
def confirm_plan(id: str, version: Count, space: Space, actor: Builder) -> Conversation:
    """Builds, checks and saves that version. Never runs it."""
    return _assistant(space, actor).confirm(id, version)


@router.post("/conversations/{id}/plans/{version}/revise")
def revise_plan(id: str, version: Count, body: Revision, space: Space, actor: Builder) -> Conversation:
    """An answer or a change gives the next version, which needs its own confirmation."""
    return _assistant(space, actor).revise(id, version, body.text)


@router.post("/conversations/{id}/plans/{version}/reject")
def reject_plan(id: str, version: Count, space: Space, actor: Builder) -> Conversation:
    """Drop the plan."""
    return _assistant(space, actor).reject(id, version)


@router.post("/conversations/{id}/offer")
def answer_offer(id: str, body: OfferAnswer, space: Space, actor: Builder) -> Conversation:
    """Use the saved workflow that was offered, or plan a new one."""
    return _assistant(space, actor).answer_offer(id, body.accept)


@router.post("/conversations/{id}/save")
def save_draft(id: str, space: Space, actor: Builder, body: DraftName | None = None) -> Conversation:
    """Saving accepts the draft's lowered effects."""
    return _assistant(space, actor).save(id, body.name if body else None)


@router.post("/conversations/{id}/run")
def run_draft(id: str, body: DraftRun, space: Space, actor: Builder) -> Conversation:
    """Gives no consent: an irreversible step asks as in any run."""
    return _assistant(space, actor).run(id, body.uploads, body.inputs, rehearse=body.rehearse)


@router.post("/conversations/{id}/patches/{number}/{decision}")
def decide_patch(
    id: str,
    number: Count,
    decision: Literal["accept", "reject", "undo"],
    space: Space,
    actor: Builder,
    body: OnCanvas | None = None,
) -> Conversation:
    """409 if `document`, or the saved workflow, has changed since."""
    return _assistant(space, actor).decide(id, number, decision, body.document if body else None)


@router.post("/conversations/{id}/diagnose")
def diagnose_run(id: str, body: FailedRun, space: Space, actor: Builder) -> Conversation:
    """Names the cause of a failed run, and proposes a patch where one could help."""
    return _assistant(space, actor).diagnose(id, body.run_id)
