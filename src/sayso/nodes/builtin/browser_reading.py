"""Taking text, tables and files from web pages."""

import asyncio
import csv
import re
import shutil
from typing import Any

from sayso.drivers.screens.screen import Action
from sayso.flow.declaration import Site
from sayso.flow.shapes import Shape, table_shape
from sayso.nodes import Effect, File, Step, Table, Text
from sayso.nodes.builtin.browser import browse
from sayso.nodes.screens import browser_props as forms
from sayso.nodes.screens.declaring import screen_node


@screen_node(
    "browser_read",
    Text("Read from a page", "读取网页内容"),
    Text("Read the text, the value or an attribute of one element.", "读取网页上某个元素的文字、值或属性。"),
    keywords="get text scrape 获取 抓取 文字",
    example={"selector": "#total"},
)
async def browser_read(props: forms.ReadProps, step: Step) -> str:
    from sayso.nodes.screens.browsing import visiting

    line = Text(f"Reading {props.selector}", f"正在读取 {props.selector}")
    async with visiting(step, line, opens=bool(props.url)) as visit:
        action = props.action()
        text: str = await (visit.read_elsewhere(step, action, props.url) if props.url else visit.act(step, action))
    return text


def _note_pages(step: Step, read: dict[str, Any]) -> None:
    step.note(pages=read["pages"])
    if read["has_more"]:
        count = len(read["rows"])
        message = Text(
            f'Only {count:,} rows were read, and the page offers more. Set "Next page" to read them all.',
            f"只读取了 {count:,} 行，页面上还有更多。如需全部读取，请设置“下一页”。",
        )
        step.warn("MORE_PAGES", message)


def _named_columns(site: Site) -> Shape:
    names = site.node.props.get("columns")
    is_known = isinstance(names, list) and names and all(isinstance(name, str) and "{" not in name for name in names)
    return table_shape(names if is_known else None)


@screen_node(
    "browser_read_table",
    Text("Read a table from a page", "读取网页表格"),
    Text("Read a table on the page, across all of its pages.", "读取网页上的表格，可自动翻页。"),
    keywords="scrape rows grid pagination export 抓取 翻页 分页 列表 导出",
    shape=_named_columns,
    example={"selector": "role=table", "next": 'role=link[name="Next"]'},
)
async def browser_read_table(props: forms.TableProps, step: Step) -> Table:
    read = await browse(step, props.action(), f"Reading the table {props.selector}", f"正在读取表格 {props.selector}")
    _note_pages(step, read)
    if props.columns:
        read["header"], read["rows"] = props.columns, [row[: len(props.columns)] for row in read["rows"]]
    return await asyncio.to_thread(_stored, step, read["header"], read["rows"], props)


def _stored(step: Step, header: list[str], rows: list[list[str]], props: forms.TableProps) -> Table:
    """By way of a file, so that numbers, dates and codes are told apart just as in a spreadsheet."""
    from sayso.drivers.tables.reading import Options, read_files
    from sayso.drivers.tables.session import Session

    lines = [header, *rows] if header else rows
    width = max(map(len, lines), default=0)
    path = step.files.scratch(".csv")
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows([*map(step.mask, line), *[""] * (width - len(line))] for line in lines)
    options = Options(
        encoding="utf-8",
        delimiter=",",
        range="A1",
        header=bool(header),
        date_order=props.date_order,
        decimal=props.decimal,
        text_columns=props.text_columns,
    )
    try:
        with Session(step.files.scratch(".parquet"), step.on_cancel) as session:
            return read_files(session, [path], options).table
    finally:
        path.unlink()


@screen_node(
    "browser_read_list",
    Text("Read a list from a page", "读取网页列表"),
    Text("Read the text of every matching element, across pages.", "读取所有匹配元素的文字，可自动翻页。"),
    keywords="scrape items links 抓取 翻页 链接",
    example={"selector": ".result h3"},
)
async def browser_read_list(props: forms.ListProps, step: Step) -> list[Any]:
    read = await browse(step, props.action(), f"Reading the list {props.selector}", f"正在读取列表 {props.selector}")
    _note_pages(step, read)
    return [row[0] for row in read["rows"]]


@screen_node(
    "browser_download",
    Text("Download from a page", "网页下载"),
    Text("Click a link or a button, and keep the file that it gives.", "点击链接或按钮，并保存下载的文件。"),
    keywords="export save 导出 保存",
    effect=Effect.WRITE,
    example={"selector": 'role=link[name="Export"]'},
)
async def browser_download(props: forms.DownloadProps, step: Step) -> File:
    if props.path:
        step.files.locate(props.path)
    arrived = step.files.scratch("")
    action = Action("download", props.selector, "clickable", str(arrived))
    offered = await browse(step, action, "Downloading", "正在下载")
    name = re.sub(r'[\\/:*?"<>|~\x00-\x1f]', "_", offered or "").strip(". ") or "download"
    if not props.path and step.files.locate(name).exists():
        # Each item of a batch may be offered the same name.
        name = f"{step.idempotency_key[:8]}/{name}"
    with step.files.writing(props.path or name, replace=props.replace) as target:
        shutil.move(arrived, target)
    return step.files.written[-1]


@screen_node(
    "browser_screenshot",
    Text("Save a page as a picture or PDF", "网页截图或存为 PDF"),
    Text("Save the page as a picture or a PDF, with secrets painted over.", "把网页保存为图片或 PDF，并遮盖密钥。"),
    keywords="capture print 截屏 打印",
    effect=Effect.WRITE,
    example={"path": "page.png"},
)
async def browser_screenshot(props: forms.ScreenshotProps, step: Step) -> File:
    from sayso.nodes.screens.acting import save_picture
    from sayso.nodes.screens.browsing import visiting

    async with visiting(step, Text("Taking a screenshot", "正在截图")) as visit:
        await visit.act(step, Action("capture"))
        return await save_picture(step, visit.browser, props.path, props.replace, whole_page=props.whole_page)
