"""The SQL databases that workflows may name."""

import asyncio

from pydantic import BaseModel

from sayso.drivers.connections import check_name
from sayso.drivers.databases import Database, Link, databases, parse_url, sqlite_file, url_of
from sayso.drivers.outbound import check_host
from sayso.service.errors import as_refusal
from sayso.service.workspace import Workspace
from sayso.store import secrets
from sayso.store.files import RunFiles


class DatabaseView(BaseModel):
    name: str
    address: str


def _files(space: Workspace) -> RunFiles:
    return RunFiles(space.settings, "none", store=space.store)


def save(space: Workspace, name: str, url: str) -> DatabaseView:
    check_name(name)
    with as_refusal():
        parsed = parse_url(url)
        if parsed.drivername == "sqlite":
            parsed = parsed.set(database=str(sqlite_file(parsed, _files(space))), query={})
    address = parsed.set(drivername=parsed.get_backend_name(), query={}).render_as_string(hide_password=True)
    sealed = secrets.seal(space.store, parsed.render_as_string(hide_password=False))
    databases.put(space.store, name, Database(address=address, sealed_url=sealed))
    return DatabaseView(name=name, address=address)


def views(space: Workspace) -> list[DatabaseView]:
    return [DatabaseView(name=name, address=saved.address) for name, saved in databases.all(space.store).items()]


def remove(space: Workspace, name: str) -> None:
    databases.remove(space.store, name)


def tables(space: Workspace, name: str) -> list[str]:
    """Connect, and list what can be queried."""
    url = url_of(space.store, name)
    if url.host:
        asyncio.run(check_host(url.host))
    return Link(url, _files(space), timeout_s=30).tables()
