"""The SQL databases that workflows may name."""

import asyncio

from pydantic import BaseModel

from sayso.drivers.databases import Database, Link, databases, parse_url, sqlite_file, url_of
from sayso.drivers.outbound import check_host
from sayso.errors import RequestError, StepError
from sayso.service.workspace import Workspace
from sayso.store import secrets
from sayso.store.files import RunFiles
from sayso.text import Text


class DatabaseView(BaseModel):
    name: str
    address: str


def _files(space: Workspace) -> RunFiles:
    return RunFiles(space.settings, "none")


def save(space: Workspace, name: str, url: str) -> DatabaseView:
    if not name.strip() or len(name) > 100:
        raise RequestError("BAD_INPUT", Text("A name has 1 to 100 characters.", "名称应为 1 到 100 个字符。"))
    try:
        parsed = parse_url(url)
        if parsed.drivername == "sqlite":
            parsed = parsed.set(database=str(sqlite_file(parsed, _files(space))), query={})
    except StepError as error:
        raise RequestError(error.code, error.message) from None
    address = parsed.set(drivername=parsed.get_backend_name(), query={}).render_as_string(hide_password=True)
    sealed = secrets.seal(space.store, parsed.render_as_string(hide_password=False))
    databases.put(space.store, name, Database(address=address, sealed_url=sealed))
    return DatabaseView(name=name, address=address)


def views(space: Workspace) -> list[DatabaseView]:
    return [DatabaseView(name=name, address=saved.address) for name, saved in databases.all(space.store).items()]


def remove(space: Workspace, name: str) -> None:
    databases.get(space.store, name)
    databases.delete(space.store, name)


def tables(space: Workspace, name: str) -> list[str]:
    """Connect, and list what can be queried."""
    url = url_of(space.store, name)
    if url.host:
        asyncio.run(check_host(url.host))
    return Link(url, _files(space), timeout_s=30).tables()
