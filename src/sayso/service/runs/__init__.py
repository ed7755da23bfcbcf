"""Starting, following and steering runs."""

import asyncio
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from sayso.engine.journal import run_limit_mb
from sayso.engine.quick import here_if_quick
from sayso.errors import InvalidError, Problem, RequestError, StorageError
from sayso.flow.document import Document
from sayso.flow.inputs import bind_inputs, input_fields
from sayso.flow.values import File, digest, normalise
from sayso.flow.when import local_zone
from sayso.nodes.builtin.imported import gap_remains
from sayso.service.actors import OWNER, Actor
from sayso.service.runs.continuing import continue_latest as continue_latest
from sayso.service.runs.following import hands_over
from sayso.service.runs.following import naming as naming
from sayso.service.runs.following import result as result
from sayso.service.runs.following import wait as wait
from sayso.service.runs.following import wait_async as wait_async
from sayso.service.runs.following import wait_within as wait_within
from sayso.service.runs.input_files import by_content, take_in, with_files
from sayso.service.runs.results import Result, results_of
from sayso.service.runs.steering import pause as pause
from sayso.service.runs.steering import resume as resume
from sayso.service.runs.steering import stop as stop
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store import executors, mirror, runs
from sayso.store.files import RunFiles, encode
from sayso.store.runs import Run, Terms
from sayso.text import Text, suggest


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


def start(space: Workspace, pinned: Pinned, given: Mapping[str, Any], **options: Any) -> str:
    """Start a run and give its id. The options are those of `prepare`."""
    if isinstance(run := prepare(space, pinned, given, **options), str):
        return run
    with _storing(space, run):
        stored = runs.add(space.store, run).result()
    return _begin(space, run) if stored.id == run.id else _drop(space, run, stored)


async def start_async(space: Workspace, prepared: Callable[[], Run | str], *, is_small: bool) -> str:
    """As `start`, for a function that calls `prepare`. If the request `is_small`, that may be called twice."""
    run = await (here_if_quick(space.store, prepared) if is_small else asyncio.to_thread(prepared))
    if isinstance(run, str):
        return run
    with _storing(space, run):
        stored = await asyncio.wrap_future(runs.add(space.store, run))
    return _begin(space, run) if stored.id == run.id else await asyncio.to_thread(_drop, space, run, stored)


def prepare(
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
    local_only: bool = False,
) -> Run | str:
    """A run that is yet to be stored. A repeated `request_key` gives the id of the run that it started before."""
    store, document = space.store, pinned.document(space)
    if gaps := [node for node in document.walk() if node.type == "gap"]:
        raise InvalidError([Problem("NOT_IMPORTED", node.id, gap_remains(node.name or node.id)) for node in gaps])
    # A bad setting is refused before there is a run.
    run_limit_mb()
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
        local_only=local_only,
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
    if hands_over(space) or not space.runner.keeps_new_run:
        run.wake_at = time.time()
    else:
        run.leg, run.owner = 1, space.runner.executor.id
    mirror.push(space.settings, id)
    return run


def _begin(space: Workspace, run: Run) -> str:
    if run.owner:
        space.runner.begin(run)
    return run.id


def _drop(space: Workspace, run: Run, earlier: Run) -> str:
    """For a run whose request key was taken meanwhile."""
    shutil.rmtree(RunFiles(space.settings, run.id).folder, ignore_errors=True)
    mirror.remove(space.settings, run.id)
    return _repeated(earlier, run.terms.request_digest)


@contextmanager
def _storing(space: Workspace, run: Run) -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        if space.store.is_embedded or run.request_key:
            raise
        # The connection may have broken between the commit and its answer.
        doubt = Text(f"Before you do, make sure that there is no run {run.id}.", f"重试前请先确认不存在运行 {run.id}。")
        raise StorageError(error.code, error.message + doubt) from error


def _repeated(earlier: Run, request_digest: str | None) -> str:
    if earlier.terms.request_digest != request_digest:
        message = Text(
            "This Idempotency-Key was used for a different request. Use a new key.",
            "这个 Idempotency-Key 已用于另一个请求，请换一个。",
        )
        raise RequestError("KEY_REUSED", message)
    return earlier.id


def newest(space: Workspace, limit: int = 50, before: str | None = None, **filters: str | None) -> list[Result]:
    """`filters` are `workflow`, `status`, `trigger` and `started_by`; `before` is the last id of the previous page."""
    return results_of(space, runs.newest(space.store, limit, before, **filters))


def is_orphan(space: Workspace, run_id: str) -> bool:
    owner = runs.owner_of(space.store, run_id)
    return owner is not None and not executors.is_alive(space.store, owner)
