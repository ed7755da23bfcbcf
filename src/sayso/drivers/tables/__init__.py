"""Tables, stored once as Parquet files and worked on by DuckDB."""

from typing import Any

from sayso.flow.values import Table


class StoredTables:
    """Reads tables for templates. DuckDB is loaded only by a run that has one."""

    def rows(self, table: Table, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
        from sayso.drivers.tables import stored

        return stored.rows(table, offset, limit)

    def total(self, table: Table, column: str) -> float:
        from sayso.drivers.tables import stored

        return stored.total(table, column)
