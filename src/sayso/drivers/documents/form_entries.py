"""What a person typed or ticked on a PDF's page, which PDFium does not count as its text."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

# Left, bottom, right, top.
Box = tuple[float, float, float, float]

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def _string(read: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := read(*arguments, None, 0))
    read(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _shown(form: Any, annotation: Any) -> str:
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not form:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    if raw.FPDFAnnot_GetFormFieldType(form, annotation) in (
        raw.FPDF_FORMFIELD_CHECKBOX,
        raw.FPDF_FORMFIELD_RADIOBUTTON,
    ):
        return "[x]" if raw.FPDFAnnot_IsChecked(form, annotation) else "[ ]"
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, at)]
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _entries(page: Any) -> Iterator[tuple[Box, str]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN and (text := _shown(page.formenv, annotation).strip()):
                raw.FPDFAnnot_GetRect(annotation, box)
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                yield (left, bottom, right, top), text
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _place(box: Box, centres: dict[int, tuple[float, float]], end: int) -> int:
    """Where in the page's text an entry belongs: among the words of its line, or else after those above it."""
    left, bottom, right, top = box
    beside = {at: x for at, (x, y) in centres.items() if bottom <= y <= top}
    if before := [at for at, x in beside.items() if x < left]:
        return max(before, key=beside.__getitem__) + 1
    above = {at: y for at, (x, y) in centres.items() if y > top and left <= x <= right}
    if beside and (not above or right - left < 2 * (top - bottom)):
        return min(beside, key=beside.__getitem__)
    lowest = min(above.values(), default=0)
    return max((at + 1 for at, y in above.items() if y < lowest + 5), default=end)


def with_entries(page: Any, text_page: Any) -> str | None:
    """The page's text with each entry beside its label, or None if it has no entries."""
    if not (entries := list(_entries(page))):
        return None
    count, centres = text_page.count_chars(), {}
    for at in range(count):
        if raw.FPDFText_GetUnicode(text_page, at) > ord(" "):
            left, bottom, right, top = text_page.get_charbox(at, loose=True)
            centres[at] = (left + right) / 2, (bottom + top) / 2
    pieces, start = [], 0
    for at, _, _, text in sorted(
        (_place(box, centres, count), -round(box[3] / 5), box[0], text) for box, text in entries
    ):
        pieces += [text_page.get_text_range(start, at - start) if at > start else "", f" {text} "]
        start = at
    return "".join([*pieces, text_page.get_text_range(start, count - start) if count > start else ""])
