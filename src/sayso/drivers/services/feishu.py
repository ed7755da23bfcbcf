"""Feishu's sheets, Bitable and Drive."""

import datetime as dt
import email.message
import json
from pathlib import Path
from typing import Any

from sayso.drivers import http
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
    column_letters,
    header_of,
    id_in,
    too_fast,
)
from sayso.drivers.signin.vendors import code_in
from sayso.errors import StepError, UnsettledError
from sayso.flow.values import File
from sayso.text import Text

_TOO_FAST = (99991400, 90217, 1254290, 1254291)
# Its own faults and time-outs, after which it may have acted.
_UNSETTLED = (*range(1255001, 1255006), 1255040, 1254607, 90235, 1061001)
_CELLS_AT_ONCE = 100_000
_TEXT_FIELDS, _DATE_FIELDS = (1, 3, 13), (5, 1001, 1002)


def _plain(cell: Any) -> Any:
    """Text with a link or a mention in it comes in pieces, and a formula's result in a wrapper."""
    if isinstance(cell, dict) and cell.keys() == {"type", "value"}:
        return _plain(cell["value"][0] if len(cell["value"]) == 1 else cell["value"])
    pieces = cell if isinstance(cell, list) else [cell]
    return (
        "".join(each["text"] for each in pieces) if all(isinstance(e, dict) and "text" in e for e in pieces) else cell
    )


