"""Where work may be done. It is tried in the cheapest place, and starts again in the next if it proves too much.

The event loop does what is small. A thread reads files. A worker process does what has no bound.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class NeedsThread(BaseException):
    """The work would hold up the event loop."""


class NeedsProcess(BaseException):
    """The template would hold the interpreter, or could use up its memory."""


class _Place(threading.local):
    is_loop = False
    is_worker = False


place = _Place()


def on_loop(work: Callable[..., T], *arguments: Any) -> T:
    """Raises NeedsThread, so the work has to be safe to repeat."""
    was_loop, place.is_loop = place.is_loop, True
    try:
        return work(*arguments)
    finally:
        place.is_loop = was_loop


def leave_loop() -> None:
    if place.is_loop:
        raise NeedsThread
