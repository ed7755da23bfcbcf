"""Adding to the folders that workflows may read and write."""

import sys
from pathlib import Path

from pydantic import BaseModel, Field

from sayso.errors import RequestError
from sayso.service.accounts import audit
from sayso.service.actors import OWNER, Actor
from sayso.service.workspace import Workspace
from sayso.store import folders
from sayso.store.files import files_root
from sayso.store.folders import ADDED, AddedFolder
from sayso.text import Text


class AllowedFolder(BaseModel):
    path: str
    exists: bool
    is_fixed: bool = Field(description="It comes from SAYSO_FOLDERS.")


def views(space: Workspace) -> list[AllowedFolder]:
    fixed = space.settings.folders
    return [
        AllowedFolder(path=str(each), exists=each.is_dir(), is_fixed=each in fixed)
        for each in folders.allowed(space.store)
    ]


def add(space: Workspace, given: str, *, actor: Actor = OWNER) -> None:
    # Windows copies a path with quotes around it.
    path = Path(given.strip().strip('"'))
    try:
        is_there = path.is_absolute() and path.is_dir()
    except OSError:
        is_there = False
    if not is_there:
        message = Text(
            f'There is no folder "{path}" on the machine that runs Sayso. Give its full path.',
            f"运行 Sayso 的机器上没有文件夹“{path}”。请填写完整路径。",
        )
        raise RequestError("BAD_INPUT", message)
    path = path.resolve()
    # Whoever can write to these can run any program as Sayso.
    own = [
        Path(each).resolve()
        for each in (sys.prefix, Path(__file__).parents[2], space.settings.home, files_root(space.settings))
    ]
    if any(each.is_relative_to(path) for each in (*own[:2], Path.home().resolve())) or any(
        map(path.is_relative_to, own)
    ):
        message = Text(
            f'"{path}" would open Sayso itself, or its whole account, to workflows. Choose a folder of documents.',
            f"“{path}”会让工作流能够改动 Sayso 本身或整个系统账号。请选择存放文档的文件夹。",
        )
        raise RequestError("BAD_INPUT", message)
    ADDED.put(space.store, str(path), AddedFolder(added_by=actor.name))
    audit.record(space, actor.name, "add_folder", str(path))


def remove(space: Workspace, path: str, *, actor: Actor = OWNER) -> None:
    ADDED.remove(space.store, path)
    audit.record(space, actor.name, "remove_folder", path)
