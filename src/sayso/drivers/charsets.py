"""Which encoding a person's text file is in."""

from pathlib import Path

import charset_normalizer

from sayso.errors import StepError
from sayso.text import Text

_SAMPLE_BYTES = 2 << 20


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        # Whole lines, so that no character is cut. In UTF-16 a line feed has a second byte.
        sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
        sample += b"\0" * (len(sample) % 2) if file.read(1) else b""
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"], threshold=1
    ).best()
    if match is None:
        raise undecodable(path)
    return match.encoding


def undecodable(path: Path) -> StepError:
    return StepError(
        "BAD_FILE",
        Text(
            f'"{path.name}" cannot be read as text. If it is a text file, set "encoding", such as gb18030 or big5.',
            f"无法把“{path.name}”当作文本读取。如果它确实是文本文件，请设置“encoding”，例如 gb18030 或 big5。",
        ),
    )