class FeishuService(WebService):
    upload_bytes = 20 * 2**20

    async def call(self, method: str, url: str, **content: Any) -> Any:
        try:
            body = await super().call(method, url, **content)
        except http.RefusedError as error:
            if code_in(error.reply) is None:
                raise
            body = error.reply.parsed()
        if (code := body.get("code")) == 0:
            return body.get("data") or {}
        message = Text(f"Feishu answered {code}: {body.get('msg')}.", f"飞书返回 {code}：{body.get('msg')}。")
        if code in _TOO_FAST:
            raise too_fast(message)
        is_unsettled = code is None or code in _UNSETTLED
        raise (UnsettledError if is_unsettled else StepError)("SERVICE_REFUSED", message, transient=is_unsettled)

    async def _sheet(self, book: Book) -> tuple[str, dict[str, Any]]:
        id = id_in(book.link, "sheets", "base")
        sheets = (await self.call("GET", f"/sheets/v3/spreadsheets/{id}/sheets/query"))["sheets"]
        return f"/sheets/v2/spreadsheets/{id}", chosen(sheets, "title", book, "sheet_id")

    async def _rows(self, url: str, sheet: dict[str, Any], first: int, last: int) -> Grid:
        area = f"{sheet['sheet_id']}!A{first}:{column_letters(sheet['grid_properties']['column_count'])}{last}"
        exact = {"valueRenderOption": "UnformattedValue", "dateTimeRenderOption": "FormattedString"}
        found = (await self.call("GET", f"{url}/values/{area}", params=exact))["valueRange"].get("values") or []
        return [[*map(_plain, row)] for row in found]

    async def _base(self, book: Book) -> tuple[str, dict[str, int]]:
        """A Bitable table's address, and the type of each field."""
        url, paging = f"/bitable/v1/apps/{id_in(book.link, 'base')}/tables", ("items", "page_token", "page_token")
        url += "/" + chosen(await self.pages("GET", url, *paging, page_size=100), "name", book, "table_id")["table_id"]
        return url, {
            it["field_name"]: it["type"] for it in await self.pages("GET", f"{url}/fields", *paging, page_size=100)
        }

    async def read(self, book: Book, scratch: Path) -> Grid:
        if "/base/" not in book.link:
            return await self._grid(*await self._sheet(book))
        base = await self.editor(book)
        return [[*base.header], *base.rows]

    async def _grid(self, url: str, sheet: dict[str, Any]) -> Grid:
        height, width = (sheet["grid_properties"][f"{each}_count"] for each in ("row", "column"))
        step, grid = _CELLS_AT_ONCE // width, []
        for first in range(1, height + 1, step):
            last = min(first + step - 1, height)
            # Filled up, so that a row keeps its number.
            grid += [*await self._rows(url, sheet, first, last), *[[]] * step][: last - first + 1]
        while grid and all(cell in (None, "") for cell in grid[-1]):
            grid.pop()
        return grid

    async def appender(self, book: Book) -> Appender:
        return await self._base_editor(book, reads=False) if "/base/" in book.link else await self.editor(book)

    async def editor(self, book: Book) -> Editor:
        if "/base/" in book.link:
            return await self._base_editor(book, reads=True)
        url, sheet = await self._sheet(book)
        grid = await self._grid(url, sheet)

        def ranged(area: str, rows: Grid) -> dict[str, Any]:
            values = [[json.dumps(cell) if isinstance(cell, bool) else cell for cell in row] for row in rows]
            return {"range": f"{sheet['sheet_id']}!{area}", "values": values}

        async def add(rows: Grid) -> None:
            # It writes at the first blank cell of the range's first column, so the range starts under the last row.
            first = min(len(grid) + 1, sheet["grid_properties"]["row_count"])
            sent = {"valueRange": ranged(f"A{first}:{column_letters(len(rows[0]))}{first + len(rows) - 1}", rows)}
            await self.call("POST", f"{url}/values_append", params={"insertDataOption": "INSERT_ROWS"}, json=sent)

        async def change(cells: Cells) -> None:
            sent = {"valueRanges": [ranged(*block) for block in blocks(cells)]}
            await self.call("POST", f"{url}/values_batch_update", json=sent)

        return Editor(header_of(grid), add, grid[1:], change)

    async def _base_editor(self, book: Book, reads: bool) -> Editor:
        url, types = await self._base(book)
        header, paging = [*types], ("items", "page_token", "page_token")
        records = await self.pages("POST", f"{url}/records/search", *paging, page_size=500) if reads else []

        def fields(cells: dict[int, Any]) -> dict[str, Any]:
            return {header[at]: _to_field(cell, types[header[at]], book.zone) for at, cell in cells.items()}

        async def add(rows: Grid) -> None:
            sent = [{"fields": fields({at: cell for at, cell in enumerate(row) if cell is not None})} for row in rows]
            await self.call("POST", f"{url}/records/batch_create", json={"records": sent})

        async def change(cells: Cells) -> None:
            sent = [{"record_id": records[row - 1]["record_id"], "fields": fields(its)} for row, its in cells.items()]
            await self.call("POST", f"{url}/records/batch_update", json={"records": sent})

        rows = [[_from_field(it["fields"].get(name), its, book.zone) for name, its in types.items()] for it in records]
        return Editor(header, add, rows, change)

    async def entries(self, folder: str) -> list[Entry]:
        query = {"folder_token": id_in(folder, "folder"), "page_size": 200}
        return [
            Entry(
                it["token"], it["name"], it["type"] == "folder", None, _moment(int(it["modified_time"]), dt.UTC) + "Z"
            )
            for it in await self.pages("GET", "/drive/v1/files", "files", "next_page_token", "page_token", **query)
        ]

    async def download(self, file: str) -> tuple[str, bytes]:
        reply, named = (
            await self.send("GET", f"/drive/v1/files/{id_in(file, 'file')}/download"),
            email.message.Message(),
        )
        named["content-disposition"] = reply.headers.get("content-disposition", "")
        if not (name := named.get_filename()):
            raise StepError(
                "SERVICE_REFUSED",
                Text(f"Feishu gave no file ({code_in(reply)}).", f"飞书没有返回文件（{code_in(reply)}）。"),
            )
        return name, reply.content

    async def upload(self, file: File, folder: str, replace: bool, claim: Claim) -> str:
        about = {
            "file_name": file.name,
            "parent_type": "explorer",
            "parent_node": id_in(folder, "folder"),
            "size": str(file.size),
        }
        await claim()
        made = await self.call(
            "POST", "/drive/v1/files/upload_all", data=about, files={"file": (file.name, file.path.read_bytes())}
        )
        return str(made["file_token"])


def _moment(seconds: float, zone: dt.tzinfo) -> str:
    return f"{dt.datetime.fromtimestamp(seconds, zone):%Y-%m-%dT%H:%M:%S}"


def _from_field(cell: Any, type: int, zone: dt.tzinfo) -> Any:
    return _moment(cell / 1000, zone) if type in _DATE_FIELDS and isinstance(cell, int | float) else _plain(cell)


def _to_field(cell: Any, type: int, zone: dt.tzinfo) -> Any:
    if type in _DATE_FIELDS and isinstance(cell, str):
        try:
            moment = dt.datetime.fromisoformat(cell)
        except ValueError:
            raise StepError("BAD_PROP", Text(f'"{cell}" is not a date.', f"“{cell}”不是日期。")) from None
        return int(moment.replace(tzinfo=moment.tzinfo or zone).timestamp() * 1000)
    return str(cell) if type in _TEXT_FIELDS and cell is not None else cell
