"""What passes between steps: JSON, plus tables and files, which pass by reference."""

import datetime as dt
import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel
from pydantic_core import core_schema

from sayso.errors import StepError, UnsettledError
from sayso.flow.numbers import shortened
from sayso.text import Text

MAX_ROWS_AS_OBJECTS = 200_000
MAX_ROWS_IN_RESULT = 10_000
MAX_ROWS_IN_TEXT = 200
MAX_VALUE_DEPTH = 100
_MAX_INTEGER_BITS = 1000


@dataclass(frozen=True, slots=True)
class Table:
    """A stored table. As a prop it also takes a list of objects, which is stored first."""

    path: Path
    columns: tuple[str, ...]
    types: tuple[str, ...]
    count: int

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        def validate(value: object, info: core_schema.ValidationInfo) -> object:
            if isinstance(value, Table):
                return value
            if isinstance(value, dict):
                value = value["rows"] if isinstance(value.get("rows"), list) else [value]
            if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
                raise ValueError(
                    Text(
                        "give a table, such as {{ orders }}, or a list of objects",
                        "请给出表格（如 {{ orders }}）或对象列表",
                    )
                )
            return info.context["store_rows"](value) if info.context else value

        return core_schema.with_info_plain_validator_function(validate)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, Any]:
        return {"x-widget": "table"}


@dataclass(frozen=True, slots=True)
class File:
    path: Path
    name: str
    size: int

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(path, path.name, path.stat().st_size)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        # Never built from an object, or a reply could name any path on the server.
        return core_schema.is_instance_schema(cls)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "string", "x-widget": "file"}


class TableReader(Protocol):
    def rows(self, table: Table, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]: ...

    def total(self, table: Table, column: str) -> float: ...


def all_rows(table: Table, tables: TableReader) -> list[dict[str, Any]]:
    if table.count > MAX_ROWS_AS_OBJECTS:
        raise StepError(
            "TOO_LARGE",
            Text(
                f"The table has {table.count:,} rows, and at most {MAX_ROWS_AS_OBJECTS:,} can be taken one by one. "
                "Filter or group it first, or pass the table itself instead of its rows.",
                f"表格有 {table.count:,} 行，逐行取用最多 {MAX_ROWS_AS_OBJECTS:,} 行。请先筛选，或传递整张表。",
            ),
        )
    return tables.rows(table)


def finite(text: str) -> float:
    """For reading JSON, where Python would take NaN and 1e999, which no other reader does."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a usable number")
    return number


def normalise(value: Any, depth: int = 0) -> Any:
    """A node's return value as the journal will give it back, so that a replayed run sees the same."""
    if type(value) is int and value.bit_length() > _MAX_INTEGER_BITS:
        raise UnsettledError("TOO_LARGE", Text("A number has over 300 digits.", "数字超过了 300 位。"))
    if value is None or type(value) in (bool, int) or isinstance(value, Table | File):
        return value
    if isinstance(value, str):
        # JSON can carry half a surrogate pair, which no database or terminal accepts.
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if depth > MAX_VALUE_DEPTH:
        # The node has already acted.
        raise UnsettledError(
            "TOO_LARGE",
            Text(f"The value nests deeper than {MAX_VALUE_DEPTH} levels.", f"数据嵌套超过 {MAX_VALUE_DEPTH} 层。"),
        )
    if isinstance(value, Mapping):
        return {normalise(str(key)): normalise(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [normalise(inner, depth + 1) for inner in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, Text):
        return value.to_json()
    return normalise(dict(value), depth) if isinstance(value, BaseModel) else str(value)


def to_json(value: Any, tables: TableReader, max_rows: int | None = None) -> Any:
    """Plain JSON. With `max_rows`, a longer table gives its first rows and is marked `truncated`."""
    if isinstance(value, dict):
        return {key: to_json(inner, tables, max_rows) for key, inner in value.items()}
    if isinstance(value, list):
        return [to_json(inner, tables, max_rows) for inner in value]
    if isinstance(value, File):
        return {"name": value.name, "size": value.size}
    if isinstance(value, Table):
        shape = {"columns": list(value.columns), "count": value.count}
        if max_rows is not None and value.count > max_rows:
            return {"rows": tables.rows(value, limit=max_rows), **shape, "truncated": True}
        return {"rows": all_rows(value, tables), **shape}
    return value


def files_in(value: Any) -> Iterator[File]:
    if isinstance(value, File):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from files_in(inner)


def to_text(value: Any, tables: TableReader) -> str:
    """A value as it reads inside a sentence. A table becomes a Markdown table."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, File):
        return value.name
    if isinstance(value, Table):
        return _markdown(value, tables.rows(value, limit=MAX_ROWS_IN_TEXT), tables)
    return json.dumps(to_json(value, tables), ensure_ascii=False)


def to_prose(value: Any, tables: TableReader) -> str:
    """As `to_text`, for a person: an average is 3.23, not 3.23171171171171."""
    if isinstance(value, Table):
        return _markdown(value, shortened(tables.rows(value, limit=MAX_ROWS_IN_TEXT)), tables)
    return to_text(shortened(value), tables)


def _markdown(table: Table, rows: list[dict[str, Any]], tables: TableReader) -> str:
    cells = [[to_text(cell, tables) for cell in row.values()] for row in rows]
    lines = [
        "| " + " | ".join(cell.replace("|", "\\|").replace("\n", " ") for cell in row) + " |"
        for row in [list(table.columns), ["---"] * len(table.columns), *cells]
    ]
    cut = [f"\n… {len(rows)} / {table.count}"] if table.count > len(rows) else []
    return "\n".join(lines + cut)


def digest(*values: Any) -> str:
    """Identifies values, so that an answer can be bound to exactly what was shown."""
    text = json.dumps(values, sort_keys=True, default=_identity)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _identity(value: object) -> object:
    # Machines of a fleet may keep the same file under different folders.
    if isinstance(value, Table):
        return [value.path.name, value.count]
    return [value.name, value.size] if isinstance(value, File) else repr(value)
