"""Online sheets, drives and SFTP."""

import asyncio
import json
from typing import TYPE_CHECKING, Any, Literal, TypedDict
from zoneinfo import ZoneInfo

from sayso.flow.document import Retry
from sayso.flow.props import Place
from sayso.flow.shapes import table_shape
from sayso.flow.values import all_rows
from sayso.nodes import Column, Effect, File, InPath, Props, Step, StepError, Table, Text, node, prop
from sayso.text import suggest

if TYPE_CHECKING:
    from sayso.drivers.services.service import Appender, Book, Service

# What every one of the services takes in one request, so that rows are added all or none.
MAX_ROWS_WRITTEN = 1000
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
    if rows := await _rows(props.table, step):
        sheet = await (await _service(props, step)).appender(_book(props, step))
        header = _header(sheet, props.table)
        await step.claim()
        await _add(sheet, header, rows)
    return {"count": len(rows)}


async def _rows(table: Table, step: Step) -> list[dict[str, Any]]:
    if table.count > MAX_ROWS_WRITTEN:
        batches = f"{{{{ TABLE.rows | batch({MAX_ROWS_WRITTEN}) }}}}"
        message = Text(
            f"One step writes up to {MAX_ROWS_WRITTEN:,} rows. Use For each over {batches}.",
            f"一个步骤最多写入 {MAX_ROWS_WRITTEN:,} 行。请用“逐项处理”遍历 {batches}。",
        )
        raise StepError("TOO_LARGE", message)
    return [
        {
            name: json.dumps(its, ensure_ascii=False) if isinstance(its, dict | list) else its
            for name, its in row.items()
        }
        for row in await asyncio.to_thread(all_rows, table, step.tables)
    ]


def _header(sheet: "Appender", table: Table) -> list[str]:
    header = sheet.header or list(table.columns)
    if absent := [column for column in table.columns if header.count(column) != 1]:
        cause = Text(
            f'The first row of the sheet needs one heading "{absent[0]}".',
            f"工作表的第一行中需要恰好有一个“{absent[0]}”。",
        )
        raise StepError("BAD_REFERENCE", cause + suggest(absent[0], header))
    return header


async def _add(sheet: "Appender", header: list[str], rows: list[dict[str, Any]]) -> None:
    grid = [[*map(row.get, header)] for row in rows]
    await sheet.add(grid if sheet.header else [[*header], *grid])


class UpdateProps(SheetProps):
    table: Table = prop("Rows", "要写入的表格")
    key: list[Column] = prop(
        "Key columns", "关键列", min_length=1, help=Text("The columns that tell rows apart", "用来区分各行的列")
    )
    if_missing: Literal["fail", "add", "skip"] = prop(
        "If the sheet has no such row",
        "工作表中没有这一行时",
        "fail",
        choices={
            "fail": Text("Stop, and change nothing", "停止，不做任何修改"),
            "add": Text("Add it", "添加这一行"),
            "skip": Text("Leave it out", "跳过这一行"),
        },
    )


class Updated(TypedDict):
    changed: int
    unchanged: int
    added: int
    skipped: int


@node(
    "online_sheet_update",
    label=Text("Change rows of an online sheet", "修改在线表格"),
    summary=Text(
        "Change the rows that have the same key, in Microsoft 365, Google, Feishu or DingTalk.",
        "按关键列修改 Microsoft 365、Google、飞书或钉钉在线表格中已有的行。",
    ),
    keywords=f"{_OF_SHEETS} update upsert mark status 更新 回写 标记",
    effect=Effect.IRREVERSIBLE,
    claims_late=True,
    example={"connection": "office", "book": "Sales/orders.xlsx", "table": "{{ orders }}", "key": ["InvoiceNo"]},
    **_TRAITS,
)
async def online_sheet_update(props: UpdateProps, step: Step) -> Updated:
    from sayso.drivers.services.matching import match

    if not (rows := await _rows(props.table, step)):
        return {"changed": 0, "unchanged": 0, "added": 0, "skipped": 0}
    _check_key(props)
    sheet = await (await _service(props, step)).editor(_book(props, step))
    header = _header(sheet, props.table)
    found = await asyncio.to_thread(match, header, sheet.rows, rows, props.key)
    if found.missing and props.if_missing == "fail":
        shown = ", ".join(str(found.missing[0][column]) for column in props.key)
        message = Text(
            f'The sheet has no row "{shown}", so nothing was changed. To add or skip such rows, set "if_missing".',
            f"工作表中没有“{shown}”这一行，因此没有做任何修改。如需添加或跳过这类行，请设置“if_missing”。",
        )
        raise StepError("NOT_FOUND", message)
    new = found.missing if props.if_missing == "add" else []
    if found.cells or new:
        await step.claim()
    try:
        if found.cells:
            await sheet.change(found.cells)
        if new:
            await _add(sheet, header, new)
    except StepError as error:
        error.message += Text(
            "Some rows may have been changed. Running the step again writes only the rest.",
            "部分行可能已被修改。再次运行该步骤只会写入其余部分。",
        )
        raise
    skipped = len(found.missing) - len(new)
    return {"changed": len(found.cells), "unchanged": found.unchanged, "added": len(new), "skipped": skipped}


def _check_key(props: UpdateProps) -> None:
    types = dict(zip(props.table.columns, props.table.types, strict=True))
    for column in props.key:
        if column not in types:
            cause = Text(f'The table has no column "{column}".', f"表格中没有“{column}”这一列。")
            raise StepError("BAD_REFERENCE", cause + suggest(column, types))
        if types[column].upper().startswith(("DATE", "TIME")):
            message = Text(
                f'"{column}" holds dates, which each sheet shows in its own way. Choose a key of text or numbers.',
                f"“{column}”是日期列，而各工作表显示日期的方式不同。请选择文字或数字列作为关键列。",
            )
            raise StepError("BAD_PROP", message)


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
