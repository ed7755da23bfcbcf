"""Pausing, stopping and resuming a run."""

import time

from sayso.engine.documents import load_document
from sayso.engine.paths import UNDOING
from sayso.engine.report import Report
from sayso.errors import ConflictError
from sayso.service.workspace import Workspace
from sayso.store import executors, journal, runs
from sayso.store.questions import withdraw
from sayso.store.runs import Run
from sayso.text import Text


def go_on(space: Workspace, run_id: str) -> None:
    """Act on a change to the run at once, where this process is the one to. Others notice within a tick."""
    if space.serves or space.started_runner:
        space.runner.advance(run_id)


def _without_dead_owner(space: Workspace, run_id: str) -> Run:
    run = runs.get(space.store, run_id)
    if run.owner and not executors.is_alive(space.store, run.owner):
        runs.release(space.store, run.owner, run_id)
        return runs.get(space.store, run_id)
    return run


def at_rest(space: Workspace, run_id: str) -> Run:
    """The run, provided that no process is at work on it."""
    run = _without_dead_owner(space, run_id)
    if run.owner:
        message = Text(
            f"This run is still at work. Wait for it, or pause it first: sayso pause {run_id}",
            f"这次运行还在进行中。请等它结束，或先暂停：sayso pause {run_id}",
        )
        raise ConflictError("STILL_RUNNING", message)
    return run


def refuse_if_undone(space: Workspace, run: Run) -> None:
    """The journal is asked, since a kill may come before the run's report says so."""
    if journal.entry(space.store, run.id, UNDOING):
        message = Text(
            "This run was undone, so it cannot go on. Start a new run.", "这次运行已撤销，不能继续。请重新运行。"
        )
        raise ConflictError("UNDONE", message)


def changed_meanwhile() -> ConflictError:
    message = Text("The run has changed meanwhile. Look at it again.", "这次运行刚刚发生了变化，请重新查看。")
    return ConflictError("RUN_CHANGED", message)


def resume(space: Workspace, run_id: str) -> None:
    """Go on with a run that is paused, failed or orphaned, or with the failed items of one that finished."""
    run = _without_dead_owner(space, run_id)
    if run.status in runs.ENDED:
        refuse_if_undone(space, run)
    redoes_items = run.status in runs.ENDED and run.report.get("completed") and run.report.get("items")
    with space.store.write() as db:
        if run.status not in ("success", "stopped"):
            runs.nudge(db, run_id, (run.status,), round=run.round + bool(redoes_items), busy_s=0)
    go_on(space, run_id)


def pause(space: Workspace, run_id: str) -> None:
    runs.get(space.store, run_id)
    runs.pause(space.store, run_id)
    go_on(space, run_id)


def stop(space: Workspace, run_id: str) -> None:
    """End a run. An irreversible step in flight is still given time to record its outcome."""
    run = runs.get(space.store, run_id)
    if run.status in runs.ENDED:
        return
    # A process that was killed has left its last steps in the journal alone.
    ids = (node.id for node in load_document(space.store, run.terms.document).walk())
    report = run.report | Report(journal.entries(space.store, run_id)).to_json(ids, space.settings)
    ending = {"status": "stopped", "wake_at": None, "ended_at": time.time(), "report": report}
    with space.store.write() as db:
        if runs.nudge(db, run_id, (*runs.ACTIVE, "paused"), **ending):
            withdraw(db, run_id)
            if runs.owner_of(space.store, run_id) is None:
                executors.end_leases(db, run_id)
    go_on(space, run_id)
