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
    Claim,
    Entry,
    Grid,
    WebService,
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
_UNSETTLED = (1255001, 1255002, 1255040, 1254607, 90235, 1061001)
_CELLS_AT_ONCE = 100_000
_TEXT_FIELD, _DATE_FIELDS = 1, (5, 1001, 1002)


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
        return f"/sheets/v2/spreadsheets/{id}", chosen(sheets, "title", book.sheet)

    async def _rows(self, url: str, sheet: dict[str, Any], first: int, last: int) -> Grid:
        area = f"{sheet['sheet_id']}!A{first}:{column_letters(sheet['grid_properties']['column_count'])}{last}"
        exact = {"valueRenderOption": "UnformattedValue", "dateTimeRenderOption": "FormattedString"}
        found = (await self.call("GET", f"{url}/values/{area}", params=exact))["valueRange"].get("values") or []
        return [[*map(_plain, row)] for row in found]

    async def _base(self, book: Book) -> tuple[str, dict[str, int]]:
        """A Bitable table's address, and the type of each field."""
        url, paging = f"/bitable/v1/apps/{id_in(book.link, 'base')}/tables", ("items", "page_token", "page_token")
        url += "/" + chosen(await self.pages("GET", url, *paging, page_size=100), "name", book.sheet)["table_id"]
        return url, {
            it["field_name"]: it["type"] for it in await self.pages("GET", f"{url}/fields", *paging, page_size=100)
        }

    async def read(self, book: Book, scratch: Path) -> Grid:
        if "/base/" in book.link:
            url, types = await self._base(book)
            records = await self.pages(
                "POST", f"{url}/records/search", "items", "page_token", "page_token", page_size=500
            )
            return [
                [*types],
                *([_from_field(it["fields"].get(n), t, book.zone) for n, t in types.items()] for it in records),
            ]
        url, sheet = await self._sheet(book)
        height, width = (sheet["grid_properties"][f"{each}_count"] for each in ("row", "column"))
        step, grid = _CELLS_AT_ONCE // width, []
        for first in range(1, height + 1, step):
            grid += await self._rows(url, sheet, first, min(first + step - 1, height))
        return grid

    async def appender(self, book: Book) -> Appender:
        if "/base/" in book.link:
            return await self._base_appender(book)
        url, sheet = await self._sheet(book)

        async def add(rows: Grid) -> None:
            values = [[json.dumps(cell) if isinstance(cell, bool) else cell for cell in row] for row in rows]
            area = {"range": f"{sheet['sheet_id']}!A:{column_letters(len(rows[0]))}", "values": values}
            await self.call(
                "POST", f"{url}/values_append", params={"insertDataOption": "INSERT_ROWS"}, json={"valueRange": area}
            )

        return Appender(header_of(await self._rows(url, sheet, 1, 1)), add)

    async def _base_appender(self, book: Book) -> Appender:
        url, types = await self._base(book)

        async def add(rows: Grid) -> None:
            filled = ({name: cell for name, cell in zip(types, row, strict=True) if cell is not None} for row in rows)
            records = [
                {"fields": {name: _to_field(cell, types[name], book.zone) for name, cell in row.items()}}
                for row in filled
            ]
            await self.call("POST", f"{url}/records/batch_create", json={"records": records})

        return Appender([*types], add)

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
    return str(cell) if type == _TEXT_FIELD else cell
