"""Removes runs that ended long ago, with their traces and files. Business keys are kept for ever."""

import json
import os
import shutil
import time

import sqlalchemy as sa

from sayso.errors import RequestError
from sayso.service.duties import duty
from sayso.service.workspace import Workspace
from sayso.store import mirror
from sayso.store.files import files_root
from sayso.store.runs import ENDED
from sayso.store.schema.messages import notices
from sayso.store.schema.runs import business_keys, questions, runs, steps
from sayso.text import Text

_DAY_S = 86_400
_RUNS_AT_ONCE = 200


def keep_days() -> int | None:
    given = os.environ.get("SAYSO_KEEP_DAYS", "").strip()
    if given and not (given.isdecimal() and int(given)):
        message = Text(
            "SAYSO_KEEP_DAYS has to be a whole number of days, 1 or more.",
            "SAYSO_KEEP_DAYS 必须是不小于 1 的整数天数。",
        )
        raise RequestError("BAD_SETTING", message)
    return int(given) if given else None


def prune(space: Workspace, days: float) -> int:
    """Gives the number of runs removed."""
    old = sa.select(runs.c.id).where(runs.c.status.in_(ENDED) & (runs.c.ended_at < time.time() - days * _DAY_S))
    with space.store.read() as db:
        # A key that is unsettled, or whose output is a file or table, still needs its run.
        needed = {
            key.run_id
            for key in db.execute(sa.select(business_keys).where(business_keys.c.run_id.in_(old)))
            if not key.is_done or '"$' in json.dumps(key.output)
        }
        ids = [id for id in db.scalars(old) if id not in needed]
    removed = 0
    for start in range(0, len(ids), _RUNS_AT_ONCE):
        with space.store.write() as db:
            # Looked at again, since a failed run may have been resumed meanwhile.
            still_old = old.where(runs.c.id.in_(ids[start : start + _RUNS_AT_ONCE]))
            gone = list(db.scalars(runs.delete().where(runs.c.id.in_(still_old)).returning(runs.c.id)))
            for table in (steps, questions, notices):
                db.execute(table.delete().where(table.c.run_id.in_(gone)))
        for id in gone:
            shutil.rmtree(files_root(space.settings) / id, ignore_errors=True)
            mirror.remove(space.settings, id)
        removed += len(gone)
    return removed


@duty(every_s=3600)
def apply_retention(space: Workspace) -> None:
    if days := keep_days():
        prune(space, days)
    space.runner.forget_old_legs()
