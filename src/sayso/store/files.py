"""A run's own files, and the only other places that its nodes may reach."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from sayso.errors import StepError
from sayso.flow.values import File
from sayso.settings import Settings
from sayso.store import folders, leftovers
from sayso.store.database import Store
from sayso.store.encoding import decode_under, encode_under, path_under
from sayso.text import Text, suggest


def files_root(settings: Settings) -> Path:
    """With S3 this is a local copy, which `mirror` keeps in step."""
    return _root_of(settings.home, settings.files)


@lru_cache(maxsize=8)
def _root_of(home: Path, files: str | None) -> Path:
    return Path(files).expanduser().absolute() if files and "://" not in files else home / "files"


def encode(value: Any, settings: Settings) -> Any:
    return encode_under(value, files_root(settings))


def decode(value: Any, settings: Settings) -> Any:
    return decode_under(value, files_root(settings))


def stored_path(path: Path, settings: Settings) -> str:
    return path_under(path, files_root(settings))


class RunFiles:
    """One step's access to files. What it writes is listed in the run's result."""

    def __init__(
        self, settings: Settings, run_id: str, *, began_at: float | None = None, store: Store | None = None
    ) -> None:
        """Without a `store`, it does not know the folders that were added in the app."""
        self._store = store
        self.settings = settings
        self.folder = files_root(settings) / run_id
        self.work = self.folder / "work"
        self.written: list[File] = []
        self._began_at = began_at

    def take_in(self, file: File) -> File:
        """Copy an input, so that the run still has it when the original changes."""
        copy = self.scratch("") / file.name
        copy.parent.mkdir()
        with self.unless_in_use(file.path):
            shutil.copyfile(file.path, copy)
        return File.at(copy)

    def scratch(self, suffix: str) -> Path:
        """A new path for working data, such as a table or a screenshot."""
        self.work.mkdir(parents=True, exist_ok=True)
        return self.work / (secrets.token_hex(10) + suffix)

    def locate(self, path: File | str) -> Path:
        """Where a prop's path points, if nodes may go there. A relative one is among the run's own files."""
        if isinstance(path, File):
            return path.path
        own = (self.folder / "out").resolve()
        try:
            resolved = (own / Path(path).expanduser()).resolve()
        except (ValueError, OSError, RuntimeError):
            raise StepError("BAD_PROP", Text(f"{path!r} is not a usable path.", f"{path!r} 不是可用的路径。")) from None
        if resolved.is_relative_to(own):
            return self.folder / "out" / resolved.relative_to(own)
        # The data folder holds the secret key and other people's runs, even if it lies in an allowed folder.
        private = self.settings.home, files_root(self.settings).resolve()
        is_allowed = Path(path).expanduser().is_absolute() and not any(map(resolved.is_relative_to, private))
        if is_allowed and any(resolved.is_relative_to(folder) for folder in self._allowed()):
            return resolved
        raise StepError(
            "PATH_NOT_ALLOWED",
            Text(
                f'"{path}" is outside the folders that workflows may use. Pass it as a file input, '
                "or add its folder under Settings or to SAYSO_FOLDERS.",
                f"“{path}”不在工作流可访问的文件夹内。请把它作为文件输入传入，或在设置中添加所在文件夹。",
            ),
        )

    def _allowed(self) -> tuple[Path, ...]:
        return folders.allowed(self._store) if self._store else self.settings.folders

    def readable(self, path: File | str) -> Path:
        located = self.locate(path)
        if not located.is_file():
            name = path.name if isinstance(path, File) else path
            beside = [entry.name for entry in located.parent.iterdir()] if located.parent.is_dir() else []
            cause = Text(f'There is no file "{name}".', f"找不到文件“{name}”。")
            raise StepError("FILE_NOT_FOUND", cause + suggest(located.name, beside))
        with self.unless_in_use(located), located.open("rb"):
            return located

    @staticmethod
    @contextmanager
    def unless_in_use(path: Path) -> Iterator[None]:
        """Windows refuses a file that another program has open just as it does one that is forbidden."""
        try:
            yield
        except PermissionError:
            message = Text(
                f'"{path.name}" is open in Excel or another program, or Sayso has no permission for it. '
                "Close it or grant the permission, and try again.",
                f"“{path.name}”正在 Excel 或其他程序中打开，或者 Sayso 没有访问权限。请关闭该文件或授予权限后重试。",
            )
            raise StepError("FILE_IN_USE", message) from None

    @contextmanager
    def writing(self, path: str, *, replace: bool = False) -> Iterator[Path]:
        """Gives a temporary path to write to, which takes the real one's place only if the block succeeds."""
        target = self.locate(path)
        if target.exists() and not (replace or target.is_relative_to(self.folder) or self._wrote_before(target)):
            raise StepError(
                "FILE_EXISTS",
                Text(
                    f'"{path}" already exists. Set "replace" on the node to overwrite it, or choose another name.',
                    f"“{path}”已存在。如需覆盖请在节点上设置“replace”，或换一个文件名。",
                ),
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        with leftovers.temporary(self.settings.home, target.parent, target.suffix) as partial:
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            with self.unless_in_use(target):
                partial.replace(target)
        self.written.append(File.at(target))

    def reserve(self, path: str, owner: str) -> bool:
        """Take a path for one step, unless the run has it for another. A step that is repeated gets it again."""
        target = self.locate(path)
        is_own = target.is_relative_to(self.folder)
        name = stored_path(target, self.settings).casefold().encode(errors="replace")
        record = self.scratch("").with_name(f"{hashlib.sha256(name).hexdigest()[:20]}.owner")
        if is_own and target.exists() and not record.exists():
            return False
        with suppress(FileExistsError), record.open("x") as file:
            file.write(owner)
        return record.read_text() == owner

    def _wrote_before(self, target: Path) -> bool:
        """A step that is repeated after a crash finds its own file."""
        return self._began_at is not None and target.stat().st_mtime >= self._began_at - 0.02
