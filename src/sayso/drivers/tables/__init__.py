"""Tables, stored once as Parquet files and worked on by DuckDB."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayso.drivers import value_files
from sayso.drivers.tables.provenance import Warn
from sayso.flow.effort import leave_loop
from sayso.flow.templates import Names
from sayso.flow.values import CELL_BYTES, Stored, Table, bulk, normalise
from sayso.text import Text

_CELLS_IN_PAGE = 20_000


@dataclass(frozen=True)
class StoredTables:
    """Reads tables and large values for templates. DuckDB is loaded only by a run that has a table."""

    # Is told when a total may be wrong.
    warn: Warn | None = None
    # Gives the place for a large value that a template makes.
    folder: Callable[[], Path] | None = None

    def rows(self, table: Table, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
        leave_loop()
        from sayso.drivers.tables import stored

        return stored.rows(table, offset, limit)

    def total(self, table: Table, column: str) -> float:
        leave_loop()
        from sayso.drivers.tables import stored

        return stored.total(table, column, self.warn)

    def page_with(self, value: Table | Stored, position: int) -> tuple[int, Any]:
        if isinstance(value, Stored):
            return value_files.page_with(value, position)
        length = _CELLS_IN_PAGE // len(value.columns) + 1
        first, size = position - position % length, min(length, value.count) * len(value.columns) * CELL_BYTES
        return first, value_files.cached((value, first), size + 10_000, lambda: self.rows(value, first, length))

    def opened(self, value: Stored) -> Any:
        return value_files.opened(value)

    def looked_into(self, value: Stored) -> Any:
        return value_files.cached(value, value.size, lambda: value_files.opened(value))

    def fill_apart(self, fill: Callable[..., Any], source: str, names: dict[str, Any], may_store: bool) -> Any:
        leave_loop()
        from sayso.drivers.workers.processes import in_process

        folder = self.folder() if self.folder and may_store else None
        value, warnings = in_process(_fill, fill, source, names, folder, given_bytes=bulk(names))
        for warning in warnings if self.warn else ():
            self.warn(*warning)  # type: ignore[misc]
        return value


def _fill(
    fill: Callable[..., Any], source: str, names: dict[str, Any], folder: Path | None
) -> tuple[Any, list[tuple[str, Text]]]:
    warnings: list[tuple[str, Text]] = []
    value = fill(source, Names(names, StoredTables(lambda code, message: warnings.append((code, message)))))
    return value_files.keep(normalise(value), folder) if folder else value, warnings
