"""An MCP server whose tools are published workflows. It keeps no session, so any server of a fleet can answer."""

import asyncio
import json
import re
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from sayso.errors import NotFoundError, SaysoError, StartedError
from sayso.flow.values import digest
from sayso.service.publishing import calls
from sayso.service.publishing.calls import Caller
from sayso.service.workflows import irreversible_nodes
from sayso.service.workspace import Workspace
from sayso.text import Text, suggest

# Clients commonly give up on a call after a minute.
WAIT_S = 50

_FOLLOW = types.Tool(
    name="sayso_follow_run",
    description="Wait for a run that had not ended, and get its result. If it asked you a question, give the answer.",
    input_schema={
        "type": "object",
        "properties": {"run_id": {"type": "string"}, "answer": {"type": "string"}},
        "required": ["run_id"],
    },
)
_NOT_ENDED = f"The run has not ended. Do not start it again: call {_FOLLOW.name} with its run_id."


def _reply(told: dict[str, Any]) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=json.dumps(told, ensure_ascii=False))],
        structured_content=told,
        is_error=told["status"] in ("failed", "stopped", "partial"),
    )


def tool_name(workflow: str) -> str:
    """Models take only short ASCII names. A name that has to be changed gets a mark, to stay unique."""
    if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", workflow) and workflow != _FOLLOW.name:
        return workflow
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', workflow).strip('_')[:50] or 'workflow'}_{digest(workflow)[:8]}"


class Exchange(Response):
    """One request and its reply."""

    def __init__(self, space: Workspace, callers: list[Caller], content: bytes, base_url: str) -> None:
        super().__init__()
        self._space = space
        self._callers = {tool_name(caller.live.workflow): caller for caller in callers}
        self._content = content
        self._base_url = base_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": self._content}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        server = Server("sayso", version=version("sayso"), on_list_tools=self._list, on_call_tool=self._call)
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=len(self._content) + 1
        )
        async with manager.run():
            await manager.handle_request(scope, receive_again, send)

    async def _list(self, *_: Any) -> types.ListToolsResult:
        tools = [await asyncio.to_thread(self._tool, name, caller) for name, caller in self._callers.items()]
        return types.ListToolsResult(tools=[*tools, _FOLLOW])

    def _tool(self, name: str, caller: Caller) -> types.Tool:
        title, pinned = caller.live.workflow, caller.live.pinned
        description = pinned.document(self._space).description
        return types.Tool(
            name=name,
            title=title,
            description=f"{title}: {description}" if description else f'Run the workflow "{title}".',
            input_schema=calls.input_schema(caller.fields(self._space)),
            annotations=types.ToolAnnotations(destructive_hint=bool(irreversible_nodes(self._space, pinned))),
        )

    async def _call(self, _: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            run_id = await asyncio.to_thread(self._run_of, request.name, request.arguments or {})
            result = await calls.wait(self._space, run_id, WAIT_S)
        except StartedError as error:
            return _reply({"run_id": error.run_id, "status": "running", "message": str(error), "next": _NOT_ENDED})
        except SaysoError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        told = result.model_dump(mode="json", include={"run_id", "status", "message", "output", "verdict"})
        told["files"] = [self._base_url + path for path in result.artifacts.files]
        if result.ended_at is None:
            told["next"] = _NOT_ENDED
            told["choices"] = [choice for question in result.next_actions for choice in question.choices]
        return _reply(told)

    def _run_of(self, tool: str, arguments: Mapping[str, Any]) -> str:
        if tool in self._callers:
            return calls.start(self._space, self._callers[tool], arguments)
        if tool != _FOLLOW.name:
            cause = Text(f'There is no tool "{tool}".', f"没有名为“{tool}”的工具。")
            raise NotFoundError("NOT_FOUND", cause + suggest(tool, self._callers))
        run_id = str(arguments.get("run_id"))
        caller = calls.starter_among(self._space, list(self._callers.values()), run_id)
        if arguments.get("answer") is not None:
            calls.answer(self._space, caller, run_id, arguments["answer"])
        return run_id
