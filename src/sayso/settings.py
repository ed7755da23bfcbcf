"""Where Sayso keeps its data and what it may reach, as the environment sets it."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str | None = None
    folders: tuple[Path, ...] = ()
    # For a fleet: a shared folder, or s3://bucket/prefix.
    files: str | None = None

    @classmethod
    def from_environment(cls) -> "Settings":
        home = os.environ.get("SAYSO_HOME") or platformdirs.user_data_dir("sayso", appauthor=False)
        folders = os.environ.get("SAYSO_FOLDERS", "").split(os.pathsep)
        return cls(
            home=Path(home).expanduser().resolve(),
            database_url=os.environ.get("SAYSO_DATABASE_URL") or None,
            files=os.environ.get("SAYSO_FILES") or None,
            folders=tuple(Path(folder).expanduser().resolve() for folder in folders if folder),
        )
