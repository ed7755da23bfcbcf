"""Commands on what workflows remember."""

from typing import Annotated, Literal

from sayso.cli.app import AsJson, app, option, workspace
from sayso.cli.output import REMOVED, in_columns, show
from sayso.text import Text

memory = app.group("memory", "See and change what workflows remember between runs.", "查看和修改工作流记住的数据。")


@memory.command("list", "List saved tables, cursors and lists of seen rows.", "列出数据表、游标和已处理名单。")
def list_memory(as_json: AsJson = False) -> None:
    from sayso.service.settings.memory import overview

    found = overview(workspace())
    rows = [
        *(["table", table.name, f"{table.count:,}"] for table in found.tables),
        *(["cursor", name, str(value)] for name, value in found.cursors.items()),
        *(["seen", name, f"{count:,}"] for name, count in found.seen.items()),
    ]
    show(as_json, found, in_columns(rows) if rows else Text("Nothing is remembered yet.", "还没有记住任何数据。"))


@memory.command(
    "import", "Add a sheet's rows to a saved table, or update them.", "把表格文件导入数据表，已有的行会更新。"
)
def import_rows(
    name: str,
    file: str,
    key: Annotated[
        list[str] | None, option("A key column. The first unless given.", "关键列，默认为第一列。", metavar="COLUMN")
    ] = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service.runs import local_file
    from sayso.service.settings.memory import import_file

    saved = import_file(workspace(), name, local_file(file).path, key or [])
    added, changed = saved["added"], saved["changed"]
    show(as_json, saved, Text(f"Added: {added:,}. Changed: {changed:,}.", f"新增 {added:,} 行，更新 {changed:,} 行。"))


@memory.command("forget", "Delete a saved table, a cursor or a list of seen rows.", "删除数据表、游标或已处理名单。")
def forget_memory(kind: Literal["table", "cursor", "seen"], name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings.memory import forget

    forget(workspace(), kind, name)
    show(as_json, {"name": name}, REMOVED)
