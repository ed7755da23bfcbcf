"""What a run leaves for later ones. It is written in the transaction that records the run's success."""

import asyncio
from typing import Any

from sayso.engine.journal import Journal
from sayso.errors import StepError
from sayso.store.database import Connection, Store
from sayso.store.memory import cursors, seen
from sayso.store.runs import Run
from sayso.text import Text

# What the memory nodes keep in the journal.
_CURSORS, _HOLDS_ROWS = "@cursors", "@holds_rows"


def remember(store: Store, db: Connection, run: Run, journal: Journal, report: dict[str, Any]) -> None:
    if run.terms.rehearsal:
        return
    if journal.get(_HOLDS_ROWS):
        seen.settle(db, run.id)
    # Pages that were left unread would be passed over for good.
    if (moves := journal.get(_CURSORS)) and not any(each["code"] == "MORE_PAGES" for each in report["warnings"]):
        for name, value in sorted(moves.output.items()):
            cursors.move(store, db, name, cursors.Cursor(value=value, as_of=run.started_at))


async def refuse_if_taken_over(store: Store, run: Run, journal: Journal) -> None:
    if journal.get(_HOLDS_ROWS) and (takeover := await asyncio.to_thread(seen.TAKEOVERS.find, store, run.id)):
        message = Text(
            f"Run {takeover.by} has taken over this run's rows, so this one cannot go on. Start a new run if need be.",
            f"运行 {takeover.by} 已接手这次运行的数据行，因此它不能再继续。如有需要，请重新运行。",
        )
        raise StepError("ROWS_TAKEN_OVER", message)
