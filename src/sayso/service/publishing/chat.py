"""The chat page of a published workflow: each message is a run, and a visitor's runs are the history."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from sayso.drivers.tables import StoredTables
from sayso.errors import NotFoundError, RequestError
from sayso.flow.document import Document
from sayso.flow.inputs import input_fields
from sayso.flow.templates import references, templates_in
from sayso.flow.values import digest, to_prose
from sayso.service import runs
from sayso.service.publishing import calls
from sayso.service.publishing.calls import Caller
from sayso.service.publishing.options import ChatPage, link_not_in_use, live
from sayso.service.runs.results import Result, results_of
from sayso.service.workspace import Workspace
from sayso.store import calls as stored_calls
from sayso.store import journal, questions
from sayso.store.files import decode
from sayso.store.runs import Run, stamps
from sayso.text import Text

MAX_MESSAGE = 20_000
TURNS_SHOWN = 100
HISTORY_CHARACTERS = 8000
_LOOK_EVERY_S = 0.15


@dataclass(frozen=True)
class ChatFields:
    message: str
    file: str | None
    has_history: bool


def chat_fields(document: Document) -> ChatFields:
    """Which inputs the page fills. Raises RequestError if it cannot fill all that are needed."""
    fields = input_fields(document)
    texts = [field for field in fields if field.type in ("text", "textarea")]
    needed = [field.name for field in fields if field.required and field.default is None]
    candidates = [field.name for field in texts if field.name != "history"]
    message = next((name for name in candidates if name in needed), next(iter(candidates), None))
    file = next((field.name for field in fields if field.type == "file"), None)
    has_history = any(field.name == "history" for field in texts)
    if message is None:
        cause = Text(
            "A chat page needs a text input for the message. Add one.", "对话页需要一个文本输入来接收消息，请添加。"
        )
        raise RequestError("NOT_A_CHAT", cause)
    for name in set(needed) - {message, file, "history" if has_history else None}:
        cause = Text(
            f'A chat page cannot fill the input "{name}". Give it a default, or turn the chat page off.',
            f"对话页无法填写输入“{name}”。请为它设置默认值，或关闭对话页。",
        )
        raise RequestError("NOT_A_CHAT", cause)
    return ChatFields(message, file, has_history)


class VisitorLine(BaseModel):
    by: Literal["visitor", "workflow"]
    text: str


class VisitorTurn(BaseModel):
    """A message and all that came of it."""

    id: str
    status: Literal["running", "asking", "waiting", "done", "failed"]
    lines: list[VisitorLine]
    choices: list[str] = []
    files: list[str] = []


@dataclass(frozen=True)
class ChatRoom:
    space: Workspace
    caller: Caller
    page: ChatPage

    @classmethod
    def behind(cls, space: Workspace, name: str, token: str) -> "ChatRoom":
        published = live(space, name)
        if not ((page := published.options.chat) and published.has_token(space, "chat", token)):
            raise link_not_in_use()
        return cls(space, Caller(published, f"chat {name}", "chat", page.per_minute, page.at_once), page)

    @property
    def fields(self) -> ChatFields:
        return chat_fields(self.caller.live.pinned.document(self.space))

    def history(self, visitor: str, run_id: str | None = None) -> list[VisitorTurn]:
        """Oldest first."""
        found = stored_calls.runs_of(
            self.space.store, self.caller.id, TURNS_SHOWN, thread=digest(visitor), run_id=run_id
        )
        past = [run for run, _ in reversed(found)]
        return [self._turn(*pair) for pair in zip(past, results_of(self.space, past), strict=True)]

    def turn(self, visitor: str, run_id: str) -> VisitorTurn:
        if not (found := self.history(visitor, run_id)):
            raise NotFoundError("UNKNOWN_RUN", Text("This message is not in your chat.", "你的对话中没有这条消息。"))
        return found[0]

    def forget(self, visitor: str) -> None:
        stored_calls.forget_thread(self.space.store, self.caller.id, digest(visitor))

    def send(self, visitor: str, text: str, file: Any = None, message_id: str | None = None) -> VisitorTurn:
        """Starts a run, unless the last one is waiting for this as its answer."""
        repeat_key = message_id and digest(visitor, message_id)
        if repeat_key and (earlier := calls.started_with(self.space, self.caller, repeat_key)):
            return self.turn(visitor, earlier.id)
        past, fields = self.history(visitor), self.fields
        if past and past[-1].status == "asking":
            calls.answer(self.space, self.caller, past[-1].id, text)
            return self.turn(visitor, past[-1].id)
        given: dict[str, Any] = {fields.message: text}
        if fields.file and file:
            given[fields.file] = file
        if fields.has_history:
            given["history"] = _transcript(past)
        return self.turn(
            visitor, calls.start(self.space, self.caller, given, repeat_key=repeat_key, thread=digest(visitor))
        )

    async def follow(self, visitor: str, run_id: str) -> AsyncIterator[VisitorTurn]:
        """The turn each time that more of its reply is written, and at last when it no longer runs."""
        turn = await asyncio.to_thread(self.turn, visitor, run_id)
        speaking, seen = _speaking(self.caller.live.pinned.document(self.space)), 0
        with self.space.watcher(stamps).watch(run_id) as watch:
            while turn.status == "running":
                for step in await asyncio.to_thread(journal.entries, self.space.store, run_id, seen):
                    seen, said = step.seq, step.progress
                    # Sayso's own remarks, such as which tool is in use, come in two languages; a model's words in one.
                    if step.path in speaking and step.status == "running" and said and said["en"] == said["zh"]:
                        line = VisitorLine(by="workflow", text=said["en"])
                        yield turn.model_copy(update={"lines": [*turn.lines, line]})
                await asyncio.sleep(_LOOK_EVERY_S)
                await watch.changed()
                if (await asyncio.to_thread(runs.result, self.space, run_id)).status != "running":
                    turn = await asyncio.to_thread(self.turn, visitor, run_id)
        yield turn

    def _turn(self, run: Run, result: Result) -> VisitorTurn:
        inputs, fields = decode(run.terms.inputs, self.space.settings), self.fields
        # An earlier version may have called its input something else.
        said = inputs.get(fields.message) or next((v for k, v in inputs.items() if k != "history"), "")
        lines = [VisitorLine(by="visitor", text=_words(said))]
        for asked in questions.of_run(self.space.store, run.id):
            if asked.answer and asked.answer.by == self.caller.way:
                lines.append(VisitorLine(by="workflow", text=str(asked.question.message)))
                lines.append(VisitorLine(by="visitor", text=_words(asked.answer.choice)))
        if result.status == "running":
            return VisitorTurn(id=run.id, status="running", lines=lines)

        def reply(status: Any, words: Text | str, **rest: list[str]) -> VisitorTurn:
            return VisitorTurn(
                id=run.id, status=status, lines=[*lines, VisitorLine(by="workflow", text=str(words))], **rest
            )

        if question := next(filter(calls.is_for_caller, result.next_actions), None):
            return reply("asking", question.message, choices=question.choices)
        if result.status in ("success", "partial"):
            names = calls.file_names(result)
            return reply("done", _words(result.output) or Text("Done.", "已完成。"), files=names)
        if result.status in ("failed", "stopped"):
            # The cause may name inner systems, and anyone with the link can read this.
            return reply(
                "failed", Text(f"This could not be done. Reference: {run.id}", f"未能完成。参考编号：{run.id}")
            )
        return reply("waiting", calls.WAITING_FOR_STAFF)


def _words(value: Any) -> str:
    return to_prose(value, StoredTables())


def _transcript(past: list[VisitorTurn]) -> str:
    """The latest whole turns that fit."""
    kept: list[str] = []
    for turn in reversed([turn for turn in past if turn.status == "done"]):
        said = "\n".join(f"{'User' if line.by == 'visitor' else 'Assistant'}: {line.text}" for line in turn.lines)
        if kept and sum(map(len, kept)) + len(said) > HISTORY_CHARACTERS:
            break
        kept.insert(0, said[-HISTORY_CHARACTERS:])
    return "\n".join(kept)


def _speaking(document: Document) -> set[str]:
    """The agents whose words are the output as they stand. Any other's are working notes, which are not streamed."""
    topology = document.topology
    values = (node.props["value"] for node in document.nodes if node.type == "output")
    named = [each.root for value in values for source in templates_in(value) for each in references(source)]
    for id in named:
        if id in topology.nodes and topology.nodes[id].type == "merge":
            named += [edge.source for edge in topology.incoming[id]]
    return {id for id in named if id in topology.nodes and topology.nodes[id].type == "agent"}
