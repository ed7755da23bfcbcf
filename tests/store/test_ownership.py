"""A run that changes hands, with each race played in the order that would lose it."""

import asyncio

import pytest

from sayso.engine.journal import Journal
from sayso.engine.signals import Abandoned
from sayso.service import runs, workflows
from sayso.service.workspace import Workspace
from sayso.store import runs as stored
from tests.support.flows import gives, line, step
from tests.support.processes import eventually


def test_a_progress_report_that_lands_after_the_end_is_refused(space, run):
    run_id = run(line(gives("whole"))).run_id
    late = Journal(space.store, stored.get(space.store, run_id), [])
    with pytest.raises(Abandoned):
        asyncio.run(late.commit(report={"steps": {"end": "running"}}))
    assert runs.result(space, run_id).output == "whole"


def test_a_run_that_is_paused_in_a_queue_can_be_queued_again(postgres_url, monkeypatch):
    monkeypatch.setenv("SAYSO_DATABASE_URL", postgres_url)

    def wait_until_queued(space, run_id):
        eventually(lambda: (run := stored.get(space.store, run_id)).worker and not run.owner)

    with Workspace(serves=True) as server:
        pinned = workflows.pin_unsaved(server, line(step("end", "output", value="done", worker="erp")))
        wait_until_queued(server, paused := runs.start(server, pinned, {}))
        wait_until_queued(server, behind_it := runs.start(server, pinned, {}))
        runs.pause(server, paused)
    with Workspace(serves=True, labels=("erp",)) as worker:
        _ = worker.runner
        eventually(lambda: runs.result(worker, behind_it).success)
    with Workspace(serves=True) as server:
        runs.resume(server, paused)
        wait_until_queued(server, paused)
    with Workspace(serves=True, labels=("erp",)) as worker:
        _ = worker.runner
        eventually(lambda: runs.result(worker, paused).success)
