"""PDF files joined, and taken apart."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError

from sayso.errors import StepError
from sayso.text import Text

MAX_PDF_BYTES = 500 << 20

LOSES_SIGNATURE = Text(
    "A digital signature holds only in the original file, so keep that too.", "数字签名仅在原文件中有效，请保留原件。"
)


@contextmanager
def opened(path: Path, name: str | None = None) -> Iterator[PdfReader]:
    """A PDF is read as it is used, so damage may show at any point in the block."""
    name = name or path.name
    check_size([path])
    try:
        reader = PdfReader(io.BytesIO(path.read_bytes()))
        if not reader.pages:
            raise ValueError
        yield reader
    except (PyPdfError, ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError):
        message = Text(
            f'"{name}" is damaged, has a password, or is not a PDF. Open it and save a copy as PDF.',
            f"“{name}”已损坏、设有密码，或不是 PDF。请打开后另存一份 PDF。",
        )
        raise StepError("BAD_FILE", message) from None


def check_size(paths: Sequence[Path]) -> None:
    if sum(path.stat().st_size for path in paths) > MAX_PDF_BYTES:
        limit = MAX_PDF_BYTES >> 20
        message = Text(
            f"A step takes up to {limit} MB of PDF files. Give fewer or smaller ones.",
            f"一个步骤最多处理 {limit} MB 的 PDF 文件。请减少数量或缩小文件。",
        )
        raise StepError("TOO_LARGE", message)


def is_signed(reader: PdfReader) -> bool:
    return any(field.get("/FT") == "/Sig" and field.get("/V") for field in (reader.get_fields() or {}).values())


def merge(files: Sequence[tuple[str, Path]], path: Path) -> list[Text]:
    """Each file, under the name that its bookmark gets. Gives what could not be kept."""
    writer, notes = PdfWriter(), []
    for number, (name, file) in enumerate(files, 1):
        with opened(file, name) as reader:
            if is_signed(reader):
                notes = [LOSES_SIGNATURE]
            # Fields of one name share one value, so copies of a form would all show the first one's.
            reader.add_form_topname(f"file{number}")
            writer.append(reader, Path(name).stem)
    writer.write(path)
    return notes


def ranges(written: Sequence[str | int], every: int, count: int) -> list[range]:
    """Pages count from 1 as they are written, and from 0 in what is given."""
    if not written:
        return [range(start, min(start + every, count)) for start in range(0, count, every)]
    found = []
    for part in (part for each in written for part in re.split("[,;、]", unicodedata.normalize("NFKC", str(each)))):
        ends = re.fullmatch(r"\s*(\d{1,6})\s*(?:([-–~])\s*(\d{1,6})?\s*)?", part)
        first, last = (int(ends[1]), int(ends[3] or (count if ends[2] else ends[1]))) if ends else (0, 0)
        if not 1 <= first <= last <= count:
            message = Text(
                f'"{part.strip()}" is not among the file\'s {count} pages. Write pages as 1, 2-3 or 4-.',
                f"文件共 {count} 页，没有“{part.strip()}”。页码请写成 1、2-3 或 4-。",
            )
            raise StepError("BAD_PROP", message)
        found.append(range(first - 1, last))
    return list(dict.fromkeys(found))


def write_pages(reader: PdfReader, pages: range, path: Path) -> None:
    writer = PdfWriter()
    writer.append(reader, pages=list(pages), import_outline=False)
    writer.write(path)
