"""What a run's steps share in this process, such as a browser."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

log = logging.getLogger(__name__)


class Sessions:
    """Each is opened and closed by a task of its own, as libraries built on task groups require."""

    def __init__(self) -> None:
        self._open: dict[str, asyncio.Future[Any]] = {}
        self._hosts: list[asyncio.Task[None]] = []
        self._closing = asyncio.Event()
        self.used_at = time.monotonic()

    def __bool__(self) -> bool:
        return bool(self._open)

    async def get(self, key: str, open: Callable[[], AbstractAsyncContextManager[Any]]) -> Any:
        self.used_at = time.monotonic()
        if key not in self._open:
            self._open[key] = asyncio.get_running_loop().create_future()
            self._hosts.append(asyncio.create_task(self._host(key, open, self._closing)))
        return await asyncio.shield(self._open[key])

    async def _host(
        self, key: str, open: Callable[[], AbstractAsyncContextManager[Any]], closing: asyncio.Event
    ) -> None:
        ready = self._open[key]
        try:
            async with open() as session:
                ready.set_result(session)
                await closing.wait()
        except Exception as error:
            if ready.done():
                log.warning("Closing the session %s failed: %s", key, error)
            else:
                ready.set_exception(error)
        finally:
            ready.cancel()
            del self._open[key]

    async def close(self) -> None:
        """One that is asked for afterwards is opened anew."""
        self._closing.set()
        self._closing = asyncio.Event()
        self._hosts = [host for host in self._hosts if not host.done()]
        await asyncio.gather(*self._hosts)
