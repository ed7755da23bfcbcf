"""One turn of a conversation with an A2A agent, through the official SDK."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypedDict

import httpx2
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import get_data_parts, new_text_message
from a2a.types import GetTaskRequest, Part, Role, SendMessageRequest, StreamResponse, Task, TaskState

from sayso.drivers.sdk_client import guarded_client, reason_of
from sayso.errors import StepError, UnsettledError
from sayso.flow.values import File
from sayso.text import Text

_POLL_EVERY_S = 1
_UNDER_WAY = (TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)


class Turn(TypedDict):
    state: str
    # What the agent said about its state, such as its question.
    status: str
    text: str
    data: Any
    files: list[File]
    task_id: str | None
    context_id: str | None


@dataclass
class RemoteAgent:
    url: str
    headers: dict[str, str]
    timeout_s: float
    on_progress: Callable[[str], None]
    save: Callable[[str, bytes], File]

    async def say(self, words: str, message_id: str, earlier: Turn | None) -> Turn:
        """Returns when the task has ended, or needs something."""
        message = new_text_message(words, role=Role.ROLE_USER)
        message.message_id = message_id
        if earlier:
            message.task_id, message.context_id = earlier["task_id"] or "", earlier["context_id"] or ""
        task, was_sent = Task(), False
        try:
            async with asyncio.timeout(self.timeout_s), guarded_client(self.url, self.headers) as http:
                config = ClientConfig(httpx_client=http, supported_protocol_bindings=["JSONRPC", "HTTP+JSON"])
                base, _, last = self.url.rpartition("/")
                is_card = last.endswith(".json")
                client = await create_client(
                    base if is_card else self.url, config, relative_card_path=last if is_card else None
                )
                was_sent = True
                await self._follow(client, SendMessageRequest(message=message), task)
        except StepError:
            raise
        except Exception as error:
            raise self._failure(error, was_sent, task) from None
        parts = [part for artifact in task.artifacts for part in artifact.parts] or list(task.status.message.parts)
        data = get_data_parts(parts)
        return Turn(
            state=TaskState.Name(task.status.state).removeprefix("TASK_STATE_").lower(),
            status=_words(task.status.message.parts),
            text=_text_of(task),
            data=data[0] if len(data) == 1 else data or None,
            files=[self.save(part.filename, part.raw) for part in parts if part.HasField("raw")],
            task_id=task.id or None,
            context_id=task.context_id or None,
        )

    async def _follow(self, client: Client, request: SendMessageRequest, task: Task) -> None:
        try:
            async with contextlib.aclosing(client.send_message(request)) as events:  # type: ignore[type-var]
                async for event in events:
                    _apply(event, task)
                    self.on_progress(_text_of(task) or _words(task.status.message.parts))
                    # A stream may open with the task as it stood before this message.
                    if task.status.state not in _UNDER_WAY and not event.HasField("task"):
                        break
        except Exception:
            # The task goes on without its stream, and can still be asked about.
            if not task.id or task.status.state not in _UNDER_WAY:
                raise
        if not task.id and task.status.state in _UNDER_WAY:
            raise ValueError("an empty reply")
        while task.status.state in _UNDER_WAY:
            await asyncio.sleep(_POLL_EVERY_S)
            task.CopyFrom(await client.get_task(GetTaskRequest(id=task.id)))

    def _failure(self, error: Exception, was_sent: bool, task: Task) -> StepError:
        cause = error.__cause__
        status = cause.response.status_code if isinstance(cause, httpx2.HTTPStatusError) else None
        was_refused = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) or 400 <= (status or 0) < 500
        kind = UnsettledError if task.id or (was_sent and not was_refused) else StepError
        if isinstance(error, TimeoutError):
            message = Text(
                f"The remote agent did not finish within {self.timeout_s:g} s. If it needs more, raise timeout_s.",
                f"远程智能体没有在 {self.timeout_s:g} 秒内完成。如需更长时间，请调高 timeout_s。",
            )
            return kind("TIMEOUT", message, transient=True)
        message = Text(
            f"The remote agent failed: {reason_of(error)}. Check its address and headers, and that it is up.",
            f"远程智能体出错：{reason_of(error)}。请检查网址和请求头，以及对方是否正常。",
        )
        is_passing = isinstance(cause, httpx2.TransportError) or status in (408, 429) or (status or 0) >= 500
        return kind("AGENT_FAILED", message, transient=is_passing)


def _words(parts: Iterable[Part]) -> str:
    return "".join(part.text or (f"\n{part.url}\n" if part.url else "") for part in parts).strip()


def _text_of(task: Task) -> str:
    return "\n\n".join(filter(None, (_words(artifact.parts) for artifact in task.artifacts)))


def _apply(event: StreamResponse, task: Task) -> None:
    if event.HasField("task"):
        task.CopyFrom(event.task)
    elif event.HasField("message"):
        task.status.message.CopyFrom(event.message)
        if not task.id:
            task.status.state = TaskState.TASK_STATE_COMPLETED
    elif event.HasField("status_update"):
        task.id, task.context_id = event.status_update.task_id, event.status_update.context_id
        task.status.CopyFrom(event.status_update.status)
    elif event.HasField("artifact_update"):
        update = event.artifact_update
        task.id, task.context_id = update.task_id, update.context_id
        task.status.state = TaskState.TASK_STATE_WORKING
        known = next((each for each in task.artifacts if each.artifact_id == update.artifact.artifact_id), None)
        if known is None:
            task.artifacts.append(update.artifact)
        elif update.append:
            known.parts.extend(update.artifact.parts)
        else:
            known.CopyFrom(update.artifact)
