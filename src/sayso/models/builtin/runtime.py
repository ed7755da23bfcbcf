"""Starts the built-in runtime when a model is first needed, and keeps it for the life of this process."""

import asyncio
import atexit
import contextvars
import json
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sayso.models.builtin import weights
from sayso.models.failures import unavailable
from sayso.models.messages import OnProgress, Progress
from sayso.models.profiles import Endpoint, Profile
from sayso.text import Text

T = TypeVar("T")

CONTEXT_TOKENS = {"chat": 8192, "embedding": 2048}
_VISUAL_CPP = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


@dataclass(frozen=True)
class _Child:
    process: subprocess.Popen[bytes]
    url: str
    key: str


_children: dict[tuple[Path, str, int], _Child] = {}
_starting = threading.Lock()


async def serving(endpoint: Endpoint, on_progress: OnProgress | None) -> Endpoint:
    """The endpoint with the address and key of a running child."""
    path = await fetch(endpoint.profile.model, on_progress)
    child = await _in_thread(lambda report: _child(path, endpoint.profile, report), on_progress)
    return Endpoint(endpoint.name, endpoint.profile.model_copy(update={"url": f"{child.url}/v1"}), child.key)


async def fetch(model: str, on_progress: OnProgress | None) -> Path:
    return await _in_thread(lambda report: weights.fetch(model, report), on_progress)


async def _in_thread(work: Callable[[OnProgress], T], on_progress: OnProgress | None) -> T:
    """In a daemon thread, so that a download neither holds up the exit nor is lost when one step gives up on it."""
    loop = asyncio.get_running_loop()
    outcome: Future[T] = Future()
    waiting = asyncio.wrap_future(outcome)
    context = contextvars.copy_context()

    def report(progress: Progress) -> None:
        if on_progress and not waiting.done() and not loop.is_closed():
            loop.call_soon_threadsafe(on_progress, progress, context=context)

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work(report))
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=run, name="built-in model", daemon=True).start()
    return await waiting


def _child(path: Path, profile: Profile, report: OnProgress) -> _Child:
    wanted = (path, profile.purpose, profile.context_tokens or CONTEXT_TOKENS[profile.purpose])
    with _starting:
        if wanted not in _children or _children[wanted].process.poll() is not None:
            report(Progress("load", 0, 1, Text("Loading the model…", "正在加载模型…")))
            _children[wanted] = _start(*wanted)
        return _children[wanted]


def _start(path: Path, purpose: str, context: int) -> _Child:
    key = secrets.token_urlsafe(32)
    settings = {"path": str(path), "key": key, "context": context, "embedding": purpose == "embedding"}
    with tempfile.TemporaryFile() as log:
        # In its own session, so that Ctrl-C on one answer does not unload the model.
        process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("server.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        # Not on the command line, where other users could read the key.
        process.stdin.write(json.dumps(settings).encode() + b"\n")
        process.stdin.flush()
        with process.stdout:
            if url := process.stdout.readline().decode().strip():
                return _Child(process, url, key)
        _stop(process)
        log.seek(0)
        lines = log.read().decode(errors="replace").strip().splitlines()
    if any("DLL load failed" in line for line in lines):
        raise unavailable(
            Text(
                "The built-in model needs the Microsoft Visual C++ Redistributable. "
                f"Install it from {_VISUAL_CPP}, then try again.",
                f"内置模型需要 Microsoft Visual C++ 运行库。请从 {_VISUAL_CPP} 下载安装后重试。",
            )
        )
    said = next((line for line in lines if "error" in line.lower()), f"exit status {process.returncode}")[-300:]
    raise unavailable(
        Text(
            f"The built-in runtime could not load {path} ({said}). Check that the file is whole and memory is free.",
            f"内置运行时无法加载 {path}（{said}）。请检查文件是否完整，以及内存是否足够。",
        )
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    if process.stdin:
        process.stdin.close()


@atexit.register
def stop() -> None:
    """Unload every model. The next call loads its own again."""
    while _children:
        _stop(_children.popitem()[1].process)
