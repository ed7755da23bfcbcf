"""Worker processes that share one PostgreSQL database, each with a home of its own, as on separate machines."""

import os
import signal
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from sayso.service import runs, schedules, workflows
from sayso.service.runs import questions
from sayso.service.workspace import Workspace
from sayso.store import executors
from sayso.store import runs as stored
from tests.support.flows import asks_for, gives, line, step
from tests.support.processes import eventually
from tests.support.remote import Reply


@pytest.fixture
def fleet(postgres_url, monkeypatch, tmp_path):
    monkeypatch.setenv("SAYSO_DATABASE_URL", postgres_url)
    monkeypatch.setenv("SAYSO_FILES", str(tmp_path / "shared"))
    with Workspace() as space:
        yield space


@pytest.fixture
def hire(fleet, cli, tmp_path):
    """Start a worker, and give its process and its executor's id."""

    def hire(*labels):
        before = set(executors.roll_call(fleet.store))
        home = {"SAYSO_HOME": str(tmp_path / f"machine{len(cli.started)}"), "SAYSO_LOG_LEVEL": "warning"}
        process = cli.start("worker", *(f"--label={label}" for label in labels), env=os.environ | home)
        (id,) = eventually(lambda: set(executors.roll_call(fleet.store)) - before)
        return process, id

    return hire


def pay(remote):
    return step("pay", "http_request", method="POST", url=f"{remote.url}/pay", json="{{ run.id }}")


def finish(space, remote, run_id):
    """Answer an unknown outcome as a person would, by looking at the target."""
    while (result := runs.wait(space, run_id)).next_actions:
        was_paid = any(call.json == run_id for call in remote.calls_to("/pay"))
        questions.answer(space, run_id, "done" if was_paid else "retry")
    return result


def test_300_runs_outlive_a_worker_and_a_restart_of_the_database(fleet, hire, postgres, remote):
    victim, victims_id = hire()
    hire(), hire()
    remote.routes["/pay"] = remote.routes["/read"] = lambda _: time.sleep(0.5)
    read = step("read", "http_request", url=f"{remote.url}/read")
    pinned = workflows.pin_unsaved(fleet, line(read, pay(remote), read | {"id": "again"}, gives("{{ run.id }}")))
    ids = [runs.start(fleet, pinned, {}, consent=True) for _ in range(150)]
    eventually(lambda: remote.calls_to("/pay") and stored.owned_by(fleet.store, victims_id))
    victim.kill()
    ids += [runs.start(fleet, pinned, {}, consent=True) for _ in range(150)]
    postgres.stop()
    assert len(remote.calls_to("/pay")) < 300
    time.sleep(1)
    postgres.start()
    results = [finish(fleet, remote, id) for id in ids]
    assert [(result.status, result.message) for result in results if result.output != result.run_id] == []
    assert Counter(call.json for call in remote.calls_to("/pay")) == Counter(ids)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_workers_run_moves_and_it_does_nothing_more_when_it_thaws(fleet, hire, remote):
    frozen, frozen_id = hire()
    remote.routes["/read"] = lambda _: len(remote.calls) == 1 and frozen.send_signal(signal.SIGSTOP)
    document = line(step("read", "http_request", url=f"{remote.url}/read"), pay(remote))
    run_id = runs.start(fleet, workflows.pin_unsaved(fleet, document), {}, consent=True)
    eventually(lambda: remote.calls)
    hire()
    assert runs.wait(fleet, run_id).success
    frozen.send_signal(signal.SIGCONT)
    eventually(lambda: executors.is_alive(fleet.store, frozen_id))
    frozen.terminate()
    frozen.wait()
    assert len(remote.calls_to("/pay")) == 1


