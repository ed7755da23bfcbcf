"""Deleting runs that ended long ago."""

import json
from collections.abc import Iterator

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.runs import ENDED
from sayso.store.schema.memory import seen_rows
from sayso.store.schema.messages import notices
from sayso.store.schema.runs import business_keys, questions, run_words, runs, steps

_RUNS_AT_ONCE = 200


def delete_ended_before(store: Store, moment: float) -> Iterator[str]:
    """Yields each run's id once its rows are gone."""
    old = sa.select(runs.c.id).where(runs.c.status.in_(ENDED) & (runs.c.ended_at < moment))
    with store.read() as db:
        # A key that is unsettled, or whose output is a file or table, still needs its run.
        needed = {
            key.run_id
            for key in db.execute(sa.select(business_keys).where(business_keys.c.run_id.in_(old)))
            if not key.is_done or '"$' in json.dumps(key.output)
        }
        # So do rows that it holds, or the next run would send them again.
        needed.update(db.scalars(sa.select(seen_rows.c.run_id).where(seen_rows.c.run_id.in_(old)).distinct()))
        ids = [id for id in db.scalars(old) if id not in needed]
    for start in range(0, len(ids), _RUNS_AT_ONCE):
        with store.write() as db:
            # Looked at again, since a failed run may have been resumed meanwhile.
            still_old = old.where(runs.c.id.in_(ids[start : start + _RUNS_AT_ONCE]))
            gone = list(db.scalars(runs.delete().where(runs.c.id.in_(still_old)).returning(runs.c.id)))
            for table in (steps, questions, notices, run_words):
                db.execute(table.delete().where(table.c.run_id.in_(gone)))
        yield from gone
