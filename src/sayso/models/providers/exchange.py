"""Watches what an SDK sends and receives, for what the SDK itself does not guard or report."""

import json
import re
from collections.abc import AsyncIterator

import httpx2

from sayso.drivers.http import MAX_REPLY_BYTES
from sayso.errors import StepError
from sayso.models.failures import RefusedError
from sayso.models.profiles import Endpoint
from sayso.models.providers import errors, ollama

# The SDKs want a key even for a server that has none.
NO_KEY = "no-key-is-set"
# They also add headers from their own variables, which are not meant for every server that speaks the protocol.
_SENT_HEADERS = re.compile(
    r"host|accept|connection|content-(type|length)|user-agent|authorization|x-(goog-)?api-key|anthropic-.*"
)
_OLLAMA = re.compile(rb'"system_fingerprint": ?"fp_ollama"')


class Exchange(httpx2.AsyncByteStream):
    def __init__(self, endpoint: Endpoint, client: httpx2.AsyncClient, wants_stream: bool) -> None:
        self._endpoint = endpoint
        self._wants_stream = wants_stream
        self._body = httpx2.AsyncByteStream()
        # The stream ended with [DONE], which some gateways send in place of a reason for finishing.
        self.is_done = False
        # An SDK would report it as a lost connection.
        self.fault: StepError | None = None
        client.event_hooks = {"request": [self._on_request], "response": [self._on_response]}

    async def _on_request(self, request: httpx2.Request) -> None:
        for name, value in list(request.headers.items()):
            if NO_KEY in value or not _SENT_HEADERS.fullmatch(name):
                del request.headers[name]
        request.headers.update(self._endpoint.headers | {"accept-encoding": "identity"})

    async def _on_response(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        self._body, response.stream = response.stream, self
        if not response.is_success or self._endpoint.preset.protocol != "openai":
            return
        is_stream = "event-stream" in response.headers.get("content-type", "")
        if is_stream and not self._wants_stream:
            await self._give_up(RefusedError(self._endpoint.name, errors.ALWAYS_STREAMS))
        if self._wants_stream and not is_stream:
            response.stream = httpx2.ByteStream(_as_stream(b"".join([chunk async for chunk in self])))
            await self.aclose()

    async def _give_up(self, fault: StepError) -> None:
        self.fault = fault
        await self.aclose()
        raise httpx2.ReadError(str(fault))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size, recent = 0, b""
        async for chunk in self._body:
            size, recent = size + len(chunk), recent[-40:] + chunk
            if size > MAX_REPLY_BYTES:
                await self._give_up(errors.not_understood(self._endpoint))
            if _OLLAMA.search(recent):
                ollama.recognised.add(self._endpoint.url)
            self.is_done = recent.rstrip().endswith((b"data: [DONE]", b"data:[DONE]"))
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()


def _as_stream(content: bytes) -> bytes:
    """Some gateways send the whole completion although a stream was asked for."""
    try:
        whole = json.loads(content)
        for choice in whole.get("choices", []):
            choice.update(delta=choice.pop("message"), finish_reason=choice.get("finish_reason") or "stop")
            for index, call in enumerate(choice["delta"].get("tool_calls") or []):
                call["index"] = index
    except (ValueError, LookupError, TypeError, AttributeError):
        return content
    return f"data: {json.dumps(whole)}\n\n".encode()
