"""Outbound HTTP that is guarded, bounded, and knows whether a failed request was sent."""

import asyncio
import email.utils
import json
import re
import time
from collections.abc import Container, Mapping
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from weakref import WeakKeyDictionary

import httpx2

from sayso.drivers.charsets import decode
from sayso.drivers.outbound import check_host, refuse_link_local
from sayso.errors import StepError, UnsettledError
from sayso.text import Text

MAX_REPLY_BYTES = 100_000_000
MAX_REDIRECTS = 10
_KEPT_ON_ANOTHER_HOST = frozenset({"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"})
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")

_clients: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[bool, httpx2.AsyncClient]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    content: bytes
    charset: str | None

    @property
    def text(self) -> str:
        return decode(self.content, self.charset)

    def parsed(self) -> Any:
        """JSON if it is that, whatever the server calls it; else text."""
        text = self.text
        if "json" in self.headers.get("content-type", "") or re.match(r"\s*[{\[]", text):
            try:
                return json.loads(text)
            except (ValueError, RecursionError):
                pass
        return text


class RefusedError(StepError):
    """A 4xx, so the target did not act."""

    reply: Reply


def _client(reuses_connections: bool) -> httpx2.AsyncClient:
    clients = _clients.setdefault(asyncio.get_running_loop(), {})
    if reuses_connections not in clients:
        clients[reuses_connections] = httpx2.AsyncClient(
            timeout=None,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20 if reuses_connections else 0),
            # Runs share the client, and must not share a sign-in.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            headers={"User-Agent": "Sayso"},
        )
    return clients[reuses_connections]


def _sendable(headers: Mapping[str, str]) -> dict[bytes, bytes]:
    """Checked here, because httpx objects only once it is connected, when a failure looks like a lost reply."""
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name) or _CONTROL_CHARACTER.search(value):
            message = Text(
                f'The header "{name}" cannot be sent. A name has ASCII letters, digits and hyphens, '
                "and a value has no line break.",
                f"无法发送请求头“{name}”。名称只能包含英文字母、数字和连字符，值中不能有换行。",
            )
            raise StepError("BAD_PROP", message)
    return {name.encode(): value.strip().encode() for name, value in headers.items()}


def _hides_boundary(header: str, content: Mapping[str, Any]) -> bool:
    """The type of a form in parts names the boundary between them, which only httpx knows."""
    return header.lower() == "content-type" and bool(content.get("files"))


async def send(
    method: str,
    url: str,
    *,
    timeout_s: float | None,
    at_most_once: bool = False,
    allowed: Container[int] = (),
    headers: Mapping[str, str] | None = None,
    **content: Any,
) -> Reply:
    """`content` is httpx's: `params`, `json`, `data`, `files`, `content`. 4xx and 5xx raise, unless `allowed`.

    An UnsettledError means that the target may have acted; any other StepError, that it did not.
    """
    # A kept connection may have been closed by the server, and failing on it would look like a lost reply.
    client = _client(reuses_connections=not at_most_once)
    try:
        address = httpx2.URL(url)
        if params := content.pop("params", None):
            # Appended, since httpx would replace or re-encode the query that the address has.
            added = str(httpx2.QueryParams(params)).encode()
            address = address.copy_with(query=address.query + b"&" + added if address.query else added)
        headers = {name: value for name, value in (headers or {}).items() if not _hides_boundary(name, content)}
        request = client.build_request(method, address, headers=_sendable(headers), **content)
    except (httpx2.InvalidURL, TypeError, ValueError) as error:
        raise StepError("BAD_PROP", Text(f"The request cannot be made: {error}.", f"无法构造请求：{error}。")) from None
    exchange = _Exchange(client, request)
    where = f"{method} {_shown(address)}"
    try:
        async with asyncio.timeout(timeout_s):
            reply = await exchange.follow()
    except TimeoutError:
        message = Text(f"{where} gave no reply within {timeout_s:g} s.", f"{where} 在 {timeout_s:g} 秒内没有响应。")
        raise exchange.failure("TIMEOUT", message, transient=True) from None
    except httpx2.HTTPError as error:
        reason = str(error) or type(error).__name__
        message = Text(
            f"{where} failed: {reason}. Check the address, and that the system is up.",
            f"{where} 失败：{reason}。请检查网址，以及目标系统是否正常。",
        )
        raise exchange.failure("CONNECTION_FAILED", message, transient=True) from None
    except StepError as error:
        raise exchange.failure(error.code, error.message) from None
    if reply.status >= 400 and reply.status not in allowed:
        raise _refusal(where, reply, was_accepted=exchange.was_accepted)
    return reply


