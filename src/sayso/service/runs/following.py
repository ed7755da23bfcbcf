"""Waiting for a run. Whatever goes wrong meanwhile, the caller learns that the run exists."""

import asyncio
import concurrent.futures
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sayso.errors import RequestError, SaysoError, StartedError
from sayso.service.runs.results import Result, result_of
from sayso.service.workspace import Workspace
from sayso.store import executors, mirror, runs
from sayso.store.runs import Run
from sayso.text import Text

log = logging.getLogger(__name__)

_LOOK_EVERY_S = 0.1


def hands_over(space: Workspace) -> bool:
    return not space.serves and executors.someone_serves(space.store)


def result(space: Workspace, run_id: str) -> Result:
    return _with_files(space, runs.get(space.store, run_id))


def _with_files(space: Workspace, run: Run) -> Result:
    if run.report.get("files") or run.report.get("shown"):
        mirror.pull(space.settings, run.id)
    return result_of(space, run)


@contextmanager
def naming(space: Workspace, run_id: str) -> Iterator[None]:
    """For what follows the start of a run. A bare error would have the caller start it again."""
    try:
        yield
    except (RequestError, StartedError):
        raise
    except Exception as error:
        if not isinstance(error, SaysoError):
            log.exception("Following run %s failed", run_id)
        fault = Text(f"Sayso met a fault of its own ({error!r:.200}).", f"Sayso 自身出错了（{error!r:.200}）。")
        code, cause = (error.code, error.message) if isinstance(error, SaysoError) else ("INTERNAL_ERROR", fault)
        fact = Text(
            f"Run {run_id} has started. Do not start it again, or its steps are repeated.",
            f"运行 {run_id} 已经开始。请不要重新发起，否则会重复执行。",
        )
        remedy = Text(
            f"When the cause is gone, continue it with: sayso resume {run_id}",
            f"问题解决后，请这样继续：sayso resume {run_id}",
        )
        if space.serves:
            remedy = Text("It goes on by itself when the cause is gone.", "问题解决后它会自动继续。")
        # "Try again" is the one thing not to do.
        cause = Text(cause.en.replace(", then try again.", "."), cause.zh.replace("后重试。", "。"))
        raise StartedError(code, fact + cause + remedy, run_id) from error


def _local_leg(space: Workspace, run_id: str) -> concurrent.futures.Future[Run | None] | None:
    return space.started_runner.ending(run_id) if space.started_runner else None


def _is_served(space: Workspace) -> bool:
    return space.serves and space.started_runner is not None


def _look(space: Workspace, run_id: str) -> Result | None:
    """The result, if the run has ended or waits for a person. With no server to move it on, this process does."""
    run = runs.get(space.store, run_id)
    if _local_leg(space, run_id):
        return None
    is_due = run.wake_at is not None and run.wake_at <= time.time()
    # A branch that waits for a worker with a label must not hide the question of another.
    needs_label = run.worker is not None and not run.worker.startswith("@")
    if run.status != "running" and (needs_label or not is_due):
        return _with_files(space, run)
    if _is_served(space):
        return None
    if is_due and not hands_over(space):
        space.runner.advance(run_id)
    elif run.owner and not executors.is_alive(space.store, run.owner) and not hands_over(space):
        runs.release(space.store, run.owner, run_id)
    return None


def wait(space: Workspace, run_id: str, on_progress: Callable[[Result], object] | None = None) -> Result:
    """Follow a run until it ends or waits for a person."""
    with naming(space, run_id):
        while True:
            if leg := _local_leg(space, run_id):
                done, _ = concurrent.futures.wait([leg], timeout=2 * _LOOK_EVERY_S)
                if done and (run := leg.result()) and run.status in runs.ENDED:
                    return result_of(space, run)
            elif found := _look(space, run_id):
                return found
            elif not _local_leg(space, run_id):
                time.sleep(_LOOK_EVERY_S)
            if on_progress:
                on_progress(result(space, run_id))


async def wait_async(space: Workspace, run_id: str) -> Result:
    """As `wait`. Cancelling it leaves the run going."""
    while (found := await wait_within(space, run_id, 3600)) is None:
        pass
    return found


async def wait_within(space: Workspace, run_id: str, seconds: float) -> Result | None:
    """None if the run still goes on by then. A look is never cut short, or slow storage could hide an ending."""
    ends_at = time.monotonic() + seconds
    with naming(space, run_id):
        while True:
            if leg := _local_leg(space, run_id):
                ending = asyncio.wrap_future(leg)
                await asyncio.wait([ending], timeout=ends_at - time.monotonic())
                if ending.done() and (run := ending.result()) and run.status in runs.ENDED:
                    return result_of(space, run)
            elif found := await asyncio.to_thread(_look, space, run_id):
                return found
            elif not _local_leg(space, run_id):
                await _pause(space, run_id, ends_at - time.monotonic())
            if time.monotonic() >= ends_at:
                return None


async def _pause(space: Workspace, run_id: str, at_most_s: float) -> None:
    if not _is_served(space):
        await asyncio.sleep(min(_LOOK_EVERY_S, at_most_s))
        return
    with space.watcher(runs.stamps).watch(run_id, lambda stamp: stamp.status != "running") as watch:
        await watch.changed(at_most_s)
