"""Runs the cases in real n8n, and records what it does: python -m tests.importing.record_n8n PATH_OF_N8N"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.importing.n8n_cases import CASES, ROUTES, at, comparable, requests_in
from tests.support.remote import Remote

RECORDED = Path(__file__).with_name("n8n_recorded.json")
_OFF = (
    "DIAGNOSTICS_ENABLED",
    "VERSION_NOTIFICATIONS_ENABLED",
    "TEMPLATES_ENABLED",
    "LICENSE_AUTO_RENEW_ENABLED",
    "RUNNERS_ENABLED",
)


def record(program, folder, remote):
    def n8n(*arguments):
        settings = {f"N8N_{name}": "false" for name in _OFF} | {"N8N_USER_FOLDER": str(folder)}
        # The other engine needs a module that has to be compiled.
        settings["N8N_EXPRESSION_ENGINE"] = "legacy"
        return subprocess.run(
            [program, *arguments], env=os.environ | settings, stdout=subprocess.PIPE, text=True
        ).stdout

    remote.routes |= ROUTES
    key = {"id": "key", "name": "key", "type": "openAiApi", "data": {"apiKey": "none", "url": f"{remote.url}/v1"}}
    (folder / "credentials.json").write_text(json.dumps([key]))
    (folder / "workflow.json").write_text(
        json.dumps([json.loads(at(remote.url, case)) | {"active": False} for case in CASES])
    )
    for kind in ("credentials", "workflow"):
        n8n(f"import:{kind}", f"--input={folder / kind}.json")
    yield "version", n8n("--version").strip()
    for case in CASES:
        remote.calls.clear()
        printed = n8n("execute", f"--id={case}", "--rawOutput")
        assert '"runData"' in printed, printed
        result = json.JSONDecoder().raw_decode(printed[printed.index('{\n  "data"') :])[0]["data"]["resultData"]
        assert not result.get("error"), (result["lastNodeExecuted"], result["error"].get("message"))
        runs = {
            name: [run["data"]["main"] for run in its if "main" in run.get("data", {})]
            for name, its in result["runData"].items()
        }
        yield case, {"nodes": {name: comparable(its) for name, its in runs.items()}, "requests": requests_in(remote)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Remote() as stand_in:
        lines = [
            f"{json.dumps(name)}: {json.dumps(its, ensure_ascii=False)}"
            for name, its in record(sys.argv[1], Path(scratch), stand_in)
        ]
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
