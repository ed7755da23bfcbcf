"""Copies everything from one database to another, for a backup, a restore or a move."""

import time

import sqlalchemy as sa

from sayso.errors import ConflictError
from sayso.store.database import Store
from sayso.store.runs import ACTIVE
from sayso.store.schema import whole_schema
from sayso.store.schema.evaluation import evaluations
from sayso.store.schema.runs import executors, leases, runs
from sayso.store.schema.schedules import schedules
from sayso.text import Text

_ROWS_AT_ONCE = 2000


def refuse_unless_empty(store: Store) -> None:
    with store.read() as db:
        tables = (table for table in whole_schema().sorted_tables if table not in (executors, leases))
        is_used = any(db.execute(sa.select(sa.literal(1)).select_from(table).limit(1)).first() for table in tables)
    if is_used:
        message = Text(
            "The target already has Sayso data, which would be lost. Use an empty SAYSO_HOME or database.",
            "目标位置已有 Sayso 数据，继续操作会使其丢失。请使用空的数据目录（SAYSO_HOME）或数据库。",
        )
        raise ConflictError("NOT_EMPTY", message)


def copy_database(source: Store, target: Store) -> int:
    """As of one instant, and all or nothing. Gives the number of rows."""
    refuse_unless_empty(target)
    copied = 0
    with source.read() as reading, target.write() as writing:
        reading.exec_driver_sql("BEGIN" if source.is_embedded else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for store, db in ((source, reading), (target, writing)):
            if not store.is_embedded:
                db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        for table in whole_schema().sorted_tables:
            if table in (executors, leases):
                continue
            for rows in reading.execution_options(yield_per=_ROWS_AT_ONCE).execute(sa.select(table)).partitions():
                writing.execute(table.insert(), [row._asdict() for row in rows])
                copied += len(rows)
            if not target.is_embedded and (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
        # The processes that these runs were in stay behind.
        writing.execute(runs.update().where(runs.c.owner.is_not(None)).values(owner=None))
        writing.execute(runs.update().where(runs.c.worker.startswith("@")).values(worker=None))
        writing.execute(runs.update().filter_by(status="running").values(wake_at=time.time()))
    return copied


def pause_everything(store: Store) -> int:
    """So that nothing in a restored copy goes on by itself. Gives the number of runs paused."""
    with store.write() as db:
        db.execute(schedules.update().where(schedules.c.next_at < time.time()).values(next_at=time.time()))
        # An evaluation that runs would resume its paused runs by itself.
        db.execute(evaluations.update().filter_by(status="running").values(status="cancelled"))
        return db.execute(runs.update().where(runs.c.status.in_(ACTIVE)).values(status="paused", wake_at=None)).rowcount
