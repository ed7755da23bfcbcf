"""Threads for steps. They are not asyncio's own few, which commits need."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

T = TypeVar("T")

_threads = ThreadPoolExecutor(256, "sayso-step")
# Set once nobody waits for the thread's work.
given_up: ContextVar[threading.Event | None] = ContextVar("given_up", default=None)


async def in_thread(work: Callable[..., T], *arguments: Any) -> T:
    context, ended = copy_context(), threading.Event()
    context.run(given_up.set, ended)
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads, lambda: context.run(work, *arguments))
    finally:
        ended.set()
