from sqlalchemy import JSON, Column, Double, Table, Text

from sayso.store.schema import metadata

conversations = Table(
    "conversations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("body", JSON, nullable=False),
    Column("updated_at", Double, nullable=False),
    # One turn at a time holds a conversation, by a lease that lapses if its process dies.
    Column("turn", Text),
    Column("held_until", Double, nullable=False),
    Column("activity", Text),
)
