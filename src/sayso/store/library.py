"""Changes to a saved workflow as a whole."""

import sqlalchemy as sa

from sayso.store import belongings
from sayso.store.database import Store
from sayso.store.schema.runs import runs
from sayso.store.schema.workspace import versions, workflows


def rename(store: Store, name: str, new_name: str) -> bool:
    """False if the new name is taken."""
    try:
        with store.write() as db:
            db.execute(workflows.update().filter_by(name=name).values(name=new_name))
            for table in (versions, runs):
                db.execute(table.update().filter_by(workflow=name).values(workflow=new_name))
            belongings.rename(db, name, new_name)
    except sa.exc.IntegrityError:
        return False
    return True


def delete(store: Store, name: str) -> None:
    """Documents stay, because runs name them."""
    with store.write() as db:
        db.execute(workflows.delete().filter_by(name=name))
        db.execute(versions.delete().filter_by(workflow=name))
        belongings.delete(db, name)


def last_runs(store: Store) -> dict[str, sa.Row[str, str, str, float]]:
    """The newest run of each saved workflow."""
    newest = sa.select(sa.func.max(runs.c.id)).where(runs.c.workflow == workflows.c.name).correlate(workflows)
    ids = sa.select(newest.scalar_subquery()).select_from(workflows)
    query = sa.select(runs.c.workflow, runs.c.id, runs.c.status, runs.c.started_at).where(runs.c.id.in_(ids))
    with store.read() as db:
        return {row.workflow: row for row in db.execute(query)}
