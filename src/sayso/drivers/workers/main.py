"""A worker process: a pickled call in, its pickled outcome out. It ends with the process that started it."""

import gc
import os
import pickle
import sys
import threading
import time
from typing import Any

import psutil

from sayso.flow.effort import place
from sayso.flow.values import too_deep


def _answer() -> bytes:
    work, arguments = pickle.load(sys.stdin.buffer)
    outcome: tuple[Exception | None, Any]
    try:
        return pickle.dumps((None, work(*arguments)))
    except RecursionError:
        outcome = too_deep(), None
    except Exception as error:
        outcome = error, None
    return pickle.dumps(outcome)


def _outlive_nobody() -> None:
    """A parent that was killed no longer watches this one's memory."""
    parent = psutil.Process(os.getppid())
    while parent.is_running():
        time.sleep(0.5)
    os._exit(1)


def main() -> None:
    place.is_worker = True
    threading.Thread(target=_outlive_nobody, daemon=True).start()
    # Values are trees, and searching a million new objects for cycles doubles the time to read them.
    gc.set_threshold(1_000_000)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        sys.stdout.buffer.write(_answer())
        sys.stdout.buffer.flush()
        gc.collect(0)


if __name__ == "__main__":
    main()
