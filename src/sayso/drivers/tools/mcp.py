"""A connection to an MCP server, over stdio or streamable HTTP."""

import asyncio
import base64
import contextlib
import mimetypes
import tempfile
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any, Self

from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from sayso.drivers.sdk_client import guarded_client, reason_of
from sayso.drivers.signin.access import Access
from sayso.drivers.tools.catalog import MAX_TOOLS_PER_SOURCE, Tool, qualified
from sayso.drivers.tools.mcp_http import McpHttp, refusal_in
from sayso.drivers.tools.sources import McpAddress, McpProgram
from sayso.errors import StepError, UnsettledError
from sayso.flow.document import Effect
from sayso.flow.values import File
from sayso.text import Text

# npx and uvx may download the server first.
START_WITHIN_S = 90
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)

SaveFile = Callable[[str, bytes], File]


class Link:
    """Connects when first needed, and again if the connection was lost. Any task may use it or close it."""

    def __init__(self, name: str, source: McpProgram | McpAddress, access: Access | None = None) -> None:
        self._access = access
        self._name = name
        self._source = source
        self._holder: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Client] | None = None
        self._closing = asyncio.Event()
        self._last_words = ""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        holder, self._holder = self._holder, None
        if holder and self._client:
            self._closing.set()
            if not self._client.done():
                holder.cancel()
            await asyncio.wait([holder])

    async def connect(self) -> Client:
        if self._access:
            # Here a sign-in that has ended is a plain refusal, which inside the SDK it would not be.
            await self._access.token()
        if self._holder is None or self._client is None or self._holder.done():
            self._client, self._closing = asyncio.get_running_loop().create_future(), asyncio.Event()
            self._holder = asyncio.create_task(self._hold(self._client, self._closing))
        return await asyncio.shield(self._client)

    async def _hold(self, client: "asyncio.Future[Client]", closing: asyncio.Event) -> None:
        # The SDK's connection has to be closed by the task that opened it.
        try:
            async with asyncio.timeout(START_WITHIN_S) as deadline, self._opened() as opened:
                deadline.reschedule(None)
                client.set_result(opened)
                await closing.wait()
        except Exception as error:
            if not client.done():
                reason = f"{reason_of(error)}. {self._last_words}".strip()
                message = Text(
                    f'Cannot connect to the MCP server "{self._name}": {reason} Check its settings, and that it runs.',
                    f"无法连接 MCP 服务“{self._name}”：{reason} 请检查其设置，并确认它能够运行。",
                )
                client.set_exception(StepError("CONNECTION_FAILED", message, transient=True))

    @contextlib.asynccontextmanager
    async def _opened(self) -> AsyncIterator[Client]:
        source = self._source
        if isinstance(source, McpAddress):
            async with (
                guarded_client(source.url, source.headers, partial(McpHttp, self._access)) as http,
                Client(streamable_http_client(source.url, http_client=http)) as client,
            ):
                yield client
            return
        program = StdioServerParameters(command=source.command, args=source.arguments, env=source.environment)
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                async with Client(stdio_client(program, errlog=log)) as client:
                    yield client
            finally:
                log.seek(0)
                self._last_words = " ".join(line.strip() for line in log.readlines(100_000)[-8:] if len(line) < 500)

    async def tools(self) -> list[Tool]:
        client = await self.connect()
        found: list[types.Tool] = []
        cursor = None
        try:
            async with asyncio.timeout(START_WITHIN_S):
                while len(found) <= MAX_TOOLS_PER_SOURCE:
                    page = await client.list_tools(cursor=cursor)
                    found += page.tools
                    if not (cursor := page.next_cursor):
                        break
        except Exception as error:
            raise self._failed(reason_of(error), StepError) from None
        return [
            Tool(
                name=qualified(self._name, tool.name),
                description=tool.description or tool.title or tool.name,
                parameters={"type": "object", "properties": {}} | tool.input_schema,
                effect=Effect.READ if tool.annotations and tool.annotations.read_only_hint else Effect.IRREVERSIBLE,
                source=self._name,
                target={"name": tool.name},
            )
            for tool in found
        ]

    async def _result(self, tool: Tool, arguments: dict[str, Any], may_reconnect: bool = True) -> types.CallToolResult:
        client, used = await self.connect(), self._client
        try:
            return await client.call_tool(tool.target["name"], arguments)
        except Exception as error:
            code, refusal = error.code if isinstance(error, MCPError) else None, refusal_in(error)
            is_lost = code == types.CONNECTION_CLOSED
            has_expired = refusal is not None and refusal.has_expired
            # Another call may have connected anew by now.
            if (is_lost or has_expired) and self._client is used:
                await self.__aexit__()
            if has_expired and may_reconnect:
                return await self._result(tool, arguments, may_reconnect=False)
            if refusal:
                raise refusal.error(self._name) from None
            kind = StepError if code in _REFUSALS else UnsettledError
            raise self._failed(reason_of(error), kind, transient=is_lost) from None

    async def call(self, tool: Tool, arguments: dict[str, Any], save: SaveFile) -> Any:
        result = await self._result(tool, arguments)
        values = [_value(block, save) for block in result.content]
        text = "\n".join(value for value in values if isinstance(value, str))
        if result.is_error:
            # Servers report a crash half way through just as they report a refusal.
            raise self._failed(text.rstrip("."), UnsettledError)
        if files := [value for value in values if isinstance(value, File)]:
            return {"text": text, "files": files}
        return text if result.structured_content is None else result.structured_content

    def _failed(self, reason: str, kind: type[StepError], transient: bool = False) -> StepError:
        message = Text(f'The MCP server "{self._name}" failed: {reason}.', f"MCP 服务“{self._name}”出错：{reason}。")
        return kind("TOOL_FAILED", message, transient=transient)


def _value(block: Any, save: SaveFile) -> str | File:
    content = getattr(block, "resource", block)
    if (text := getattr(content, "text", None)) is not None:
        return str(text)
    if (data := getattr(content, "data", None) or getattr(content, "blob", None)) is not None:
        return save(block.type + (mimetypes.guess_extension(content.mime_type or "") or ""), base64.b64decode(data))
    return str(getattr(content, "uri", ""))
