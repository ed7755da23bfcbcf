"""The SQL databases that workflows may name. No route gives out a password."""

from pydantic import Field

from sayso.api.deps import Admin, Space
from sayso.api.routing import Body, api_router
from sayso.service.settings import databases
from sayso.service.settings.databases import DatabaseView

router = api_router("databases", role="builder")


class DatabaseBody(Body):
    url: str = Field(max_length=8192)


@router.get("/databases")
def list_databases(space: Space) -> list[DatabaseView]:
    """The databases, without their passwords."""
    return databases.views(space)


@router.put("/databases/{name}")
def put_database(name: str, body: DatabaseBody, space: Space, _: Admin) -> DatabaseView:
    """Add or change a database. Contacts nothing."""
    return databases.save(space, name, body.url)


@router.post("/databases/{name}/test")
def try_database(name: str, space: Space, _: Admin) -> list[str]:
    """Connect, and list its tables."""
    return databases.tables(space, name)


@router.delete("/databases/{name}", status_code=204)
def delete_database(name: str, space: Space, _: Admin) -> None:
    """Remove a database's address. Its data is not touched."""
    databases.remove(space, name)
