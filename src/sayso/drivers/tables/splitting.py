"""A table as one table for each value in a column."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sayso.drivers.tables.operands import Operands
from sayso.drivers.tables.session import OnCancel, Session, literal
from sayso.drivers.tables.stored import plain
from sayso.flow.values import Table


def split(
    table: Table, column: str, new_path: Callable[[], Path], on_cancel: OnCancel, check_count: Callable[[int], None]
) -> list[tuple[Any, Table]]:
    """In the order of the values, with the rows that have none last."""
    if not table.columns:
        return []
    with Session(new_path(), on_cancel) as session:
        it = Operands(session, table)
        key = f"nullif({it.text(column)}, '')"
        [(count,)] = session.fetch(f"SELECT count(*) FROM (SELECT DISTINCT {key} FROM {it.source})")
        check_count(count)
        values = session.fetch(
            f"SELECT first({it.cell(column)}) FILTER ({key} IS NOT NULL), {key} FROM {it.source} "
            "GROUP BY 2 ORDER BY 1 NULLS LAST"
        )
        parts = []
        for value, text in values:
            session.target = new_path()
            test = "IS NULL" if text is None else f"= {literal(text)}"
            parts.append((plain(value), session.save(f"FROM {it.source} WHERE {key} {test}")))
        return parts
