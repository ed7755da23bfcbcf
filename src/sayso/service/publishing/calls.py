"""Runs that are started from outside: within limits, and with only what an outsider may see."""

import asyncio
import base64
import errno
import secrets
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

from sayso.errors import ForbiddenError, InvalidError, NotFoundError, Problem, RequestError
from sayso.flow.inputs import InputField, input_fields
from sayso.flow.values import File
from sayso.service import runs
from sayso.service.actors import Actor
from sayso.service.errors import LimitError
from sayso.service.publishing.options import Live
from sayso.service.runs import questions
from sayso.service.runs.input_files import with_files
from sayso.service.runs.results import Artifacts, OpenQuestion, Result
from sayso.service.workspace import Workspace
from sayso.store import calls, rate_limits
from sayso.store import runs as stored_runs
from sayso.store.calls import Call
from sayso.store.database import storage_error
from sayso.store.runs import Run
from sayso.text import Text

# A caller that waits is answered by then with the result so far.
MAX_WAIT_S = 300
_LOOK_FOR_STOP_EVERY_S = 1
WAITING_FOR_STAFF = Text("Waiting for a member of staff.", "正在等待工作人员处理。")


@dataclass(frozen=True)
class Caller:
    """A key, the webhook, the chat page or the form of one workflow. It sees its own runs and no others."""

    live: Live
    id: str
    way: str
    per_minute: int
    at_once: int
    # The person behind it, if they are signed in.
    person: str = ""

    def fields(self, space: Workspace) -> list[InputField]:
        return input_fields(self.live.pinned.document(space))


def webhook_id(workflow: str) -> str:
    return f"webhook {workflow}"


def start(
    space: Workspace,
    caller: Caller,
    given: Mapping[str, Any],
    *,
    repeat_key: str | None = None,
    thread: str | None = None,
) -> str:
    """A repeated `repeat_key` gives the run that it started before, and is not held to the limits."""
    live = caller.live
    request_key = _request_key(caller, repeat_key or secrets.token_hex(16))
    call = Call(stored_runs.stored_key(request_key), live.workflow, caller.id, thread, bool(live.options.callback))
    is_new = _admit(space, caller, call)
    earlier = None if is_new else stored_runs.with_key(space.store, request_key)
    try:
        with tempfile.TemporaryDirectory(
            dir=space.settings.home, prefix=".call-", ignore_cleanup_errors=True
        ) as folder:
            return runs.start(
                space,
                live.pinned,
                with_files(live.pinned.document(space), given, partial(_file, folder)),
                # The publisher answers for the run: an approval that names nobody is theirs, never the caller's.
                actor=Actor(live.release.published_by, "runner"),
                # Publishing anew in between makes it no different a request.
                consent=earlier.terms.consent if earlier else live.release.consent,
                trigger=caller.way,
                request_key=request_key,
                sender=caller.person,
            )
    except OSError as error:
        raise storage_error(error) from error
    except RequestError:
        if is_new:
            calls.drop_unstarted(space.store, call.request_key)
        raise


def _request_key(caller: Caller, repeat_key: str) -> str:
    return f"published {caller.id} {repeat_key}"


def started_with(space: Workspace, caller: Caller, repeat_key: str) -> Run | None:
    return stored_runs.with_key(space.store, _request_key(caller, repeat_key))


def _admit(space: Workspace, caller: Caller, call: Call) -> bool:
    with space.store.write() as db:
        if not calls.add(space.store, db, call):
            return False
        if wait_s := rate_limits.count(space.store, db, f"calls {caller.id}", caller.per_minute, 60):
            limit = caller.per_minute
            cause = Text(f"The limit is {limit} runs a minute.", f"每分钟最多运行 {limit} 次。")
            raise LimitError("RATE_LIMITED", cause, wait_s)
        if calls.under_way(db, caller.id) > caller.at_once:
            limit = caller.at_once
            raise LimitError(
                "TOO_MANY_RUNS", Text(f"The limit is {limit} runs at once.", f"最多同时运行 {limit} 个。"), 5
            )
    return True


