"""Renaming and deleting a workflow, with everything that is kept under its name."""

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.evaluation import data_sets, evaluation_cases, evaluations
from sayso.store.schema.publishing import api_keys, calls, deliveries
from sayso.store.schema.runs import runs
from sayso.store.schema.workspace import records, versions, workflows

_DEPENDENT_TABLES = (versions, api_keys, calls, deliveries, data_sets, evaluations)


def rename(store: Store, name: str, new_name: str) -> bool:
    """False if the new name is taken."""
    try:
        with store.write() as db:
            db.execute(workflows.update().filter_by(name=name).values(name=new_name))
            # A caller that is no key, such as the chat page, is known by an id that ends in the name.
            callers = sa.select(calls.c.caller).filter_by(workflow=name).distinct()
            for caller in [each for each in db.scalars(callers) if each.endswith(f" {name}")]:
                db.execute(calls.update().filter_by(caller=caller).values(caller=caller.removesuffix(name) + new_name))
            for table in (*_DEPENDENT_TABLES, runs):
                db.execute(table.update().filter_by(workflow=name).values(workflow=new_name))
            for kind in ("publication", "workflow_groups"):
                db.execute(records.update().filter_by(kind=kind, name=name).values(name=new_name))
    except sa.exc.IntegrityError:
        return False
    return True


def delete(store: Store, name: str) -> None:
    """Runs stay, and so does their limit to groups. A later workflow of the name inherits no key and no pass rate."""
    its_evaluations = sa.select(evaluations.c.id).filter_by(workflow=name)
    with store.write() as db:
        db.execute(workflows.delete().filter_by(name=name))
        db.execute(evaluation_cases.delete().where(evaluation_cases.c.evaluation.in_(its_evaluations)))
        for table in _DEPENDENT_TABLES:
            db.execute(table.delete().filter_by(workflow=name))
        db.execute(records.delete().filter_by(kind="publication", name=name))
