"""Online sheets, drives and SFTP."""

import asyncio
import json
from typing import TYPE_CHECKING, Any, TypedDict
from zoneinfo import ZoneInfo

from sayso.flow.document import Retry
from sayso.flow.props import Place
from sayso.flow.shapes import table_shape
from sayso.flow.values import all_rows
from sayso.nodes import Effect, File, InPath, Props, Step, StepError, Table, Text, node, prop
from sayso.text import suggest

if TYPE_CHECKING:
    from sayso.drivers.services.service import Book, Service

# What every one of the services takes in one request, so that rows are added all or none.
MAX_ROWS_ADDED = 1000
_ENTRY = ("id", "name", "is_folder", "size", "modified")
_TRAITS: dict[str, Any] = {
    "family": "web",
    "timeout_s": 900,
    "retry_if_rate_limited": Retry(count=5, delay_s=2),
    "caveat": Text(
        "Not tried on the live Microsoft 365, Google, Feishu or DingTalk.",
        "尚未在真实的 Microsoft 365、Google、飞书和钉钉上试过。",
    ),
}
_OF_SHEETS = "google sheets excel online onedrive feishu lark bitable dingtalk 飞书 多维表格 钉钉 在线表格"
_OF_DRIVES = "sftp onedrive sharepoint google drive feishu dingtalk 云盘 网盘 钉盘 飞书"
_WHERE = Text(
    "A path for Microsoft 365 and SFTP; otherwise its link or id", "Microsoft 365 和 SFTP 填路径，其他填链接或 ID"
)


class OnlineProps(Props):
    connection: str = prop("Connection", "连接", names="connection", min_length=1)


class SheetProps(OnlineProps):
    book: str = prop("Workbook", "表格文件", help=_WHERE, min_length=1)
    sheet: str = prop("Sheet", "工作表", "", help=Text("The first unless named", "默认为第一个"))


async def _service(props: OnlineProps, step: Step) -> "Service":
    from sayso.drivers.services.opening import open_service

    return await open_service(step.store, props.connection, step.hide)


def _book(props: SheetProps, step: Step) -> "Book":
    from sayso.drivers.services.service import Book

    return Book(props.book, props.sheet, ZoneInfo(step.lookup("run")["timezone"]))


def _stored(step: Step, grid: list[list[Any]]) -> Table:
    """The first row that has anything in it is the header."""
    from sayso.drivers.tables import stored
    from sayso.drivers.tables.session import Session

    rows = [[None if cell == "" else cell for cell in row] for row in grid]
    header, *rows = [row for row in rows if any(cell is not None for cell in row)] or [[]]
    width = max((at + 1 for row in [header, *rows] for at, cell in enumerate(row) if cell is not None), default=0)
    header, *rows = ([*row, *[None] * width][:width] for row in [header, *rows])
    names = [f"column_{at}" if name is None else str(name).strip() for at, name in enumerate(header, 1)]
    with Session(step.files.scratch(".parquet")) as session:
        return stored.from_records(session, names, rows)


@node(
    "online_sheet_read",
    label=Text("Read an online sheet", "读取在线表格"),
    summary=Text(
        "Read a sheet in Microsoft 365, Google, Feishu or DingTalk.",
        "读取 Microsoft 365、Google、飞书或钉钉的在线表格。",
    ),
    keywords=_OF_SHEETS,
    example={"connection": "office", "book": "Sales/orders.xlsx"},
    **_TRAITS,
)
async def online_sheet_read(props: SheetProps, step: Step) -> Table:
    (scratch := step.files.scratch("")).mkdir()
    found = await (await _service(props, step)).read(_book(props, step), scratch)
    if isinstance(found, list):
        return await asyncio.to_thread(_stored, step, found)
    table: Table = await step.call(
        "read", "excel_read", {"path": File.at(found)} | ({"sheet": props.sheet} if props.sheet else {})
    )
    return table


class AppendProps(SheetProps):
    table: Table = prop("Rows", "要添加的表格")


class Added(TypedDict):
    count: int


