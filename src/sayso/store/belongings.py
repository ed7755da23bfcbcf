"""What is kept under a workflow's name beside its versions, and so has to go wherever the name goes."""

import sqlalchemy as sa

from sayso.store.schema.evaluation import data_sets, evaluation_cases, evaluations
from sayso.store.schema.publishing import api_keys, calls, deliveries
from sayso.store.schema.workspace import records

_TABLES = (api_keys, calls, deliveries, data_sets, evaluations)


def rename(db: sa.Connection, name: str, new_name: str) -> None:
    # A caller that is no key, such as the chat page, is known by an id that ends in the name.
    named = sa.select(calls.c.caller).filter_by(workflow=name).distinct()
    for caller in [each for each in db.scalars(named) if each.endswith(f" {name}")]:
        db.execute(calls.update().filter_by(caller=caller).values(caller=caller.removesuffix(name) + new_name))
    for table in _TABLES:
        db.execute(table.update().filter_by(workflow=name).values(workflow=new_name))
    db.execute(records.update().filter_by(kind="publication", name=name).values(name=new_name))


def delete(db: sa.Connection, name: str) -> None:
    """A later workflow of the same name must inherit no key, and no pass rate."""
    its_evaluations = sa.select(evaluations.c.id).filter_by(workflow=name)
    db.execute(evaluation_cases.delete().where(evaluation_cases.c.evaluation.in_(its_evaluations)))
    for table in _TABLES:
        db.execute(table.delete().filter_by(workflow=name))
    db.execute(records.delete().filter_by(kind="publication", name=name))
