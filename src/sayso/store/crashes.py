"""Sets aside a run that brings down every process that takes it up.

Nothing tells who caused a death, so each run of the dead process gets a mark, and loses its marks when it finishes a
step. A run with two is a suspect. Suspects are tried one at a time, and only a sole suspect is blamed.
"""

import logging
import time
from typing import Any

import sqlalchemy as sa

from sayso.store import questions
from sayso.store.database import Connection, Store
from sayso.store.runs import ACTIVE, release_in
from sayso.store.schema.runs import leases, runs
from sayso.text import Text

log = logging.getLogger(__name__)

SUSPECT_FROM = 2


def record(store: Store, executor: str, id: str | None = None, delay_s: float = 0) -> None:
    """Free the runs of an executor that has died, or the one whose leg has."""
    owned = (runs.c.owner == executor) & runs.c.status.in_(ACTIVE) & (sa.true() if id is None else runs.c.id == id)
    mark = runs.update().where(owned).values(crashes=runs.c.crashes + 1).returning(runs.c.id, runs.c.crashes)
    with store.write() as db:
        suspects = [row for row in db.execute(mark).all() if row.crashes > SUSPECT_FROM]
        if len(suspects) == 1:
            _set_aside(db, *suspects[0])
        release_in(db, executor, id, delay_s)


def _set_aside(db: Connection, id: str, times: int) -> None:
    report: dict[str, Any] = db.execute(sa.select(runs.c.report).filter_by(id=id)).scalar_one()
    steps = report.get("steps", {})
    at_work = [node for node, status in steps.items() if status == "running"]
    message = Text(
        f"Sayso went down {times} times in a row while working on this run, so the run was set aside. "
        f"It may need more memory than there is. What it has done is kept. To try again: sayso resume {id}",
        f"Sayso 在处理这次运行时连续 {times} 次意外退出，因此已将它搁置，原因可能是内存不足。"
        f"已完成的步骤都已保留。如需重试：sayso resume {id}",
    )
    report |= {
        "steps": steps | dict.fromkeys(at_work, "error"),
        "errors": [{"code": "SET_ASIDE", "node": at_work[-1] if at_work else None, "message": message.to_json()}],
    }
    db.execute(runs.update().filter_by(id=id).values(status="failed", report=report, ended_at=time.time(), worker=None))
    questions.withdraw(db, id)
    db.execute(leases.delete().filter_by(run_id=id))
    log.error("Run %s was set aside after %d crashes", id, times, extra={"run_id": id, "status": "failed"})
