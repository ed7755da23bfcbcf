from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text

from sayso.store.schema import metadata

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("groups", JSON, nullable=False),
    Column("is_disabled", Boolean, nullable=False),
    Column("password_hash", Text, nullable=False),
    # What runs and records name. It is the name, unless someone else had that before.
    Column("id", Text, nullable=False, server_default=""),
    Column("profile", JSON, nullable=False, server_default="{}"),
)

former_users = Table(
    "former_users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, index=True),
    Column("removed_at", Double, nullable=False),
    # Who answers what would have been theirs.
    Column("successor", Text, nullable=False),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("user_name", Text, nullable=False, index=True),
    Column("expires_at", Double, nullable=False),
)

# How often something has happened in its current window, for limits that every server shares.
tallies = Table(
    "tallies",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("ends_at", Double, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("succeeded", Boolean, nullable=False),
    Column("address", Text),
    Column("details", JSON, nullable=False),
    Index(None, "actor", "id"),
)
