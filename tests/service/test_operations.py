"""Backups, moves, retention and what an installation tells about itself."""

import json
import os
import plistlib
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from sayso.drivers import autostart
from sayso.errors import ConflictError, NotFoundError, RequestError
from sayso.service import runs, schedules, workflows
from sayso.service.admin import backups, retention
from sayso.service.admin.doctor import examine
from sayso.service.evaluation import batches, data_sets
from sayso.service.runs import questions
from sayso.service.schedules.folders import watch_folders
from sayso.service.workspace import Workspace
from sayso.settings import Settings
from sayso.store import executors, secrets
from tests.support.flows import asks_for, gives, line, step
from tests.support.processes import eventually


@pytest.fixture
def waiting(space, run, remote, tmp_path):
    """A run that has paid, and needs its file and a secret once its question is answered."""
    (tmp_path / "订单.txt").write_text("content")
    secrets.put(space.store, "KEY", "a-long-secret")
    workflows.save(space, line(gives(1), name="saved"))
    document = line(
        asks_for(file="file"),
        step("pay", "http_request", method="POST", url=f"{remote.url}/pay"),
        step("ok", "approval", title="Send it?"),
        step(
            "send",
            "http_request",
            method="PUT",
            url=remote.url,
            body="{{ input.file }}",
            query={"k": "{{ secrets.KEY }}"},
        ),
    )
    return run(document, {"file": tmp_path / "订单.txt"}, consent=True).run_id


@contextmanager
def goes_on(settings, run_id, remote):
    with Workspace(settings) as space:
        yield space
        runs.resume(space, run_id)
        assert runs.wait(space, run_id).status == "waiting_human"
        questions.answer(space, run_id, "approve")
        assert runs.wait(space, run_id).success
        assert workflows.pin_saved(space, "saved").version == 1
    assert [(call.content, call.query) for call in remote.calls] == [(b"", {}), (b"content", {"k": ["a-long-secret"]})]


@pytest.mark.parametrize("into", ["sqlite", "postgres"])
def test_a_backup_restores_whole_with_unfinished_runs_paused(space, waiting, remote, tmp_path, request, into):
    backups.back_up(space, tmp_path / "all.zip")
    space.close()
    url = request.getfixturevalue("postgres_url") if into == "postgres" else None
    if url and url == space.settings.database_url:
        url = request.getfixturevalue("postgres").new_database()
    with goes_on(Settings(tmp_path / "new", url), waiting, remote) as restored:
        with pytest.raises(RequestError, match="not a file made by"):
            backups.restore(restored, tmp_path / "订单.txt")
        assert backups.restore(restored, tmp_path / "all.zip") == 1
        assert runs.result(restored, waiting).status == "paused"
        with pytest.raises(ConflictError, match="already has"):
            backups.restore(restored, tmp_path / "all.zip")


def test_after_a_restore_no_watched_file_or_evaluation_is_done_again(space, folder, tmp_path):
    for name in ("here", "gone"):
        (folder / name).mkdir()
        workflows.save(space, line(step("new", "trigger_file", folder=str(folder / name)), name=name))
        schedules.turn_on(space, name)
    workflows.save(space, line(gives(1), name="job"))
    runs.wait(space, runs.start(space, workflows.pin_saved(space, "job"), {}))
    data_sets.from_runs(space, "job", "cases")
    batches.start(space, "job", batches.EvaluationPlan(data_set="cases", rehearse=False))
    backups.back_up(space, tmp_path / "all.zip")
    space.close()
    (folder / "here" / "paid-since.csv").touch()
    (folder / "gone").rmdir()
    with Workspace(Settings(tmp_path / "new", folders=(folder,))) as restored:
        backups.restore(restored, tmp_path / "all.zip")
        for seconds in (0, 3):
            watch_folders(restored, time.time() + seconds)
        batches.advance_evaluations(restored)
        assert [result.trigger for result in runs.newest(restored)] == ["manual"]
        assert {view.workflow: view.is_on for view in schedules.views(restored)} == {"here": True, "gone": False}


