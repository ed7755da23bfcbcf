"""Runs a function body in a worker process. Cancelling the call kills the worker."""

import ast
import asyncio
import json
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from sayso.errors import StepError, missing_extra
from sayso.text import Text

MEMORY_BYTES = 256 * 2**20
MAX_REPLY_BYTES = 64 * 2**20
WORKERS = 8
# The interpreters' own timers overflow on a limit that is meant as "never".
_LONGEST_S = 7 * 86_400

_idle_workers: list["subprocess.Popen[bytes]"] = []
_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()

_PYTHON_FRAME = """
class Context:
    def __init__(self, values):
        self.input = values["input"]
        self.vars = values["vars"]

def body(ctx):
    pass

body(Context(values))
"""


async def run_code(language: str, code: str, ctx: dict[str, Any], seconds: float = 30) -> Any:
    """`ctx` has `input` and `vars`, as plain JSON. The caller enforces the time; `seconds` is a backstop."""
    async with _turns.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(WORKERS)):
        return await (_python if language == "python" else _javascript)(code, ctx, min(seconds, _LONGEST_S) + 1)


def _failure(reason: str) -> StepError:
    if "out of memory" in reason or reason.startswith("MemoryError") or reason in ("", "null"):
        limit = MEMORY_BYTES // 2**20
        message = Text(
            f"The code needs more than its {limit} MB of memory. For large data use the table nodes.",
            f"代码所需内存超过 {limit} MB 的上限。大量数据请使用表格节点处理。",
        )
        return StepError("OUT_OF_MEMORY", message)
    return StepError("CODE_FAILED", Text(f"The code failed: {reason}", f"代码出错：{reason}"))


def _worker() -> "subprocess.Popen[bytes]":
    while _idle_workers:
        if (worker := _idle_workers.pop()).poll() is None:
            return worker
    if not find_spec("quickjs"):
        raise missing_extra("javascript")
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), str(MEMORY_BYTES)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


async def _javascript(code: str, ctx: dict[str, Any], seconds: float) -> Any:
    worker = _worker()

    def exchange() -> bytes:
        assert worker.stdin and worker.stdout
        worker.stdin.write(json.dumps({"code": code, "ctx": ctx, "seconds": seconds}).encode() + b"\n")
        worker.stdin.flush()
        return worker.stdout.readline(MAX_REPLY_BYTES)

    line = b""
    try:
        line = await asyncio.to_thread(exchange)
    finally:
        if line.endswith(b"\n"):
            _idle_workers.append(worker)
        else:
            worker.kill()
            worker.wait()
    if not line.endswith(b"\n"):
        raise _failure("")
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


async def _python(code: str, ctx: dict[str, Any], seconds: float) -> Any:
    from pydantic_monty import AsyncMonty, MontyError, ResourceLimits

    limits = ResourceLimits(max_memory=MEMORY_BYTES, max_feed_duration_secs=seconds, max_total_sleep_secs=seconds)
    try:
        async with AsyncMonty(max_processes=1) as pool, pool.checkout(limits=limits) as session:
            return await session.feed_run(_as_function(code), inputs={"values": ctx}, print_callback=lambda *_: None)
    except MontyError as error:
        cause = error.exception()
        raise _failure(f"{type(cause).__name__}: {cause}") from None
