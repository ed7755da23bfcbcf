"""One HTTP exchange with a model's server, which may answer with JSON or a stream whichever was asked for."""

import base64
import ipaddress
import json
import re
import ssl
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from functools import cache
from typing import Any

import httpx2

from sayso.drivers.http import MAX_REPLY_BYTES, retry_after_s
from sayso.drivers.outbound import refuse_link_local
from sayso.errors import StepError
from sayso.models.failures import RefusedError, too_long, unavailable
from sayso.models.profiles import Endpoint
from sayso.text import Text

Event = dict[str, Any]

CONNECT_TIMEOUT_S = 10
# How long a server may stay silent. A local one may be loading the model, or reading a long prompt on a CPU.
CLOUD_TIMEOUT_S = 120
LOCAL_TIMEOUT_S = 900

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|prompt is too long|maximum model length|range of input length|input is too large"
)
# Anthropic and DashScope answer an unpaid account with a 400, where others give a 402 or 429.
_UNPAID = re.compile(r"credit balance is too low|reached your specified .*usage limits|arrearage")

END_OF_STREAM: Event = {"type": "[DONE]"}


@cache
def _system_certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _client(endpoint: Endpoint, url: httpx2.URL) -> httpx2.AsyncClient:
    try:
        is_loopback = ipaddress.ip_address(url.host).is_loopback
        refuse_link_local(url.host, [url.host])
    except ValueError:
        is_loopback = url.host == "localhost"
    silence_s = endpoint.profile.timeout_s or (LOCAL_TIMEOUT_S if endpoint.is_local else CLOUD_TIMEOUT_S)
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(silence_s, connect=min(silence_s, CONNECT_TIMEOUT_S)),
        # A proxy cannot reach this machine's loopback, and must not see what was meant to stay here.
        trust_env=not is_loopback,
        verify=_system_certificates() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )


async def events(
    endpoint: Endpoint, url: str, body: Event | None = None, headers: dict[str, str] | None = None
) -> AsyncGenerator[Event]:
    """Each JSON object of the answer: one if it is plain, many if it is server-sent events or JSON lines."""
    name = endpoint.name
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise unavailable(
            Text(
                f'The key of the model "{name}" has characters that no key has. Paste it again.',
                f"模型“{name}”的密钥含有不该出现的字符。请重新粘贴。",
            )
        )
    if headers is None:
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    try:
        address = httpx2.URL(url)
        async with (
            _client(endpoint, address) as client,
            client.stream("GET" if body is None else "POST", address, json=body, headers=headers) as response,
        ):
            if not response.is_success:
                await response.aread()
                raise _failure(endpoint, response.status_code, response.text, response.headers.get("retry-after"))
            async with aclosing(_parsed(endpoint, response)) as parsed:
                async for event in parsed:
                    if event.get("error"):
                        raise _failure(endpoint, 500, json.dumps(event))
                    yield event
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
        raise unavailable(
            Text(
                f'The model "{name}" needs a full address, starting with http:// or https://.',
                f"模型“{name}”需要以 http:// 或 https:// 开头的完整地址。",
            )
        ) from None
    except httpx2.HTTPError as error:
        where, reason = address.netloc.decode(), str(error) or type(error).__name__
        message = Text(
            f'The model "{name}" at {where} did not answer ({reason}). Check the address, and that its server is up.',
            f"位于 {where} 的模型“{name}”没有响应（{reason}）。请检查地址，以及模型服务是否在运行。",
        )
        raise unavailable(message, transient=True) from None


async def answers(endpoint: Endpoint, timeout_s: float) -> bool:
    try:
        address = httpx2.URL(endpoint.url)
        async with _client(endpoint, address) as client, client.stream("GET", address, timeout=timeout_s):
            return True
    except (httpx2.HTTPError, httpx2.InvalidURL, StepError):
        return False


async def one(endpoint: Endpoint, url: str, body: Event | None = None, headers: dict[str, str] | None = None) -> Event:
    return [event async for event in events(endpoint, url, body, headers)][0]  # noqa: RUF015  (asynchronous)


async def _parsed(endpoint: Endpoint, response: httpx2.Response) -> AsyncGenerator[Event]:
    is_stream = any(kind in response.headers.get("content-type", "") for kind in ("event-stream", "ndjson"))
    # Split as bytes: as text, a line would also end at U+2028, which JSON may hold unescaped.
    pending = b""
    async for chunk in response.aiter_bytes():
        pending += chunk
        if response.num_bytes_downloaded > MAX_REPLY_BYTES:
            raise not_understood(endpoint)
        if is_stream:
            *lines, pending = pending.split(b"\n")
            for event in _on_lines(lines):
                yield event
    try:
        rest = [json.loads(pending)]
    except ValueError:
        rest = list(_on_lines(pending.split(b"\n")))
    for event in rest:
        yield event


def _on_lines(lines: list[bytes]) -> Iterator[Event]:
    for line in lines:
        if (data := line.removeprefix(b"data:").strip()).startswith(b"{"):
            yield json.loads(data)
        elif data == b"[DONE]":
            yield END_OF_STREAM


def not_understood(endpoint: Endpoint) -> StepError:
    return unavailable(
        Text(
            f'The answer from "{endpoint.name}" broke off, or is not a model\'s. '
            "Check the address: an OpenAI-compatible one usually ends in /v1.",
            f"“{endpoint.name}”的响应中断了，或者不是模型的回答。请检查地址：OpenAI 兼容接口通常以 /v1 结尾。",
        ),
        transient=True,
    )


@contextmanager
def understanding(endpoint: Endpoint) -> Iterator[None]:
    """Whatever answers at the address may send anything at all."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        raise not_understood(endpoint) from None


def _failure(endpoint: Endpoint, status: int, body: str, retry_after: str | None = None) -> StepError:
    try:
        error = json.loads(body)["error"]
        said = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError):
        said = body.strip()
    said = (said.replace(endpoint.key, "***") if endpoint.key else said)[:400].rstrip(".")
    name = endpoint.name
    if status in (401, 403):
        # What the server said is left out, since it often quotes part of the key.
        return unavailable(
            Text(
                f'The model "{name}" did not accept the key ({status}). Check the key, and that it may use this model.',
                f"模型“{name}”不接受这个密钥（{status}）。请检查密钥，以及它是否有权使用该模型。",
            )
        )
    if status != 429 and _TOO_LONG.search(said.lower()) and "max_tokens" not in said:
        return too_long(name, said)
    is_passing = status in (402, 408, 429) or status >= 500 or bool(_UNPAID.search(body.lower()))
    if status in (400, 422) and not is_passing:
        return RefusedError(name, status, said)
    remedy = (
        Text("Try again later, or set up a fallback.", "请稍后重试，或设置备用模型。")
        if is_passing
        else Text("Check its address and the model's name.", "请检查地址和模型名称。")
    )
    cause = Text(f'The model "{name}" answered {status}: {said}.', f"模型“{name}”返回了 {status}：{said}。")
    return unavailable(cause + remedy, transient=is_passing, retry_after_s=retry_after_s(retry_after))


def encoded(image: bytes) -> tuple[str, str]:
    """An image's media type and base64."""
    return "image/png" if image.startswith(b"\x89PNG") else "image/jpeg", base64.b64encode(image).decode()


def arguments_of(written: Any) -> Any:
    if not isinstance(written, str):
        return {} if written is None else written
    try:
        return json.loads(written or "{}")
    except ValueError:
        return written
