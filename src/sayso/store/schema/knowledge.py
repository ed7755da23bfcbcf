from sqlalchemy import JSON, Column, Double, Index, Integer, LargeBinary, Table, Text

from sayso.store.schema import metadata

knowledge_documents = Table(
    "knowledge_documents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("knowledge", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("passages", Integer, nullable=False),
    Column("words", Integer, nullable=False),
    Column("unread_pages", JSON, nullable=False),
    Column("added_at", Double, nullable=False),
    Column("embedder", Text),
    # One row of little-endian float32 for each passage, scaled to length 1.
    Column("vectors", LargeBinary),
    Index(None, "knowledge", "name", unique=True),
)

knowledge_passages = Table(
    "knowledge_passages",
    metadata,
    Column("document", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    Column("page", Integer),
    Column("heading", Text),
)

# An index in plain tables ranks alike on SQLite and PostgreSQL, neither of which can split Chinese into words.
knowledge_terms = Table(
    "knowledge_terms",
    metadata,
    Column("document", Text, primary_key=True),
    Column("term", Text, primary_key=True),
    # For each passage that has the term, three little-endian uint32: its position, the count, its length.
    Column("postings", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)
