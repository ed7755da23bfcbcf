"""What tells one row from another."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from sayso.errors import StepError
from sayso.flow.values import digest
from sayso.text import Text

T = TypeVar("T")
_AT_ONCE = 500


def comparable(cell: Any) -> str:
    """1001 from a sheet and "1001" from an API are one value."""
    return "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def key_of(row: Mapping[str, Any], columns: Sequence[str], number: int = 1) -> str:
    values = [comparable(row.get(column)) for column in columns]
    if not all(values):
        column = columns[values.index("")]
        message = Text(
            f'Row {number:,} has nothing in "{column}", which tells rows apart. Fill it in, or filter the row out.',
            f"第 {number:,} 行的“{column}”为空，而它是用来区分各行的。请填上，或先筛掉这一行。",
        )
        raise StepError("EMPTY_KEY", message)
    return digest(values)


def in_batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    return (values[start : start + _AT_ONCE] for start in range(0, len(values), _AT_ONCE))
