"""A published workflow as an A2A agent. A task is a run, so it outlives the server that began it."""

import asyncio
import base64
import contextlib
import json
import mimetypes
import uuid
from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace
from typing import Any, NoReturn
from urllib.parse import quote, unquote

from a2a import types
from a2a.server.request_handlers.request_handler import RequestHandler
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.utils import errors
from google.protobuf.json_format import MessageToDict, ParseDict  # type: ignore[import-untyped]
from starlette.requests import Request
from starlette.responses import Response

from sayso.errors import NotFoundError, RequestError, StartedError
from sayso.flow.inputs import input_fields
from sayso.service import runs
from sayso.service.errors import LimitError
from sayso.service.publishing import calls
from sayso.service.publishing.calls import Caller
from sayso.service.publishing.options import Live
from sayso.service.runs.results import Result
from sayso.service.workspace import Workspace
from sayso.text import Text

_MODES = ["text/plain", "application/json"]
_ENDINGS = {"success": "COMPLETED", "partial": "FAILED", "failed": "FAILED", "stopped": "CANCELED"}
_LOOK_EVERY_S = 1
_MAX_LISTED = 200


def card(space: Workspace, live: Live, base_url: str) -> dict[str, Any]:
    name, document = live.workflow, live.pinned.document(space)
    about = document.description or f'Runs the workflow "{name}".'
    schema = json.dumps(calls.input_schema(input_fields(document)), ensure_ascii=False)
    url = f"{base_url}/published/{quote(name, safe='')}/a2a"
    described = {
        "name": name,
        "description": about,
        "version": str(live.release.version),
        "supportedInterfaces": [
            {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": each} for each in ("1.0", "0.3")
        ],
        "capabilities": {"streaming": True},
        "securitySchemes": {"key": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}},
        "securityRequirements": [{"schemes": {"key": {}}}],
        "defaultInputModes": _MODES,
        "defaultOutputModes": _MODES,
        "skills": [{"id": "run", "name": name, "description": f"{about} Its inputs: {schema}", "tags": ["workflow"]}],
    }
    return agent_card_to_dict(ParseDict(described, types.AgentCard()))


async def handle(space: Workspace, caller: Caller, request: Request, base_url: str) -> Response:
    agent = _Agent(space, replace(caller, way="a2a"), base_url)
    return await JsonRpcDispatcher(agent, enable_v0_3_compat=True).handle_requests(request)


@contextlib.contextmanager
def _in_their_words() -> Iterator[None]:
    try:
        yield
    except NotFoundError as error:
        raise errors.TaskNotFoundError(message=str(error)) from None
    except LimitError as error:
        raise errors.InvalidRequestError(message=str(error)) from None
    except RequestError as error:
        raise errors.InvalidParamsError(message=str(error)) from None


def _plain(data: Any) -> Any:
    """Protobuf has only floats, and an order number must not become 1001.0."""
    return json.loads(json.dumps(MessageToDict(data)), parse_float=lambda n: int(x) if (x := float(n)) % 1 == 0 else x)


def _held_up(error: StartedError, context: str) -> types.Task:
    """Not an error of the protocol, which a client would answer by sending its message again."""
    said = types.Message(
        message_id=f"{error.run_id}-{error.code}",
        role=types.Role.ROLE_AGENT,
        parts=[types.Part(text=str(error))],
        task_id=error.run_id,
        context_id=context,
    )
    working = types.TaskStatus(state=types.TaskState.TASK_STATE_WORKING, message=said)
    return types.Task(id=error.run_id, context_id=context, status=working)


