"""The library of workflows, and the settings, over HTTP."""

from tests.support.flows import asks_for, gives, line, step

ONE = line(gives(1))
DAILY = line(
    step("daily", "trigger_schedule", cron="0 9 * * *"),
    asks_for(team="text"),
    step("send", "http_request", method="POST", url="http://127.0.0.1:9/"),
)


def names(client):
    return [entry["name"] for entry in client.get("/api/workflows").json()]


def test_saving_over_a_newer_version_is_refused(client):
    assert client.put("/api/workflows/月报?base=0", json=ONE).json()["version"] == 1
    assert client.put("/api/workflows/月报?base=1", json=line(gives(2))).json()["version"] == 2
    assert client.put("/api/workflows/月报?base=1", json=line(gives(3))).json()["code"] == "NEWER_VERSION"
    assert client.post("/api/workflows/月报/runs").json()["output"] == 2
    assert client.post("/api/workflows/月报/runs", json={"version": 1}).json()["output"] == 1


def test_versions_and_runs_follow_a_rename(client):
    client.put("/api/workflows/old", json=ONE)
    run_id = client.post("/api/workflows/old/runs").json()["run_id"]
    renamed = client.post("/api/workflows/old/rename", json={"name": " new "}).json()
    assert (renamed["document"]["name"], renamed["version"]) == ("new", 2)
    [entry] = client.get("/api/workflows").json()
    assert (entry["name"], entry["last_run"]["id"]) == ("new", run_id)


def test_a_taken_or_unfit_name_changes_nothing(client):
    client.put("/api/workflows/a", json=ONE)
    assert client.post("/api/workflows/a/duplicate", json={"name": "b"}).json()["version"] == 1
    for act in ("rename", "duplicate"):
        replies = [client.post(f"/api/workflows/a/{act}", json={"name": name}) for name in ("b", "", "x/y")]
        assert [reply.status_code for reply in replies] == [409, 422, 422]
    assert [(entry["name"], entry["version"]) for entry in client.get("/api/workflows").json()] == [("b", 1), ("a", 1)]


def test_a_sub_flow_keeps_its_name_while_it_is_called(client):
    client.put("/api/workflows/inner", json=ONE)
    client.put("/api/workflows/outer", json=line(step("call", "subflow", workflow="inner")))
    assert "outer" in client.delete("/api/workflows/inner").json()["message"]
    assert client.post("/api/workflows/inner/rename", json={"name": "other"}).status_code == 409
    run_id = client.post("/api/workflows/outer/runs").json()["run_id"]
    assert [client.delete(f"/api/workflows/{name}").status_code for name in ("outer", "inner")] == [204, 204]
    assert names(client) == []
    assert client.get(f"/api/runs/{run_id}/document").json()["name"] == "outer"


def test_a_schedule_blocks_a_rename_and_ends_with_its_workflow(client):
    client.put("/api/workflows/daily", json=DAILY)
    proposal = client.get("/api/schedules/daily/proposal").json()
    assert ([field["name"] for field in proposal["fields"]], len(proposal["irreversible"])) == (["team"], 1)
    assert client.put("/api/schedules/daily", json={}).json()["code"] == "BAD_INPUT"
    assert client.put("/api/schedules/daily", json={"inputs": {"team": "a"}}).json()["is_on"]
    assert client.post("/api/workflows/daily/rename", json={"name": "other"}).json()["code"] == "IN_USE"
    client.delete("/api/workflows/daily")
    client.put("/api/workflows/daily", json=DAILY)
    assert [schedule["is_on"] for schedule in client.get("/api/schedules").json()] == [False]


def test_a_workflow_whose_plug_in_is_gone_breaks_no_page(client, space, monkeypatch):
    client.put("/api/workflows/daily", json=DAILY)
    left = {name: type for name, type in space.catalog.items() if name != "http_request"}
    monkeypatch.setattr("sayso.service.workspace.catalog", lambda: left)
    assert client.get("/api/schedules").json()[0]["irreversible"] == ["send"]
    assert client.get("/api/schedules/daily/proposal").json()["irreversible"] == ["send"]
    assert len(client.get("/api/workflows/daily/publication/proposal").json()["irreversible"]) == 1
    assert client.get("/api/workflows/daily/export").json()["code"] == "UNKNOWN_TYPE"


def test_a_secret_is_never_given_back(client):
    assert client.put("/api/secrets/erp", json={"value": "hunter2-hunter2"}).status_code == 204
    assert client.get("/api/secrets").json() == ["erp"]
    assert "hunter2" not in client.put("/api/secrets/erp", json={"value": ["hunter2-hunter2"]}).text
    client.delete("/api/secrets/erp")
    assert client.get("/api/secrets").json() == []
