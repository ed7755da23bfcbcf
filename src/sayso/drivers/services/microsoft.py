"""Excel workbooks and files on OneDrive and SharePoint, by their paths."""

import re
from pathlib import Path
from typing import Any, cast

from sayso.drivers.services.service import (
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
    header_of,
    segment,
)
from sayso.drivers.signin.vendors import Microsoft
from sayso.errors import StepError
from sayso.flow.values import File
from sayso.text import Text


def _as_typed(cell: Any) -> Any:
    """Excel reads a value as if it were typed, so text that would become a formula or a number gets an apostrophe."""
    if isinstance(cell, str) and re.match(r"[=+\-@'\d.]", cell) and not re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
        return f"'{cell}"
    return "" if cell is None else cell


def _values(rows: Grid) -> dict[str, Grid]:
    return {"values": [[*map(_as_typed, row)] for row in rows]}


class MicrosoftService(WebService):
    can_replace = True

    def _item(self, path: str) -> str:
        root = f"/{cast(Microsoft, self.access.site).drive.strip('/')}/root"
        parts = [segment(part) for part in path.split("/") if part]
        return f"{root}:/{'/'.join(parts)}:" if parts else root

    async def read(self, book: Book, scratch: Path) -> Path:
        # The file has its dates as dates, which the workbook API gives as bare numbers.
        (path := scratch / "book.xlsx").write_bytes((await self.download(book.link))[1])
        return path

    async def _table(self, book: Book) -> tuple[str, str]:
        """The addresses of the sheet, and of its one table."""
        workbook = f"{self._item(book.link)}/workbook"
        sheet = chosen((await self.call("GET", f"{workbook}/worksheets"))["value"], "name", book)
        url = f"{workbook}/worksheets/{segment(sheet['id'])}"
        tables = (await self.call("GET", f"{url}/tables"))["value"]
        if len(tables) != 1:
            message = Text(
                f'"{sheet["name"]}" needs one Excel table to write to, and has {len(tables)}. Use Insert → Table.',
                f"“{sheet['name']}”中需要恰好一个 Excel“表”，现有 {len(tables)} 个。请用“插入 → 表格”。",
            )
            raise StepError("BAD_PROP", message)
        return url, f"{workbook}/tables/{segment(tables[0]['id'])}"

    async def appender(self, book: Book) -> Appender:
        return await self._appender((await self._table(book))[1])

    async def editor(self, book: Book) -> Editor:
        sheet, table = await self._table(book)
        appender = await self._appender(table)
        body = await self.call("GET", f"{table}/dataBodyRange", params={"$select": "values,rowIndex,columnIndex"})

        async def change(cells: Cells) -> None:
            for area, grid in blocks(cells, body["rowIndex"] - 1, body["columnIndex"]):
                await self.call("PATCH", f"{sheet}/range(address='{area}')", json=_values(grid))

        return Editor(appender.header, appender.add, body["values"], change)

    async def _appender(self, table: str) -> Appender:
        async def add(rows: Grid) -> None:
            await self.call("POST", f"{table}/rows", json=_values(rows))

        return Appender(header_of((await self.call("GET", f"{table}/headerRowRange"))["values"]), add)

    async def entries(self, folder: str) -> list[Entry]:
        found: list[Any] = []
        url = f"{self._item(folder)}/children"
        while url:
            page = await self.call("GET", url)
            found, url = found + page["value"], page.get("@odata.nextLink")
        return [
            Entry(
                _joined(folder, it["name"]), it["name"], "folder" in it, it.get("size"), it.get("lastModifiedDateTime")
            )
            for it in found
        ]

    async def download(self, file: str) -> tuple[str, bytes]:
        return file.rpartition("/")[2], (await self.send("GET", f"{self._item(file)}/content")).content

    async def upload(self, file: File, folder: str, replace: bool, claim: Claim) -> str:
        path, if_there = (
            _joined(folder, file.name),
            {"@microsoft.graph.conflictBehavior": "replace" if replace else "fail"},
        )
        await claim()
        await self.call("PUT", f"{self._item(path)}/content", params=if_there, content=file.path.read_bytes())
        return path


def _joined(folder: str, name: str) -> str:
    return f"{folder.strip('/')}/{name}".lstrip("/")
