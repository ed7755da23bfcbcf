"""A workflow's earlier versions: listing, comparing and restoring them."""

import datetime as dt
from typing import Any

from pydantic import BaseModel

from sayso.flow.diff import ChangedPart, ChangeKind, Raw, diff
from sayso.service import workflows
from sayso.service.actors import OWNER, Actor
from sayso.service.workspace import Workspace
from sayso.store import workflows as saved
from sayso.text import Text


class VersionEntry(BaseModel):
    number: int
    author: str
    note: str | None
    saved_at: dt.datetime


class Difference(BaseModel):
    kind: ChangeKind
    part: ChangedPart
    sentence: str
    node: str | None
    target: str | None
    key: str | None
    before: Any
    after: Any
    is_quoted: bool


def history(space: Workspace, name: str) -> list[VersionEntry]:
    """Newest first."""
    saved.version(space.store, name)
    return [VersionEntry.model_validate(vars(version)) for version in saved.history(space.store, name)]


def document(space: Workspace, name: str, number: int) -> dict[str, Any]:
    """Under the workflow's present name, which is no part of what a version changed."""
    return saved.document(space.store, saved.version(space.store, name, number).digest) | {"name": name}


def compare(space: Workspace, before: Raw, after: Raw) -> list[Difference]:
    return [Difference(**change.to_json()) for change in diff(before, after, space.catalog)]


def restore(space: Workspace, name: str, number: int, *, base: int | None = None, actor: Actor = OWNER) -> VersionEntry:
    """Save an earlier version again as the newest, so that nothing in between is lost."""
    note = str(Text(f"Restored version {number}", f"恢复自第 {number} 版"))
    version = workflows.save(space, document(space, name, number), name=name, actor=actor, note=note, base=base)
    return VersionEntry.model_validate(vars(version))
