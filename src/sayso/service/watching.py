"""Wakes those who follow something in the database when it changes. One query serves them all."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sayso.errors import StorageError

if TYPE_CHECKING:
    from sayso.store.database import Store

log = logging.getLogger(__name__)

# By id, values that differ whenever the thing has changed. One that is gone is left out.
Stamps = Callable[["Store", list[str]], Mapping[str, Any]]

_SOONEST_S, _LATEST_S = 0.02, 0.15
_IDS_AT_ONCE = 5000


class Watch:
    """Its first wait ends with the first look, so nothing that happened before that is missed."""

    def __init__(self, id: str, matters: Callable[[Any], bool]) -> None:
        self.id = id
        self._matters = matters
        self._stamp: Any = object()
        self._loop = asyncio.get_running_loop()
        self._has_news = asyncio.Event()

    async def changed(self, within_s: float | None = None) -> None:
        """Returns after a change, after that time, or if the database cannot be read."""
        with suppress(TimeoutError):
            async with asyncio.timeout(within_s):
                await self._has_news.wait()
        self._has_news.clear()

    def tell(self, stamp: Any) -> None:
        if stamp != self._stamp and (stamp is None or self._matters(stamp)):
            self._stamp = stamp
            # The loop may have closed meanwhile.
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._has_news.set)


class Watcher:
    """Has a thread for as long as anyone watches."""

    def __init__(self, store: "Store", stamps: Stamps) -> None:
        self._store, self._stamps = store, stamps
        self._watches: set[Watch] = set()
        self._newcomers: set[Watch] = set()
        self._lock = threading.Lock()
        self._is_looking = False

    @contextmanager
    def watch(self, id: str, matters: Callable[[Any], bool] = lambda _: True) -> Iterator[Watch]:
        watch = Watch(id, matters)
        with self._lock:
            self._watches.add(watch)
            self._newcomers.add(watch)
            if not self._is_looking:
                self._is_looking = True
                threading.Thread(target=self._look, name="sayso-watcher", daemon=True).start()
        try:
            yield watch
        finally:
            with self._lock:
                self._watches.discard(watch)
                self._newcomers.discard(watch)

    def _look(self) -> None:
        seen, pause_s = None, _SOONEST_S
        while True:
            time.sleep(pause_s)
            with self._lock:
                if not self._watches:
                    self._is_looking = False
                    return
                everyone, newcomers, self._newcomers = list(self._watches), list(self._newcomers), set()
            began = time.monotonic()
            try:
                version = self._store.version()
                self._tell(newcomers if version == seen else everyone)
            except StorageError as error:
                log.debug("Watching failed: %s", error)
                version = None
                for watch in everyone:
                    watch.tell(None)
            pause_s = 1.5 * pause_s if version == seen and not newcomers else 30 * (time.monotonic() - began)
            seen, pause_s = version, min(max(pause_s, _SOONEST_S), _LATEST_S)

    def _tell(self, watches: list[Watch]) -> None:
        for first in range(0, len(watches), _IDS_AT_ONCE):
            some = watches[first : first + _IDS_AT_ONCE]
            stamps = self._stamps(self._store, list({watch.id for watch in some}))
            for watch in some:
                watch.tell(stamps.get(watch.id))
