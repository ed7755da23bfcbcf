"""Timing in turns, processes with their peak memory, and a real `sayso serve`."""

import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

SAYSO = [sys.executable, "-m", "sayso"]
TOKEN = "benchmark-token-0123456789abcdef"
Json = dict[str, Any]


@dataclass
class Figure:
    work: str
    measured: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "×"

    def __str__(self) -> str:
        target, met = "", ""
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g}{self.unit}", "yes" if self.value >= self.at_least else "no"
        elif self.at_most is not None:
            target, met = f"≤ {self.at_most:g}{self.unit}", "yes" if self.value <= self.at_most else "no"
        return f"| {self.work} | {self.measured} | {self.value:.3g}{self.unit} | {target} | {met} |"


def in_turns(rounds: int, *works: Callable[[], object], warm_up: bool = True) -> list[float]:
    """Each one's median seconds. They take turns, so that a noisy machine slows them alike."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(rounds + warm_up):
        for work, taken in zip(works, seconds, strict=True):
            began = time.perf_counter()
            work()
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken[warm_up:]) for taken in seconds]


def line(*nodes: tuple[str, str, Json]) -> Json:
    return {
        "nodes": [{"id": id, "type": type, "props": props} for id, type, props in nodes],
        "edges": [{"from": a[0], "to": b[0]} for a, b in pairwise(nodes)],
    }


def counting_chain(length: int) -> Json:
    """Pure nodes that each add one. It gives its length."""
    adds = [(f"n{n}", "set_var", {"values": {"count": "{{ vars.count + 1 }}" if n else 1}}) for n in range(length - 1)]
    return line(*adds, ("end", "output", {"value": "{{ vars.count + 1 }}"}))


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sayso-benchmark-") as folder:
        yield Path(folder)


def environment(folder: Path) -> dict[str, str]:
    own = {"SAYSO_HOME": str(folder / "home"), "SAYSO_TOKEN": TOKEN, "SAYSO_PACE": "fast", "SAYSO_FOLDERS": str(folder)}
    return {name: value for name, value in os.environ.items() if not name.startswith("SAYSO_")} | own


class Command:
    """A whole process, which can be run again and again."""

    def __init__(self, folder: Path, *words: str | Path | Json) -> None:
        self._folder = folder
        self._words = [self._saved(word) if isinstance(word, dict) else str(word) for word in words]
        self.peak_mb = 0.0

    def _saved(self, document: Json) -> str:
        path = self._folder / f"{id(self)}.json"
        path.write_text(json.dumps(document))
        return str(path)

    def __call__(self) -> None:
        process = subprocess.Popen(self._words, env=environment(self._folder), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, self._words)
        self.peak_mb = max(self.peak_mb, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


class Client:
    """Of a server that is to take a free port. Each thread keeps a connection open."""

    def __init__(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.headers = {"Content-Type": "application/json"}
        self._connections = threading.local()

    def call(self, method: str, path: str, body: Json | None = None) -> Any:
        if not hasattr(self._connections, "own"):
            self._connections.own = http.client.HTTPConnection("127.0.0.1", self.port)
        self._connections.own.request(method, path, body and json.dumps(body).encode(), self.headers)
        reply = self._connections.own.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise RuntimeError(content.decode())
        return json.loads(content)


class Server(Client):
    def __init__(self, folder: Path, **settings: str) -> None:
        super().__init__()
        self.headers["Authorization"] = f"Bearer {TOKEN}"
        began = time.perf_counter()
        command = [*SAYSO, "serve", "--no-browser", "--port", str(self.port)]
        with (folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(command, env=environment(folder) | settings, stdout=log, stderr=log)
        while not self._is_up():
            if self.process.poll() is not None:
                raise RuntimeError((folder / "server.log").read_text())
            time.sleep(0.02)
        self.ready_s = time.perf_counter() - began

    def _is_up(self) -> bool:
        with suppress(ConnectionError):
            return bool(self.call("GET", "/api/health"))
        del self._connections.own
        return False

    def runner_of(self, name: str, document: Json, expected: Any = None) -> Callable[[], Json]:
        """Save a workflow, and give a function that runs it and checks its output."""
        self.call("PUT", f"/api/workflows/{name}", document)

        def run() -> Json:
            result: Json = self.call("POST", f"/api/workflows/{name}/runs", {"wait": True, "consent": True})
            if result["output"] != expected or result["errors"]:
                raise RuntimeError(result["message"])
            return result

        return run

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()
