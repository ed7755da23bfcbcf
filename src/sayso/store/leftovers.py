"""Temporary files and folders that are removed even if their process is killed: by the next one to start."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

FOLDER = "temporary"


@contextmanager
def temporary(home: Path, beside: Path, suffix: str = "") -> Iterator[Path]:
    """A new hidden path in the folder `beside`. Whatever is there when the block ends is removed."""
    name = secrets.token_hex(8)
    note, path = home / FOLDER / name, beside.absolute() / f".{name}{suffix}"
    note.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(note.with_suffix(".lock")):
            try:
                note.write_bytes(bytes(path))
                yield path
            finally:
                _remove(path, note)
    finally:
        with suppress(OSError):
            note.with_suffix(".lock").unlink()


def sweep(home: Path) -> None:
    for note in (home / FOLDER).glob("?" * 16):
        # The lock is refused while its process lives.
        with suppress(OSError, ValueError):
            with FileLock(note.with_suffix(".lock"), timeout=0):
                path = Path(os.fsdecode(note.read_bytes()))
                # A note that was cut short would name a folder above.
                _remove(path if path.name.startswith(f".{note.name}") else note, note)
            note.with_suffix(".lock").unlink()


def _remove(path: Path, note: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
    note.unlink(missing_ok=True)
