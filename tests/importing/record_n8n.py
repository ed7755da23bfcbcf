"""Runs the cases in real n8n, and records what it does: python -m tests.importing.record_n8n PATH_OF_N8N [CASE…]"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from tests.importing.n8n_app_cases import CREDENTIALS
from tests.importing.n8n_cases import CASES, ROUTES, at, comparable, requests_in
from tests.support.postgres import Postgres
from tests.support.remote import Remote

RECORDED = Path(__file__).with_name("n8n_recorded.json")
_OFF = (
    "DIAGNOSTICS_ENABLED",
    "VERSION_NOTIFICATIONS_ENABLED",
    "TEMPLATES_ENABLED",
    "LICENSE_AUTO_RENEW_ENABLED",
    "RUNNERS_ENABLED",
)


def _settings(folder, remote, database):
    return {f"N8N_{name}": "false" for name in _OFF} | {
        "N8N_USER_FOLDER": str(folder),
        # The other engine needs a module that has to be compiled.
        "N8N_EXPRESSION_ENGINE": "legacy",
        "DB_TYPE": "postgresdb",
        "DB_POSTGRESDB_HOST": database.hostname,
        "DB_POSTGRESDB_PORT": str(database.port),
        "DB_POSTGRESDB_USER": database.username,
        "DB_POSTGRESDB_DATABASE": database.path[1:],
        "STAND_IN": remote.url,
        "NODE_OPTIONS": f"--require {Path(__file__).with_name('to_loopback.cjs')}",
    }


def record(program, folder, remote, postgres, names):
    def n8n(*arguments):
        return subprocess.run(
            [program, *arguments], env=os.environ | settings, stdout=subprocess.PIPE, text=True
        ).stdout

    settings, other = _settings(folder, remote, urlsplit(postgres.new_database())), urlsplit(postgres.new_database())
    remote.routes |= ROUTES
    database = {"host": other.hostname, "port": other.port, "user": other.username, "database": other.path[1:]}
    data = {type: its for type, (its, _) in CREDENTIALS.items()} | {"postgres": database}
    keys = [{"id": type, "name": type, "type": type, "data": its} for type, its in data.items()]
    (folder / "credentials.json").write_text(json.dumps(keys).replace("BASE", remote.url))
    flows = [json.loads(at(remote.url, case)) for case in CASES]
    (folder / "workflow.json").write_text(json.dumps([each | {"active": False} for each in flows]))
    for kind in ("credentials", "workflow"):
        n8n(f"import:{kind}", f"--input={folder / kind}.json")
    yield "version", n8n("--version").strip()
    for case in names:
        remote.calls.clear()
        printed = n8n("execute", f"--id={case}", "--rawOutput")
        start = printed.find('{\n  "data"')
        result = json.JSONDecoder().raw_decode(printed[start:])[0]["data"]["resultData"] if start >= 0 else {}
        if not result or result.get("error"):
            print(
                case,
                "failed:",
                result.get("lastNodeExecuted"),
                result.get("error", {}).get("message") or printed[-900:],
            )
            continue
        runs = {
            name: [run["data"]["main"] for run in its if "main" in run.get("data", {})]
            for name, its in result["runData"].items()
        }
        yield case, {"nodes": {name: comparable(its) for name, its in runs.items()}, "requests": requests_in(remote)}


if __name__ == "__main__":
    recorded, server = json.loads(RECORDED.read_text(encoding="utf-8")), Postgres()
    try:
        with tempfile.TemporaryDirectory() as scratch, Remote() as stand_in:
            for name, its in record(sys.argv[1], Path(scratch), stand_in, server, sys.argv[2:] or CASES):
                recorded[name] = its
                lines = [
                    f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in recorded.items()
                ]
                RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    finally:
        server.remove()
