"""Starting, following and steering runs."""

import asyncio
import concurrent.futures
import shutil
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from sayso.errors import InvalidError, Problem, RequestError
from sayso.flow.document import Document
from sayso.flow.inputs import bind_inputs, input_fields
from sayso.flow.values import File, digest, normalise
from sayso.flow.when import local_zone
from sayso.nodes.builtin.imported import gap_remains
from sayso.service.actors import OWNER, Actor
from sayso.service.runs.continuing import continue_latest as continue_latest
from sayso.service.runs.input_files import by_content, take_in, with_files
from sayso.service.runs.results import Result, result_of, results_of
from sayso.service.runs.steering import pause as pause
from sayso.service.runs.steering import resume as resume
from sayso.service.runs.steering import stop as stop
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store import executors, mirror, runs
from sayso.store.files import RunFiles, encode
from sayso.store.runs import Run, Terms
from sayso.text import Text, suggest

_LOOK_EVERY_S = 0.1


def with_local_files(document: Document, given: Mapping[str, Any]) -> dict[str, Any]:
    """Inputs from this machine's own user, whose file inputs are paths. Never for those that came over HTTP."""
    return with_files(document, given, lambda path, name: path if isinstance(path, File) else local_file(path, name))


def local_file(given: str | Path, name: str = "file") -> File:
    path = Path(given).expanduser().absolute()
    if not path.is_file():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        message = Text(f'There is no file "{given}".', f"找不到文件“{given}”。") + suggest(path.name, beside)
        raise InvalidError([Problem("BAD_INPUT", None, message, name)])
    return File.at(path)


def start(
    space: Workspace,
    pinned: Pinned,
    given: Mapping[str, Any],
    *,
    actor: Actor = OWNER,
    consent: bool = False,
    rehearse: bool = False,
    approvals: Literal["ask", "approve", "reject"] | None = None,
    trigger: str = "manual",
    request_key: str | None = None,
    due_at: float | None = None,
    sender: str | None = None,
    base: int | None = None,
) -> str:
    """Start a run and give its id. A repeated `request_key` gives the run that it started before."""
    store, document = space.store, pinned.document(space)
    if gaps := [node for node in document.walk() if node.type == "gap"]:
        raise InvalidError([Problem("NOT_IMPORTED", node.id, gap_remains(node.name or node.id)) for node in gaps])
    request_digest = None
    if request_key:
        # A repeat is judged by what was asked, which a version saved in between does not change.
        named = pinned.workflow if pinned.version else pinned.digest
        request_digest = digest(named, by_content(dict(given)), consent, rehearse)
        if earlier := runs.with_key(store, request_key):
            return _repeated(earlier, request_digest)
    inputs = normalise(bind_inputs(input_fields(document), given))
    id = runs.new_id()
    files = RunFiles(space.settings, id)
    terms = Terms(
        document=pinned.digest,
        subflows=pinned.subflows,
        inputs=encode(take_in(inputs, files), space.settings),
        zone=document.zone or local_zone(),
        consent=consent,
        rehearsal=rehearse,
        approvals=approvals or ("approve" if rehearse else "ask"),
        due_at=due_at,
        request_digest=request_digest,
        sender=sender,
        base=base,
    )
    run = Run(
        id=id,
        workflow=pinned.workflow,
        version=pinned.version,
        trigger=trigger,
        started_by=actor.name,
        terms=terms,
        request_key=request_key and runs.stored_key(request_key),
        report={"steps": {node.id: "idle" for node in document.walk()}},
    )
    if _hands_over(space) or not space.runner.has_room:
        run.wake_at = time.time()
    else:
        run.leg, run.owner = 1, space.runner.executor.id
    mirror.push(space.settings, id)
    stored = runs.add(store, run)
    if stored.id != id:
        shutil.rmtree(files.folder, ignore_errors=True)
        mirror.remove(space.settings, id)
        return _repeated(stored, request_digest)
    if run.owner:
        space.runner.begin(run)
    return id


def _repeated(earlier: Run, request_digest: str | None) -> str:
    if earlier.terms.request_digest != request_digest:
        message = Text(
            "This Idempotency-Key was used for a different request. Use a new key.",
            "这个 Idempotency-Key 已用于另一个请求，请换一个。",
        )
        raise RequestError("KEY_REUSED", message)
    return earlier.id


def _hands_over(space: Workspace) -> bool:
    return not space.serves and executors.someone_serves(space.store)


def result(space: Workspace, run_id: str) -> Result:
    return _with_files(space, runs.get(space.store, run_id))


def _with_files(space: Workspace, run: Run) -> Result:
    if run.report.get("files") or run.report.get("shown"):
        mirror.pull(space.settings, run.id)
    return result_of(space, run)


def newest(space: Workspace, limit: int = 50, before: str | None = None, **filters: str | None) -> list[Result]:
    """`filters` are `workflow`, `status`, `trigger` and `started_by`; `before` is the last id of the previous page."""
    return results_of(space, runs.newest(space.store, limit, before, **filters))


def is_orphan(space: Workspace, run_id: str) -> bool:
    owner = runs.owner_of(space.store, run_id)
    return owner is not None and not executors.is_alive(space.store, owner)


def _local_leg(space: Workspace, run_id: str) -> concurrent.futures.Future[Run | None] | None:
    return space.started_runner.ending(run_id) if space.started_runner else None


def _look(space: Workspace, run_id: str) -> Run | None:
    """The run if it has ended or waits for a person. With no server to move it on, this process does."""
    run = runs.get(space.store, run_id)
    if _local_leg(space, run_id):
        return None
    is_due = run.wake_at is not None and run.wake_at <= time.time()
    if run.status != "running" and not is_due:
        return run
    if is_due and not _hands_over(space):
        space.runner.advance(run_id)
    elif run.owner and not executors.is_alive(space.store, run.owner) and not _hands_over(space):
        runs.release(space.store, run.owner, run_id)
    return None


def wait(space: Workspace, run_id: str, on_progress: Callable[[Result], object] | None = None) -> Result:
    """Follow a run until it ends or waits for a person."""
    while True:
        if leg := _local_leg(space, run_id):
            done, _ = concurrent.futures.wait([leg], timeout=2 * _LOOK_EVERY_S)
            if done and (run := leg.result()) and run.status in runs.ENDED:
                return result_of(space, run)
        elif run := _look(space, run_id):
            return _with_files(space, run)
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
    while True:
        if leg := _local_leg(space, run_id):
            ending = asyncio.wrap_future(leg)
            await asyncio.wait([ending], timeout=ends_at - time.monotonic())
            if ending.done() and (run := ending.result()) and run.status in runs.ENDED:
                return result_of(space, run)
        elif run := await asyncio.to_thread(_look, space, run_id):
            return await asyncio.to_thread(_with_files, space, run)
        elif not _local_leg(space, run_id):
            await asyncio.sleep(min(_LOOK_EVERY_S, seconds))
        if time.monotonic() >= ends_at:
            return None
