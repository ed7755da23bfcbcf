"""The HTTP client that every request to a model goes through, with or without a provider's SDK."""

import ipaddress
import json
import ssl
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import cache
from typing import Any

import httpx2

from sayso.drivers.http import MAX_REPLY_BYTES
from sayso.drivers.outbound import refuse_link_local
from sayso.models.failures import unavailable
from sayso.models.profiles import Endpoint
from sayso.models.providers import errors
from sayso.text import Text

Json = dict[str, Any]

CONNECT_TIMEOUT_S = 10
# How long a server may stay silent. A local one may be loading the model, or reading a long prompt on a CPU.
CLOUD_TIMEOUT_S = 120
LOCAL_TIMEOUT_S = 900


@cache
def _system_certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def timeout_s(endpoint: Endpoint) -> float:
    return endpoint.profile.timeout_s or (LOCAL_TIMEOUT_S if endpoint.is_local else CLOUD_TIMEOUT_S)


def _address(endpoint: Endpoint) -> httpx2.URL:
    try:
        if (url := httpx2.URL(endpoint.url)).scheme in ("http", "https") and url.host:
            return url
    except httpx2.InvalidURL:
        pass
    raise unavailable(
        Text(
            f'The model "{endpoint.name}" needs a full address, starting with http:// or https://.',
            f"模型“{endpoint.name}”需要以 http:// 或 https:// 开头的完整地址。",
        )
    )


def client_for(endpoint: Endpoint) -> httpx2.AsyncClient:
    """One for each call, so that closing it on a cancellation tells the server to stop writing."""
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise unavailable(
            Text(
                f'The key of the model "{endpoint.name}" has characters that no key has. Paste it again.',
                f"模型“{endpoint.name}”的密钥含有不该出现的字符。请重新粘贴。",
            )
        )
    url, silence_s = _address(endpoint), timeout_s(endpoint)
    try:
        is_loopback = ipaddress.ip_address(url.host).is_loopback
        refuse_link_local(url.host, [url.host])
    except ValueError:
        is_loopback = url.host == "localhost"
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(silence_s, connect=min(silence_s, CONNECT_TIMEOUT_S)),
        # A proxy cannot reach this machine's loopback, and must not see what was meant to stay here.
        trust_env=not is_loopback,
        verify=_system_certificates() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )


async def _chunks(
    endpoint: Endpoint, url: str, body: Json | None, headers: dict[str, str] | None = None
) -> AsyncGenerator[bytes]:
    if headers is None:
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    try:
        async with (
            client_for(endpoint) as client,
            client.stream("GET" if body is None else "POST", url, json=body, headers=headers) as response,
        ):
            if not response.is_success:
                await response.aread()
                raise errors.from_status(
                    endpoint, response.status_code, response.text, response.headers.get("retry-after")
                )
            async for chunk in response.aiter_bytes():
                if response.num_bytes_downloaded > MAX_REPLY_BYTES:
                    raise errors.not_understood(endpoint)
                yield chunk
    except httpx2.HTTPError as error:
        raise errors.no_answer(endpoint, error) from None


def _parsed(endpoint: Endpoint, content: bytes) -> Json:
    value: Json = json.loads(content)
    if value.get("error"):
        raise errors.from_status(endpoint, 500, value)
    return value


async def fetch(endpoint: Endpoint, url: str, body: Json | None = None, headers: dict[str, str] | None = None) -> Json:
    return _parsed(endpoint, b"".join([chunk async for chunk in _chunks(endpoint, url, body, headers)]))


async def json_lines(endpoint: Endpoint, url: str, body: Json) -> AsyncGenerator[Json]:
    # Split as bytes: as text, a line would also end at U+2028, which JSON may hold unescaped.
    pending = b""
    async with aclosing(_chunks(endpoint, url, body)) as chunks:
        async for chunk in chunks:
            *lines, pending = (pending + chunk).split(b"\n")
            for line in filter(bytes.strip, lines):
                yield _parsed(endpoint, line)
    if pending.strip():
        yield _parsed(endpoint, pending)
