"""DingTalk's sheets and files."""

from pathlib import Path
from typing import Any, cast

from sayso.drivers import http
from sayso.drivers.services.service import (
    REQUEST_TIMEOUT_S,
    Appender,
    Book,
    Cells,
    Claim,
    Editor,
    Entry,
    Grid,
    WebService,
    blocks,
    chosen,
    column_letters,
    header_of,
    id_in,
    segment,
)
from sayso.drivers.signin.vendors import DingTalk
from sayso.errors import StepError
from sayso.flow.values import File
from sayso.text import Text

_CELLS_AT_ONCE = 30_000


def _as_typed(cell: Any) -> str:
    if isinstance(cell, str) and cell.startswith("="):
        message = Text(
            f'DingTalk would take "{cell[:40]}" for a formula, so it was not written.',
            f"钉钉会把“{cell[:40]}”当作公式，因此没有写入。",
        )
        raise StepError("BAD_PROP", message)
    return "" if cell is None else str(cell)


def _values(rows: Grid) -> dict[str, Grid]:
    return {"values": [[*map(_as_typed, row)] for row in rows]}


class DingTalkService(WebService):
    async def call(self, method: str, url: str, **content: Any) -> Any:
        name = "unionId" if "/storage/" in url else "operatorId"
        params = content.pop("params", {}) | {name: cast(DingTalk, self.access.site).operator}
        return await super().call(method, url, params=params, **content)

    async def _sheet(self, book: Book) -> tuple[str, int, int]:
        """Its address, and how many rows and columns are in use."""
        url = f"/v1.0/doc/workbooks/{id_in(book.link, 'nodes')}/sheets"
        url += "/" + segment(chosen((await self.call("GET", url))["value"], "name", book)["id"])
        about = await self.call("GET", url)
        return url, about["lastNonEmptyRow"] + 1, about["lastNonEmptyColumn"] + 1

    async def _rows(self, url: str, height: int, width: int) -> Grid:
        step, grid = _CELLS_AT_ONCE // max(width, 1), []
        for first in range(1, height + 1, step):
            area = f"A{first}:{column_letters(width)}{min(first + step - 1, height)}"
            grid += (await self.call("GET", f"{url}/ranges/{area}", params={"select": "values"}))["values"]
        return grid

    async def read(self, book: Book, scratch: Path) -> Grid:
        return await self._rows(*await self._sheet(book))

    async def appender(self, book: Book) -> Appender:
        return await self.editor(book, rows=1)

    async def editor(self, book: Book, rows: int | None = None) -> Editor:
        url, height, width = await self._sheet(book)
        grid = await self._rows(url, min(height, rows or height), width)

        async def add(rows: Grid) -> None:
            await self.call("POST", f"{url}/appendRows", json=_values(rows))

        async def change(cells: Cells) -> None:
            for area, sent in [(area, _values(its)) for area, its in blocks(cells)]:
                await self.call("PUT", f"{url}/ranges/{area}", json=sent)

        return Editor(header_of(grid), add, grid[1:], change)

    async def _place(self, link: str) -> tuple[str, str]:
        """The address of its space's entries, and its id there."""
        found = await self.call("GET", f"/v2.0/doc/dentries/{id_in(link, 'nodes', 'folders')}/queryDentryId")
        return f"/v1.0/storage/spaces/{segment(found['spaceId'])}/dentries", segment(found["dentryId"])

    async def entries(self, folder: str) -> list[Entry]:
        url, id = await self._place(folder)
        found = await self.pages("GET", url, "dentries", "nextToken", "nextToken", parentId=id, maxResults=50)
        return [
            Entry(it["uuid"], it["name"], it["type"] == "FOLDER", it.get("size"), it.get("modifiedTime"))
            for it in found
        ]

    async def download(self, file: str) -> tuple[str, bytes]:
        url = "/".join(await self._place(file))
        name = (await self.call("POST", f"{url}/query", json={}))["dentry"]["name"]
        return name, (await _stored("GET", await self.call("POST", f"{url}/downloadInfos/query", json={}))).content

    async def upload(self, file: File, folder: str, replace: bool, claim: Claim) -> str:
        url = f"/v2.0/storage/spaces/files/{id_in(folder, 'nodes', 'folders')}"
        slot = await self.call("POST", f"{url}/uploadInfos/query", json={"protocol": "HEADER_SIGNATURE"})
        await _stored("PUT", slot, content=file.path.read_bytes())
        await claim()
        about = {"uploadKey": slot["uploadKey"], "name": file.name, "option": {"conflictStrategy": "AUTO_RENAME"}}
        return str((await self.call("POST", f"{url}/commit", json=about))["dentry"]["uuid"])


async def _stored(method: str, slot: dict[str, Any], **content: Any) -> http.Reply:
    """The content is on another host, which takes a signature of its own and must not get the token."""
    signed = slot["headerSignatureInfo"]
    return await http.send(
        method, signed["resourceUrls"][0], timeout_s=REQUEST_TIMEOUT_S, headers=signed["headers"], **content
    )
