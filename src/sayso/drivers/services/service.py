"""What every online service does, and the requests that they share."""

import datetime as dt
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

from sayso.drivers import http
from sayso.drivers.signin.access import Access
from sayso.errors import StepError, UnsettledError
from sayso.flow.values import File
from sayso.text import Text, suggest

REQUEST_TIMEOUT_S = 120
Grid = list[list[Any]]
# By row and then by column, both from 0. The header is row 0.
Cells = dict[int, dict[int, Any]]
# Awaited just before the one request that changes something.
Claim = Callable[[], Awaitable[object]]


class Entry(NamedTuple):
    # What a download or a listing takes.
    id: str
    name: str
    is_folder: bool
    size: int | None
    modified: str | None


@dataclass(frozen=True)
class Book:
    """A sheet of an online workbook."""

    link: str
    sheet: str
    zone: dt.tzinfo


@dataclass(frozen=True)
class Appender:
    """A sheet's columns, and the request that adds rows of them."""

    header: list[str]
    add: Callable[[Grid], Awaitable[object]]


@dataclass(frozen=True)
class Editor(Appender):
    """Also the rows under the header, and the requests that change cells of them."""

    rows: Grid
    change: Callable[[Cells], Awaitable[object]]


class Service:
    upload_bytes: ClassVar[int] = http.MAX_REPLY_BYTES
    can_replace: ClassVar[bool] = False

    async def read(self, book: Book, scratch: Path) -> Grid | Path:
        """The header and the rows, or a workbook that was fetched into the folder `scratch`."""
        raise no_sheets()

    async def appender(self, book: Book) -> Appender:
        return await self.editor(book)

    async def editor(self, book: Book) -> Editor:
        raise no_sheets()

    async def entries(self, folder: str) -> list[Entry]:
        raise NotImplementedError

    async def download(self, file: str) -> tuple[str, bytes]:
        """Its name and content."""
        raise NotImplementedError

    async def upload(self, file: File, folder: str, replace: bool, claim: Claim) -> str:
        """Gives its id."""
        raise NotImplementedError


class WebService(Service):
    def __init__(self, access: Access) -> None:
        self.access = access

    async def send(self, method: str, url: str, **content: Any) -> http.Reply:
        try:
            return await self.access.send(
                method, url, timeout_s=REQUEST_TIMEOUT_S, at_most_once=method != "GET", **content
            )
        except http.RefusedError as error:
            # Google and DingTalk say so with a 403.
            if re.search("ratelimitexceeded|qpslimit", error.reply.text, re.IGNORECASE):
                raise too_fast(error.message) from None
            raise

    async def call(self, method: str, url: str, **content: Any) -> Any:
        if not isinstance(body := (await self.send(method, url, **content)).parsed(), dict):
            message = Text(
                "The reply is not one that this service gives. Check the connection's address.",
                "收到的不是该服务的正常响应。请检查连接的网址。",
            )
            raise UnsettledError("BAD_REPLY", message)
        return body

    async def pages(self, method: str, url: str, rows: str, token: str, sent_as: str, **query: Any) -> list[Any]:
        found: list[Any] = []
        following: dict[str, str] = {}
        while True:
            body: dict[str, Any] = {"json": {}} if method == "POST" else {}
            page = await self.call(method, url, params=query | following, **body)
            found += page.get(rows) or []
            if not page.get("has_more", page.get(token)):
                return found
            if following == (following := {sent_as: page[token]}):
                raise StepError(
                    "PAGING_FAILED", Text("The service gave the same page twice.", "服务两次返回了同一页。")
                )


def too_fast(message: Text) -> StepError:
    return StepError("RATE_LIMITED", message, transient=True, halts="batch")


def no_sheets() -> StepError:
    message = Text(
        "This connection has no online sheets. Download the file, and read that.",
        "这个连接没有在线表格。请先下载文件再读取。",
    )
    return StepError("BAD_PROP", message)


def segment(text: str) -> str:
    """One part of a path, whatever it holds."""
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")


def id_in(link: str, *markers: str) -> str:
    """From a link as the browser shows it, or the id itself."""
    if not link.startswith(("http://", "https://")):
        return segment(link.strip())
    if found := re.search(rf"/(?:{'|'.join(markers)})/([\w-]+)", link):
        return found[1]
    shape = " or ".join(f"/{marker}/" for marker in markers)
    raise StepError(
        "BAD_PROP",
        Text(f"Give a link that has {shape} in it, or the id.", f"请填写含有 {shape} 的链接，或直接填写 ID。"),
    )


def chosen(sheets: Iterable[dict[str, Any]], name_key: str, book: Book, id_key: str = "") -> dict[str, Any]:
    """The one that is named, else the one that the link opens, else the first."""
    named, wanted = {sheet[name_key]: sheet for sheet in sheets}, book.sheet
    if not wanted and id_key and (linked := re.search(r"[?#&](?:gid|sheet|table)=(\w+)", book.link)):
        wanted = next((name for name, sheet in named.items() if str(sheet[id_key]) == linked[1]), linked[1])
    if (found := named.get(wanted or next(iter(named), ""))) is None:
        raise StepError(
            "BAD_PROP", Text(f'There is no sheet "{wanted}".', f"没有名为“{wanted}”的工作表。") + suggest(wanted, named)
        )
    return found


def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def blocks(cells: Cells, top: int = 0, left: int = 0) -> list[tuple[str, Grid]]:
    """Areas such as B2:C4 that hold these cells and no others, whose formulas would be lost."""
    found: list[tuple[int, int, Grid]] = []
    ending: dict[tuple[int, int, int], Grid] = {}
    for row, changed in sorted(cells.items()):
        for _, group in groupby(enumerate(sorted(changed)), lambda pair: pair[1] - pair[0]):
            columns = [column for _, column in group]
            if not (grid := ending.pop((row - 1, columns[0], columns[-1]), [])):
                found.append((top + row + 1, left + columns[0] + 1, grid))
            grid.append(["" if changed[column] is None else changed[column] for column in columns])
            ending[row, columns[0], columns[-1]] = grid
    return [
        (f"{column_letters(column)}{row}:{column_letters(column + len(grid[0]) - 1)}{row + len(grid) - 1}", grid)
        for row, column, grid in found
    ]


def header_of(grid: Sequence[Sequence[Any]]) -> list[str]:
    names = ["" if cell is None else str(cell).strip() for cell in (grid[0] if grid else ())]
    while names and not names[-1]:
        names.pop()
    return names
