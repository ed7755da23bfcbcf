"""Alembic runs this file. The connection, and its transaction, come from `store.upgrade`."""

from alembic import context

from sayso.store.schema import whole_schema

# SQLite changes a column only by rebuilding its table, which batch mode does.
context.configure(context.config.attributes["connection"], target_metadata=whole_schema(), render_as_batch=True)
context.run_migrations()
