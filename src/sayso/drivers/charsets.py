"""Bytes as text, for files, HTTP replies and mail."""

import codecs
import re
from pathlib import Path

import chardet
import webencodings

from sayso.errors import StepError
from sayso.text import Text

_SAMPLE_BYTES = 1 << 20
# What office programs save in. With every encoding to choose from, a short Western file is taken for an old Mac's.
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5hkscs",
    "cp932",
    "cp1252",
    "cp1251",
)
# Any bytes at all are some Cyrillic text, such as those of a UTF-8 file that was cut short.
_LEAST_CONFIDENCE = 0.002
# Lines of plain ASCII say nothing, and would crowd out the few that do.
_TELLING_LINE = re.compile(rb"(?m)^[\x01-\t\x0b-\x7f]*+[^\x01-\x7f].*\n?")


def _codec(content: bytes, label: str | None = None) -> str:
    if labelled := webencodings.lookup(label or ""):
        # The web's standard reads GBK with the decoder of GB18030.
        return labelled.codec_info.name.replace("gbk", "gb18030")
    head = content[:_SAMPLE_BYTES]
    if b"\n" in head and b"\n\0" not in head and b"\0\n" not in head:
        # These are not the line breaks of UTF-16, which one stray NUL would be taken for.
        head = head.replace(b"\0", b"")
    sample = b"".join(_TELLING_LINE.findall(head))
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] if found["encoding"] and found["confidence"] > _LEAST_CONFIDENCE else "utf-8"


def decode(content: bytes, label: str | None = None) -> str:
    """`label` is the charset that the sender declared, if any."""
    name = _codec(content, label)
    return webencodings.decode(content, webencodings.Encoding(name, codecs.lookup(name)))[0]


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        return _codec(file.read(_SAMPLE_BYTES))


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
