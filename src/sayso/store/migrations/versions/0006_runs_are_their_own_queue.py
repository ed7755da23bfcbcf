"""Runs are their own queue, and count their changes and the crashes that they have met"""

import time

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("runs", sa.Column("crashes", sa.Integer(), server_default="0", nullable=False))
    op.add_column("runs", sa.Column("revision", sa.Integer(), server_default="0", nullable=False))
    op.add_column("executors", sa.Column("has_api", sa.Boolean(), server_default=sa.false(), nullable=False))
    db = op.get_bind()
    # A run in the queue of DBOS, which earlier releases used, had neither an owner nor a time to wake.
    is_queued = "status = 'running'"
    schema = None if db.dialect.name == "sqlite" else "dbos"
    if sa.inspect(db).has_table("workflow_status", schema):
        queue = f"SELECT workflow_uuid FROM {schema or 'main'}.workflow_status WHERE status IN ('ENQUEUED', 'PENDING')"
        is_queued += (
            f" OR (status IN ('waiting_human', 'confirmation_required') AND id || ':' || (leg + 1) IN ({queue}))"
        )
    wake = f"UPDATE runs SET wake_at = :now WHERE owner IS NULL AND wake_at IS NULL AND ({is_queued})"
    db.execute(sa.text(wake), {"now": time.time()})
