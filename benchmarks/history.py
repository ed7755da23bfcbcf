"""What stored runs cost a server. They are copies of the rows of a real run, since making each would take minutes."""

import sqlite3
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.harness import Figure, Server, counting_chain, in_turns, line, scratch

_APPROVAL = line(("ok", "approval", {"title": "Pay?"}), ("end", "output", {"value": "paid"}))
_IDLE_S = 10


def _copy_run(folder: Path, run_id: str, copies: int) -> None:
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {copies})"
    with closing(sqlite3.connect(folder / "home" / "sayso.db", timeout=30)) as db, db:
        for table, key in (("runs", "id"), ("steps", "run_id"), ("questions", "run_id")):
            names = [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
            changed = {"id": "id || '-' || n", "run_id": "run_id || '-' || n", "asked_at": "asked_at + n / 1e6"}
            values = ", ".join(changed.get(name, f'"{name}"') for name in names)
            db.execute(f"{numbers} INSERT INTO {table} SELECT {values} FROM {table}, numbers WHERE {key} = ?", [run_id])


def _answer_s(server: Server, run_id: str) -> float:
    began = time.perf_counter()
    server.call("POST", f"/api/runs/{run_id}/answer", {"choice": "approve"})
    while server.call("GET", f"/api/runs/{run_id}")["output"] != "paid":
        time.sleep(0.002)
    return time.perf_counter() - began


def waiting_runs() -> Iterator[Figure]:
    import psutil

    with scratch() as first, scratch() as second, Server(first) as idle, Server(second) as busy:
        ask = busy.runner_of("approval", _APPROVAL)
        _copy_run(second, ask()["run_id"], 10_000)
        processes = [psutil.Process(server.process.pid) for server in (idle, busy)]
        time.sleep(2)
        for process in processes:
            process.cpu_percent()
        time.sleep(_IDLE_S)
        empty, full = (process.cpu_percent() for process in processes)
        yield Figure(
            "10,000 waiting runs: more of a core than idle",
            f"{full:.1f}%, {empty:.1f}%",
            full - empty,
            at_most=2,
            unit="%",
        )
        answer_ms = 1000 * statistics.median(_answer_s(busy, ask()["run_id"]) for _ in range(9))
        yield Figure("10,000 waiting runs: from an answer to the run's end", "", answer_ms, at_most=200, unit=" ms")
        yield Figure("Idle server: share of a core", "", empty, at_most=0.5, unit="%")
        yield Figure("Idle server: memory", "", processes[0].memory_info().rss / 2**20, at_most=120, unit=" MB")


def _ready_s() -> float:
    with scratch() as folder, Server(folder) as server:
        return server.ready_s


def readiness() -> Iterator[Figure]:
    ready_s = statistics.median(_ready_s() for _ in range(5))
    yield Figure("Server: ready, on a new data folder", "", ready_s, at_most=1.2, unit=" s")


def stored_runs() -> Iterator[Figure]:
    with scratch() as first, scratch() as second, Server(first) as large, Server(second) as small:
        for folder, server, count in ((first, large, 100_000), (second, small, 1000)):
            _copy_run(folder, server.runner_of("five", counting_chain(5), 5)()["run_id"], count * 9 // 10)
            _copy_run(folder, server.runner_of("approval", _APPROVAL)()["run_id"], count // 10)
        for work, path in (("Run list", "/api/runs?limit=50"), ("Inbox", "/api/inbox?limit=50")):
            many, few = in_turns(20, *(partial(server.call, "GET", path) for server in (large, small)))
            measured = f"{many * 1000:.1f} ms, {few * 1000:.1f} ms"
            yield Figure(f"{work} with 100,000 runs: time against 1,000", measured, many / few, at_most=2)
