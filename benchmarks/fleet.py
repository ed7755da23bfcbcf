"""A server and its workers on PostgreSQL, given more runs than they have places for."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from benchmarks.harness import SAYSO, Figure, Server, environment, line, scratch
from benchmarks.target import SLOW_S, target

_ROUNDS = 3
_WINDOW_S = 3 * SLOW_S
# For each worker. They come evenly, so that they do not end in waves.
_OFFERED_A_SECOND = 20
_COUNTS = """
SELECT (SELECT count(*) FROM runs WHERE status = 'success'), pg_snapshot_xmax(pg_current_snapshot())::text::bigint,
    xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()
"""


@contextmanager
def postgres() -> Iterator[Any]:
    from tests.support.postgres import Postgres

    server = Postgres(syncs=True)
    try:
        yield server
    finally:
        server.remove()


def _steady_state(database: str, url: str, workers: int) -> tuple[float, float, float]:
    """Runs a second, and for each run the transactions that write, and all transactions."""
    import psycopg

    with ExitStack() as stack:
        folder = stack.enter_context(scratch())
        server = stack.enter_context(Server(folder, SAYSO_DATABASE_URL=database))
        settings = environment(folder) | {"SAYSO_DATABASE_URL": database, "SAYSO_LOG_LEVEL": "warning"}
        hired = [subprocess.Popen([*SAYSO, "worker"], env=settings, stdout=subprocess.PIPE) for _ in range(workers)]
        for worker in hired:
            stack.enter_context(worker)
            stack.callback(worker.terminate)
            assert worker.stdout and worker.stdout.readline()
        db = stack.enter_context(psycopg.connect(database, autocommit=True))
        server.call("PUT", "/api/workflows/call", line(("call", "http_request", {"url": f"{url}/slow"})))
        # For the server to learn of its workers.
        time.sleep(1.5)
        counts = []
        for seconds in (1.5 * SLOW_S, _WINDOW_S):
            began, started = time.monotonic(), 0
            while time.monotonic() < began + seconds:
                server.call("POST", "/api/workflows/call/runs", {"wait": False})
                started += 1
                time.sleep(max(0, began + started / (_OFFERED_A_SECOND * workers) - time.monotonic()))
            counts.append(db.execute(_COUNTS).fetchone())
        before, after = counts
        assert before and after
        ended, writes, transactions = (late - early for early, late in zip(before, after, strict=True))
        assert db.execute("SELECT 1 FROM runs WHERE wake_at IS NOT NULL").fetchone(), "the queue ran dry"
    return ended / _WINDOW_S, writes / ended, transactions / ended


def more_workers() -> Iterator[Figure]:
    with postgres() as database, target() as url:
        rounds = [[_steady_state(database.new_database(), url, n) for n in (1, 4)] for _ in range(_ROUNDS)]
    (one, *_), (four, writes, transactions) = (
        map(statistics.median, zip(*side, strict=True)) for side in zip(*rounds, strict=True)
    )
    each = ", ".join(f"{many[0] / few[0]:.2f}×" for few, many in rounds)
    work = f"Runs that wait {SLOW_S} s for an API"
    yield Figure(f"{work}: four workers against one", f"{four:.0f} and {one:.0f} a second ({each})", four / one, 3.5)
    yield Figure(f"{work}: transactions for each", f"{writes:.1f} of them write", transactions, unit="")
