"""Tables, stored once as Parquet files and worked on by DuckDB."""

from dataclasses import dataclass
from typing import Any

from sayso.drivers.tables.provenance import Warn
from sayso.flow.values import Table


@dataclass(frozen=True)
class StoredTables:
    """Reads tables for templates. DuckDB is loaded only by a run that has one."""

    # Is told when a total may be wrong.
    warn: Warn | None = None

    def rows(self, table: Table, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
        from sayso.drivers.tables import stored

        return stored.rows(table, offset, limit)

    def total(self, table: Table, column: str) -> float:
        from sayso.drivers.tables import stored

        return stored.total(table, column, self.warn)
