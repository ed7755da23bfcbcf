"""Taking back what a run did."""

from dataclasses import replace
from typing import Any

from sayso.engine import paths
from sayso.engine.paths import UNDOING
from sayso.engine.revisions.versions import Version
from sayso.engine.signals import error_json
from sayso.engine.walk.undo import undoing
from sayso.errors import ConflictError
from sayso.service.actors import OWNER, Actor
from sayso.service.runs.steering import at_rest, changed_meanwhile, go_on, resume
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store import journal, runs
from sayso.store.files import decode
from sayso.store.journal import Entry
from sayso.text import Text


def undo(space: Workspace, run_id: str, pinned: Pinned | None = None, *, actor: Actor = OWNER) -> None:
    """Run each finished step's undo that has not succeeded yet. `pinned` is a version to take the undo steps from."""
    store, run = space.store, runs.get(space.store, run_id)
    if run.status not in runs.ENDED:
        if journal.entry(store, run_id, UNDOING):
            resume(space, run_id)
            return
        message = Text(
            f"This run has not ended. Stop it first: sayso stop {run_id}",
            f"这次运行还没有结束，请先停止：sayso stop {run_id}",
        )
        raise ConflictError("NOT_ENDED", message)
    run, entries = at_rest(space, run_id), journal.entries(store, run_id)
    mended = []
    if pinned:
        version = Version(store, replace(run.terms, document=pinned.digest, subflows=pinned.subflows))
        mended = [entry for entry in entries if not run.terms.rehearsal and _mend(entry, version, run.terms.inputs)]
    # A step whose outcome is unknown cannot be undone, and the result has to say so.
    is_unsettled = "undo" not in run.report and any(entry.claim == "claimed" for entry in entries)
    if not (is_unsettled or any(entry.undo and not entry.is_undone for entry in entries)):
        if "undo" not in run.report and (sent := dict.fromkeys(entry.title for entry in entries if entry.was_sent)):
            names = ", ".join(list(sent)[:10])
            message = Text(
                f"Nothing was undone, since no step of this run has an undo step. It sent: {names}.",
                f"这次运行的步骤都没有设置撤销步骤，因此没有撤销任何内容。已发送：{names}。",
            )
            raise ConflictError("NO_UNDO", message)
        return
    earlier = next((entry.output["errors"] for entry in entries if entry.path == UNDOING), None)
    errors = earlier or (run.status == "failed" and run.report.get("errors")) or [_undone_by(actor)]
    report = run.report | {"undo": run.report.get("undo", {})}
    with store.write() as db:
        if not runs.reopen(db, run, report=report):
            raise changed_meanwhile()
        journal.rewrite(store, db, run_id, [*mended, undoing(errors, actor.name)])
    go_on(space, run_id)


def _undone_by(actor: Actor) -> dict[str, Any]:
    who = Text("The owner", "所有者") if actor == OWNER else Text.plain(actor.name)
    return error_json("UNDONE", None, Text(f"{who.en} asked to undo this run.", f"{who.zh}要求撤销这次运行。"))


def _mend(entry: Entry, version: Version, inputs: dict[str, Any]) -> bool:
    """Give a finished step the undo that its node has in this version."""
    if entry.status != "done" or entry.kind not in ("step", "inner") or entry.is_undone or entry.is_held:
        return False
    node = version.find(entry.path)
    if not (node and node.undo and node.type == entry.type) or paths.split(entry.path)[1]:
        return False
    # The inputs of a sub-flow are not the run's.
    names = {"input": decode(inputs, version.store.settings)} if entry.kind == "step" else {}
    record = entry.undo or {"names": {}, "worker": node.worker, "local_only": version.document.local_only}
    entry.undo = record | {"step": node.undo.model_dump(), "names": record["names"] | names, "consent": True}
    return True
