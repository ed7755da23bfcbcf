"""Web pages, web archives (MHTML) and XML that business systems hand out under the name .xls."""

import codecs
import email
import re
from html.parser import HTMLParser
from pathlib import Path

from sayso.drivers import mime
from sayso.drivers.charsets import decode, read_text
from sayso.drivers.tables.layout import MAX_COLUMNS
from sayso.drivers.tables.totals import Row
from sayso.errors import StepError
from sayso.text import Text

_PAGE = re.compile(r"<(!--|(!doctype|html|head|body|meta|table|div|style|\?xml)\b)", re.IGNORECASE)
_ARCHIVE = re.compile(r"([\w-]+:.*\n|[ \t].*\n)*?(MIME-Version: *1|Content-Type: *multipart/)", re.IGNORECASE)


def _start(path: Path) -> str:
    with path.open("rb") as file:
        return decode(file.read(1000)).lstrip()


def is_markup(path: Path) -> bool:
    return bool(_PAGE.match(start := _start(path)) or _ARCHIVE.match(start))


def markup_rows(path: Path, encoding: str | None) -> list[Row]:
    """The rows of the longest table in it."""
    parser = _Tables()
    if _ARCHIVE.match(_start(path)):
        archive = email.message_from_bytes(path.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip())
        parser.feed("".join(mime.bodies(archive, "text/html")))
    else:
        parser.feed(read_text(path, encoding))
    if not any(parser.tables):
        message = Text(
            f'"{path.name}" is a web page or XML with no table in it. If it was downloaded, it may be a sign-in page.',
            f"“{path.name}”是不含表格的网页或 XML。如果是下载得到的，可能下载到的是登录页面。",
        )
        raise StepError("BAD_FILE", message)
    rows = max(parser.tables, key=len)
    return [[" ".join(row.get(column, "").split()) for column in range(max(row, default=-1) + 1)] for row in rows]


class _Tables(HTMLParser):
    """Reads HTML's tr and td, and the Row and Cell of Excel 2003's XML."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[dict[int, str]]] = []
        self._open: list[list[dict[int, str]]] = []
        self._column = 0
        self._cell: tuple[dict[int, str], int] | None = None
        # By column, the last row that a cell from above reaches into.
        self._covered: dict[int, int] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        numbers = {name: min(int(value), MAX_COLUMNS) for name, value in attrs if value and value.isdecimal()}
        if tag == "table":
            self.tables.append([])
            self._open.append(self.tables[-1])
            self._covered = {}
        elif tag in ("tr", "row") and self._open:
            self._open[-1].append({})
            self._column = 0
        elif tag in ("td", "th", "cell") and self._open and (rows := self._open[-1]):
            column = numbers.get("ss:index", self._column + 1) - 1
            while self._covered.get(column, 0) >= len(rows):
                column += 1
            self._cell = rows[-1], column
            self._column = column + max(1, numbers.get("colspan", 1) + numbers.get("ss:mergeacross", 0))
            if (height := numbers.get("rowspan", 1)) > 1:
                self._covered |= dict.fromkeys(range(column, self._column), len(rows) + height - 1)
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "cell", "data", "tr", "table"):
            self._cell = None
        if tag == "table" and self._open:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        if self._cell:
            row, column = self._cell
            row[column] = row.get(column, "") + data
