"""Work that a server does in the background, such as firing schedules.

Every server of a fleet does each duty, so a duty claims its work in the database.
"""

import importlib
import logging
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import sayso.service
from sayso.service.workspace import Workspace

log = logging.getLogger(__name__)

Duty = Callable[[Workspace], object]
D = TypeVar("D", bound=Duty)
_duties: list[tuple[Duty, float]] = []


def duty(every_s: float) -> Callable[[D], D]:
    """Declare a duty, in any module of this package. It returns True if there is more to do at once."""

    def declare(work: D) -> D:
        _duties.append((work, every_s))
        return work

    return declare


@contextmanager
def serving(space: Workspace) -> Iterator[None]:
    """Run the engine and every duty for as long as the block lasts."""
    for module in pkgutil.iter_modules(sayso.service.__path__):
        importlib.import_module(f"sayso.service.{module.name}")
    _ = space.runner
    stopping = threading.Event()

    def repeat(work: Duty, every_s: float) -> None:
        was_failing = False
        while not stopping.is_set():
            try:
                has_more, was_failing = work(space) is True, False
            except Exception as error:
                # Once for an outage, not every second.
                log.log(logging.DEBUG if was_failing else logging.WARNING, "%s failed: %s", work.__name__, error)
                has_more, was_failing = False, True
            # On the clock's whole seconds, which is when schedules fall due.
            stopping.wait(0 if has_more else every_s - time.time() % every_s)

    threads = [threading.Thread(target=repeat, args=each, name=each[0].__name__, daemon=True) for each in _duties]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(timeout=5)
