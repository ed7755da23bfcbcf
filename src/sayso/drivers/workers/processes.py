"""Calls a function of Sayso's in another process, under caps on memory and time."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psutil

from sayso.drivers.workers.threads import given_up
from sayso.errors import StepError
from sayso.flow.effort import leave_loop
from sayso.text import Text

T = TypeVar("T")
Worker = subprocess.Popen[bytes]

MAX_SECONDS = 120
_BASE_BYTES = 500_000_000
_MAX_BYTES = 3_000_000_000
# Python's objects against their JSON.
_BYTES_PER_BYTE = 16
_IDLE_S = 60
_WATCH_EVERY_S = 0.02

_idle: dict[Worker, threading.Timer] = {}
_lock = threading.Lock()


@contextmanager
def watched(pid: int, max_bytes: float, seconds: float) -> Iterator[None]:
    """Kills the process if it passes a cap, or if the step is given up."""
    process, finished, abandoned = psutil.Process(pid), threading.Event(), given_up.get()
    deadline = time.monotonic() + seconds

    def watch() -> None:
        with suppress(psutil.Error):
            while not finished.wait(_WATCH_EVERY_S):
                # On Windows, the python.exe of a virtual environment only starts the real one.
                family = [process, *(process.children() if sys.platform == "win32" else ())]
                is_over = sum(each.memory_info().rss for each in family) > max_bytes or time.monotonic() > deadline
                if is_over or (abandoned and abandoned.is_set()):
                    for each in reversed(family):
                        each.kill()
                    return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def in_process(work: Callable[..., T], *arguments: Any, given_bytes: int = 0) -> T:
    """`given_bytes` is the size of the data that it works on, which its memory is measured by."""
    leave_loop()
    worker, max_bytes = _take(), min(_BASE_BYTES + _BYTES_PER_BYTE * given_bytes, _MAX_BYTES)
    assert worker.stdin and worker.stdout
    try:
        with watched(worker.pid, max_bytes, MAX_SECONDS):
            pickle.dump((work, arguments), worker.stdin, pickle.HIGHEST_PROTOCOL)
            worker.stdin.flush()
            error, result = pickle.load(worker.stdout)
    except BaseException as failure:
        _end(worker)
        if isinstance(failure, EOFError | OSError | pickle.UnpicklingError):
            raise _too_much(max_bytes) from None
        raise
    _rest(worker)
    if error:
        raise _too_much(max_bytes) if isinstance(error, MemoryError) else error
    given: T = result
    return given


def _too_much(max_bytes: int) -> StepError:
    limit = max_bytes // 1_000_000
    message = Text(
        f"Working this value out takes more than {limit:,} MB of memory or {MAX_SECONDS} s. "
        "Look for a value that keeps growing, or use the table steps.",
        f"计算这个值需要超过 {limit:,} MB 内存或 {MAX_SECONDS} 秒。请检查是否有不断变大的值，或改用表格步骤。",
    )
    return StepError("TOO_LARGE", message)


def _take() -> Worker:
    with _lock:
        while _idle:
            worker, timer = _idle.popitem()
            timer.cancel()
            if worker.poll() is None:
                return worker
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "sayso.drivers.workers.main"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _rest(worker: Worker) -> None:
    def retire() -> None:
        with _lock:
            is_idle = _idle.get(worker) is timer and _idle.pop(worker)
        if is_idle:
            _end(worker)

    timer = threading.Timer(_IDLE_S, retire)
    timer.daemon = True
    with _lock:
        _idle[worker] = timer
    timer.start()


def _end(worker: Worker) -> None:
    worker.kill()
    # Leaving the block closes its pipes and waits for it.
    with suppress(OSError), worker:
        pass