class _Agent(RequestHandler):
    def __init__(self, space: Workspace, caller: Caller, base_url: str) -> None:
        self._space = space
        self._caller = caller
        self._base_url = base_url

    def _take(self, message: types.Message) -> str:
        """Start a run with the message, or answer the one that it names."""
        space, caller = self._space, self._caller
        text = "\n".join(part.text for part in message.parts if part.HasField("text"))
        data = [_plain(part.data) for part in message.parts if part.HasField("data")]
        if message.task_id:
            calls.answer(space, caller, message.task_id, data[0] if data else text)
            return message.task_id
        fields = caller.fields(space)
        if not data:
            with contextlib.suppress(ValueError, RecursionError):
                if isinstance(typed := json.loads(text), dict) and typed.keys() <= {field.name for field in fields}:
                    data, text = [typed], ""
        given = {name: value for each in data if isinstance(each, dict) for name, value in each.items()}
        open_fields = sorted(
            (f for f in fields if f.name not in given), key=lambda f: f.default is not None or not f.required
        )
        if text and (field := next((f for f in open_fields if f.type != "file"), None)):
            given[field.name] = text
        if any(part.HasField("url") for part in message.parts):
            raise RequestError(
                "BAD_INPUT", Text("Send a file's bytes, not its address.", "请发送文件内容，而不是它的地址。")
            )
        files = [
            {"name": part.filename or "file", "base64": base64.b64encode(part.raw).decode()}
            for part in message.parts
            if part.HasField("raw")
        ]
        for field in (f for f in open_fields if f.type == "file"):
            given[field.name], files = (files, []) if field.multiple else (files[:1], files[1:])
        return calls.start(
            space, caller, given, repeat_key=message.message_id, thread=message.context_id or uuid.uuid4().hex
        )

    def _task(self, run_id: str) -> types.Task:
        context = calls.thread_of(self._space, self._caller, run_id) or run_id
        result = calls.result(self._space, self._caller, run_id)
        question = next(filter(calls.is_for_caller, result.next_actions), None)
        state = _ENDINGS.get(result.status) or ("INPUT_REQUIRED" if question else "WORKING")
        words = f"{question.message} {' / '.join(question.choices)}".strip() if question else result.message
        said = {
            "messageId": f"{run_id}-{question.id if question else state}",
            "role": "ROLE_AGENT",
            "parts": [{"text": words}],
        }
        task = {
            "id": run_id,
            "contextId": context,
            "status": {"state": f"TASK_STATE_{state}", "message": said | {"taskId": run_id, "contextId": context}},
            "artifacts": list(self._artifacts(result)),
        }
        parsed: types.Task = ParseDict(task, types.Task())
        return parsed

    def _artifacts(self, result: Result) -> Iterator[dict[str, Any]]:
        if (output := result.output) is not None:
            part = (
                {"data": output}
                if isinstance(output, dict)
                else {"text": output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)}
            )
            yield {"artifactId": "output", "name": "output", "parts": [part]}
        for index, path in enumerate(result.artifacts.files):
            name = unquote(path.rpartition("/")[2])
            part = {"url": self._base_url + path, "filename": name, "mediaType": mimetypes.guess_type(name)[0] or ""}
            yield {"artifactId": f"file-{index}", "name": name, "parts": [part]}

    async def on_get_task(self, params: types.GetTaskRequest, context: object) -> types.Task:
        return await self._read(params.id)

    async def _read(self, run_id: str) -> types.Task:
        with _in_their_words():
            return await asyncio.to_thread(self._task, run_id)

    async def _begin(self, params: types.SendMessageRequest) -> str:
        with _in_their_words():
            return await asyncio.to_thread(self._take, params.message)

    async def on_message_send(self, params: types.SendMessageRequest, context: object) -> types.Task:
        run_id = await self._begin(params)
        try:
            with runs.naming(self._space, run_id):
                if not params.configuration.return_immediately:
                    await calls.wait(self._space, run_id)
                return await asyncio.to_thread(self._task, run_id)
        except StartedError as error:
            return _held_up(error, params.message.context_id or run_id)

    async def on_message_send_stream(self, params: types.SendMessageRequest, context: object) -> AsyncGenerator[Any]:
        run_id, task = await self._begin(params), None
        try:
            with runs.naming(self._space, run_id):
                async for event in self._events(run_id):
                    task = task or event
                    yield event
        except StartedError as error:
            held = _held_up(error, task.context_id if task else params.message.context_id or run_id)
            update = types.TaskStatusUpdateEvent(task_id=run_id, context_id=held.context_id, status=held.status)
            yield update if task else held

    async def on_subscribe_to_task(self, params: types.SubscribeToTaskRequest, context: object) -> AsyncGenerator[Any]:
        async for event in self._events(params.id):
            yield event

    async def _events(self, run_id: str) -> AsyncGenerator[Any]:
        yield (task := await self._read(run_id))
        while task.status.state == types.TaskState.TASK_STATE_WORKING:
            waits_for_staff = (await calls.wait(self._space, run_id, _LOOK_EVERY_S)).status != "running"
            told, task = task, await self._read(run_id)
            for artifact in task.artifacts[len(told.artifacts) :]:
                yield types.TaskArtifactUpdateEvent(
                    task_id=run_id, context_id=task.context_id, artifact=artifact, last_chunk=True
                )
            if task.status != told.status:
                yield types.TaskStatusUpdateEvent(task_id=run_id, context_id=task.context_id, status=task.status)
            elif waits_for_staff:
                await asyncio.sleep(_LOOK_EVERY_S)

    async def on_cancel_task(self, params: types.CancelTaskRequest, context: object) -> types.Task:
        with _in_their_words():
            result = await asyncio.to_thread(calls.stop, self._space, self._caller, params.id)
        if result.status != "stopped":
            raise errors.TaskNotCancelableError
        return await self._read(params.id)

    async def on_list_tasks(self, params: types.ListTasksRequest, context: object) -> types.ListTasksResponse:
        def listed() -> list[types.Task]:
            ids = calls.newest_ids(self._space, self._caller, _MAX_LISTED, params.context_id or None)
            return [task for task in map(self._task, ids) if params.status in (0, task.status.state)]

        tasks, size = await asyncio.to_thread(listed), max(1, min(params.page_size or 50, 100))
        rest = [task for task in tasks if not params.page_token or task.id < params.page_token]
        following = rest[size - 1].id if rest[size:] else ""
        return types.ListTasksResponse(
            tasks=rest[:size], next_page_token=following, page_size=size, total_size=len(tasks)
        )

    async def _refuse_push(self, params: object, context: object) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    on_create_task_push_notification_config = on_get_task_push_notification_config = _refuse_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _refuse_push

    async def on_get_extended_agent_card(self, params: object, context: object) -> NoReturn:
        raise errors.ExtendedAgentCardNotConfiguredError
