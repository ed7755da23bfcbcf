"""Undone keys, and the request behind each key"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "undone_keys",
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "key", name=op.f("pk_undone_keys")),
    )
    op.add_column("business_keys", sa.Column("request", sa.JSON(none_as_null=True), nullable=True))
    # More kinds of failed run are told to a channel now. Those from before would all arrive at once.
    op.execute(
        "INSERT INTO notices (subject, run_id, attempts) SELECT id, id, 0 FROM runs "
        "WHERE status IN ('failed', 'partial') AND \"trigger\" NOT IN ('schedule', 'file') "
        "AND id NOT IN (SELECT subject FROM notices)"
    )
