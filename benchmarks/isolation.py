"""How long a small run takes while its server has something heavy to do."""

import http.client
import json
import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from benchmarks.harness import Figure, Json, Server, counting_chain, in_turns, line, scratch
from benchmarks.target import target

_SAMPLES = 100
# What has not ended by then is stopped.
_LONGEST_S = 30
_QUIET_S = 15
_FULL_S = 10


def _beside(work: str, small: Callable[[], object], heavy: Callable[[], str]) -> Figure:
    """`heavy` says how it came out. It is repeated until enough small runs have been timed beside it."""
    seconds: list[float] = []
    with ThreadPoolExecutor(1) as pool:
        while len(seconds) < _SAMPLES:
            going = pool.submit(heavy)
            while not going.done():
                began = time.perf_counter()
                small()
                seconds.append(time.perf_counter() - began)
                time.sleep(0.01)
            outcome = going.result()
    slow = sorted(seconds)[math.ceil(len(seconds) * 0.99) - 1]
    measured = f"{outcome}; slowest of {len(seconds)}: {max(seconds):.2f} s"
    return Figure(f"A small run beside {work}", measured, slow, at_most=0.5, unit=" s")


def _outcome(server: Server, document: Json) -> str:
    began = time.monotonic()
    path = "/api/runs/" + server.call("POST", "/api/runs", {"document": document, "wait": False})["run_id"]
    while (result := server.call("GET", path))["status"] == "running":
        time.sleep(0.1)
        if time.monotonic() - began > _LONGEST_S:
            server.call("POST", f"{path}/stop")
    return f"`{result['errors'][0]['code']}`" if result["errors"] else result["status"]


def _workbook(folder: Path, cell: str) -> Json:
    import xlsxwriter

    with xlsxwriter.Workbook(folder / f"{cell}.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["name", "Ann"])
        sheet.write(cell, "stray")
    return line(("read", "excel_read", {"path": str(folder / f"{cell}.xlsx")}))


def _heavy_runs(folder: Path, url: str) -> dict[str, Json]:
    def gives(value: str) -> tuple[str, str, Json]:
        return "end", "output", {"value": value}

    def query(sql: str) -> tuple[str, str, Json]:
        return "q", "table_query", {"tables": {"one": [{"n": 1}]}, "sql": sql}

    def rows(count: int) -> tuple[str, str, Json]:
        return query(f"SELECT range AS n, 'City ' || range AS City, range * 1.5 AS due FROM range({count})")

    def each(items: object, node: tuple[str, str, Json], **more: int) -> tuple[str, str, Json]:
        return "each", "foreach", {"items": items, "body": line(node), **more}

    doubling = {"body": line(gives("{{ previous }}{{ previous }}x")), "max_iterations": 40}
    endless = each(list(range(16)), ("spin", "function", {"code": "while (true) {}"}), concurrency=16)
    return {
        "a reply of 92 MB": line(("get", "http_request", {"url": f"{url}/rows/980000"})),
        "a reply of 10 MB": line(("get", "http_request", {"url": f"{url}/rows/107000"})),
        "`{{ q.rows }}` of 200,000 rows": line(rows(200_000), ("all", "set_var", {"values": {"a": "{{ q.rows }}"}})),
        "a text that doubles 40 times": line(("again", "loop", doubling)),
        '`{{ "x" * 90000000 }}`': line(("long", "set_var", {"values": {"a": '{{ "x" * 90000000 }}'}})),
        "16 endless functions": line(endless) | {"limits": {"max_seconds": 5}},
        "a cross join of two million-row ranges": line(query("SELECT * FROM range(1000000) a(x), range(1000000) b(y)")),
        "`{{ q.rows[index].City }}` for 5,000 rows": line(
            rows(5000), each("{{ q }}", gives("{{ q.rows[index].City }}"))
        ),
        "a workbook with a cell at Z1048576": _workbook(folder, "Z1048576"),
        "a workbook with a cell at XFD1048576": _workbook(folder, "XFD1048576"),
    }


def beside_heavy_runs() -> Iterator[Figure]:
    with scratch() as folder, target() as url, Server(folder) as server:
        five = server.runner_of("five", counting_chain(5), 5)
        function = server.runner_of("function", line(("one", "function", {"code": "return 1"})))
        five(), function()
        for work, document in _heavy_runs(folder, url).items():
            yield _beside(work, function if "functions" in work else five, partial(_outcome, server, document))


def beside_a_full_disk() -> Iterator[Figure]:
    """No run can start on a full disk, so this times the small run's answer, whatever that is."""
    if sys.platform != "linux":
        return
    import psutil

    from tests.support.remote import Remote

    with scratch() as folder, Remote() as remote, Server(folder) as server:
        process, answers = psutil.Process(server.process.pid), Counter[str]()
        five = server.runner_of("five", counting_chain(5), 5)
        five()

        def leave_room(size: int) -> None:
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

        def small() -> None:
            try:
                answers[server.call("POST", "/api/workflows/five/runs", {"wait": True})["status"]] += 1
            except RuntimeError as refusal:
                answers[json.loads(str(refusal))["code"]] += 1

        def heavy() -> str:
            pay = line(("pay", "http_request", {"method": "POST", "url": f"{remote.url}/pay", "json": "{{ item }}"}))
            document = line(("each", "foreach", {"items": list(range(60)), "body": pay}))
            result = server.call("POST", "/api/runs", {"document": document, "consent": True})
            time.sleep(_FULL_S)
            return f"`{result['code']}` {'with' if 'run_id' in result else 'without'} its id"

        remote.routes["/pay"] = lambda call: call.json == 28 and leave_room(1)
        figure = _beside("a disk that fills during 60 POSTs", small, heavy)
        figure.measured += "; the small runs: " + ", ".join(f"{count} {name}" for name, count in answers.items())
        yield figure
        leave_room(psutil.RLIM_INFINITY)
        [seconds] = in_turns(1, five, warm_up=False)
        yield Figure("The first small run once the disk has room", "success", seconds, at_most=0.5, unit=" s")


def beside_a_crowd() -> Iterator[Figure]:
    import psutil

    with scratch() as folder, Server(folder) as server, ExitStack() as streams:
        small = server.runner_of("five", counting_chain(5), 5)
        ask = server.runner_of("approval", line(("ok", "approval", {"title": "Pay?"})))
        for _ in range(500):
            stream = streams.enter_context(closing(http.client.HTTPConnection("127.0.0.1", server.port)))
            stream.request("GET", f"/api/runs/{ask()['run_id']}/events", headers=server.headers)
        process = psutil.Process(server.process.pid)
        time.sleep(3)
        process.cpu_percent()
        time.sleep(_QUIET_S)
        yield Figure("500 quiet event streams: share of a core", "", process.cpu_percent(), unit="%")
        yield _beside("500 quiet event streams", small, lambda: time.sleep(1) or "open")
        streams.close()
        for n in range(1000):
            document = line(("due", "trigger_schedule", {"cron": f"{n % 60} {n // 60} {n % 28 + 1} * *"}))
            server.call("PUT", f"/api/workflows/w{n}", document)
            server.call("PUT", f"/api/schedules/w{n}", {"inputs": {}})
        listing = partial(server.call, "GET", "/api/schedules")
        [first], [again] = in_turns(1, listing, warm_up=False), in_turns(5, listing, warm_up=False)
        yield Figure("Listing 1,000 schedules", f"the first time {first:.2f} s", again, unit=" s")
        yield _beside("a listing of 1,000 schedules", small, lambda: f"{len(listing()):,} listed")
