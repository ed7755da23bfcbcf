"""A workflow that is limited to groups, and the folders that an admin adds."""

import re
from pathlib import Path

import fastapi.routing

from sayso.service import runs, workflows
from sayso.service.actors import Actor
from sayso.service.publishing import keys
from tests.support.flows import gives, line, step
from tests.support.team import browser_of, publish

PAYROLL = line(step("ok", "approval", approvers=["boss"]), gives("Ann earns 9,000"))
CALLER = line(step("pay", "subflow", workflow="payroll"))


def test_others_reach_a_limited_workflow_by_no_route(api_app, space):
    hr, other = browser_of(api_app, "hr", "builder", ["HR"]), browser_of(api_app, "other", "builder", ["sales"])
    boss = browser_of(api_app, "boss")
    publish(space, PAYROLL, "payroll")
    workflows.save(space, CALLER, name="month-end")
    run_id = hr.post("/api/workflows/payroll/runs").json()["run_id"]
    assert hr.put("/api/workflows/payroll/groups", json={"groups": ["sales"]}).status_code == 422
    assert hr.put("/api/workflows/payroll/groups", json={"groups": ["hr"]}).status_code == 200
    hr.post("/api/workflows/payroll/duplicate", json={"name": "copy"})
    hr.post("/api/workflows/copy/rename", json={"name": "renamed"})
    assert len(hr.get("/api/workflows").json()) == 3

    for route in fastapi.routing.iter_route_contexts(api_app.routes):
        if re.match(r"/api/((workflows|schedules)/\{name\}|runs/\{run_id\})", route.path):
            url = re.sub(r"\{\w+\}", "1", route.path.replace("{name}", "payroll").replace("{run_id}", run_id))
            for method in route.methods:
                assert other.request(method, url, params={"path": "a"}, json={}).status_code == 403, route.path
    for url in ("/api/workflows", "/api/runs", "/api/schedules", "/api/editor/names/workflow"):
        assert other.get(url).json() == [], url
    assert other.post("/api/runs", json={"document": CALLER}).status_code == 422
    assert other.post("/api/runs", json={"document": PAYROLL | {"name": "payroll"}}).status_code == 403
    assert other.post("/api/conversations", json={"workflow": "payroll"}).status_code == 403
    assert keys.callers_for(space, Actor("other", "builder"), "mcp") == []

    assert boss.post(f"/api/runs/{run_id}/answer", json={"choice": "approve"}).status_code == 200
    runs.wait(space, run_id)
    for url in ("month-end", "payroll/publication", "payroll"):
        assert hr.delete(f"/api/workflows/{url}").status_code < 300
    assert other.get(f"/api/runs/{run_id}").status_code == 403


def test_a_folder_that_an_admin_adds_is_usable_at_once(client, run, tmp_path, home):
    (shared := tmp_path / "shared").mkdir()
    (shared / "a.txt").write_text("Hello")
    reading = line(step("read", "file_read", path=str(shared / "a.txt")))
    assert run(reading).errors[0].code == "PATH_NOT_ALLOWED"
    for path in ("shared", tmp_path / "none", tmp_path.anchor, Path.home(), home):
        assert client.post("/api/folders", json={"path": str(path)}).status_code == 422, path
    assert client.post("/api/folders", json={"path": f'"{shared}"'}).status_code == 204
    assert run(reading).success
    client.delete("/api/folders", params={"path": str(shared)})
    assert not run(reading).success
