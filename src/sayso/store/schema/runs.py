from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text, false, literal_column

from sayso.store.schema import metadata

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workflow", Text, nullable=False),
    Column("version", Integer),
    Column("trigger", Text, nullable=False),
    Column("started_by", Text, nullable=False),
    Column("terms", JSON, nullable=False),
    Column("request_key", Text),
    Column("status", Text, nullable=False),
    Column("report", JSON, nullable=False),
    # Counts up each time the run changes hands. Every write names it, which shuts out a former owner.
    Column("leg", Integer, nullable=False),
    # Counts up each time failed items are run again.
    Column("round", Integer, nullable=False),
    # Counts up with each answer or command, so that a leg about to park cannot miss one.
    Column("signal", Integer, nullable=False),
    Column("owner", Text),
    Column("worker", Text),
    Column("wake_at", Double),
    Column("busy_s", Double, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    # How many of its owners have died since it last finished a step.
    Column("crashes", Integer, nullable=False, server_default="0"),
    # Counts up with every change to the row, for those who watch it.
    Column("revision", Integer, nullable=False, server_default="0", onupdate=literal_column("revision") + 1),
    Index(None, "workflow", "id"),
    Index(None, "status", "id"),
    Index(None, "started_by", "id"),
    Index(None, "trigger", "id"),
)
for _name, _unique in (("request_key", True), ("owner", False), ("wake_at", False)):
    _filled = runs.c[_name].is_not(None)
    Index(None, runs.c[_name], unique=_unique, sqlite_where=_filled, postgresql_where=_filled)

# What a run can be found by.
run_words = Table(
    "run_words",
    metadata,
    Column("word", Text, primary_key=True),
    Column("run_id", Text, primary_key=True, index=True),
)

steps = Table(
    "steps",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("seq", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("entry", Text, nullable=False),
    Index(None, "run_id", "seq"),
)

questions = Table(
    "questions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run_id", Text, nullable=False, index=True),
    Column("path", Text, nullable=False),
    Column("node", Text, nullable=False),
    Column("question", JSON, nullable=False),
    Column("is_open", Boolean, nullable=False),
    Column("answer", JSON(none_as_null=True)),
    Column("asked_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("closed_at", Double),
    # The approvals so far, of a question that needs several.
    Column("votes", JSON, nullable=False, server_default="[]"),
    Index(None, "is_open", "asked_at"),
)

business_keys = Table(
    "business_keys",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("is_done", Boolean, nullable=False),
    Column("output", JSON),
    Column("waiting_runs", JSON, nullable=False),
    # What its holder sent, to compare with what a later step would have.
    Column("request", JSON(none_as_null=True)),
)

# A key that was undone is free again. Its next use must not look to the target like a repeat of the last.
undone_keys = Table(
    "undone_keys",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("times", Integer, nullable=False),
)

executors = Table(
    "executors",
    metadata,
    Column("id", Text, primary_key=True),
    Column("serves", Boolean, nullable=False),
    Column("labels", JSON, nullable=False),
    Column("seen_at", Double, nullable=False),
    Column("has_api", Boolean, nullable=False, server_default=false()),
)

leases = Table(
    "leases",
    metadata,
    Column("resource", Text, primary_key=True),
    Column("run_id", Text, nullable=False, index=True),
    Column("executor", Text, nullable=False),
)

paces = Table(
    "paces",
    metadata,
    Column("workflow", Text, primary_key=True),
    Column("next_at", Double, nullable=False),
)
