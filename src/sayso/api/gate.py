"""What every request passes first: its language is set, and other sites are kept out."""

import ipaddress
import logging
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, cookie_parser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayso.api.errors import refusal
from sayso.errors import Problem
from sayso.text import Text, language, language_of

log = logging.getLogger(__name__)

# A route that sets one of these itself keeps its own.
_DEFAULT_HEADERS = (
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
    (
        b"content-security-policy",
        b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        b"base-uri 'none'; frame-ancestors 'none'",
    ),
)


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _host_name(header: str) -> str:
    try:
        parts = urlsplit(f"//{header}")
        _ = parts.port
    except ValueError:
        return ""
    return parts.hostname or ""


class Gate:
    def __init__(self, app: ASGIApp, host_names: Collection[str], public_url: str | None) -> None:
        self.app = app
        self.public_origin = public_url and public_url.lower()
        self.host_names = {"localhost", "127.0.0.1", *host_names, urlsplit(public_url or "").hostname}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, has_begun = Headers(scope=scope), False
        chosen = cookie_parser(headers.get("cookie", "")).get("sayso_language") or headers.get("accept-language")
        # Requests on one connection may share a context, so the language is put back afterwards.
        previous = language.set(language_of(chosen) if chosen else language.get())

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, own = True, message.get("headers", [])
                names = {name for name, _ in own}
                message["headers"] = [*own, *(each for each in _DEFAULT_HEADERS if each[0] not in names)]
            await send(message)

        try:
            if objection := self._objection(scope, headers):
                status, code, message = objection
                await refusal(status, [Problem(code, None, message)])(scope, receive, send_with_headers)
            else:
                await self.app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception:
            if has_begun:
                raise
            log.exception("%s %s failed", scope["method"], getattr(scope.get("route"), "path", ""))
            message = Text(
                "Sayso met a fault of its own. The server's log has the details.",
                "Sayso 自身出错了，详情见服务器日志。",
            )
            await refusal(500, [Problem("INTERNAL_ERROR", None, message)])(scope, receive, send_with_headers)
        finally:
            language.reset(previous)

    def _objection(self, scope: Scope, headers: Headers) -> tuple[int, str, Text] | None:
        host = headers.get("host", "").lower()
        name = _host_name(host)
        # Another site can point its own name at this machine, but it cannot pose as a bare address.
        if name not in self.host_names and not _is_address(name):
            message = Text(
                f'This server does not answer to "{host}". To use that name, start it with --public-url.',
                f"本服务不响应“{host}”这个名称。如需使用，请在启动时加上 --public-url。",
            )
            return 400, "BAD_HOST", message
        origin = headers.get("origin", "").lower()
        is_own = not origin or origin == self.public_origin or origin.partition("://")[2] == host
        if not is_own and (scope["method"] not in ("GET", "HEAD") or scope["path"].startswith("/api/")):
            message = Text(
                f"A page from {origin} cannot use this server. If that is its own address, give it as --public-url.",
                f"来自 {origin} 的页面不能访问本服务。如果这就是 Sayso 的地址，请用 --public-url 指明。",
            )
            return 403, "BAD_ORIGIN", message
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return 422, "BAD_INPUT", Text("The address holds a NUL character.", "地址中含有 NUL 字符。")
        return None
