"""A person's text file as text."""

from pathlib import Path

import chardet

from sayso.errors import StepError
from sayso.text import Text

_SAMPLE_BYTES = 1 << 20
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    name = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    # A sample in ASCII says nothing of the rest, and one that starts with "BMI" is taken for a picture.
    return "utf-8" if name in (None, "ascii") else str(name)


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        return path.read_text(encoding or encoding_of(path)).removeprefix("\ufeff")
    except UnicodeError:
        raise undecodable(path) from None


def undecodable(path: Path) -> StepError:
    return StepError(
        "BAD_FILE",
        Text(
            f'"{path.name}" cannot be read as text. If it is a text file, set "encoding", such as gb18030 or big5.',
            f"无法把“{path.name}”当作文本读取。如果它确实是文本文件，请设置“encoding”，例如 gb18030 或 big5。",
        ),
    )
