"""The files in a zip that someone sent."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from sayso.drivers.charsets import decode
from sayso.errors import StepError
from sayso.text import Text

MAX_UNZIPPED_BYTES = 2 << 30

_IS_LOCKED, _IS_UTF8 = 0x1, 0x800


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, NotImplementedError, EOFError, UnicodeError, zlib.error, LZMAError):
        message = Text(
            f'"{path.name}" is damaged, or is not an ordinary zip file. RAR and 7z files cannot be opened.',
            f"“{path.name}”已损坏，或不是普通的 zip 文件。不支持 RAR 和 7z。",
        )
        raise StepError("BAD_FILE", message) from None


def _names(entries: list[ZipInfo]) -> list[str]:
    """Windows writes them in the encoding of its own language, and does not say which. Together they tell it."""
    unsaid = [entry.filename.encode("cp437") for entry in entries if not entry.flag_bits & _IS_UTF8]
    read = iter(decode(b"\n".join(name.replace(b"\n", b" ") for name in unsaid)).split("\n"))
    return [entry.filename if entry.flag_bits & _IS_UTF8 else next(read, entry.filename) for entry in entries]


def files_in(archive: ZipFile, name: str) -> list[tuple[ZipInfo, PurePosixPath]]:
    """Each file, and a relative path for it. Hidden files and a Mac's notes are left out."""
    files = []
    for entry, written in zip(archive.infolist(), _names(archive.infolist()), strict=True):
        path = PurePosixPath(written := written.replace("\\", "/"))
        if ".." in path.parts or re.match(r"/|[A-Za-z]:/", written):
            message = Text(
                f'"{name}" holds "{written}", which leads out of its folder. Ask for the file again.',
                f"“{name}”中的“{written}”指向文件夹之外，因此没有解压。请对方重新打包。",
            )
            raise StepError("PATH_NOT_ALLOWED", message)
        is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
        if path.parts and not (written.endswith("/") or is_hidden or path.name == "Thumbs.db"):
            files.append((entry, path))
    if any(entry.flag_bits & _IS_LOCKED for entry, _ in files):
        message = Text(f'"{name}" has a password. Unzip it by hand first.', f"“{name}”设有密码，请先手动解压。")
        raise StepError("BAD_FILE", message)
    # The reader gives no more of a file than the size that is stated for it.
    if sum(entry.file_size for entry, _ in files) > MAX_UNZIPPED_BYTES:
        limit = MAX_UNZIPPED_BYTES >> 30
        message = Text(f'"{name}" unpacks to over {limit} GB. Split it.', f"“{name}”解压后超过 {limit} GB，请拆分。")
        raise StepError("TOO_LARGE", message)
    return files
