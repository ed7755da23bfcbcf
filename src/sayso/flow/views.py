"""Read-only views of values for templates.

MiniJinja calls any method of a Python object, so a bare dict could be cleared from a template. Views
also avoid copying a large value for each step that names one field of it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sayso.flow.values import File, Table, TableReader, all_rows, to_text


@dataclass
class Viewer:
    tables: TableReader
    # MiniJinja lets a missing field pass as null inside a list, a filter or a call, so they are noted here.
    misses: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)
    failure: Exception | None = None

    def view(self, value: Any) -> Any:
        if isinstance(value, list):
            return _ListView(value, self)
        return _ObjectView(value, self) if isinstance(value, Mapping | Table | File) else value


def unview(value: Any) -> Any:
    if isinstance(value, _ObjectView | _ListView):
        return value._value if isinstance(value._value, dict | list | Table | File) else dict(value._value)
    if isinstance(value, dict):
        return {str(key): unview(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [unview(inner) for inner in value]
    return str.__str__(value) if isinstance(value, str) else value


class _ObjectView(Mapping[str, Any]):
    __slots__ = ("_fields", "_value", "_viewer")

    def __init__(self, value: Mapping[str, Any] | Table | File, viewer: Viewer) -> None:
        self._value = value
        self._viewer = viewer
        self._fields: Mapping[str, Any]
        if isinstance(value, Table):
            self._fields = {"rows": None, "columns": list(value.columns), "count": value.count}
        elif isinstance(value, File):
            self._fields = {"name": value.name, "size": value.size}
        else:
            self._fields = value

    def __getitem__(self, key: str) -> Any:
        if key not in self._fields:
            self._viewer.misses.append((str(key), self._fields))
            raise KeyError(key)
        try:
            if key == "rows" and isinstance(self._value, Table):
                return self._viewer.view(all_rows(self._value, self._viewer.tables))
            return self._viewer.view(self._fields[key])
        except Exception as error:
            # MiniJinja swallows errors of a look-up.
            self._viewer.failure = error
            raise

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __str__(self) -> str:
        return to_text(unview(self), self._viewer.tables)


class _ListView(Sequence[Any]):
    __slots__ = ("_value", "_viewer")

    def __init__(self, value: list[Any], viewer: Viewer) -> None:
        self._value = value
        self._viewer = viewer

    def __getitem__(self, index: Any) -> Any:
        return self._viewer.view(self._value[index])

    def __len__(self) -> int:
        return len(self._value)

    def __str__(self) -> str:
        return to_text(unview(self), self._viewer.tables)
