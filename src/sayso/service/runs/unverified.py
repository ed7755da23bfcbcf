"""Steps that were sent, and that `verify` could not find in the target system."""

from sayso.errors import ConflictError
from sayso.service.runs.steering import at_rest, changed_meanwhile, go_on, refuse_if_undone
from sayso.service.workspace import Workspace
from sayso.store import journal, runs
from sayso.text import Text

_DOUBT = Text("It was sent, but the other system does not show it.", "已经发送，但对方系统中查不到。")
_NONE = Text(
    "No step of this run has failed its verification, so there is nothing to ask about.",
    "这次运行没有核实失败的步骤，无需询问。",
)


def ask_about(space: Workspace, run_id: str) -> None:
    """Go on, with each such step as an unknown outcome: it is looked for again, and then a person may resend it."""
    run = at_rest(space, run_id)
    refuse_if_undone(space, run)
    entries = journal.sending_entries(space.store, run_id) if run.status in ("failed", "partial") else []
    unverified = [each for each in entries if each.claim == "acted" and each.error and not each.is_dropped]
    if not unverified:
        raise ConflictError("NOTHING_UNVERIFIED", _NONE)
    for entry in unverified:
        entry.claim, entry.notes = "claimed", entry.notes | {"doubt": _DOUBT.to_json()}
    with space.store.write() as db:
        if not runs.reopen(db, run):
            raise changed_meanwhile()
        journal.rewrite(space.store, db, run_id, unverified)
    go_on(space, run_id)
