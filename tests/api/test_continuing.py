"""The routes that continue and undo a run."""

from sayso.service import runs
from tests.support.flows import line, step
from tests.support.team import browser_of

BROKEN = line(step("stop", "fail", message="Not yet"))


def pay(remote):
    refund = {"type": "http_request", "props": {"method": "POST", "url": f"{remote.url}/refund"}}
    return line(step("pay", "http_request", method="POST", url=f"{remote.url}/pay", undo=refund))


def test_a_version_that_was_saved_after_the_preview_is_not_run_unseen(client, space, remote):
    client.put("/api/workflows/job", json=BROKEN)
    id = client.post("/api/workflows/job/runs", json={}).json()["run_id"]
    shown = client.post(f"/api/runs/{id}/resume/preview", json={"latest": True}).json()
    client.put("/api/workflows/job", json=pay(remote))
    body = {"latest": True, "consent": True}
    assert client.post(f"/api/runs/{id}/resume", json=body | {"version": shown["version"]}).status_code == 409
    assert client.post(f"/api/runs/{id}/resume", json={"document": line(step("a", "nothing"))}).status_code == 422
    assert client.post(f"/api/runs/{id}/resume", json=body).status_code == 200
    assert runs.wait(space, id).success
    for _ in range(2):
        assert client.post(f"/api/runs/{id}/undo").status_code == 200
        assert runs.wait(space, id).status == "failed"
    assert [call.path for call in remote.calls] == ["/pay", "/refund"]


def test_a_runner_continues_only_their_own_run_with_a_saved_version_and_is_asked(client, api_app, space, remote):
    ann, bo = browser_of(api_app, "ann"), browser_of(api_app, "bo")
    client.put("/api/workflows/job", json=BROKEN)
    id = ann.post("/api/workflows/job/runs", json={}).json()["run_id"]
    client.put("/api/workflows/job", json=pay(remote))
    for body in ({"document": pay(remote)}, {"latest": True, "consent": True}):
        assert ann.post(f"/api/runs/{id}/resume", json=body).status_code == 403
    for route in ("resume", "resume/preview", "undo"):
        assert bo.post(f"/api/runs/{id}/{route}", json={"latest": True}).status_code == 403
    assert ann.post(f"/api/runs/{id}/resume", json={"latest": True}).status_code == 200
    assert (runs.wait(space, id).status, remote.calls) == ("confirmation_required", [])
