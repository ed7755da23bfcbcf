"""A server with a full disk, no database, a huge run or a crowd. Each is killed if it passes a cap."""

import http.client
import threading
from contextlib import ExitStack, closing

import psutil
import pytest
import sqlalchemy as sa

from sayso.service import schedules, workflows
from tests.support.capped import leave_room, needs_limits
from tests.support.flows import gives, line, step
from tests.support.processes import eventually


@needs_limits
def test_a_caller_learns_the_id_of_a_run_whose_disk_has_filled(capped_server, remote, monkeypatch):
    monkeypatch.delenv("SAYSO_DATABASE_URL", raising=False)
    process, client = capped_server()
    remote.routes["/pay"] = lambda call: call.json == 28 and leave_room(process, 1)
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay", json="{{ item }}")
    document = line(step("each", "foreach", items=list(range(60)), body=line(pay)))
    reply = client.post("/api/runs", json={"document": document, "consent": True})
    assert (reply.status_code, reply.json()["code"]) == (202, "STORAGE_UNAVAILABLE")
    assert "Do not start it again" in reply.json()["message"]
    assert "try again" not in reply.json()["message"]
    leave_room(process, psutil.RLIM_INFINITY)
    path = f"/api/runs/{reply.json()['run_id']}"
    eventually(lambda: client.get(path).json()["next_actions"])
    client.post(f"{path}/answer", json={"choice": "done"})
    eventually(lambda: client.get(path).json()["success"])
    assert [call.json for call in remote.calls] == list(range(60))


@needs_limits
def test_an_upload_on_a_full_disk_is_told_so(capped_server, monkeypatch):
    # Under the limit, Python 3.11 would leave a module's cached code cut short for every later test.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    process, client = capped_server()
    leave_room(process, 1000)
    for size in (10_000, 1_100_000):
        reply = client.post("/api/uploads", files={"file": ("orders.csv", b"x" * size)})
        assert (reply.status_code, "Free some disk space" in reply.json()["message"]) == (503, True)


def test_health_follows_the_database(capped_server, postgres, postgres_url, monkeypatch):
    monkeypatch.setenv("SAYSO_DATABASE_URL", postgres_url)
    _, client = capped_server()
    postgres.stop()
    try:
        reply = client.get("/api/health")
    finally:
        postgres.start()
    assert (reply.status_code, reply.json()["code"]) == (503, "STORAGE_UNAVAILABLE")
    eventually(lambda: client.get("/api/health").json() == {"status": "ok"})


@pytest.mark.parametrize(("characters", "limit"), [(100_000, 1_000_000), (2_000_000, 20_000_000)])
def test_a_run_ends_at_its_limit_and_goes_on_under_a_higher_one(capped_server, remote, monkeypatch, characters, limit):
    monkeypatch.setenv("SAYSO_MAX_RUN_MB", "1")
    process, client = capped_server()
    remote.routes["/page"] = lambda _: str(len(remote.calls)).ljust(characters, "x")
    read = step("read", "http_request", url=f"{remote.url}/page")
    pages = limit // characters + 3
    each = step("each", "foreach", items=list(range(pages)), body=line(read), on_item_error="continue")
    result = client.post("/api/runs", json={"document": line(each, gives("end"))}).json()
    assert (result["status"], result["errors"][0]["code"]) == ("failed", "TOO_LARGE")
    assert len(remote.calls) <= limit // characters + 1
    process.kill()
    monkeypatch.setenv("SAYSO_MAX_RUN_MB", "20")
    _, client = capped_server()
    client.post(f"/api/runs/{result['run_id']}/resume")
    eventually(lambda: client.get(f"/api/runs/{result['run_id']}").json()["output"] == "end")
    assert len(remote.calls) == pages


def test_progress_moves_on_with_the_run(client, remote):
    may_answer = {"/first": threading.Event(), "/second": threading.Event()}
    remote.routes |= dict.fromkeys(may_answer, lambda call: may_answer[call.path].wait(60))
    posts = (step(path[1:], "http_request", method="POST", url=remote.url + path) for path in may_answer)
    id = client.post("/api/runs", json={"document": line(*posts), "consent": True, "wait": False}).json()["run_id"]
    for path, shown in (("/first", ["running", "idle"]), ("/second", ["done", "running"])):
        eventually(lambda shown=shown: list(client.get(f"/api/runs/{id}").json()["steps"].values()) == shown)
        may_answer[path].set()


def test_500_event_streams_each_hear_of_their_own_run(capped_server):
    _, client = capped_server()
    document = line(step("ok", "approval", title="Pay?"))
    ids = [client.post("/api/runs", json={"document": document}).json()["run_id"] for _ in range(5)]
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
    with ExitStack() as stack:
        streams = []
        for id in ids * 100:
            connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=60)
            stack.enter_context(closing(connection)).request("GET", f"/api/runs/{id}/events", headers=cookie)
            streams.append(connection.getresponse())
        client.post(f"/api/runs/{ids[0]}/answer", json={"choice": "approve"})
        assert all(b'"status":"success"' in stream.read() for stream in streams[::5])


def test_listing_1000_schedules_does_not_ask_the_database_about_each(space, capped_server):
    for n in range(1000):
        workflows.save(space, line(step("due", "trigger_schedule", cron="0 9 1 1 *"), name=f"w{n}"))
    for n in range(100):
        schedules.turn_on(space, f"w{n}")
    statements = []
    sa.event.listen(space.store.engine, "before_execute", lambda *_: statements.append(1))
    assert sum(view.is_on for view in schedules.views(space)) == 100
    assert len(statements) < 20
    assert len(capped_server()[1].get("/api/schedules").json()) == 1000
