"""Small reads of the embedded database, which take less time than a trip to a thread and back."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from sayso.flow.effort import NeedsThread, on_loop
from sayso.store import mirror
from sayso.store.database import Store

T = TypeVar("T")


async def here_if_quick(store: Store, work: Callable[[], T]) -> T:
    """`work` writes nothing to the database. It starts again in a thread if it calls `leave_loop`."""
    # SQLite's readers wait for no writer.
    if store.is_embedded and not mirror.is_used(store.settings):
        with suppress(NeedsThread):
            return on_loop(work)
    return await asyncio.to_thread(work)
