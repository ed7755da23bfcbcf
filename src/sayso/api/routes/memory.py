"""What workflows remember between runs."""

from typing import Any

from pydantic import Field

from sayso.api.deps import Space
from sayso.api.routes.runs import Limit
from sayso.api.routing import Body, Count, api_router
from sayso.service.runs import uploads
from sayso.service.settings import memory
from sayso.service.settings.memory import Kind, Memory, MemoryRows

router = api_router("memory", role="builder")


class MemoryImport(Body):
    upload: str
    key: list[str] = Field(default=[], description="For a new table. Its first column unless given.")


class MemoryRow(Body):
    cells: dict[str, Any]
    is_new: bool = False


class CursorValue(Body):
    value: str | int | float


@router.get("/memory")
def get_memory(space: Space) -> Memory:
    """The saved tables, the cursors and the lists of seen rows."""
    return memory.overview(space)


@router.get("/memory/table/{name}")
def get_memory_rows(name: str, space: Space, offset: Count = 0, limit: Limit = 100, search: str = "") -> MemoryRows:
    """A page of a saved table."""
    return memory.page(space, name, offset, limit, search)


@router.post("/memory/table/{name}/import")
def import_memory_rows(name: str, body: MemoryImport, space: Space) -> dict[str, Any]:
    """Add an uploaded sheet's rows, and update those that are there. Counts `added`, `changed` and `unchanged`."""
    return dict(memory.import_file(space, name, uploads.file(space, body.upload).path, body.key))


@router.put("/memory/table/{name}/row", status_code=204)
def put_memory_row(name: str, body: MemoryRow, space: Space) -> None:
    """Add a row, or change the given cells of the row with that key."""
    memory.save_row(space, name, body.cells, body.is_new)


@router.post("/memory/table/{name}/row/delete", status_code=204)
def delete_memory_row(name: str, body: MemoryRow, space: Space) -> None:
    """Delete the row with that key."""
    memory.delete_row(space, name, body.cells)


@router.put("/memory/cursor/{name}", status_code=204)
def set_cursor(name: str, body: CursorValue, space: Space) -> None:
    """Set where the next run begins."""
    memory.set_cursor(space, name, body.value)


@router.delete("/memory/{kind}/{name}", status_code=204)
def forget_memory(kind: Kind, name: str, space: Space) -> None:
    """Delete a saved table, a cursor or a list of seen rows."""
    memory.forget(space, kind, name)
