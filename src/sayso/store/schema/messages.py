from sqlalchemy import Column, Double, Integer, Table, Text

from sayso.store.schema import metadata

# The parts of a message that have arrived, so that no later attempt repeats one.
sent_parts = Table(
    "sent_parts",
    metadata,
    Column("message", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
)

downloads = Table(
    "downloads",
    metadata,
    Column("token_digest", Text, primary_key=True),
    Column("path", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

# One for each question and each failed unattended run that a server has seen.
notices = Table(
    "notices",
    metadata,
    # The question's id, or the run's.
    Column("subject", Text, primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    # Null when nothing is left to send.
    Column("due_at", Double, index=True),
)
