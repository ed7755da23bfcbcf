"""The folders that workflows may use: those of SAYSO_FOLDERS, and those that an admin has added."""

from pathlib import Path

from pydantic import BaseModel

from sayso.store.database import Store
from sayso.store.records import Records
from sayso.text import Text


class AddedFolder(BaseModel):
    added_by: str


# Each under its path, with no link left in it.
ADDED = Records("folder", AddedFolder, Text("folder", "文件夹"))


def allowed(store: Store) -> tuple[Path, ...]:
    return tuple(dict.fromkeys((*store.settings.folders, *map(Path, ADDED.all(store)))))
