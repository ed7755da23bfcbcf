"""One turn of a conversation: it holds the conversation, shows what it is doing, and stores what came of it."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from sayso.assistant.conversation.state import Attachment, Conversation, DraftProblem, Message
from sayso.assistant.inspect.context import Context, Hooks, open_context
from sayso.errors import ConflictError, InvalidError, Problem, StepError
from sayso.flow.editing import Json
from sayso.flow.values import File
from sayso.models import Progress
from sayso.service.actors import Actor
from sayso.service.runs import uploads
from sayso.service.workspace import Workspace
from sayso.store import conversations
from sayso.text import Text

_TITLE_LENGTH = 60
_LOOK_EVERY_S = 0.25
_IN_COLUMNS = {"id", "owner", "title", "updated_at", "activity"}


@dataclass
class Turn:
    space: Workspace
    actor: Actor
    conversation: Conversation
    hooks: Hooks
    token: str
    saves_on_confirm: bool = False
    stop_asked: threading.Event = field(default_factory=threading.Event)

    async def until_stopped(self, work: Awaitable[None]) -> None:
        task = asyncio.ensure_future(work)
        while not (await asyncio.wait([task], timeout=_LOOK_EVERY_S))[0]:
            if self.stop_asked.is_set():
                task.cancel()
        if not task.cancelled():
            return task.result()
        return self.say(Text("Stopped. Nothing more was done.", "已停止，没有再做任何事。"))

    def hear(self, text: str, attachments: list[Attachment]) -> None:
        self.conversation.messages.append(Message(role="person", text=text, attachments=attachments))
        self.commit()

    def say(self, *lines: Text | str, suggestions: tuple[Text, ...] = (), **shown: Any) -> None:
        text = "\n".join(filter(None, map(str, lines)))
        self.conversation.messages.append(
            Message(role="assistant", text=text, suggestions=list(map(str, suggestions)), **shown)
        )

    def commit(self) -> None:
        conversation = self.conversation
        conversation.updated_at = time.time()
        said = next((message.text for message in conversation.messages if message.text), "")
        conversation.title = conversation.title or " ".join(said.split())[:_TITLE_LENGTH]
        body = conversation.model_dump(mode="json", exclude=_IN_COLUMNS)
        if not conversations.change(
            self.space.store,
            conversation.id,
            self.token,
            body=body,
            title=conversation.title,
            updated_at=conversation.updated_at,
        ):
            raise stale(
                Text("The conversation has moved on meanwhile. Open it again.", "对话已有新的变化，请重新打开。")
            )

    def files(self, attachments: list[Attachment]) -> list[File]:
        return [uploads.file(self.space, attachment.id) for attachment in attachments]

    def context(self, attachments: list[Attachment], about: Json | None = None) -> AbstractAsyncContextManager[Context]:
        """Data stays in-house if the conversation says so, or the workflow that the turn is `about`."""
        local_only = self.conversation.local_only or bool(about and about.get("local_only"))
        return open_context(self.space, self.files(attachments), self.hooks, may_visit=True, local_only=local_only)


def stale(message: Text) -> ConflictError:
    return ConflictError("STALE", message)


def worded(problems: list[Problem]) -> list[DraftProblem]:
    return [DraftProblem(code=problem.code, node=problem.node, message=str(problem.message)) for problem in problems]


def load(space: Workspace, actor: Actor, id: str) -> Conversation:
    return Conversation.model_validate(conversations.get(space.store, actor.name, id))


@contextmanager
def taking_turn(space: Workspace, actor: Actor, id: str, hooks: Hooks) -> Iterator[Turn]:
    """A model's or a file's failure becomes a reply. Any other error leaves the conversation as last committed."""
    store = space.store
    token = conversations.begin_turn(store, actor.name, id, str(Text("Thinking", "正在思考")))
    ended, stop_asked, shown = threading.Event(), threading.Event(), [""]

    def keep_holding() -> None:
        while not ended.wait(conversations.LEASE_S / 15):
            conversations.change(store, id, token)
            if conversations.is_told_to_stop(store, id, token):
                stop_asked.set()

    def show(words: Text) -> None:
        if shown[0] != str(words):
            shown[0] = str(words)
            conversations.change(store, id, token, activity=shown[0])

    def activity(words: Text) -> None:
        show(words)
        hooks.activity(words)

    def progress(progress: Progress) -> None:
        show(progress.words)
        if hooks.progress:
            hooks.progress(progress)

    holder = threading.Thread(target=keep_holding, daemon=True)
    holder.start()
    try:
        turn = Turn(space, actor, load(space, actor, id), replace(hooks, activity=activity, progress=progress), token)
        turn.stop_asked = stop_asked
        try:
            yield turn
        except InvalidError as error:
            turn.say(*(problem.message for problem in error.problems), error=error.code)
        except StepError as error:
            turn.say(error.message, error=error.code)
        turn.commit()
    finally:
        ended.set()
        holder.join()
        conversations.change(store, id, token, held_until=0, activity=None)
