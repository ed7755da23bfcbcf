"""Runs the cases in real n8n, and records what it does: python -m tests.importing.record_n8n PATH_OF_N8N [CASE…]"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from aiosmtpd.controller import Controller

from tests.importing.n8n_app_cases import CREDENTIALS
from tests.importing.n8n_cases import CASES, ROUTES, at, comparable, letters_in, requests_in
from tests.importing.n8n_more_cases import child
from tests.importing.n8n_trigger_cases import HOOKED, HOOKS, POLLS, UPDATE, answered, seen, triggered, watched
from tests.support.mail import PostOffice
from tests.support.postgres import Postgres
from tests.support.processes import unused_port
from tests.support.remote import Remote

RECORDED = Path(__file__).with_name("n8n_recorded.json")
_OFF = (
    "DIAGNOSTICS_ENABLED",
    "VERSION_NOTIFICATIONS_ENABLED",
    "TEMPLATES_ENABLED",
    "LICENSE_AUTO_RENEW_ENABLED",
    "RUNNERS_ENABLED",
    "COMMUNITY_PACKAGES_ENABLED",
    "SECURE_COOKIE",
)
_OWNER = {"email": "owner@example.com", "firstName": "A", "lastName": "B", "password": "Recording-0123"}


def _settings(folder, remote, database):
    return {f"N8N_{name}": "false" for name in _OFF} | {
        # Nothing else is inherited, so neither is a proxy.
        "PATH": os.environ["PATH"],
        "N8N_LISTEN_ADDRESS": "127.0.0.1",
        "N8N_PORT": str(unused_port()),
        "N8N_USER_FOLDER": str(folder),
        # The other engine needs a module that has to be compiled.
        "N8N_EXPRESSION_ENGINE": "legacy",
        "DB_TYPE": "postgresdb",
        "DB_POSTGRESDB_HOST": database.hostname,
        "DB_POSTGRESDB_PORT": str(database.port),
        "DB_POSTGRESDB_USER": database.username,
        "DB_POSTGRESDB_DATABASE": database.path[1:],
        "STAND_IN": remote.url,
        "NODE_OPTIONS": f"--require {Path(__file__).with_name('to_loopback.cjs')} {os.environ.get('NODE_OPTIONS', '')}",
    }


def _until(holds):
    deadline = time.monotonic() + 100
    while not holds():
        assert time.monotonic() < deadline, "n8n did not get there"
        time.sleep(0.5)


def _triggers(n8n, remote):
    def is_set_up():
        with suppress(httpx2.TransportError):
            return "n8n-auth" in n8n.post("/rest/owner/setup", json=_OWNER).cookies

    _until(is_set_up)
    remote.calls.clear()
    remote.routes |= watched(remote, has_changed=False)
    for name in triggered():
        version = n8n.get(f"/rest/workflows/{name}").json()["data"]["versionId"]
        reply = n8n.post(f"/rest/workflows/{name}/activate", json={"versionId": version})
        assert reply.is_success, (name, reply.text)
    remote.routes |= watched(remote, has_changed=True)
    found = {name: answered(n8n.post(f"/webhook/{name}", **HOOKED)) for name in HOOKS}
    secret = {"X-Telegram-Bot-Api-Secret-Token": remote.calls_to("/botapp-token/setWebhook")[-1].json["secret_token"]}
    n8n.post("/webhook/telegram/webhook", json=UPDATE, headers=secret)
    n8n.post("/webhook/chat/chat", json={"action": "sendMessage", "sessionId": "s", "chatInput": "Hi"})
    typed = {"field-0": " Li ", "field-1": "30", "field-2": ""}
    n8n.post("/form/form", data=typed, files={"field-3": ("a.csv", b"a,b", "text/csv")})
    others = [name for name in triggered() if name not in HOOKS]
    with suppress(AssertionError):
        _until(lambda: all(seen(remote, name) for name in others))
    # A poll's other items follow its first.
    time.sleep(3)
    return found | {name: seen(remote, name)[: None if name in POLLS else 1] for name in others}


def _served(program, settings, remote):
    url = f"http://127.0.0.1:{settings['N8N_PORT']}"
    with subprocess.Popen([program, "start"], env=settings) as process:
        try:
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as n8n:
                return _triggers(n8n, remote)
        finally:
            process.kill()


def record(program, folder, remote, smtp, postgres, names):
    def n8n(*arguments):
        return subprocess.run([program, *arguments], env=settings, stdout=subprocess.PIPE, text=True).stdout

    settings, other = _settings(folder, remote, urlsplit(postgres.new_database())), urlsplit(postgres.new_database())
    remote.routes |= ROUTES
    database = {"host": other.hostname, "port": other.port, "user": other.username, "database": other.path[1:]}
    data = {type: its for type, (its, _) in CREDENTIALS.items()} | {"postgres": database}
    data["smtp"] = {"host": "127.0.0.1", "port": smtp.port, "secure": False, "disableStartTls": True}
    keys = [{"id": type, "name": type, "type": type, "data": its} for type, its in data.items()]
    (folder / "credentials.json").write_text(json.dumps(keys).replace("BASE", remote.url))
    flows = [
        json.loads(at(remote.url, its))
        for its in (child(), *(case() for case in CASES.values()), *triggered().values())
    ]
    (folder / "workflow.json").write_text(json.dumps([each | {"active": False} for each in flows]))
    for kind in ("credentials", "workflow"):
        n8n(f"import:{kind}", f"--input={folder / kind}.json")
    yield "version", n8n("--version").strip()
    for case in names:
        if case == "triggers":
            yield case, _served(program, settings, remote)
            continue
        remote.calls.clear()
        smtp.handler.received.clear()
        remote.routes |= ROUTES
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
        yield (
            case,
            {
                "nodes": {name: comparable(its) for name, its in runs.items()},
                "requests": requests_in(remote) + letters_in(smtp.handler),
            },
        )


if __name__ == "__main__":
    recorded, server = json.loads(RECORDED.read_text(encoding="utf-8")), Postgres()
    mail = Controller(PostOffice(), "127.0.0.1", unused_port())
    mail.start()
    try:
        with tempfile.TemporaryDirectory() as scratch, Remote() as stand_in:
            for name, its in record(
                sys.argv[1], Path(scratch), stand_in, mail, server, sys.argv[2:] or [*CASES, "triggers"]
            ):
                recorded[name] = its
                lines = [
                    f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in recorded.items()
                ]
                RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    finally:
        mail.stop()
        server.remove()
