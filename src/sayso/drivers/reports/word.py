"""A report as a Word document."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt

from sayso.drivers.office_xml import legal
from sayso.drivers.reports.blocks import Block, Grid, Heading, Paragraph

_PAGE_CM = (21, 29.7)
_MARGIN_CM = 2.2
_PIXELS_PER_CM = 38


def write_docx(title: str, blocks: Sequence[Block], path: Path) -> None:
    document: Any = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = legal(title)[:255], "", ""
    about.created = about.modified = dt.datetime.now(dt.UTC)
    page = document.sections[0]
    page.page_width, page.page_height = map(Cm, _PAGE_CM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN_CM)
    for name in ("Normal", "Title", "Heading 1", "Heading 2", "Heading 3", "Heading 4"):
        # The default for Chinese characters is a Japanese font that lacks many of them.
        fonts = document.styles[name].element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.pop(qn("w:eastAsiaTheme"), None)
        fonts.set(qn("w:eastAsia"), "Microsoft YaHei")
    document.styles["Normal"].font.name = "Calibri"
    document.add_heading(legal(title), 0)
    for block in blocks:
        if isinstance(block, Heading):
            document.add_heading(legal(block.text), block.level)
        elif isinstance(block, Paragraph):
            _add_paragraph(document, block)
        elif isinstance(block, Grid):
            _add_table(document, block)
        else:
            room_x, room_y = (side - 2 * _MARGIN_CM for side in _PAGE_CM)
            width = min(block.width / _PIXELS_PER_CM, room_x, (room_y - 2) * block.width / block.height)
            document.add_picture(str(block.path), width=Cm(width))
    document.save(str(path))


def _add_paragraph(document: Any, block: Paragraph) -> None:
    paragraph = document.add_paragraph(block.marker and f"{block.marker}\t")
    if block.depth:
        layout = paragraph.paragraph_format
        layout.left_indent, layout.space_after = Cm(0.75 * block.depth), Pt(3)
        layout.first_line_indent = Cm(-0.75 if block.marker else 0)
    for text, is_bold in block.runs:
        paragraph.add_run(legal(text)).bold = is_bold or None


def _add_table(document: Any, grid: Grid) -> None:
    table = document.add_table(0, len(grid.header), style="Light List Accent 1")
    for texts in [grid.header, *grid.rows]:
        for cell, text, is_numeric in zip(table.add_row().cells, texts, grid.is_numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(legal(text)).bold = texts is grid.header
            if is_numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    # The header is repeated on each page.
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    document.add_paragraph()
