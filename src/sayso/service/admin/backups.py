"""Backing a workspace up, restoring it, and moving it to PostgreSQL."""

import logging
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from sayso.errors import ConflictError, RequestError
from sayso.service.schedules.folders import files_to_leave_alone
from sayso.service.workspace import Workspace
from sayso.settings import Settings
from sayso.store import executors, leftovers, mirror
from sayso.store import schedules as stored_schedules
from sayso.store.database import DATABASE_FILE, Store
from sayso.store.files import files_root
from sayso.store.transfer import copy_database, pause_everything, refuse_unless_empty
from sayso.text import Text

log = logging.getLogger(__name__)


def _kept_files(settings: Settings) -> Iterator[tuple[Path, Path]]:
    """Each file with its name in a backup. With S3 the bucket has the runs' files, and its own backups."""
    for name in _names_under(settings.home):
        if (
            name.parts[0] not in ("files", leftovers.FOLDER)
            and not name.name.startswith(DATABASE_FILE)
            and name.suffix != ".lock"
        ):
            yield settings.home / name, name
    if not mirror.is_used(settings):
        root = files_root(settings)
        yield from ((root / name, "files" / name) for name in _names_under(root))


def _names_under(root: Path) -> list[Path]:
    # Unlike `rglob`, this goes on past a folder that has just been removed.
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return [path.relative_to(root) for path in paths if path.is_file()]


def back_up(space: Workspace, path: Path) -> None:
    """One zip file, from either database, while Sayso goes on running. It holds the secret key."""
    if path.exists() or not path.parent.is_dir():
        message = Text(
            f'Cannot write "{path}": give a new name in a folder that exists.',
            f"无法写入“{path}”：请在已有的文件夹中使用新的文件名。",
        )
        raise RequestError("BAD_INPUT", message)
    with leftovers.temporary(space.settings.home, path.parent.resolve()) as folder:
        folder.mkdir(0o700)
        with closing(Store(Settings(folder))) as copy:
            copy_database(space.store, copy)
        partial = Path(folder, "backup.zip")
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.write(Path(folder, DATABASE_FILE), DATABASE_FILE)
            # Listed after the database was copied, so that every file that it names is there.
            for file, name in _kept_files(space.settings):
                if not file.is_relative_to(folder):
                    with suppress(FileNotFoundError):  # a working file of a step under way
                        archive.write(file, name)
        partial.chmod(0o600)
        partial.replace(path)


def restore(space: Workspace, path: Path) -> int:
    """Into an empty workspace. Gives the number of unfinished runs, which are paused.

    They may have gone on after the backup was made, and only a person can know whether to resume them.
    """
    _refuse_if_running(space.store)
    refuse_unless_empty(space.store)
    with leftovers.temporary(space.settings.home, space.settings.home) as folder:
        folder.mkdir(0o700)
        try:
            with zipfile.ZipFile(path) as archive:
                archive.getinfo(DATABASE_FILE)
                archive.extractall(folder)
        except (FileNotFoundError, IsADirectoryError, KeyError, zipfile.BadZipFile, zlib.error):
            message = Text(
                f'"{path}" is damaged, or not a file made by `sayso backup`.',
                f"“{path}”已损坏，或不是 sayso backup 生成的文件。",
            )
            raise RequestError("BAD_INPUT", message) from None
        with Workspace(Settings(folder, folders=space.settings.folders)) as saved:
            paused = _hold_back(saved)
            _put_files_back(folder, space.settings)
            copy_database(saved.store, space.store)
    return paused


def _hold_back(saved: Workspace) -> int:
    """What has fallen due or arrived since the backup has most likely been done, so nothing catches up."""
    for schedule in stored_schedules.watching(saved.store):
        stored_schedules.remove(saved.store, schedule.workflow)
        try:
            stored_schedules.put(saved.store, schedule, files_to_leave_alone(saved, schedule))
        except RequestError as error:
            outcome = Text(f'"{schedule.workflow}" was turned off.', f"“{schedule.workflow}”的自动触发已关闭。")
            log.warning("%s", error.message + outcome)
    return pause_everything(saved.store)


def _put_files_back(folder: Path, settings: Settings) -> None:
    for file, name in _kept_files(Settings(folder)):
        if name.parts[0] == "files":
            target = files_root(settings) / name.relative_to("files")
        else:
            target = settings.home / name
            file.chmod(0o600)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, target)
    _push_all(settings)


def _push_all(settings: Settings) -> None:
    for folder in files_root(settings).glob("*/"):
        mirror.push(settings, folder.name)


def move_to_postgres(space: Workspace, url: str) -> int:
    """Copy an SQLite home into an empty database, and its files to SAYSO_FILES. Gives the number of rows."""
    home = Settings(space.settings.home)
    with closing(Store(home)) as source, closing(Store(replace(home, database_url=url))) as target:
        _refuse_if_running(source)
        refuse_unless_empty(target)
        if files_root(home).is_dir() and files_root(home) != files_root(space.settings):
            shutil.copytree(files_root(home), files_root(space.settings), dirs_exist_ok=True)
        _push_all(space.settings)
        copied = copy_database(source, target)
    # Left in place, a Sayso started without SAYSO_DATABASE_URL would run the same waiting runs a second time.
    (home.home / DATABASE_FILE).replace(home.home / f"{DATABASE_FILE}.moved")
    return copied


def _refuse_if_running(store: Store) -> None:
    if any(executors.roll_call(store).values()):
        raise ConflictError(
            "IN_USE", Text("Sayso is running on this data. Stop it first.", "Sayso 正在使用这些数据，请先停止它。")
        )
