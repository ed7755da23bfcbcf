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
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs", "cp932", "cp1252", "cp1251")
# What chardet takes a file for when it is wrong, which it can be if there are few words to go by.
_DOUBTFUL = {
    "cp1252": Text("Western", "西欧"),
    "cp1251": Text("Cyrillic", "西里尔"),
    "big5hkscs": Text("Traditional Chinese", "繁体中文"),
    "cp932": Text("Japanese", "日文"),
}
# chardet weighs only 16 KB, so it is shown the cells that are not plain ASCII, each once.
_TELLING_CELL = re.compile(rb"(?<![^\n\t,;])[^\n\t,;\0\x80-\xff]*+[\0\x80-\xff][^\n\t,;]*.?", re.DOTALL)


def _detected(content: bytes) -> str | None:
    sample = b"".join(dict.fromkeys(_TELLING_CELL.findall(content, 0, _SAMPLE_BYTES)))
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    # Text may start as a known kind of file does: "BMI" as a bitmap.
    return None if found["mime_type"] == "application/octet-stream" else found["encoding"] or "utf-8"


def decode(content: bytes, label: str | None = None) -> str:
    """`label` is the charset that the sender declared, if any."""
    labelled = webencodings.lookup(label or "")
    # The web's standard reads GBK with the decoder of GB18030.
    name = labelled.codec_info.name.replace("gbk", "gb18030") if labelled else _detected(content) or "utf-8"
    return webencodings.decode(content, webencodings.Encoding(name, codecs.lookup(name)))[0]


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        if name := _detected(file.read(_SAMPLE_BYTES)):
            return name
    raise undecodable(path)


def doubts(path: Path, detected: str) -> list[Text]:
    if (script := _DOUBTFUL.get(detected)) is None:
        return []
    return [
        Text(
            f'"{path.name}" was read as {script.en} text ({detected}). If it looks garbled, set "encoding".',
            f"“{path.name}”是按{script.zh}编码（{detected}）读取的。如有乱码，请设置“encoding”。",
        )
    ]


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        return path.read_text(encoding or encoding_of(path)).removeprefix("\ufeff")
    except UnicodeError:
        raise undecodable(path) from None


def undecodable(path: Path) -> StepError:
    return StepError(
        "BAD_FILE",
        Text(
            f'"{path.name}" cannot be read as text. If it is text, set "encoding", such as gb18030 or utf-16-le.',
            f"无法把“{path.name}”当作文本读取。如果它确实是文本文件，请设置“encoding”，例如 gb18030 或 utf-16-le。",
        ),
    )