class _Exchange:
    def __init__(self, client: httpx2.AsyncClient, request: httpx2.Request) -> None:
        self._client = client
        self._request = request
        self._was_sent = False
        self._typed_cookies = request.headers.get("cookie", "")
        self._set_cookies = httpx2.Cookies()
        # A 302 or 303 may come after the work is done, so no later refusal undoes it.
        self.was_accepted = False

    def failure(self, code: str, message: Text, *, transient: bool = False) -> StepError:
        return (UnsettledError if self._was_sent else StepError)(code, message, transient=transient)

    async def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            # A name may resolve differently from when it was checked.
            refuse_link_local(self._request.url.host, [info["return_value"].get_extra_info("server_addr")[0]])
        elif event.endswith("send_request_headers.started") and info["request"].method != b"CONNECT":
            self._was_sent = True

    async def follow(self) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            await check_host(self._request.url.host)
            self._request.extensions = {**self._request.extensions, "trace": self._trace}
            response = await self._client.send(self._request, stream=True)
            try:
                if (following := response.next_request) is None:
                    return await _read(response)
            finally:
                await response.aclose()
            if response.status_code == 301 and following.method != self._request.method:
                raise _moved(following.url)
            self.was_accepted |= response.status_code not in (307, 308)
            if following.url.netloc != self._request.url.netloc or following.url.scheme < self._request.url.scheme:
                # Any header may hold a secret that was meant for the first host alone.
                for name in set(following.headers) - _KEPT_ON_ANOTHER_HOST:
                    del following.headers[name]
                self._typed_cookies = ""
            self._pass_cookies(response, following)
            self._request = following
        message = Text(
            f"The address redirects more than {MAX_REDIRECTS} times.", f"该网址重定向超过 {MAX_REDIRECTS} 次。"
        )
        raise StepError("TOO_MANY_REDIRECTS", message)

    def _pass_cookies(self, response: httpx2.Response, following: httpx2.Request) -> None:
        """Cookies last for one chain of redirects, as a sign-in needs."""
        self._set_cookies.extract_cookies(response)
        self._set_cookies.set_cookie_header(following)
        pairs = f"{self._typed_cookies};{following.headers.get('cookie', '')}".split(";")
        if by_name := {pair.strip().partition("=")[0]: pair.strip() for pair in pairs if pair.strip()}:
            following.headers["cookie"] = "; ".join(by_name.values())


def origin_of(url: str) -> str:
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL:
        return ""
    return f"{address.scheme}://{address.netloc.decode()}"


def _shown(address: httpx2.URL) -> str:
    """Without the query or a password, either of which may be a secret."""
    return f"{address.scheme}://{address.netloc.decode()}{address.path}"


def _moved(address: httpx2.URL) -> StepError:
    """Following it would send a GET without the content, whose 200 would pass for success."""
    message = Text(
        f"The address has moved to {_shown(address)}, so the request was probably ignored. Use the new address.",
        f"该网址已迁移到 {_shown(address)}，这次请求很可能没有被处理。请改用新网址。",
    )
    return StepError("HTTP_ERROR", message)


async def _read(response: httpx2.Response) -> Reply:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            limit = MAX_REPLY_BYTES // 1_000_000
            message = Text(
                f"The reply is larger than the limit of {limit} MB. Ask for it in pages.",
                f"响应超过 {limit} MB 的上限。请分页获取。",
            )
            raise StepError("TOO_LARGE", message)
    return Reply(response.status_code, dict(response.headers), bytes(content), response.charset_encoding)


def retry_after_s(header: str | None) -> float | None:
    if not header:
        return None
    if header.strip().isdecimal():
        return float(header)
    moment = email.utils.parsedate_tz(header)
    return max(0, email.utils.mktime_tz(moment) - time.time()) if moment else None


def _refusal(where: str, reply: Reply, was_accepted: bool) -> StepError:
    status = reply.status
    # Whole or not at all: a cut could leave half of an echoed secret, which masking would miss.
    said = f": {reply.text.strip()}" if 0 < len(reply.content) <= 2000 else "."
    error = (UnsettledError if status >= 500 or was_accepted else RefusedError)(
        "RATE_LIMITED" if status == 429 else "HTTP_ERROR",
        Text(f"{where} was answered with {status}{said}", f"{where} 返回了 {status}{said}"),
        transient=status in (408, 429) or status >= 500,
        retry_after_s=retry_after_s(reply.headers.get("retry-after")),
        halts="batch" if status == 429 else None,
    )
    if isinstance(error, RefusedError):
        error.reply = reply
    return error
