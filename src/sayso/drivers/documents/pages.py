"""PDF pages and pictures, with OCR for those that hold no text."""

import io
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from sayso.drivers.documents import scans
from sayso.drivers.documents.form_entries import with_entries
from sayso.drivers.documents.sections import Ocr, Section, unreadable
from sayso.errors import missing_extra
from sayso.text import Text

MAX_PAGES = 5000
_LONG_SIDE_PIXELS = 2000
# A scan often carries a stamped page number or a scanner's name as real text.
_STAMP_CHARACTERS = 30
# PDFium is not thread-safe, even for different documents.
_one_at_a_time = threading.Lock()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, int]]:
    """The document, and how many pages it has."""
    try:
        with _one_at_a_time:
            document = pdfium.PdfDocument(path)
            document.init_forms()
            pages = len(document)
        try:
            if pages > MAX_PAGES:
                reason = Text(f"it has over {MAX_PAGES:,} pages. Split it.", f"超过 {MAX_PAGES:,} 页，请拆分。")
                raise unreadable(path, reason, "TOO_LARGE")
            yield document, pages
        finally:
            with _one_at_a_time:
                document.close()
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            reason = Text("it has a password. Save a copy without one.", "文件设有密码，请另存一份没有密码的。")
        else:
            reason = Text("it is damaged, or is not a PDF.", "文件已损坏，或不是 PDF。")
        raise unreadable(path, reason) from None


def count(path: Path) -> int:
    with _opened(path) as (_, pages):
        return pages


def picture(path: Path, number: int) -> bytes:
    """One page, as a JPEG."""
    with (
        _opened(path) as (document, _),
        _one_at_a_time,
        closing(document[number - 1]) as page,
        closing(page.render(scale=_LONG_SIDE_PIXELS / max(page.get_size()))) as bitmap,
    ):
        bitmap.to_pil().convert("RGB").save(encoded := io.BytesIO(), "JPEG", quality=85)
    return encoded.getvalue()


def read_pdf(path: Path, ocr: Ocr) -> list[Section]:
    with _opened(path) as (document, pages):
        sections = [_page(document, number, ocr) for number in range(1, pages + 1)]
    is_all_scanned = any(each.is_unread for each in sections) and all(
        each.is_unread or not each.text for each in sections
    )
    if is_all_scanned and ocr != "never":
        raise missing_extra("ocr")
    return sections


def _page(document: Any, number: int, ocr: Ocr) -> Section:
    # Left to the garbage collector, PDFium's objects would be closed outside the lock.
    with _one_at_a_time, closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
        text = text_page.get_text_bounded()
        is_scan = len(text.strip()) < _STAMP_CHARACTERS and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        if not (ocr == "always" or (is_scan and ocr == "auto" and find_spec("rapidocr"))):
            return Section(with_entries(page, text_page) or text, number, is_unread=is_scan)
        with closing(page.render(scale=_LONG_SIDE_PIXELS / max(page.get_size()))) as bitmap:
            picture = bitmap.to_numpy().copy()
    return Section(scans.recognised(picture), number)


def read_image(path: Path, ocr: Ocr) -> list[Section]:
    if ocr == "never":
        return [Section("", 1, is_unread=True)]
    scans.engine()
    try:
        return [Section(scans.recognised(path.read_bytes()), 1)]
    except Exception:  # OpenCV and Pillow each have errors of their own
        raise unreadable(path, Text("it is damaged, or is not a picture.", "文件已损坏，或不是图片。")) from None
