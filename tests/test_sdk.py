import json
import subprocess
import sys

from sayso.service import workflows
from tests.support.flows import asks_for, gives, line, step
from tests.support.team import publish


def python(code, folder=None):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", cwd=folder, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_importing_sayso_loads_nothing_else():
    assert python("import sys; had = set(sys.modules); import sayso; print(*set(sys.modules) - had)") == ["sayso"]


def test_running_from_python(space, remote, tmp_path):
    pay = step("pay", "http_request", method="POST", url=remote.url)
    publish(space, line(pay, gives("first")), consent=True)
    workflows.save(space, line(pay, gives("second")), name="job")
    (tmp_path / "size.json").write_text(json.dumps(line(asks_for(f="file"), gives("{{ input.f.name }}"))))
    code = """
import asyncio, sayso
from pathlib import Path

print(sayso.run("job").status)
print(*(sayso.run("job", published=True, idempotency_key="once").output for _ in range(2)))
print(sayso.run(Path("size.json"), {"f": Path("size.json")}).output)

async def main():
    document = {"nodes": [{"id": "end", "type": "output", "props": {"value": 1}}]}
    results = await asyncio.gather(sayso.run_async("job", yes=True), sayso.run_async(document))
    print(*(result.output for result in results), isinstance(sayso.run(document), sayso.Result))

asyncio.run(main())
print(sayso.run({"nodes": [{"id": "end", "type": "output", "props": {"value": Path("a.csv")}}]}).output)
for name in ("jbo", "long" * 100):
    try:
        sayso.run(name)
    except sayso.SaysoError as error:
        print(error.code)
"""
    assert python(code, tmp_path) == [
        "confirmation_required",
        "first first",
        "size.json",
        "second 1 True",
        "a.csv",
        "UNKNOWN_WORKFLOW",
        "UNKNOWN_WORKFLOW",
    ]
    assert len(remote.calls) == 2
