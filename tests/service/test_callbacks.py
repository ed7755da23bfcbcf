import hashlib
import hmac
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from sayso.service import runs
from sayso.service.publishing import callbacks
from sayso.store import deliveries
from tests.support.flows import gives, line, step
from tests.support.processes import eventually, unused_port
from tests.support.remote import Reply
from tests.support.team import GREETER, key_for, publish

ANN = {"input": {"who": "Ann"}}


@pytest.fixture
def call(anonymous, space, remote):
    """Publishes with a callback, runs once, and gives the secret and the run's id."""

    def call(document=GREETER, body=ANN):
        secret = publish(space, document, callback={"url": f"{remote.url}/done"}).new_secrets["callback"]
        return secret, anonymous.post("/published/job/runs", headers=key_for(space), json=body).json()["run_id"]

    return call


def states(space):
    return [(each.status, each.attempts) for each in callbacks.newest(space, "job")]


def test_the_result_is_signed_and_sent_once_however_many_servers_look(call, space, remote):
    secret, run_id = call()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(callbacks.deliver_callbacks, [space] * 12))
    [sent] = remote.calls
    signed = sent.headers["Sayso-Timestamp"].encode() + b"." + sent.content
    assert sent.headers["Sayso-Signature"] == "sha256=" + hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()
    assert (sent.json["run_id"], sent.json["output"]) == (run_id, "Hello, Ann")
    assert states(space) == [("delivered", 1)]


def test_retries_pause_between_attempts_and_end(call, client, space, remote):
    remote.routes["/done"] = Reply(status=503)
    call()
    for attempt in range(1, 11):
        callbacks.deliver_callbacks(space)
        if attempt > 2:
            callbacks.deliver_callbacks(space)
        assert len(remote.calls) == attempt
        deliveries.change(space.store, {"status": "pending"}, next_at=0)
    callbacks.deliver_callbacks(space)
    [given_up] = client.get("/api/workflows/job/callbacks").json()
    assert (given_up["status"], len(remote.calls)) == ("failed", 10) and "503" in given_up["error"]
    del remote.routes["/done"]
    client.post(f"/api/workflows/job/callbacks/{given_up['id']}/send")
    callbacks.deliver_callbacks(space)
    assert states(space) == [("delivered", 1)]
    assert len({(sent.headers["Sayso-Delivery"], sent.content) for sent in remote.calls}) == 1


def test_a_failed_run_that_is_resumed_is_reported_again(call, space, remote):
    remote.routes["/stock"] = Reply(status=404)
    _, run_id = call(line(step("get", "http_request", url=f"{remote.url}/stock"), gives("ok")), {})
    callbacks.deliver_callbacks(space)
    del remote.routes["/stock"]
    runs.resume(space, run_id)
    runs.wait(space, run_id)
    for _ in range(2):
        callbacks.deliver_callbacks(space)
    assert [sent.json["status"] for sent in remote.calls_to("/done")] == ["failed", "success"]


def test_a_callback_in_flight_survives_the_servers_death(cli, space, remote):
    publish(space, GREETER, callback={"url": f"{remote.url}/done"})
    key, port, is_dead = key_for(space), unused_port(), threading.Event()
    remote.routes["/done"] = lambda _: is_dead.wait(60)
    server = cli.start("serve", "--port", port, "--no-browser")
    with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:
        eventually(lambda: _answers(http))
        http.post("/published/job/runs", headers=key, json=ANN | {"wait": False})
    eventually(lambda: remote.calls)
    server.kill()
    server.wait()
    is_dead.set()
    [held] = callbacks.newest(space, "job")
    assert held.status == "pending" and held.next_at
    # Skips the wait for the dead server's hold to run out.
    deliveries.change(space.store, {"id": held.id}, next_at=0)
    callbacks.deliver_callbacks(space)
    assert states(space) == [("delivered", 2)]
    assert [sent.headers["Sayso-Delivery"] for sent in remote.calls] == [held.id] * 2


def _answers(http):
    try:
        return http.get("/api/health").is_success
    except httpx2.TransportError:
        return False
