"""Keeps a folder of files in step with S3-compatible storage. Without SAYSO_FILES=s3://… it does nothing."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from sayso.errors import StorageError, missing_extra
from sayso.settings import Settings
from sayso.store.files import files_root
from sayso.text import Text

if TYPE_CHECKING:
    from obstore.store import S3Store


def is_used(settings: Settings) -> bool:
    return bool(settings.files and "://" in settings.files)


@cache
def _connect(url: str) -> "S3Store":
    """The endpoint and keys come from the usual AWS_ variables."""
    try:
        from obstore.store import S3Store
    except ImportError:
        raise missing_extra("s3") from None
    return S3Store.from_url(url, retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=20)})


@contextmanager
def _bucket(settings: Settings) -> Iterator["S3Store"]:
    bucket = _connect(str(settings.files))
    from obstore.exceptions import BaseError

    try:
        yield bucket
    except (BaseError, OSError) as error:
        reason = str(error).partition("\n")[0]
        message = Text(
            f"Sayso cannot use {settings.files} ({reason}). Check SAYSO_FILES and the AWS_ variables.",
            f"Sayso 无法使用 {settings.files}（{reason}）。请检查 SAYSO_FILES 和 AWS_ 开头的环境变量。",
        )
        raise StorageError("STORAGE_UNAVAILABLE", message) from error


@lru_cache(maxsize=1000)
def _in_step(folder: Path) -> dict[Path, tuple[int, str | None]]:
    """For each file known to match its object: its time here, and its tag there."""
    return {}


def _key(folder: str, relative: Path) -> str:
    # Object stores treat some characters of a name specially; ~ stands in for % because that is one of them.
    return f"{folder}/{quote(relative.as_posix()).replace('~', '%7E').replace('%', '~')}"


def push(settings: Settings, folder: str) -> None:
    if not is_used(settings):
        return
    local = files_root(settings) / folder
    known = _in_step(local)
    with _bucket(settings) as bucket:
        for path in local.rglob("[!.]*"):
            try:
                if path.is_file() and known.get(path, (None,))[0] != (changed := path.stat().st_mtime_ns):
                    known[path] = changed, bucket.put(_key(folder, path.relative_to(local)), path)["e_tag"]
            except FileNotFoundError:
                continue  # another branch's working file


def pull(settings: Settings, folder: str) -> None:
    if not is_used(settings):
        return
    local = files_root(settings) / folder
    known = _in_step(local)
    with _bucket(settings) as bucket:
        for stored in bucket.list(folder).collect():
            path = local / unquote(stored["path"].removeprefix(f"{folder}/").replace("~", "%"))
            if ".." in path.parts or (path.exists() and known.get(path, (0, None))[1] == stored["e_tag"]):
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f".{secrets.token_hex(6)}")
            with partial.open("wb") as file:
                file.writelines(bucket.get(stored["path"]).stream())
            partial.replace(path)
            known[path] = path.stat().st_mtime_ns, stored["e_tag"]


def remove(settings: Settings, folder: str) -> None:
    if is_used(settings):
        with _bucket(settings) as bucket:
            bucket.delete([stored["path"] for stored in bucket.list(folder).collect()])
