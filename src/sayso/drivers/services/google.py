"""Google Sheets and Drive."""

import json
import mimetypes
import secrets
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
    id_in,
    segment,
)
from sayso.drivers.signin.vendors import Google
from sayso.flow.values import File

_NATIVE = "application/vnd.google-apps."
_OFFICE = "application/vnd.openxmlformats-officedocument."
# Google's own documents have no content but what they are exported as.
_EXPORTS = {
    f"{_NATIVE}spreadsheet": (".xlsx", f"{_OFFICE}spreadsheetml.sheet"),
    f"{_NATIVE}document": (".docx", f"{_OFFICE}wordprocessingml.document"),
}
_SHARED_TOO = {"supportsAllDrives": "true"}


def quoted(title: str) -> str:
    return "'" + title.replace("'", "''") + "'"


def _typed(cell: Any) -> dict[str, Any]:
    kind = {str: "stringValue", bool: "boolValue"}.get(type(cell), "numberValue")
    return {} if cell is None else {"userEnteredValue": {kind: cell}}


class GoogleService(WebService):
    # The most that one request may upload.
    upload_bytes = 5_000_000

    async def read(self, book: Book, scratch: Path) -> Grid:
        return await self._values(*await self._sheet(book))

    async def _sheet(self, book: Book) -> tuple[str, dict[str, Any]]:
        """The address of the workbook, and the sheet's properties."""
        url = f"{cast(Google, self.access.site).sheets_url.rstrip('/')}/v4/spreadsheets/{id_in(book.link, 'd')}"
        sheets = (await self.call("GET", url, params={"fields": "sheets.properties(sheetId,title)"}))["sheets"]
        return url, chosen((each["properties"] for each in sheets), "title", book, "sheetId")

    async def _values(self, url: str, sheet: dict[str, Any], rows: str = "") -> Grid:
        exact = {"valueRenderOption": "UNFORMATTED_VALUE", "dateTimeRenderOption": "FORMATTED_STRING"}
        found = await self.call("GET", f"{url}/values/{segment(quoted(sheet['title']) + rows)}", params=exact)
        return list(found.get("values", []))

    async def appender(self, book: Book) -> Appender:
        return await self.editor(book, "!1:1")

    async def editor(self, book: Book, rows: str = "") -> Editor:
        url, sheet = await self._sheet(book)
        grid = await self._values(url, sheet, rows)

        async def add(rows: Grid) -> None:
            # values.append would start at the first column of whatever it takes for the last table.
            typed = [{"values": [*map(_typed, row)]} for row in rows]
            request = {"sheetId": sheet["sheetId"], "rows": typed, "fields": "userEnteredValue"}
            await self.call("POST", f"{url}:batchUpdate", json={"requests": [{"appendCells": request}]})

        async def change(cells: Cells) -> None:
            data = [{"range": f"{quoted(sheet['title'])}!{area}", "values": its} for area, its in blocks(cells)]
            # RAW keeps text that starts with = from becoming a formula.
            await self.call("POST", f"{url}/values:batchUpdate", json={"valueInputOption": "RAW", "data": data})

        return Editor(header_of(grid), add, grid[1:], change)

    async def entries(self, folder: str) -> list[Entry]:
        # The id is percent-encoded, so it holds no quote.
        query = {
            "q": f"'{id_in(folder or 'root', 'folders')}' in parents and trashed = false",
            "fields": "nextPageToken,files(id,name,mimeType,size,modifiedTime)",
            "pageSize": "1000",
            "includeItemsFromAllDrives": "true",
        }
        found = await self.pages("GET", "/drive/v3/files", "files", "nextPageToken", "pageToken", **query | _SHARED_TOO)
        return [
            Entry(
                it["id"],
                it["name"],
                it["mimeType"] == f"{_NATIVE}folder",
                it.get("size") and int(it["size"]),
                it["modifiedTime"],
            )
            for it in found
        ]

    async def download(self, file: str) -> tuple[str, bytes]:
        url = f"/drive/v3/files/{id_in(file, 'd')}"
        about = await self.call("GET", url, params={"fields": "name,mimeType"} | _SHARED_TOO)
        if export := _EXPORTS.get(about["mimeType"]):
            return about["name"] + export[0], (
                await self.send("GET", f"{url}/export", params={"mimeType": export[1]})
            ).content
        return about["name"], (await self.send("GET", url, params={"alt": "media"} | _SHARED_TOO)).content

    async def upload(self, file: File, folder: str, replace: bool, claim: Claim) -> str:
        media_type = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        request = upload_request(file.name, id_in(folder or "root", "folders"), file.path.read_bytes(), media_type)
        await claim()
        return str((await self.call("POST", **request))["id"])


def upload_request(name: str, parent: str, content: bytes, media_type: str) -> dict[str, Any]:
    boundary = secrets.token_hex()
    parts = [("application/json", json.dumps({"name": name, "parents": [parent]}).encode()), (media_type, content)]
    body = b"".join(f"--{boundary}\r\nContent-Type: {type}\r\n\r\n".encode() + part + b"\r\n" for type, part in parts)
    return {
        "url": "/upload/drive/v3/files",
        "params": {"uploadType": "multipart"} | _SHARED_TOO,
        "headers": {"content-type": f"multipart/related; boundary={boundary}"},
        "content": body + f"--{boundary}--".encode(),
    }
