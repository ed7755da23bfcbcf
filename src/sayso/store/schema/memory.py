from sqlalchemy import JSON, Column, Index, Integer, Table, Text

from sayso.store.schema import metadata

memory_rows = Table(
    "memory_rows",
    metadata,
    Column("name", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("cells", JSON, nullable=False),
    Index(None, "name", "position"),
)

seen_rows = Table(
    "seen_rows",
    metadata,
    Column("name", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    # The run that holds the row, and its step. Null once that run has succeeded.
    Column("run_id", Text, index=True),
    Column("step", Text),
)
