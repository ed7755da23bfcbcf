"""Server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any

from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.types import Receive, Scope, Send

# Proxies drop a connection that stays silent.
_PING_EVERY_S = 15
_LOOK_FOR_STOP_EVERY_S = 0.5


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
        self.body_iterator = _kept_alive(self.body_iterator, scope["app"].state.space.is_stopping)
        await super().__call__(scope, receive, send)


async def _kept_alive(chunks: Any, is_stopping: Callable[[], bool]) -> AsyncIterator[bytes]:
    yield b"retry: 1000\n\n"
    coming, silent_s = asyncio.ensure_future(anext(chunks, None)), 0.0
    try:
        while not is_stopping():
            await asyncio.wait([coming], timeout=_LOOK_FOR_STOP_EVERY_S)
            if coming.done():
                if (chunk := coming.result()) is None:
                    return
                yield chunk
                coming, silent_s = asyncio.ensure_future(anext(chunks, None)), 0
            elif (silent_s := silent_s + _LOOK_FOR_STOP_EVERY_S) >= _PING_EVERY_S:
                silent_s = 0
                yield b": ping\n\n"
    finally:
        coming.cancel()


def event_stream(events: AsyncIterator[Event]) -> EventStream:
    return EventStream((bytes(event) async for event in events), headers={"X-Accel-Buffering": "no"})
