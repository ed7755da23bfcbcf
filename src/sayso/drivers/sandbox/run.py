"""Runs a function body in a worker process. Giving the step up kills the worker."""

import ast
import json
import math
import subprocess
import sys
import textwrap
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sayso.drivers.tables import StoredTables
from sayso.drivers.workers.processes import in_process, watched
from sayso.errors import StepError, missing_extra
from sayso.flow.values import LARGE_BYTES, bulk, to_json
from sayso.text import Text

MEMORY_BYTES = 256 * 2**20
MAX_REPLY_BYTES = 64 * 2**20
# The interpreters' own timers overflow on a limit that is meant as "never".
LONGEST_S = 7 * 86_400

_idle_workers: list["subprocess.Popen[bytes]"] = []

_PYTHON_FRAME = """
class Context:
    def __init__(self, values):
        self.input = values["input"]
        self.vars = values["vars"]

def body(ctx):
    pass

body(Context(values))
"""


def _failure(reason: str) -> StepError:
    if "out of memory" in reason or reason.startswith("MemoryError") or reason in ("", "null"):
        limit = MEMORY_BYTES // 2**20
        message = Text(
            f"The code needs more than its {limit} MB of memory. For large data use the table nodes.",
            f"代码所需内存超过 {limit} MB 的上限。大量数据请使用表格节点处理。",
        )
        return StepError("OUT_OF_MEMORY", message)
    if reason.startswith("RecursionError") or "call stack size" in reason or "stack overflow" in reason:
        message = Text(
            "The code calls itself too many times, or builds a value that nests too deeply. Give it a way to end.",
            "代码调用自身的次数过多，或生成的值嵌套过深。请加上结束条件。",
        )
        return StepError("CODE_FAILED", message)
    return StepError("CODE_FAILED", Text(f"The code failed: {reason}", f"代码出错：{reason}"))


def _worker() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (worker := _idle_workers.pop()).poll() is not None:
            pass
        return worker
    if not find_spec("quickjs"):
        raise missing_extra("javascript")
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), str(MEMORY_BYTES)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _request(code: str, ctx: dict[str, Any], seconds: float) -> bytes:
    return json.dumps({"code": code, "ctx": to_json(ctx, StoredTables()), "seconds": seconds}).encode() + b"\n"


def javascript(code: str, ctx: dict[str, Any], seconds: float) -> bytes:
    """The reply, for `value_in`."""
    is_large = (size := bulk(ctx)) > LARGE_BYTES
    request = in_process(_request, code, ctx, seconds, given_bytes=size) if is_large else _request(code, ctx, seconds)
    worker, line = _worker(), b""
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError), watched(worker.pid, math.inf, math.inf):
        worker.stdin.write(request)
        worker.stdin.flush()
        line = worker.stdout.readline(MAX_REPLY_BYTES)
    if not line.endswith(b"\n"):
        worker.kill()
        worker.wait()
        raise _failure("")
    _idle_workers.append(worker)
    return line


def value_in(line: bytes) -> Any:
    reply = json.loads(line)
    if "error" in reply:
        raise _failure(reply["error"])
    return reply.get("value")


def _as_function(code: str) -> str:
    """Grafted as a tree, since indenting the text would change its multi-line strings."""
    try:
        statements = ast.parse(textwrap.dedent(code)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise _failure(f"SyntaxError: {error}") from None
    frame = ast.parse(_PYTHON_FRAME)
    function = next(part for part in frame.body if isinstance(part, ast.FunctionDef))
    function.body = statements or function.body
    return ast.unparse(frame)


def python(code: str, ctx: dict[str, Any], seconds: float) -> Any:
    # Not AsyncMonty: its own threads call into Python, and abort the process if that is exiting.
    from pydantic_monty import Monty, MontyError, ResourceLimits

    limits = ResourceLimits(max_memory=MEMORY_BYTES, max_feed_duration_secs=seconds, max_total_sleep_secs=seconds)
    inputs = {"values": to_json(ctx, StoredTables())}
    try:
        with Monty(max_processes=1) as pool, pool.checkout(limits=limits) as session:
            assert session.worker_pid
            with watched(session.worker_pid, math.inf, math.inf):
                return session.feed_run(_as_function(code), inputs=inputs, print_callback=lambda *_: None)
    except MontyError as error:
        cause = error.exception()
        raise _failure(f"{type(cause).__name__}: {cause}") from None
