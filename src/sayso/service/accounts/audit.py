"""Who did what, and when. Entries are only ever added."""

import datetime as dt
import secrets
import time
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from sayso.service.workspace import Workspace
from sayso.store import audit


@dataclass
class AuditedRequest:
    """The HTTP request being served. A command has none."""

    address: str | None
    is_recorded: bool = False


current_request: ContextVar[AuditedRequest | None] = ContextVar("current_request", default=None)


class AuditEntry(BaseModel):
    id: str
    at: dt.datetime
    actor: str
    action: str
    subject: str
    succeeded: bool
    address: str | None
    details: dict[str, Any]


def record(
    space: Workspace, actor: str, action: str, subject: str = "", succeeded: bool = True, **details: Any
) -> None:
    if request := current_request.get():
        request.is_recorded = True
    row = {
        "id": f"a{time.time_ns():016x}{secrets.token_hex(2)}",
        "at": time.time(),
        "actor": _printable(actor),
        "action": action,
        "subject": _printable(subject),
        "succeeded": succeeded,
        "address": request and request.address,
        "details": details,
    }
    audit.add(space.store, row)


def _printable(words: str) -> str:
    return "".join(character for character in words[:300] if character.isprintable())


def newest(space: Workspace, limit: int = 100, before: str | None = None, search: str = "") -> list[AuditEntry]:
    """`before` is the last id of the previous page. `search` looks in the actor, the action and the subject."""
    return [AuditEntry(**entry) for entry in audit.newest(space.store, limit, before, search)]
