from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table, Text

from sayso.store.schema import metadata

# A row is a schedule that is on.
schedules = Table(
    "schedules",
    metadata,
    Column("workflow", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    Column("subflows", JSON, nullable=False),
    Column("inputs", JSON, nullable=False),
    Column("consent", Boolean, nullable=False),
    Column("set_by", Text, nullable=False),
    Column("watches", Boolean, nullable=False),
    Column("next_at", Double, index=True),
    Column("notice", JSON(none_as_null=True)),
)

seen_files = Table(
    "seen_files",
    metadata,
    Column("workflow", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("stamp", Text, nullable=False),
)
