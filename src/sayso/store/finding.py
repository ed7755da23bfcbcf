"""Searching runs. Every search walks an index from the newest run, and stops when its page is full."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.runs import Run, first_id_at, from_row
from sayso.store.schema.runs import run_words, runs

_COUNTED_UP_TO = 200


def _count(db: sa.Connection, word: str) -> int:
    some = sa.select(run_words.c.run_id).filter_by(word=word).limit(_COUNTED_UP_TO).subquery()
    return db.scalar(sa.select(sa.func.count()).select_from(some)) or 0


def newest(
    store: Store,
    limit: int,
    words: Collection[str],
    columns: Mapping[str, str | None],
    *,
    before: str | None = None,
    since: float | None = None,
    until: float | None = None,
    not_of: Collection[str] = (),
) -> list[Run]:
    """Runs that have every word, and these values in their columns. `not_of` are workflows."""
    query = sa.select(runs).where(*(runs.c[name] == value for name, value in columns.items() if value))
    id = runs.c.id
    with store.read() as db:
        if words:
            rarest, *others = sorted(set(words), key=lambda word: _count(db, word))
            lead = run_words.alias()
            query, id = query.join(lead, lead.c.run_id == runs.c.id).where(lead.c.word == rarest), lead.c.run_id
            query = query.where(
                *(sa.exists().where(run_words.c.word == word, run_words.c.run_id == id) for word in others)
            )
        if ends := [each for each in (before, until and first_id_at(until)) if isinstance(each, str)]:
            query = query.where(id < min(ends))
        if since:
            query = query.where(id >= first_id_at(since))
        if not_of:
            query = query.where(runs.c.workflow.not_in(not_of))
        return [from_row(row) for row in db.execute(query.order_by(id.desc()).limit(limit))]
