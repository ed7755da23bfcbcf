"""Read-only views of values for templates.

MiniJinja calls any method of a Python object, so a bare dict could be cleared from a template. Views
also avoid copying a large value for each step that names one field of it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from operator import methodcaller
from typing import Any, cast

from sayso.flow.effort import NeedsProcess, place
from sayso.flow.values import CELL_BYTES, LARGE_BYTES, File, Stored, Table, TableReader, all_rows, to_text, weigh

# What one template may read and write in Sayso's own process.
_ALLOWED_BYTES = 2 * LARGE_BYTES
_BYTES_FOR_A_LOOK = 100
_SCALARS = frozenset({str, int, float, bool, type(None)})


@dataclass
class Viewer:
    tables: TableReader
    # MiniJinja lets a missing field pass as null inside a list, a filter or a call, so they are noted here.
    misses: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)
    failure: BaseException | None = None
    spent: int = 0

    def view(self, value: Any) -> Any:
        self.spend(_BYTES_FOR_A_LOOK + (len(value) if type(value) is str else 0))
        if type(value) in _SCALARS:
            return value
        if isinstance(value, list):
            return _ListView(value, self)
        if isinstance(value, Table):
            return _TableView(value, self)
        if isinstance(value, Stored):
            if value.kind == "list":
                return _PagedView(value, self)
            return _ObjectView(value, self) if value.kind == "object" else self.opened(value)
        return _ObjectView(value, self) if isinstance(value, Mapping | File) else value

    def opened(self, value: Stored) -> Any:
        # An object is only searched for its key.
        self.spend(value.size // 16 if value.kind == "object" else value.size)
        return self.noting_failure(lambda: self.tables.looked_into(value))

    def spend(self, size: int) -> None:
        self.spent += size
        if self.failure or self.spent > (inf if place.is_worker else _ALLOWED_BYTES):
            self.failure = self.failure or NeedsProcess()
            raise self.failure

    def spend_on_text(self, value: Any) -> None:
        if not place.is_worker:
            self.spend(sum(weigh(value, _ALLOWED_BYTES, 0 if isinstance(value, Table) else CELL_BYTES)))

    def look_up(self, fields: Mapping[str, Any], key: str) -> Any:
        if key not in fields:
            self.misses.append((str(key), fields))
            raise KeyError(key)
        return self.view(self.noting_failure(lambda: fields[key]))

    def noting_failure(self, work: Callable[[], Any]) -> Any:
        """MiniJinja swallows the errors of a look-up."""
        try:
            return work()
        except BaseException as error:
            self.failure = self.failure or error
            raise


def unview(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, _RowsView):
        value._viewer.spend(len(value) * len(value._value.columns) * CELL_BYTES)
        return value._viewer.noting_failure(lambda: all_rows(value._value, value._viewer.tables))
    if isinstance(value, _View):
        return value._value if isinstance(value._value, dict | list | Table | File | Stored) else dict(value._value)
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
        self._viewer.spend_on_text(value := unview(self))
        return str(self._viewer.noting_failure(lambda: to_text(value, self._viewer.tables)))


class _ObjectView(_View, Mapping[str, Any]):
    def __init__(self, value: Mapping[str, Any] | File | Stored, viewer: Viewer) -> None:
        super().__init__(value, viewer)
        self._asked_for: str | None = None
        if not isinstance(value, Stored):
            self._fields = {"name": value.name, "size": value.size} if isinstance(value, File) else value

    @cached_property
    def _fields(self) -> Mapping[str, Any]:
        return cast("Mapping[str, Any]", self._viewer.opened(self._value))

    def __getitem__(self, key: str) -> Any:
        self._asked_for = key
        found = self._viewer.look_up(self._fields, key)
        self._asked_for = None
        return found

    def _method(self, name: str) -> Any:
        # MiniJinja tries a missing field as an attribute next, and for "items" would find the method.
        if name == self._asked_for:
            self._asked_for = None
            raise AttributeError(name)
        return getattr(super(), name)

    items, keys, values, get = (property(methodcaller("_method", name)) for name in ("items", "keys", "values", "get"))

    def __iter__(self) -> Iterator[str]:
        self._viewer.spend(len(self) * _BYTES_FOR_A_LOOK)
        return iter(self._fields)

    def __len__(self) -> int:
        return self._value.count if isinstance(self._value, Stored) else len(self._fields)


class _ListView(_View, Sequence[Any]):
    def __getitem__(self, index: Any) -> Any:
        return self._viewer.view(self._value[index])

    def __len__(self) -> int:
        return len(self._value)


class _PagedView(_View, Sequence[Any]):
    """Reads only the page that is looked at."""

    _first = 0
    _page: Sequence[Any] = ()

    def __getitem__(self, index: Any) -> Any:
        at, viewer = range(len(self))[index], self._viewer
        if not 0 <= at - self._first < len(self._page):
            viewer.spend(_ALLOWED_BYTES // 10)
            self._first, self._page = viewer.noting_failure(lambda: viewer.tables.page_with(self._value, at))
        return viewer.view(self._page[at - self._first])

    def __len__(self) -> int:
        return int(self._value.count)


class _RowsView(_PagedView):
    """A table's `rows`, which are a list to whatever takes them."""


class _TableView(_PagedView):
    """Has a table's three fields, but is counted, tested and looped over as its rows."""

    @cached_property
    def _rows(self) -> _RowsView:
        return _RowsView(self._value, self._viewer)

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        fields = {"rows": None, "columns": list(self._value.columns), "count": self._value.count}
        return self._rows if key == "rows" else self._viewer.look_up(fields, key)
