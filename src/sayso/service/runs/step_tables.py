"""Pages of a table that a step took or gave. A trace carries only the first few rows."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from sayso.drivers.tables import StoredTables
from sayso.errors import NotFoundError
from sayso.flow.values import Table
from sayso.service.workspace import Workspace
from sayso.store import journal, mirror, runs
from sayso.text import Text


class TablePage(BaseModel):
    columns: list[str]
    count: int
    rows: list[dict[str, Any]]


def page(space: Workspace, run_id: str, path: str, at: Sequence[str], offset: int, limit: int) -> TablePage:
    """`at` leads from the step to the table, such as ("output",) or ("inputs", "tables", "orders")."""
    mirror.pull(space.settings, runs.get(space.store, run_id).id)
    entry = journal.entry(space.store, run_id, path)
    value: Any = entry and {"inputs": entry.inputs, "output": entry.output, "notes": entry.notes}
    for key in at:
        if isinstance(value, list):
            value = {str(index): inner for index, inner in enumerate(value)}
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, Table) or not value.path.exists():
        place = ".".join(at)
        message = Text(f'The step "{path}" has no table at "{place}".', f"步骤“{path}”的“{place}”处没有表格。")
        raise NotFoundError("NO_TABLE", message)
    return TablePage(columns=list(value.columns), count=value.count, rows=StoredTables().rows(value, offset, limit))
