"""Tells a call that an MCP server turned away from one that it may have run. The SDK gives both as the same error."""

import json
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp import MCPError, types

from sayso.drivers.http import retry_after_s
from sayso.drivers.signin.access import Access
from sayso.errors import StepError
from sayso.text import Text

_MARK = "sayso/refusal"
_TURNED_AWAY = (401, 403, 404, 429)


@dataclass(frozen=True)
class Refusal:
    status: int
    has_expired: bool
    wait_s: float | None

    def error(self, source: str) -> StepError:
        cause = Text(f'The MCP server "{source}" answered {self.status}.', f"MCP 服务“{source}”返回了 {self.status}。")
        if self.status == 429:
            message = cause + Text("It was called too often. Resume later.", "调用过于频繁，请稍后继续。")
            return StepError("RATE_LIMITED", message, transient=True, retry_after_s=self.wait_s, halts="batch")
        return StepError("TOOL_FAILED", cause + Text("Check its address and its key.", "请检查其网址和密钥。"))


class McpHttp(httpx2.AsyncClient):
    def __init__(self, access: Access | None, **settings: Any) -> None:
        super().__init__(**settings)
        self._access = access

    async def _send_signed(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if (access := self._access) is None:
            return await super().send(request, **options)
        access.address(str(request.url))
        if query := access.site.query():
            request.url = request.url.copy_merge_params(query)
        request.headers.update(access.site.headers(token := await access.token()))
        response = await super().send(request, **options)
        if response.status_code != 401 or not token:
            return response
        try:
            request.headers.update(access.site.headers(await access.token(refused=token)))
        except StepError:
            return response
        await response.aclose()
        return await super().send(request, **options)

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await self._send_signed(request, **options)
        if request.method != "POST" or response.status_code not in _TURNED_AWAY:
            return response
        sent = json.loads(request.content)
        if sent.get("method") != "tools/call":
            return response
        await response.aclose()
        has_expired = response.status_code == 404 and "mcp-session-id" in request.headers
        refusal = Refusal(response.status_code, has_expired, retry_after_s(response.headers.get("retry-after")))
        error = {"code": types.INVALID_REQUEST, "message": response.reason_phrase, "data": {_MARK: vars(refusal)}}
        return httpx2.Response(200, json={"jsonrpc": "2.0", "id": sent["id"], "error": error}, request=request)


def refusal_in(error: Exception) -> Refusal | None:
    data = error.data if isinstance(error, MCPError) else None
    return Refusal(**data[_MARK]) if isinstance(data, dict) and _MARK in data else None
