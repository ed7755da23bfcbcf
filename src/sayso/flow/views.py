"""Read-only views of values for templates.

MiniJinja calls any method of a Python object, so a bare dict could be cleared from a template. Views
also avoid copying a large value for each step that names one field of it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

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
        if isinstance(value, Table):
            return _TableView(value, self)
        return _ObjectView(value, self) if isinstance(value, Mapping | File) else value

    def look_up(self, fields: Mapping[str, Any], key: str) -> Any:
        if key not in fields:
            self.misses.append((str(key), fields))
            raise KeyError(key)
        return self.view(self.noting_failure(lambda: fields[key]))

    def noting_failure(self, work: Callable[[], Any]) -> Any:
        """MiniJinja swallows the errors of a look-up."""
        try:
            return work()
        except Exception as error:
            self.failure = error
            raise


def unview(value: Any) -> Any:
    if isinstance(value, _View):
        return value._value if isinstance(value._value, dict | list | Table | File) else dict(value._value)
    if isinstance(value, dict):
        return {str(key): unview(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | MappingView):
        return [unview(inner) for inner in cast("Iterable[Any]", value)]
    return str.__str__(value) if isinstance(value, str) else value


class _View:
    def __init__(self, value: Any, viewer: Viewer) -> None:
        self._value = value
        self._viewer = viewer

    def __str__(self) -> str:
        return to_text(unview(self), self._viewer.tables)


class _ObjectView(_View, Mapping[str, Any]):
    def __init__(self, value: Mapping[str, Any] | File, viewer: Viewer) -> None:
        super().__init__(value, viewer)
        self._fields = {"name": value.name, "size": value.size} if isinstance(value, File) else value
        self._asked_for: str | None = None

    def __getitem__(self, key: str) -> Any:
        self._asked_for = None if key in self._fields else key
        return self._viewer.look_up(self._fields, key)

    def __getattribute__(self, name: str) -> Any:
        # MiniJinja tries a missing field as an attribute next, and for "items" would find the method.
        if name in ("items", "keys", "values", "get") and name == self._asked_for:
            self._asked_for = None
            raise AttributeError(name)
        return super().__getattribute__(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)


class _ListView(_View, Sequence[Any]):
    def __getitem__(self, index: Any) -> Any:
        return self._viewer.view(self._value[index])

    def __len__(self) -> int:
        return len(self._value)


class _TableView(_View, Sequence[Any]):
    """Has a table's three fields, but is counted, tested and looped over as its rows."""

    @cached_property
    def _rows(self) -> Any:
        return self._viewer.view(self._viewer.noting_failure(lambda: all_rows(self._value, self._viewer.tables)))

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return self._rows[key]
        fields = {"rows": None, "columns": list(self._value.columns), "count": self._value.count}
        return self._rows if key == "rows" else self._viewer.look_up(fields, key)

    def __len__(self) -> int:
        return int(self._value.count)
