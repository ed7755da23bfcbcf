"""Commands on the SQL databases that workflows may name."""

import sys

import typer

from sayso.cli.app import AsJson, app, show, workspace
from sayso.text import Text

database = typer.Typer(help="Name the SQL databases that workflows may use.", rich_markup_mode=None)
app.add_typer(database, name="database")


@database.command("add")
def add_database(name: str, as_json: AsJson = False) -> None:
    """Store the address on standard input, such as postgresql://user:password@host/name, encrypted."""
    from sayso.service import databases

    is_typed = sys.stdin.isatty()
    url = typer.prompt("URL", hide_input=True, err=True) if is_typed else sys.stdin.buffer.read().decode("utf-8-sig")
    view = databases.save(workspace(), name, url)
    words = Text(f"Stored. Try it with: sayso database test {name}", f"已保存。测试连接：sayso database test {name}")
    show(as_json, view.model_dump(), words)


@database.command("list")
def list_databases(as_json: AsJson = False) -> None:
    """List the databases, without their passwords."""
    from sayso.service import databases

    views = databases.views(workspace())
    show(as_json, [view.model_dump() for view in views], "\n".join(f"{view.name}\t{view.address}" for view in views))


@database.command("test")
def try_database(name: str, as_json: AsJson = False) -> None:
    """Connect to a database and list its tables."""
    from sayso.service import databases

    tables = databases.tables(workspace(), name)
    listed = ", ".join(tables) or "-"
    show(as_json, {"name": name, "tables": tables}, Text(f"Connected. Tables: {listed}", f"连接成功。数据表：{listed}"))


@database.command("remove")
def remove_database(name: str, as_json: AsJson = False) -> None:
    """Forget a database's address. The database itself is not touched."""
    from sayso.service import databases

    databases.remove(workspace(), name)
    show(as_json, {"name": name}, Text("Removed.", "已移除。"))