def test_a_backup_goes_on_past_a_working_file_that_vanishes(space, home, tmp_path, monkeypatch):
    def write_too_late(archive, file, name, real=zipfile.ZipFile.write):
        if file.name == "working":
            file.unlink()
        real(archive, file, name)

    (home / "files").mkdir(parents=True)
    for name in ("kept", "working"):
        (home / "files" / name).touch()
    monkeypatch.setattr(zipfile.ZipFile, "write", write_too_late)
    backups.back_up(space, tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert archive.namelist() == ["sayso.db", "files/kept"]


@pytest.mark.skipif(os.environ.get("SAYSO_TEST_DATABASE") == "postgres", reason="starts from SQLite")
def test_a_home_moves_to_postgres(space, waiting, remote, postgres_url, tmp_path):
    fleet = replace(space.settings, database_url=postgres_url, files=str(tmp_path / "shared"))
    with pytest.raises(ConflictError, match="Stop it first"):
        backups.move_to_postgres(Workspace(fleet), postgres_url)
    space.close()
    with goes_on(fleet, waiting, remote) as moved:
        backups.move_to_postgres(moved, postgres_url)
    assert runs.newest(space) == []


def test_old_runs_go_but_not_their_keys_nor_a_run_that_waits(space, run, waiting, remote):
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/once", once={"scope": "s", "key": "k"})
    document = line(pay, step("get", "http_request", url=remote.url, save_as="a.json"))
    old = run(document, consent=True)
    assert (retention.prune(space, 1), retention.prune(space, 0)) == (0, 1)
    with pytest.raises(NotFoundError):
        runs.result(space, old.run_id)
    assert not Path(old.artifacts.files[0]).exists()
    assert [result.run_id for result in runs.newest(space)] == [waiting]
    assert (run(document, consent=True).status, len(remote.calls_to("/once"))) == ("success", 1)
    retention.apply_retention(space)


def test_the_doctor_finds_a_lost_key_and_a_missing_folder(space, home, folder):
    secrets.put(space.store, "KEY", "a-long-secret")
    assert [finding.subject for finding in examine(space) if finding.state == "problem"] == []
    (home / "secret.key").unlink()
    folder.rmdir()
    assert [finding.subject for finding in examine(space) if finding.state == "problem"] == ["files", "secrets"]


def test_metrics(client, anonymous, waiting):
    assert anonymous.get("/api/metrics").status_code == 401
    lines = client.get("/api/metrics").text.splitlines()
    assert {'sayso_runs{status="waiting_human"} 1.0', "sayso_open_questions 1.0", "sayso_executors 1.0"} <= set(lines)


def test_spans_name_the_steps_and_carry_no_values(space, run, remote, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", remote.url)
    remote.routes["/v1/traces"] = b""
    result = run(line(gives("confidential", "last_step")))
    space.close()
    sent = b"".join(call.content for call in remote.calls_to("/v1/traces"))
    assert (result.run_id.encode() in sent, b"last_step" in sent, b"confidential" in sent) == (True, True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_a_worker_logs_json_and_stops_gracefully(space, cli, remote, monkeypatch):
    monkeypatch.setenv("SAYSO_LOG_FORMAT", "json")
    worker = cli.start("worker", stderr=subprocess.PIPE)
    eventually(lambda: executors.someone_serves(space.store))
    remote.routes["/"] = lambda _: worker.terminate() or time.sleep(3)
    pay = step("pay", "http_request", method="POST", url=remote.url)
    run_id = runs.start(space, workflows.pin_unsaved(space, line(pay, gives("end"))), {}, consent=True)
    logged = [json.loads(entry) for entry in worker.communicate()[1].splitlines()]
    assert (worker.returncode, logged[-1]["run_id"], logged[-1]["status"]) == (0, run_id, "running")
    assert (runs.wait(space, run_id).output, len(remote.calls)) == ("end", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="would write to the real login items")
def test_autostart_keeps_awkward_settings_whole(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("SAYSO_MODEL_KEY", '100% "key"')
    unit = Path(cli("autostart", "on")["file"])
    assert 'Environment="SAYSO_MODEL_KEY=100%% \\"key\\""' in unit.read_text().splitlines()
    assert (unit.parent / "default.target.wants" / unit.name).resolve() == unit
    cli("autostart", "off")
    assert list(tmp_path.rglob("*.service")) == []
    agent = plistlib.loads(autostart.turn_on(["python", "-m", "sayso"], {"A": "<&>"}, "darwin").read_bytes())
    assert agent["EnvironmentVariables"] == {"A": "<&>"}
