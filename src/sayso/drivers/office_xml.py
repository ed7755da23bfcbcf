"""The zip of XML parts that a Word or Excel file is."""

import io
import posixpath
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from sayso.errors import StepError
from sayso.text import Text

Element = etree._Element

RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
MAX_UNPACKED_BYTES = 2 << 30
_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"
_TYPES = "[Content_Types].xml"


def legal(text: str) -> str:
    """XML cannot hold most control characters."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text)


def name_of(element: Element) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]


def like(element: Element, name: str, /, **attributes: str) -> Element:
    """A new element in the same namespace as this one."""
    return element.makeelement(etree.QName(etree.QName(element).namespace, name).text, attributes)


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


class Package:
    """Raises BadZipFile, KeyError or SyntaxError for a file that is damaged, or is of another kind."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self._archive = ZipFile(io.BytesIO(content or path.read_bytes()))
        self.unpacked_bytes = sum(entry.file_size for entry in self._archive.infolist())
        if self.unpacked_bytes > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES >> 30
            message = Text(
                f'"{path.name}" unpacks to over {limit} GB. Split it.', f"“{path.name}”解压后超过 {limit} GB，请拆分。"
            )
            raise StepError("TOO_LARGE", message)
        self.names = self._archive.namelist()
        self._trees: dict[str, Element] = {}
        self._added: dict[str, bytes] = {}

    def content(self, name: str) -> bytes:
        if name in self._trees:
            return etree.tostring(self._trees[name], xml_declaration=True, encoding="UTF-8", standalone=True)
        return self._added[name] if name in self._added else self._archive.read(name)

    def tree(self, name: str) -> Element:
        """Changes to it are saved."""
        if name not in self._trees:
            self._trees[name] = etree.fromstring(self.content(name), etree.XMLParser(resolve_entities=False))
        return self._trees[name]

    def replace(self, name: str, content: bytes) -> None:
        self._trees.pop(name, None)
        self._added[name] = content

    @staticmethod
    def _links_of(name: str) -> str:
        folder, file = posixpath.split(name)
        return posixpath.join(folder, "_rels", f"{file}.rels")

    def related(self, name: str, *kinds: str) -> dict[str, str]:
        """The parts of these kinds that a part refers to, by id. The package itself has the name ""."""
        if self._links_of(name) not in self.names:
            return {}
        return {
            link.get("Id", ""): self._target(name, link)
            for link in self.tree(self._links_of(name))
            if link.get("Type", "").rpartition("/")[2] in kinds and self._target(name, link) in self.names
        }

    @staticmethod
    def _target(name: str, link: Element) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), link.get("Target", ""))).lstrip("/")

    @property
    def main(self) -> str:
        return next(iter(self.related("", "officeDocument").values()), "")

    def declare(self, name: str, content_type: str) -> None:
        types = self.tree(_TYPES)
        for entry in [entry for entry in types if entry.get("PartName") == f"/{name}"]:
            types.remove(entry)
        types.append(like(types, "Override", PartName=f"/{name}", ContentType=content_type))

    def add(self, owner: str, kind: str, name: str, content: bytes, content_type: str) -> str:
        """Add a part that `owner` refers to, and give the id that it does so by."""
        if (links_name := self._links_of(owner)) not in self.names:
            self.names.append(links_name)
            self._added[links_name] = f'<Relationships xmlns="{_RELATIONSHIPS}"/>'.encode()
        if name not in self.names:
            self.names.append(name)
            self._added[name] = content
            self.declare(name, content_type)
        links = self.tree(links_name)
        id = f"sayso{len(links)}-{posixpath.basename(name)}"
        target = posixpath.relpath(name, posixpath.dirname(owner))
        links.append(like(links, "Relationship", Id=id, Type=f"{RELATIONSHIP}/{kind}", Target=target))
        return id

    def drop(self, owner: str, kind: str) -> bool:
        """Remove the parts of this kind that `owner` refers to, and say whether there were any."""
        parts = self.related(owner, kind)
        for id, name in parts.items():
            self.names = [each for each in self.names if each not in (name, self._links_of(name))]
            for entry in [*self.tree(self._links_of(owner)), *self.tree(_TYPES)]:
                if entry.get("Id") == id or entry.get("PartName") == f"/{name}":
                    remove(entry)
        return bool(parts)

    def packed(self) -> bytes:
        with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name in self.names:
                archive.writestr(name, self.content(name))
        return packed.getvalue()
