"""Extract From File and Convert to File."""

import asyncio
import base64
import csv
import io
import json
import mimetypes
import re
from typing import Any

from sayso.drivers.charsets import decode
from sayso.nodes.n8n.operation import App, Call, Item, Json, at_path, refusal, with_field, written

EXTRACT = App("extractFromFile", {"": "csv"}, needs="")
CONVERT = App("convertToFile", {"": "csv"}, needs="")
_BEGINNINGS = {
    rb"\x89PNG": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8": "image/gif",
    rb"RIFF....WEBP": "image/webp",
    rb"RIFF....WAVE": "audio/wav",
    rb"ID3|\xff[\xfb\xf3\xf2]": "audio/mpeg",
    rb"%PDF": "application/pdf",
}


def _type_of(raw: bytes) -> str:
    """n8n tells an unnamed file's type by its first bytes."""
    return next((its for start, its in _BEGINNINGS.items() if re.match(start, raw, re.DOTALL)), "text/plain")


def _kept(call: Call, p: Json, found: Json) -> Item:
    keeps, name = p.get("options", {}).get("keepSource"), p.get("binaryPropertyName", "data")
    files = {each: its for each, its in call.binary.items() if each != name or keeps in ("binary", "both")}
    return Item((call.json if keeps in ("json", "both") else {}) | found, files or None)


@EXTRACT.reads(
    ".text .fromJson .binaryToPropery", "binaryPropertyName destinationKey options.encoding options.keepSource"
)
async def content(call: Call, p: Json) -> Item:
    raw = call.file(p.get("binaryPropertyName", "data"))[1]
    if p["operation"] == "binaryToPropery":
        value: Any = base64.b64encode(raw).decode()
    else:
        value = await asyncio.to_thread(decode, raw, p.get("options", {}).get("encoding"))
        value = json.loads(value or "{}") if p["operation"] == "fromJson" else value
    return _kept(call, p, with_field({}, p.get("destinationKey", "data"), value))


def pdf_pages(call: Call, name: str) -> list[str]:
    from sayso.drivers.documents import pages

    path = call.keep(*call.file(name))["file"].path
    return [section.text for section in pages.read_pdf(path, "never")]


@EXTRACT.reads(".pdf", "binaryPropertyName options.joinPages options.keepSource")
async def pdf(call: Call, p: Json) -> Item:
    texts = await asyncio.to_thread(pdf_pages, call, p.get("binaryPropertyName", "data"))
    text = "\n\n".join(texts) if p.get("options", {}).get("joinPages", True) else texts
    return _kept(call, p, {"numpages": len(texts), "numrender": len(texts), "text": text})


@EXTRACT.reads(".csv", "binaryPropertyName options.delimiter options.encoding options.headerRow=True")
async def rows(call: Call, p: Json) -> list[Json]:
    options = p.get("options", {})
    text = decode(call.file(p.get("binaryPropertyName", "data"))[1], options.get("encoding"))
    header, *lines = [*filter(None, csv.reader(io.StringIO(text), delimiter=options.get("delimiter", ",")))] or [[]]
    if uneven := next((at for at, line in enumerate(lines, 2) if len(line) != len(header)), None):
        raise refusal(f"Row {uneven} does not have as many cells as the header.", f"第 {uneven} 行的列数与表头不同。")
    return [{name: cell for name, cell in zip(header, line, strict=True) if cell} for line in lines]


@CONVERT.reads(".toText .toBinary", "sourceProperty binaryPropertyName options.fileName options.mimeType")
async def from_field(call: Call, p: Json) -> Item:
    options = p.get("options", {})
    if (value := at_path(call.json, p["sourceProperty"])) is None:
        raise refusal(f'The item has no "{p["sourceProperty"]}".', f"数据项中没有“{p['sourceProperty']}”。")
    name = options.get("fileName")
    if p["operation"] == "toText":
        media_type = "application/json" if isinstance(value, dict | list) else "text/plain"
        file = call.keep(name or "file.txt", written(value).encode(), media_type)
    else:
        raw = base64.b64decode(value + "==", altchars=b"-_")
        media_type = options.get("mimeType") or mimetypes.guess_type(name or "")[0] or _type_of(raw)
        file = call.keep(name or f"file{mimetypes.guess_extension(media_type) or ''}", raw, media_type)
    return Item({}, {p.get("binaryPropertyName", "data"): file})


@CONVERT.reads(".toJson", "mode=once binaryPropertyName options.fileName", together=True)
async def as_json(call: Call, p: Json) -> Item:
    text = written([item["json"] for item in call.items])
    file = call.keep(p.get("options", {}).get("fileName") or "file.json", text.encode(), "application/json")
    return Item({}, {p.get("binaryPropertyName", "data"): file})
