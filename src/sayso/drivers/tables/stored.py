"""Stored tables as rows, and rows as stored tables. This is all of tables that the engine uses."""

import json
from pathlib import Path
from typing import Any

import duckdb

from sayso.flow.values import Table, normalise


def rows(table: Table, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
    with duckdb.connect() as db:
        found = db.execute("FROM read_parquet(?) LIMIT ? OFFSET ?", [str(table.path), limit, offset]).fetchall()
    return [dict(zip(table.columns, normalise(row), strict=True)) for row in found]


def total(table: Table, column: str) -> float:
    with duckdb.connect() as db:
        return float(db.read_parquet(str(table.path)).sum(f'"{column}"').fetchall()[0][0] or 0)


def from_rows(objects: list[dict[str, Any]], path: Path) -> Table:
    source = path.with_suffix(".json")
    source.write_text(json.dumps(objects))
    with duckdb.connect() as db:
        relation = db.read_json(str(source))
        relation.write_parquet(str(path))
        return Table(path, tuple(relation.columns), tuple(map(str, relation.types)), len(objects))
