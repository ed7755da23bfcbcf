"""Server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.types import Receive, Scope, Send

# Proxies drop a connection that stays silent.
_PING_EVERY_S = 15


@dataclass(frozen=True)
class Event:
    """A client that reconnects sends the last `id` that it saw as Last-Event-ID."""

    name: str
    data: Any = None
    id: int | str | None = None

    def __bytes__(self) -> bytes:
        id = "" if self.id is None else f"id: {self.id}\n"
        return f"{id}event: {self.name}\ndata: ".encode() + to_json(self.data, inf_nan_mode="null") + b"\n\n"


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A stream ends when the server stops, and its client reconnects to the next one."""
        state, stopping = scope["app"].state, asyncio.get_running_loop().create_future()
        self.body_iterator = _kept_alive(self.body_iterator, stopping)
        state.streams.add(stopping)
        if state.space.is_stopping():
            stopping.cancel()
        try:
            await super().__call__(scope, receive, send)
        finally:
            state.streams.discard(stopping)


async def _kept_alive(chunks: Any, stopping: asyncio.Future[None]) -> AsyncIterator[bytes]:
    yield b"retry: 1000\n\n"
    coming = asyncio.ensure_future(anext(chunks, None))
    try:
        while not stopping.done():
            await asyncio.wait([coming, stopping], timeout=_PING_EVERY_S, return_when=asyncio.FIRST_COMPLETED)
            if not coming.done():
                yield b": ping\n\n"
            elif (chunk := coming.result()) is None:
                return
            else:
                yield chunk
                coming = asyncio.ensure_future(anext(chunks, None))
    finally:
        coming.cancel()


def event_stream(events: AsyncIterator[Event]) -> EventStream:
    return EventStream((bytes(event) async for event in events), headers={"X-Accel-Buffering": "no"})
