"""People have ids and profiles, and a question can collect several approvals"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("questions", sa.Column("votes", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("users", sa.Column("id", sa.Text(), nullable=False, server_default=""))
    op.add_column("users", sa.Column("profile", sa.JSON(), nullable=False, server_default="{}"))
    op.execute("UPDATE users SET id = name")
    op.create_table(
        "former_users",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("removed_at", sa.Double(), nullable=False),
        sa.Column("successor", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_former_users")),
    )
    op.create_index(op.f("ix_former_users_name"), "former_users", ["name"])
    # Only the audit log knows who was removed before.
    op.execute(
        "INSERT INTO former_users SELECT subject, subject, max(at), 'owner' FROM audit "
        "WHERE action = 'remove_user' AND succeeded AND subject NOT IN (SELECT name FROM users) GROUP BY subject"
    )
