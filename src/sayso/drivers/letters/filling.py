"""A Word template with its values in it."""

import hashlib
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from docx.oxml.shape import CT_Inline
from docx.shared import Emu
from lxml import etree

from sayso.drivers.letters.blocks import pieces_of
from sayso.drivers.letters.tags import W, around, bad_template, mark_pictures, mark_tags
from sayso.drivers.letters.values import PICTURE, Filler
from sayso.drivers.office_xml import RELATIONSHIP, XML_SPACE, Element, Package, like, remove
from sayso.drivers.reports.blocks import of_image
from sayso.errors import StepError
from sayso.flow.values import File, TableReader
from sayso.text import Text

_DOCUMENT = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
# Word measures pictures in English metric units, and cells in twentieths of a point.
_EMU_PER_PIXEL, _EMU_PER_TWIP = 9525, 635
_WIDEST = 5_200_000
_CELL_MARGINS = 220
_SPECIAL = re.compile("([\n\t]|\ufdd2\\d+\ufdd3)")


def _opened(template: Path) -> tuple[Package, dict[str, Element]]:
    """With each part that may hold placeholders."""
    try:
        package = Package(template)
        names = [package.main, *package.related(package.main, "header", "footer", "footnotes", "endnotes").values()]
        roots = {name: package.tree(name) for name in names}
        if roots[package.main].tag != W + "document":
            raise KeyError
    except (BadZipFile, KeyError, SyntaxError):
        message = Text(
            f'"{template.name}" cannot be filled. It may be damaged, have a password or be an old .doc file. '
            "Save it again as a Word document (.docx).",
            f"无法填写“{template.name}”：文件可能已损坏、设有密码或是旧版 .doc。请重新另存为 Word 文档（.docx）。",
        )
        raise StepError("BAD_FILE", message) from None
    return package, roots


def typed_text(template: Path) -> str:
    return "".join(text.text or "" for root in _opened(template)[1].values() for text in root.iter(W + "t"))


def fill(template: Path, path: Path, values: Mapping[str, Any], tables: TableReader) -> list[str]:
    """Gives the placeholders whose values were empty."""
    package, roots = _opened(template)
    filler, ids, has_tags = Filler(values, tables), count(1), False
    for name, root in roots.items():
        mark_pictures(root, tags := mark_tags(root))
        if tags:
            has_tags = True
            root = _parsed("".join(filler.xml(pieces_of(root, tags, filler.list_in), values)))
            _Pictures(package, name, filler.pictures).put_into(root)
            _mend_tables(root)
        # Word takes a repeated id for damage.
        for about in root.iter("{*}docPr"):
            about.set("id", str(next(ids)))
        etree.strip_attributes(root, "{*}paraId", "{*}textId")
        package.replace(name, etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))
    if not has_tags:
        raise bad_template(
            Text(
                f'"{template.name}" has no placeholders. Type {{{{ name }}}} where a value should go.',
                f"“{template.name}”中没有占位符。请在需要填写的位置输入 {{{{ 姓名 }}}}。",
            )
        )
    for settings in package.related(package.main, "settings").values():
        etree.strip_elements(package.tree(settings), W + "mailMerge")
    package.drop(package.main, "vbaProject")
    package.declare(package.main, _DOCUMENT)
    path.write_bytes(package.packed())
    return list(dict.fromkeys(filler.empty))


def _parsed(xml: str) -> Element:
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    except SyntaxError:
        raise bad_template(
            Text(
                "A for or an if in the template begins inside a table, a link or a text box and ends outside it. "
                "Put each of its tags on a line of its own, at the same level.",
                "模板中有 for 或 if 在表格、链接或文本框的里面开始，却在外面结束。请把首尾标记放在同一层，各占一行。",
            )
        ) from None


def _mend_tables(root: Element) -> None:
    """Word opens no table without a row, and no cell that does not end with a paragraph."""
    for table in list(root.iter(W + "tbl")):
        if next(table.iter(W + "tr"), None) is None:
            remove(table)
    for holder in root.iter(W + "tc", W + "hdr", W + "ftr", W + "txbxContent"):
        if holder.find(W + "p") is None or holder[-1].tag == W + "tbl":
            holder.append(like(holder, "p"))


class _Pictures:
    def __init__(self, package: Package, part: str, files: list[File]) -> None:
        self.package, self.part, self.files = package, part, files

    def put_into(self, root: Element) -> None:
        for about in list(root.iter("{*}docPr")):
            if about.get("descr", "").startswith("\ufdd2") and (drawing := around(about, "drawing")) is not None:
                self._replace(drawing, about)
        for text in list(root.iter(W + "t")):
            if _SPECIAL.search(text.text or ""):
                for piece in filter(None, _SPECIAL.split(text.text or "")):
                    text.addprevious(self._element(text, piece))
                remove(text)

    def _element(self, text: Element, piece: str) -> Element:
        if piece in ("\n", "\t"):
            return like(text, "br" if piece == "\n" else "tab")
        if not (found := PICTURE.fullmatch(piece)):
            (words := like(text, "t", **{XML_SPACE: "preserve"})).text = piece
            return words
        file = self.files[int(found[1])]
        id, width, height = self._added(file)
        scale = min(_EMU_PER_PIXEL, _room_for(text) / width)
        drawing = like(text, "drawing")
        drawing.append(CT_Inline.new_pic_inline(0, id, "picture", Emu(int(width * scale)), Emu(int(height * scale))))
        return drawing

    def _replace(self, drawing: Element, about: Element) -> None:
        """The new picture fits inside the sample's frame, and keeps its own shape."""
        frame = drawing.find("*/{*}extent")
        if frame is None or not (found := PICTURE.fullmatch(about.get("descr", ""))):
            remove(drawing)
            return
        file = self.files[int(found[1])]
        id, width, height = self._added(file)
        scale = min(int(frame.get("cx", 0)) / width, int(frame.get("cy", 0)) / height)
        for size in (frame, *drawing.iterfind(".//{*}xfrm/{*}ext")):
            size.attrib.update({"cx": str(int(width * scale)), "cy": str(int(height * scale))})
        for picture in drawing.iter("{*}blip"):
            picture.clear()
            picture.set(f"{{{RELATIONSHIP}}}embed", id)
        etree.strip_elements(drawing, "{*}srcRect")
        for described in drawing.iter("{*}docPr", "{*}cNvPr"):
            described.attrib.pop("descr", "")

    def _added(self, file: File) -> tuple[str, int, int]:
        picture, content = of_image(file.path), file.path.read_bytes()
        name = f"word/media/{hashlib.sha256(content).hexdigest()[:16]}.{picture.format}"
        id = self.package.add(self.part, "image", name, content, f"image/{picture.format}")
        return id, picture.width, picture.height


def _room_for(text: Element) -> int:
    cell = around(text, "tc")
    width = None if cell is None else cell.find(f"{W}tcPr/{W}tcW[@{W}type='dxa']")
    twips = "" if width is None else width.get(W + "w", "")
    return (int(twips) - _CELL_MARGINS) * _EMU_PER_TWIP if twips.isdecimal() and int(twips) > _CELL_MARGINS else _WIDEST
