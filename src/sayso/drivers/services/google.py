"""Google Sheets and Drive."""

import json
import secrets
from pathlib import Path
from typing import cast

from sayso.drivers.services.service import (
    Appender,
    Book,
    Claim,
    Entry,
    Grid,
    WebService,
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


class GoogleService(WebService):
    # The most that one request may upload.
    upload_bytes = 5_000_000

    async def _values(self, book: Book, rows: str = "") -> tuple[str, Grid]:
        """The address of the sheet's values, and those in `rows`."""
        url = f"{cast(Google, self.access.site).sheets_url.rstrip('/')}/v4/spreadsheets/{id_in(book.link, 'd')}"
        sheets = (await self.call("GET", url, params={"fields": "sheets.properties.title"}))["sheets"]
        title = chosen((each["properties"] for each in sheets), "title", book.sheet)["title"].replace("'", "''")
        url += "/values/" + segment(f"'{title}'")
        exact = {"valueRenderOption": "UNFORMATTED_VALUE", "dateTimeRenderOption": "FORMATTED_STRING"}
        return url, (await self.call("GET", url + segment(rows), params=exact)).get("values", [])

    async def read(self, book: Book, scratch: Path) -> Grid:
        return (await self._values(book))[1]

    async def appender(self, book: Book) -> Appender:
        url, first = await self._values(book, "!1:1")

        async def add(rows: Grid) -> None:
            # RAW keeps text that starts with = from becoming a formula.
            how = {"valueInputOption": "RAW", "insertDataOption": "INSERT_ROWS"}
            values = [["" if cell is None else cell for cell in row] for row in rows]
            await self.call("POST", f"{url}:append", params=how, json={"values": values})

        return Appender(header_of(first), add)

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
        about, boundary = {"name": file.name, "parents": [id_in(folder or "root", "folders")]}, secrets.token_hex()
        parts = [("application/json", json.dumps(about).encode()), ("application/octet-stream", file.path.read_bytes())]
        body = b"".join(
            f"--{boundary}\r\nContent-Type: {type}\r\n\r\n".encode() + part + b"\r\n" for type, part in parts
        )
        await claim()
        made = await self.call(
            "POST",
            "/upload/drive/v3/files",
            params={"uploadType": "multipart"} | _SHARED_TOO,
            headers={"content-type": f"multipart/related; boundary={boundary}"},
            content=body + f"--{boundary}--".encode(),
        )
        return str(made["id"])
