"""Saved workflows and their versions."""

import hashlib
import json
import time
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sayso.errors import ConflictError, ForbiddenError, NotFoundError
from sayso.flow.effort import leave_loop
from sayso.store.database import Store
from sayso.store.schema.workspace import documents, versions, workflows
from sayso.text import Text, suggest


@dataclass(frozen=True)
class Version:
    workflow: str
    number: int
    digest: str
    author: str
    note: str | None
    saved_at: float


# The workflows that whoever is being served may not read. It is enforced here, so that no way in can forget it.
hidden: ContextVar[frozenset[str]] = ContextVar("hidden", default=frozenset())


def check_is_visible(name: str) -> None:
    if name in hidden.get():
        message = Text(
            f'"{name}" is limited to groups that you are not in. Ask an admin.',
            f"“{name}”仅对特定分组开放，请联系管理员。",
        )
        raise ForbiddenError("FORBIDDEN", message)


_LATEST = sa.select(versions).join(
    workflows, (workflows.c.name == versions.c.workflow) & (workflows.c.version == versions.c.number)
)
_LATEST_OF = _LATEST.where(workflows.c.name == sa.bindparam("name"))


def keep_document(store: Store, body: dict[str, Any]) -> str:
    leave_loop()
    digest = hashlib.sha256(json.dumps(body).encode()).hexdigest()
    with store.write() as db:
        db.execute(store.insert(documents).on_conflict_do_nothing(), {"digest": digest, "body": body})
    return digest


def document(store: Store, digest: str) -> dict[str, Any]:
    with store.read() as db:
        body: dict[str, Any] = db.execute(sa.select(documents.c.body).where(documents.c.digest == digest)).scalar_one()
    return body


def documents_by_digest(store: Store, digests: list[str]) -> dict[str, dict[str, Any]]:
    with store.read() as db:
        return {row.digest: row.body for row in db.execute(sa.select(documents).where(documents.c.digest.in_(digests)))}


def add_version(
    store: Store, name: str, body: dict[str, Any], author: str, note: str | None, base: int | None
) -> Version:
    """`base` is the version that the author started from, 0 for a new workflow, or None not to care."""
    check_is_visible(name)
    digest = keep_document(store, body)
    count_up = store.insert(workflows).values(name=name, version=1)
    count_up = count_up.on_conflict_do_update(index_elements=["name"], set_={"version": workflows.c.version + 1})
    with store.write() as db:
        number = db.execute(count_up.returning(workflows.c.version)).scalar_one()
        if base is not None and base != number - 1:
            raise ConflictError(
                "NEWER_VERSION",
                Text(
                    f'"{name}" has been saved as version {number - 1} meanwhile. Compare with it, then save again.',
                    f"“{name}”已被保存为第 {number - 1} 版。请先对比，再重新保存。",
                ),
            )
        version = Version(name, number, digest, author, note, time.time())
        db.execute(versions.insert(), vars(version))
    return version


def latest_versions(store: Store, *, even_hidden: bool = False) -> list[Version]:
    with store.read() as db:
        rows = db.execute(_LATEST.order_by(versions.c.saved_at.desc()))
        return [Version(*row) for row in rows if even_hidden or row.workflow not in hidden.get()]


def identities(store: Store, name: str | None = None) -> dict[str, str]:
    """By name, what a workflow keeps through a rename, and a later one of the same name does not have."""
    first = sa.select(versions.c.workflow, versions.c.saved_at).filter_by(number=1)
    with store.read() as db:
        rows = db.execute(first if name is None else first.filter_by(workflow=name))
        return {row.workflow: f"w{round(row.saved_at * 1e6):x}" for row in rows}


def history(store: Store, name: str) -> list[Version]:
    query = sa.select(versions).where(versions.c.workflow == name).order_by(versions.c.number.desc())
    with store.read() as db:
        return [Version(*row) for row in db.execute(query)]


def version(store: Store, name: str, number: int | None = None) -> Version:
    """The latest, unless a number is given."""
    check_is_visible(name)
    with store.read() as db:
        if number is None:
            row = db.execute(_LATEST_OF, {"name": name}).first()
        else:
            row = db.execute(sa.select(versions).filter_by(workflow=name, number=number)).first()
    if row:
        return Version(*row)
    names = [saved.workflow for saved in latest_versions(store)]
    if name in names:
        raise NotFoundError("NOT_FOUND", Text(f'"{name}" has no version {number}.', f"“{name}”没有第 {number} 版。"))
    cause = Text(f'There is no saved workflow "{name}".', f"没有名为“{name}”的已保存工作流。")
    raise NotFoundError("UNKNOWN_WORKFLOW", cause + suggest(name, names))