def _file(folder: str, given: Any, input: str) -> File:
    if isinstance(given, File):
        return given
    try:
        # Windows' rules take both kinds of slash off the name.
        path = Path(tempfile.mkdtemp(dir=folder), PureWindowsPath(given["name"]).name)
        path.write_bytes(base64.b64decode("".join(given["base64"].split()), validate=True))
    except (TypeError, KeyError, ValueError, AttributeError, OSError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        shape = '{"name": "orders.xlsx", "base64": "…"}'
        message = Text(f'Input "{input}": give a file as {shape}.', f"输入“{input}”：请按 {shape} 的格式提供文件。")
        raise InvalidError([Problem("BAD_INPUT", None, message, input)]) from None
    return File.at(path)


def input_schema(fields: list[InputField]) -> dict[str, Any]:
    """The inputs as JSON Schema, for callers that are programs or models."""
    file = {
        "type": "object",
        "properties": {"name": {"type": "string"}, "base64": {"type": "string"}},
        "required": ["name", "base64"],
    }

    def of(field: InputField) -> dict[str, Any]:
        kinds: dict[str, dict[str, Any]] = {
            "number": {"type": "number"},
            "boolean": {"type": "boolean"},
            "date": {"type": "string", "format": "date"},
            "select": {"enum": field.options},
            "file": {"type": "array", "items": file} if field.multiple else file,
        }
        notes = {"description": field.label, "default": field.default}
        return kinds.get(field.type, {"type": "string"}) | {
            key: note for key, note in notes.items() if note is not None
        }

    return {
        "type": "object",
        "properties": {field.name: of(field) for field in fields},
        "required": [field.name for field in fields if field.required and field.default is None],
        "additionalProperties": False,
    }


def is_for_caller(question: OpenQuestion) -> bool:
    return question.kind == "ask" and not (question.approvers or question.groups)


def file_names(result: Result) -> list[str]:
    return [Path(path).name for path in result.artifacts.files]


def outward(result: Result) -> Result:
    """Files become addresses on this server. What staff are asked, and who they are, stays inside."""
    base = f"/published/{quote(result.workflow, safe='')}/runs/{result.run_id}/files"
    files = [f"{base}/{index}/{quote(name)}" for index, name in enumerate(file_names(result))]
    waiting = str(WAITING_FOR_STAFF)
    lists = ("choices", "approvers", "groups", "approved", "waiting_for", "attachments")
    hidden: dict[str, Any] = {"message": waiting, "details": None} | {name: [] for name in lists}
    asked = [each if is_for_caller(each) else each.model_copy(update=hidden) for each in result.next_actions]
    return result.model_copy(
        update={
            "message": asked[0].message
            if asked and result.message == result.next_actions[0].message
            else result.message,
            "errors": [] if asked else result.errors,
            "next_actions": asked,
            "artifacts": Artifacts(files=files, screenshots=[], video_path=None),
            "started_by": result.trigger,
            "sender": None,
        }
    )


def thread_of(space: Workspace, caller: Caller, run_id: str) -> str | None:
    """Raises NotFoundError unless the run is the caller's."""
    if not (found := calls.runs_of(space.store, caller.id, 1, run_id=run_id)):
        raise _not_theirs(run_id)
    return found[0][1]


def starter_among(space: Workspace, callers: list[Caller], run_id: str) -> Caller:
    for caller in callers:
        if calls.runs_of(space.store, caller.id, 1, run_id=run_id):
            return caller
    raise _not_theirs(run_id)


def _not_theirs(run_id: str) -> NotFoundError:
    return NotFoundError("UNKNOWN_RUN", Text(f'You started no run "{run_id}".', f"你没有发起过运行“{run_id}”。"))


def newest_ids(space: Workspace, caller: Caller, limit: int, thread: str | None = None) -> list[str]:
    return [run.id for run, _ in calls.runs_of(space.store, caller.id, limit, thread=thread)]


def result(space: Workspace, caller: Caller, run_id: str) -> Result:
    thread_of(space, caller, run_id)
    return outward(runs.result(space, run_id))


async def wait(space: Workspace, run_id: str, seconds: float = MAX_WAIT_S) -> Result:
    """The result so far, if the time passes or the server stops first."""
    ends_at = time.monotonic() + seconds
    while (left_s := ends_at - time.monotonic()) > 0:
        if found := await runs.wait_within(space, run_id, min(left_s, _LOOK_FOR_STOP_EVERY_S)):
            return outward(found)
        if space.is_stopping():
            break
    with runs.naming(space, run_id):
        return outward(await asyncio.to_thread(runs.result, space, run_id))


def file(space: Workspace, caller: Caller, run_id: str, index: int) -> Path:
    # A webhook has no way to ask, so the files that its callbacks list are fetched with a key.
    starter_among(space, [caller, replace(caller, id=webhook_id(caller.live.workflow))], run_id)
    paths = runs.result(space, run_id).artifacts.files
    if not 0 <= index < len(paths) or not Path(paths[index]).is_file():
        raise NotFoundError("FILE_NOT_FOUND", Text("The run has no such file.", "该运行没有这个文件。"))
    return Path(paths[index])


def answer(space: Workspace, caller: Caller, run_id: str, value: Any, question_id: str | None = None) -> None:
    """A caller answers what an `ask` node asks of nobody in particular. It never approves or confirms."""
    thread_of(space, caller, run_id)
    so_far = runs.result(space, run_id)
    theirs = [each.id for each in so_far.next_actions if is_for_caller(each) and question_id in (None, each.id)]
    if not theirs:
        message = Text("The run has no open question for you.", "该运行没有需要你回答的问题。")
        raise ForbiddenError("FORBIDDEN", message)
    as_starter = Actor(so_far.started_by, "runner")
    questions.answer(space, run_id, value, question_id=theirs[0], actor=as_starter, by=caller.way)


def stop(space: Workspace, caller: Caller, run_id: str) -> Result:
    thread_of(space, caller, run_id)
    runs.stop(space, run_id)
    return outward(runs.result(space, run_id))
