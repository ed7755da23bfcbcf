"""What passes between steps: JSON, plus tables, files and large values, which pass by reference."""

import datetime as dt
import hashlib
import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel
from pydantic_core import core_schema

from sayso.errors import StepError, UnsettledError
from sayso.flow.effort import leave_loop
from sayso.flow.numbers import shortened
from sayso.text import Text

MAX_ROWS_AS_OBJECTS = 200_000
MAX_ROWS_IN_RESULT = 10_000
MAX_ROWS_IN_TEXT = 200
MAX_VALUE_DEPTH = 100
MAX_VALUE_BYTES = 250_000_000
# Above this, a value is kept in a file.
LARGE_BYTES = 256_000
# About what a table's cell takes as JSON, with its name.
CELL_BYTES = 25
_REFERENCE_BYTES = 150
_CHARACTERS_IN_PREVIEW = 10_000
_MAX_INTEGER_BITS = 1000


@dataclass(frozen=True, slots=True)
class Stored:
    """A large value in a file. Templates read it as the value itself, and most nodes are given it loaded."""

    path: Path
    # "list", "object" or "text", and how many entries or characters it has.
    kind: str
    count: int
    # As JSON, in bytes.
    size: int
    index_at: int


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
                value = value["rows"] if is_list(value.get("rows")) else [value]
            rows = value if isinstance(value, Stored) else rows_in(value)
            return info.context["store_rows"](rows) if info.context else rows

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


_SCALARS = frozenset({str, int, float, bool})
_AS_THEY_ARE = frozenset({bool, int, Table, File, Stored})


class TableReader(Protocol):
    def rows(self, table: Table, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]: ...

    def total(self, table: Table, column: str) -> float: ...

    def page_with(self, value: Table | Stored, position: int) -> tuple[int, Any]:
        """The page that holds this row or entry, and the position of the page's first."""

    def opened(self, value: Stored) -> Any:
        """The list, object or text. A large entry of it is a reference in turn."""

    def looked_into(self, value: Stored) -> Any:
        """As `opened`, and kept at hand for the next look."""

    def fill_apart(self, fill: Callable[..., Any], source: str, names: dict[str, Any], may_store: bool) -> Any:
        """`fill(source, scope)` in another process."""


def is_list(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, Stored) and value.kind == "list")


def rows_in(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        raise ValueError(
            Text("give a table, such as {{ orders }}, or a list of objects", "请给出表格（如 {{ orders }}）或对象列表")
        )
    return value


def weigh(value: Any, most: float = LARGE_BYTES, cell_bytes: int = 0) -> tuple[int, int]:
    """About the bytes of its own JSON, counted only until they pass `most`, and those of what it refers to."""
    inline = referenced = 0
    left = [value]
    while left and inline <= most:
        kind = type(value := left.pop())
        if kind is str:
            inline += len(value) + 4
        elif kind is dict:
            if (inline := inline + 2 + len(value)) <= most:
                left += value
                left += value.values()
        elif kind is list or kind is tuple:
            if (inline := inline + 2 + len(value)) <= most:
                left += value
        elif kind is Stored:
            inline, referenced = inline + _REFERENCE_BYTES, referenced + value.size
        elif kind is Table:
            inline, referenced = inline + _REFERENCE_BYTES, referenced + value.count * len(value.columns) * cell_bytes
        else:
            inline += _REFERENCE_BYTES if kind is File else 8
    return inline, referenced


def bulk(value: Any) -> int:
    """About the bytes of its JSON with everything loaded."""
    return sum(weigh(value, MAX_VALUE_BYTES, CELL_BYTES))


def leave_loop_if_large(value: Any) -> None:
    if weigh(value)[0] > LARGE_BYTES:
        leave_loop()


def refuse_if_too_large(size: int) -> None:
    if size > MAX_VALUE_BYTES:
        limit = MAX_VALUE_BYTES // 1_000_000
        message = Text(
            f"The value is larger than the limit of {limit} MB. Keep large data in a table or a file.",
            f"这个值超过了 {limit} MB 的上限。大量数据请放在表格或文件中。",
        )
        # The node may have acted.
        raise UnsettledError("TOO_LARGE", message)


def too_deep() -> UnsettledError:
    message = Text(f"The value nests deeper than {MAX_VALUE_DEPTH} levels.", f"数据嵌套超过 {MAX_VALUE_DEPTH} 层。")
    return UnsettledError("TOO_LARGE", message)


def loaded(value: Any, tables: TableReader) -> Any:
    """With each large value read from its file. Tables and files stay as they are."""
    if isinstance(value, Stored):
        value = tables.opened(value)
    if not isinstance(value, dict | list) or (not (found := weigh(value))[1] and found[0] <= LARGE_BYTES):
        return value
    if isinstance(value, dict):
        return {key: loaded(inner, tables) for key, inner in value.items()}
    return [loaded(inner, tables) for inner in value]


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
    if (kind := type(value)) is str and value.isascii():
        return value
    if kind is int and value.bit_length() > _MAX_INTEGER_BITS:
        raise UnsettledError("TOO_LARGE", Text("A number has over 300 digits.", "数字超过了 300 位。"))
    if value is None or kind in _AS_THEY_ARE or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, str):
        # JSON can carry half a surrogate pair, which no database or terminal accepts.
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if depth > MAX_VALUE_DEPTH:
        raise too_deep()
    if kind is dict or isinstance(value, Mapping):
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


def to_json(value: Any, tables: TableReader, max_rows: int | None = None, *, is_whole: bool = False) -> Any:
    """Plain JSON. With `max_rows`, a longer table gives its first rows and is marked `truncated`.

    A large value then gives its beginning and its length, unless it `is_whole`.
    """
    if type(value) in _SCALARS:
        return value
    if isinstance(value, Stored):
        value = tables.opened(value) if is_whole or max_rows is None else _beginning(value, tables, max_rows)
    if isinstance(value, dict):
        return {key: to_json(inner, tables, max_rows, is_whole=is_whole) for key, inner in value.items()}
    if isinstance(value, list):
        return [to_json(inner, tables, max_rows, is_whole=is_whole) for inner in value]
    if isinstance(value, File):
        return {"name": value.name, "size": value.size}
    if isinstance(value, Table):
        shape = {"columns": list(value.columns), "count": value.count}
        if max_rows is not None and value.count > max_rows:
            return {"rows": tables.rows(value, limit=max_rows), **shape, "truncated": True}
        return {"rows": all_rows(value, tables), **shape}
    return value


def _beginning(value: Stored, tables: TableReader, entries: int) -> Any:
    page, length = tables.page_with(value, 0)[1], f"… {value.count:,}"
    if value.kind == "text":
        return page[:_CHARACTERS_IN_PREVIEW] + length
    if value.kind == "object":
        return dict(list(page.items())[:entries]) | {"…": value.count}
    return [*page[:entries], length]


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
    if isinstance(value, Stored) and value.kind == "text":
        return str(tables.opened(value))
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
    return to_text(shortened(loaded(value, tables)), tables)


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
    if isinstance(value, Table | Stored):
        return [value.path.name, value.count]
    return [value.name, value.size] if isinstance(value, File) else repr(value)
