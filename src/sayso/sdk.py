"""Running workflows from Python: `sayso.run` and `sayso.run_async`."""

import asyncio
import atexit
import json
import os
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from sayso.errors import RequestError, SaysoError
from sayso.flow.reading import parse
from sayso.service import runs, workflows
from sayso.service.publishing.options import live
from sayso.service.runs.results import Result
from sayso.service.workspace import Workspace
from sayso.text import Text

__all__ = ["Result", "SaysoError", "run", "run_async"]

Workflow = str | os.PathLike[str] | Mapping[str, Any]

_opening = threading.Lock()


def run(
    workflow: Workflow,
    inputs: Mapping[str, Any] | None = None,
    *,
    published: bool = False,
    yes: bool = False,
    rehearse: bool = False,
    idempotency_key: str | None = None,
) -> Result:
    """Run a workflow until it ends or waits for a person. A failed run is a Result; a refused one raises SaysoError.

    `workflow` is a saved name, the `Path` of a document, or a document. A file input is a path. `published` runs the
    published version, with its standing consent, in place of the latest. `yes` consents to every irreversible step.
    """
    return runs.wait(_workspace(), _start(workflow, inputs, published, yes, rehearse, idempotency_key))


async def run_async(
    workflow: Workflow,
    inputs: Mapping[str, Any] | None = None,
    *,
    published: bool = False,
    yes: bool = False,
    rehearse: bool = False,
    idempotency_key: str | None = None,
) -> Result:
    """As `run`. Cancelling it leaves the run going."""
    run_id = await asyncio.to_thread(_start, workflow, inputs, published, yes, rehearse, idempotency_key)
    return await runs.wait_async(_workspace(), run_id)


def _workspace() -> Workspace:
    with _opening:
        return _opened()


@cache
def _opened() -> Workspace:
    space = Workspace()
    atexit.register(space.close)
    return space


def _start(
    workflow: Workflow, inputs: Mapping[str, Any] | None, published: bool, yes: bool, rehearse: bool, key: str | None
) -> str:
    space = _workspace()
    if published:
        if not isinstance(workflow, str):
            raise RequestError(
                "BAD_INPUT", Text("Give a published workflow by its name.", "已发布的工作流请用名称指定。")
            )
        publication = live(space, workflow)
        pinned, yes = publication.pinned, yes or publication.release.consent
    elif isinstance(workflow, Mapping):
        # As a file would be read, with a path or a date as its text.
        pinned = workflows.pin_unsaved(space, parse(json.dumps(dict(workflow), default=str)))
    elif isinstance(workflow, str) and not os.path.isfile(workflow):  # noqa: PTH113  (Path raises for long text)
        pinned = workflows.pin_saved(space, workflow)
    else:
        file = runs.local_file(Path(workflow))
        pinned = workflows.pin_unsaved(space, parse(file.path.read_bytes()), file.path.stem)
    given = runs.with_local_files(pinned.document(space), inputs or {})
    return runs.start(
        space, pinned, given, consent=yes, rehearse=rehearse, trigger="python", request_key=key and f"python {key}"
    )
