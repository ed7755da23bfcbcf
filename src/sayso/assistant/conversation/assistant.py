"""What a person can do in a conversation. The terminal and the web app both call these, and each call is one turn."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sayso.assistant.conversation import diagnosis, drafts, jobs, patches, plans, running, talk
from sayso.assistant.conversation.state import Attachment, Conversation, ConversationSummary
from sayso.assistant.conversation.turn import Turn, load, taking_turn
from sayso.assistant.drafting import require_readable
from sayso.assistant.inspect.context import Hooks, within_limits
from sayso.flow.editing import Json
from sayso.service import workflows
from sayso.service.actors import OWNER, Actor
from sayso.service.runs import uploads
from sayso.service.workspace import Workspace
from sayso.store import conversations

_LISTED = 200


@dataclass(frozen=True)
class Assistant:
    """One person's conversations. Calls block until the turn is done."""

    space: Workspace
    actor: Actor = OWNER
    hooks: Hooks = field(default_factory=Hooks)
    # In the terminal, confirming also saves. The web app has a button for each.
    saves_on_confirm: bool = False

    def begin(self, workflow: str | None = None, *, local_only: bool = False) -> Conversation:
        if workflow:
            workflows.pin_saved(self.space, workflow)
        id = conversations.add(self.space.store, self.actor.name, workflow or "", {"local_only": local_only})
        return self._turn(id, lambda turn: drafts.take_up(turn, workflow)) if workflow else self.get(id)

    def get(self, id: str) -> Conversation:
        return drafts.brought_up_to_date(self.space, load(self.space, self.actor, id))

    def keep_in_house(self, id: str, is_on: bool) -> Conversation:
        return self._turn(id, lambda turn: setattr(turn.conversation, "local_only", is_on))

    def stop(self, id: str) -> None:
        """The turn that is under way ends within a second or two, and says so."""
        conversations.tell_to_stop(self.space.store, self.actor.name, id)

    def newest(self) -> list[ConversationSummary]:
        return [ConversationSummary(**row) for row in conversations.newest(self.space.store, self.actor.name, _LISTED)]

    def delete(self, id: str) -> None:
        conversations.delete(self.space.store, self.actor.name, id)

    def say(self, id: str, text: str, upload_ids: Sequence[str] = (), on_canvas: Json | None = None) -> Conversation:
        within_limits(text, len(upload_ids))
        attachments = self._attachments(upload_ids)
        if on_canvas is not None:
            require_readable(on_canvas)

        async def act(turn: Turn) -> None:
            turn.hear(text, attachments)
            await talk.respond(turn, text.strip(), attachments, on_canvas)

        return self._turn(id, act)

    def confirm(self, id: str, version: int) -> Conversation:
        return self._turn(id, lambda turn: plans.confirm(turn, version))

    def revise(self, id: str, version: int, text: str) -> Conversation:
        within_limits(text, 0)

        async def act(turn: Turn) -> None:
            plan = plans.open_version(turn, version)
            turn.hear(text, [])
            await plans.revise(turn, plan, text.strip(), [])

        return self._turn(id, act)

    def reject(self, id: str, version: int) -> Conversation:
        return self._turn(id, lambda turn: plans.reject(turn, version))

    def answer_offer(self, id: str, accepts: bool) -> Conversation:
        return self._turn(id, lambda turn: jobs.answer_offer(turn, accepts=accepts))

    def save(self, id: str, name: str | None = None) -> Conversation:
        return self._turn(id, lambda turn: drafts.save(turn, name))

    def run(
        self, id: str, upload_ids: Sequence[str] = (), inputs: Json | None = None, *, rehearse: bool = False
    ) -> Conversation:
        attachments = self._attachments(upload_ids)
        return self._turn(id, lambda turn: running.run_held(turn, attachments, inputs or {}, rehearse=rehearse))

    def decide(
        self, id: str, number: int, decision: Literal["accept", "reject", "undo"], on_canvas: Json | None = None
    ) -> Conversation:
        if decision == "reject":
            return self._turn(id, lambda turn: patches.reject(turn, number))
        move = patches.accept if decision == "accept" else patches.undo
        return self._turn(id, lambda turn: move(turn, number, on_canvas))

    def diagnose(self, id: str, run_id: str) -> Conversation:
        return self._turn(id, lambda turn: diagnosis.diagnose(turn, run_id))

    def _attachments(self, upload_ids: Sequence[str]) -> list[Attachment]:
        files = {id: uploads.file(self.space, id) for id in upload_ids}
        return [Attachment(id=id, name=file.name, size=file.size) for id, file in files.items()]

    def _turn(self, id: str, act: Callable[[Turn], Awaitable[None] | object]) -> Conversation:
        with taking_turn(self.space, self.actor, id, self.hooks) as turn:
            turn.saves_on_confirm = self.saves_on_confirm
            drafts.brought_up_to_date(self.space, turn.conversation)
            if asyncio.iscoroutine(outcome := act(turn)):
                asyncio.run(turn.until_stopped(outcome))
        return self.get(id)
