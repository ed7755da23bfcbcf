"""Files that came over HTTP. A request names one by its id, never by a path."""

import re
import secrets
import shutil
import time
from collections.abc import Mapping
from functools import partial
from pathlib import PurePath, PureWindowsPath
from typing import Any, BinaryIO

from pydantic import BaseModel

from sayso.errors import InvalidError, Problem
from sayso.flow.document import Document
from sayso.flow.values import File
from sayso.service.runs.input_files import with_files
from sayso.service.workspace import Workspace
from sayso.store import mirror
from sayso.store.database import storage_error
from sayso.store.files import files_root
from sayso.text import Text

MAX_UPLOAD_BYTES = 1_000_000_000
KEPT_FOR_DAYS = 30

_ID = re.compile(r"[0-9a-f]{32}")
_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f<>:"|?*]')
_MAX_STEM_BYTES = 200


class Upload(BaseModel):
    id: str
    name: str
    size: int


def safe_name(given: str) -> str:
    name = PurePath(_UNFIT_FOR_A_NAME.sub("_", PureWindowsPath(given).name).strip(". ") or "file")
    return name.stem.encode(errors="replace")[:_MAX_STEM_BYTES].decode(errors="ignore") + name.suffix[:12]


def keep(space: Workspace, name: str, content: BinaryIO) -> Upload:
    id = secrets.token_hex(16)
    path = files_root(space.settings) / "uploads" / id / safe_name(name)
    try:
        path.parent.mkdir(parents=True)
        with path.open("wb") as target:
            shutil.copyfileobj(content, target)
    except OSError as error:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise storage_error(error) from error
    mirror.push(space.settings, f"uploads/{id}")
    return Upload(id=id, name=path.name, size=path.stat().st_size)


def file(space: Workspace, id: object, field: str | None = None) -> File:
    if isinstance(id, str) and _ID.fullmatch(id):
        mirror.pull(space.settings, f"uploads/{id}")
        if path := next((files_root(space.settings) / "uploads" / id).glob("[!.]*"), None):
            return File.at(path)
    message = Text(
        f"There is no such upload; they are kept for {KEPT_FOR_DAYS} days. "
        "Upload the file (POST /api/uploads), and give the id of the upload.",
        f"找不到这个上传文件（只保留 {KEPT_FOR_DAYS} 天）。请先上传文件（POST /api/uploads），再提供返回的 id。",
    )
    raise InvalidError([Problem("BAD_INPUT", None, message, field)])


def resolve(space: Workspace, document: Document, given: Mapping[str, Any]) -> dict[str, Any]:
    """A run's inputs, with each upload's id replaced by its file."""
    return with_files(document, given, partial(file, space))


def drop_old_uploads(space: Workspace) -> None:
    """A run has its own copy."""
    for folder in (files_root(space.settings) / "uploads").glob("*"):
        if folder.stat().st_mtime < time.time() - KEPT_FOR_DAYS * 86_400:
            mirror.remove(space.settings, f"uploads/{folder.name}")
            shutil.rmtree(folder, ignore_errors=True)
