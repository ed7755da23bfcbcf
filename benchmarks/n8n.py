"""Sayso against n8n, each called over HTTP and on the same PostgreSQL server. N8N names n8n's program."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.engine import many
from benchmarks.fleet import postgres
from benchmarks.harness import Client, Figure, Json, Server, counting_chain, environment, in_turns, line, scratch
from benchmarks.target import target

_OFF = ("DIAGNOSTICS", "VERSION_NOTIFICATIONS", "TEMPLATES", "LICENSE_AUTO_RENEW", "RUNNERS", "COMMUNITY_PACKAGES")
_OWNER = {"email": "owner@example.com", "firstName": "A", "lastName": "B", "password": "Benchmark-0123"}


@contextmanager
def _n8n(program: str, folder: Path, database: str) -> Iterator[Client]:
    import httpx2

    client, address = Client(), urlsplit(database)
    settings = {f"N8N_{name}_ENABLED": "false" for name in _OFF} | {
        "N8N_USER_FOLDER": str(folder),
        "N8N_LISTEN_ADDRESS": "127.0.0.1",
        "N8N_PORT": str(client.port),
        "N8N_SECURE_COOKIE": "false",
        # The other engine needs a module that has to be compiled, as SQLite does.
        "N8N_EXPRESSION_ENGINE": "legacy",
        "DB_TYPE": "postgresdb",
        "DB_POSTGRESDB_HOST": "127.0.0.1",
        "DB_POSTGRESDB_PORT": str(address.port),
        "DB_POSTGRESDB_USER": str(address.username),
        "DB_POSTGRESDB_DATABASE": address.path[1:],
        "DB_POSTGRESDB_POOL_SIZE": "10",
    }
    command, env, log = [program, "start"], environment(folder) | settings, folder / "n8n.log"
    with log.open("wb") as output, subprocess.Popen(command, env=env, stdout=output) as process:
        try:
            while "Cookie" not in client.headers:
                assert process.poll() is None, log.read_text()[-2000:]
                time.sleep(0.5)
                with suppress(httpx2.TransportError, KeyError):
                    reply = httpx2.post(f"{client.url}/rest/owner/setup", json=_OWNER, trust_env=False, timeout=60)
                    client.headers["Cookie"] = f"n8n-auth={reply.cookies['n8n-auth']}"
            yield client
        finally:
            process.kill()


def _runner_of(n8n: Client, name: str, steps: list[tuple[str, float, Json]], expected: Json) -> Callable[[], None]:
    hook = "webhook", 2, {"path": name, "httpMethod": "POST", "responseMode": "lastNode"}
    nodes = [
        {"name": f"n{n}", "type": f"n8n-nodes-base.{type}", "typeVersion": version, "parameters": parameters}
        | {"position": [n * 200, 0]}
        for n, (type, version, parameters) in enumerate([hook, *steps])
    ]
    nodes[0]["webhookId"] = name
    edges = {a["name"]: {"main": [[{"node": b["name"], "type": "main", "index": 0}]]} for a, b in pairwise(nodes)}
    workflow = {"name": name, "nodes": nodes, "connections": edges, "settings": {"executionOrder": "v1"}}
    saved = n8n.call("POST", "/rest/workflows", workflow | {"active": False})["data"]
    n8n.call("POST", f"/rest/workflows/{saved['id']}/activate", {"versionId": saved["versionId"]})

    def run() -> None:
        assert n8n.call("POST", f"/webhook/{name}") == expected

    return run


def _counting(n8n: Client, length: int) -> Callable[[], None]:
    """The webhook is one of the nodes, so it counts to one less."""

    def sets(value: Any) -> tuple[str, float, Json]:
        return "set", 3.4, {"assignments": {"assignments": [{"name": "count", "type": "number", "value": value}]}}

    steps = [sets("={{ $json.count + 1 }}" if n else 1) for n in range(length - 1)]
    return _runner_of(n8n, f"count{length}", steps, {"count": length - 1})


def against_n8n() -> Iterator[Figure]:
    if not (program := os.environ.get("N8N")):
        print("Left out: n8n. Install it with npm, and name its program in N8N.", file=sys.stderr)
        return
    with (
        scratch() as folder,
        postgres() as database,
        target() as url,
        Server(folder, SAYSO_DATABASE_URL=database.new_database()) as server,
        _n8n(program, folder, database.new_database()) as n8n,
    ):
        calls = line(*((f"n{n}", "http_request", {"url": url}) for n in range(100)))
        their_calls = _runner_of(n8n, "calls", [("httpRequest", 4.2, {"url": url})] * 100, {"n": 1})
        for work, rounds, peers in (
            ("100 pure nodes", 15, (server.runner_of("chain", counting_chain(100), 100), _counting(n8n, 100))),
            ("100 loopback HTTP calls", 7, (server.runner_of("calls", calls), their_calls)),
        ):
            ours, theirs = in_turns(rounds, *peers)
            yield Figure(f"{work}: speed against n8n", f"{ours * 1000:.0f} ms, {theirs * 1000:.0f} ms", theirs / ours)
        count, peers = 64, (server.runner_of("five", counting_chain(5), 5), _counting(n8n, 5))
        for clients in (1, 32):
            with ThreadPoolExecutor(clients) as pool:
                ours, theirs = in_turns(3, *(partial(many, pool, run, count) for run in peers))
            measured = f"{count / ours:.0f} and {count / theirs:.0f} a second"
            yield Figure(f"Five-node runs, {clients} at once: speed against n8n", measured, theirs / ours)
