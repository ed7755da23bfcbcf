"""Where the server can be reached, and the owner's token for it."""

import os
import secrets
from urllib.parse import urlsplit

from filelock import FileLock
from pydantic import BaseModel

from sayso.errors import RequestError
from sayso.service.workspace import Workspace
from sayso.store.records import Records
from sayso.text import Text


class Address(BaseModel):
    url: str
    port: int


_addresses = Records("server", Address, Text("server", "服务器"))


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_fit = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_fit = False
    if not is_fit or parts.path.strip("/") or parts.query or parts.fragment:
        message = Text(
            f'"{url}" cannot be the public URL. Write it like https://sayso.example.com, with no path.',
            f"“{url}”不能用作公开地址。请写成 https://sayso.example.com 这样，不带路径。",
        )
        raise RequestError("BAD_USAGE", message)
    return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if parts.scheme == "https" else ":80")


def announce(space: Workspace, address: Address) -> None:
    _addresses.put(space.store, "address", address)


def last_announced(space: Workspace) -> Address | None:
    return _addresses.find(space.store, "address")


def public_url(space: Workspace) -> str | None:
    """What links start with. None if no server has ever run here."""
    if url := os.environ.get("SAYSO_PUBLIC_URL"):
        return url.rstrip("/")
    address = last_announced(space)
    return address.url if address else None


def owner_token(space: Workspace) -> str:
    if token := os.environ.get("SAYSO_TOKEN", "").strip():
        return token
    path = space.store.settings.home / "token"
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(32))
        return path.read_text().strip()