@node(
    "online_sheet_append",
    label=Text("Add rows to an online sheet", "写入在线表格"),
    summary=Text(
        "Add rows under a sheet's own headings, in Microsoft 365, Google, Feishu or DingTalk.",
        "按表头把各行添加到 Microsoft 365、Google、飞书或钉钉的在线表格末尾。",
    ),
    keywords=f"{_OF_SHEETS} append log 追加 登记",
    effect=Effect.IRREVERSIBLE,
    claims_late=True,
    example={"connection": "office", "book": "Sales/orders.xlsx", "table": "{{ orders }}"},
    **_TRAITS,
)
async def online_sheet_append(props: AppendProps, step: Step) -> Added:
    table = props.table
    if table.count > MAX_ROWS_ADDED:
        batches = f"{{{{ TABLE.rows | batch({MAX_ROWS_ADDED}) }}}}"
        message = Text(
            f"One step adds up to {MAX_ROWS_ADDED:,} rows. Use For each over {batches}.",
            f"一个步骤最多添加 {MAX_ROWS_ADDED:,} 行。请用“逐项处理”遍历 {batches}。",
        )
        raise StepError("TOO_LARGE", message)
    if not table.count:
        return {"count": 0}
    sheet = await (await _service(props, step)).appender(_book(props, step))
    header = sheet.header or list(table.columns)
    if absent := [column for column in table.columns if header.count(column) != 1]:
        cause = Text(
            f'The first row of the sheet needs one heading "{absent[0]}".',
            f"工作表的第一行中需要恰好有一个“{absent[0]}”。",
        )
        raise StepError("BAD_REFERENCE", cause + suggest(absent[0], header))
    rows = [
        [
            json.dumps(cell, ensure_ascii=False) if isinstance(cell, dict | list) else cell
            for cell in map(row.get, header)
        ]
        for row in await asyncio.to_thread(all_rows, table, step.tables)
    ]
    await step.claim()
    await sheet.add(rows if sheet.header else [[*header], *rows])
    return {"count": table.count}


class FolderProps(OnlineProps):
    folder: Place = prop("Folder", "文件夹", "", help=_WHERE)


@node(
    "drive_list",
    label=Text("List files on a drive", "列出云盘文件"),
    summary=Text("List a folder on an online drive or an SFTP server.", "列出云盘或 SFTP 服务器上某个文件夹的内容。"),
    keywords=_OF_DRIVES,
    shape=lambda site: table_shape(_ENTRY),
    example={"connection": "bank", "folder": "statements"},
    **_TRAITS,
)
async def drive_list(props: FolderProps, step: Step) -> Table:
    entries = await (await _service(props, step)).entries(props.folder)
    return await asyncio.to_thread(_stored, step, [[*_ENTRY], *map(list, entries)])


class DownloadProps(OnlineProps):
    file: Place = prop("File", "文件", help=_WHERE, min_length=1)


@node(
    "drive_download",
    label=Text("Download from a drive", "从云盘下载"),
    summary=Text("Fetch a file from an online drive or an SFTP server.", "从云盘或 SFTP 服务器下载文件。"),
    keywords=f"{_OF_DRIVES} 下载",
    example={"connection": "bank", "file": "statements/march.csv"},
    **_TRAITS,
)
async def drive_download(props: DownloadProps, step: Step) -> File:
    from sayso.drivers.received import keep_received

    name, content = await (await _service(props, step)).download(props.file)
    return await asyncio.to_thread(keep_received, step.files, name, content)


class UploadProps(FolderProps):
    file: InPath = prop("File", "文件")
    replace: bool = prop(
        "Replace a file of that name",
        "覆盖同名文件",
        False,
        help=Text("For Microsoft 365 and SFTP", "仅限 Microsoft 365 和 SFTP"),
    )


class Uploaded(TypedDict):
    id: str


@node(
    "drive_upload",
    label=Text("Upload to a drive", "上传到云盘"),
    summary=Text("Put a file on an online drive or an SFTP server.", "把文件上传到云盘或 SFTP 服务器。"),
    keywords=f"{_OF_DRIVES} 上传",
    effect=Effect.IRREVERSIBLE,
    claims_late=True,
    example={"connection": "bank", "folder": "payments", "file": "{{ report }}"},
    **_TRAITS,
)
async def drive_upload(props: UploadProps, step: Step) -> Uploaded:
    file, service = File.at(step.files.readable(props.file)), await _service(props, step)
    if file.size > service.upload_bytes:
        limit = service.upload_bytes // 1_000_000
        raise StepError(
            "TOO_LARGE", Text(f"This service takes files of up to {limit} MB.", f"该服务最多上传 {limit} MB 的文件。")
        )
    if props.replace and not service.can_replace:
        raise StepError(
            "BAD_PROP",
            Text('Only Microsoft 365 and SFTP take "replace".', "只有 Microsoft 365 和 SFTP 支持“replace”。"),
        )
    return {"id": await service.upload(file, props.folder, props.replace, step.claim)}
