from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text

from sayso.store.schema import metadata

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workflow", Text, nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("key_hash", Text, nullable=False, unique=True),
    Column("hint", Text, nullable=False),
    Column("per_minute", Integer, nullable=False),
    Column("at_once", Integer, nullable=False),
    Column("created_by", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("revoked_at", Double),
)

# A request from outside. It is written before its run, so that a crash cannot leave a run without its callback.
calls = Table(
    "calls",
    metadata,
    Column("request_key", Text, primary_key=True),
    Column("workflow", Text, nullable=False),
    Column("caller", Text, nullable=False),
    Column("thread", Text, index=True),
    Column("called_at", Double, nullable=False),
    # Set for as long as an ending of the run is still to be reported.
    Column("is_watched", Boolean, nullable=False),
    Column("reported_end", Double),
    Index(None, "caller", "called_at"),
    Index(None, "is_watched"),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workflow", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("next_at", Double, index=True),
    Column("error", JSON(none_as_null=True)),
    Column("created_at", Double, nullable=False),
    Index(None, "workflow", "id"),
)
