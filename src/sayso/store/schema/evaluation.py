from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text

from sayso.store.schema import metadata

data_sets = Table(
    "data_sets",
    metadata,
    Column("workflow", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("folder", Text, nullable=False),
    Column("count", Integer, nullable=False),
    Column("saved_at", Double, nullable=False),
    Column("cases", JSON, nullable=False),
)

evaluations = Table(
    "evaluations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workflow", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("terms", JSON, nullable=False),
    Column("error", JSON(none_as_null=True)),
    Column("started_by", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Index(None, "workflow", "id"),
)

# Each evaluation has its own copy of the cases, so a later change to the data set does not reach it.
evaluation_cases = Table(
    "evaluation_cases",
    metadata,
    Column("evaluation", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("given", JSON, nullable=False),
    Column("run_id", Text),
    Column("claimed_by", Text),
    Column("passed", Boolean),
    Column("outcome", JSON(none_as_null=True)),
)