@pytest.fixture
def bucket(monkeypatch):
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = "http://{}:{}".format(*server.get_host_and_port())
    keys = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "REGION": "us-east-1", "ALLOW_HTTP": "true"}
    for name, value in (keys | {"ENDPOINT_URL": url}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    boto3.client("s3", endpoint_url=url, region_name="us-east-1").create_bucket(Bucket="sayso")
    monkeypatch.setenv("SAYSO_FILES", "s3://sayso/files")
    yield
    server.stop()


def test_a_step_goes_to_the_worker_with_its_label_and_files_follow_through_s3(fleet, bucket, hire, remote, tmp_path):
    hire()
    (tmp_path / "订单 100%~.txt").write_text("content")
    remote.routes["/echo"] = lambda call: call.content
    echo = {"method": "PUT", "url": f"{remote.url}/echo"}
    document = line(
        asks_for(file="file"),
        step("first", "http_request", body="{{ input.file }}", save_as="first.txt", **echo),
        step("second", "http_request", body="{{ first.body }}", save_as="第二.txt", worker="erp", **echo),
    )
    with Workspace() as space:
        given = {"file": runs.local_file(tmp_path / "订单 100%~.txt")}
        run_id = runs.start(space, workflows.pin_unsaved(space, document), given)
        eventually(lambda: stored.get(space.store, run_id).worker == "erp")
        assert len(remote.calls) == 1
        hire("erp")
        assert Path(runs.wait(space, run_id).artifacts.files[-1]).read_text() == "content"


def test_a_schedule_fires_once_across_the_fleet(fleet, hire, remote):
    hire(), hire()
    trigger = step("due", "trigger_schedule", cron="* * * * * *", overlap="allow")
    workflows.save(
        fleet, line(trigger, step("get", "http_request", url=remote.url, query={"due": "{{ due }}"}), name="w")
    )
    schedules.turn_on(fleet, "w")
    eventually(lambda: len(remote.calls) >= 4)
    assert set(Counter(call.query["due"][0] for call in remote.calls).values()) == {1}


def test_a_server_leaves_most_runs_to_its_workers(fleet, hire, remote):
    workers = [hire()[1], hire()[1]]
    is_over = threading.Event()
    remote.routes["/slow"] = lambda _: is_over.wait(60)
    with Workspace(serves=True) as server:
        server.has_api = True
        pinned = workflows.pin_unsaved(server, line(step("read", "http_request", url=f"{remote.url}/slow")))
        ids = [runs.start(server, pinned, {}) for _ in range(100)]
        eventually(lambda: len(remote.calls) == 100)
        shares = [len(stored.owned_by(fleet.store, id)) for id in workers]
        is_over.set()
        assert all(runs.wait(server, id).success for id in ids)
    assert (sum(shares) >= 90, min(shares) >= 26) == (True, True)


def test_the_heartbeat_goes_on_while_a_run_holds_up_the_engine(fleet, monkeypatch):
    monkeypatch.setattr(executors, "HEARTBEAT_S", 0.01)
    is_held, is_over = threading.Event(), threading.Event()
    fleet.runner.loop.call_soon_threadsafe(lambda: is_held.set() or is_over.wait(120))
    beats = set()

    def count_beats():
        with fleet.store.read() as db:
            beats.add(db.exec_driver_sql("SELECT seen_at FROM executors").scalar())
        return len(beats)

    try:
        is_held.wait()
        eventually(lambda: count_beats() > 3)
    finally:
        is_over.set()


def test_a_reply_of_92_mb_costs_no_worker_its_runs(fleet, hire, cap, remote):
    for _ in range(2):
        cap(hire()[0])
    row = b'{"id": 1, "name": "%s"}' % (b"x" * 438)
    remote.routes["/big"] = Reply(b"[%s]" % b",".join([row] * 200_000), headers={"Content-Type": "application/json"})
    document = line(step("get", "http_request", url=f"{remote.url}/big"), gives("{{ get.body | length }}"))
    big = runs.start(fleet, workflows.pin_unsaved(fleet, document), {})
    eventually(lambda: remote.calls)
    paying = workflows.pin_unsaved(fleet, line(pay(remote)))
    ids = [runs.start(fleet, paying, {}, consent=True) for _ in range(10)]
    assert runs.wait(fleet, big).output == 200_000
    assert all(runs.wait(fleet, id).success for id in ids)
    assert {stored.get(fleet.store, id).leg for id in (big, *ids)} == {1}
