"""Commands on the SQL databases that workflows may name."""

from sayso.cli.app import AsJson, app, workspace
from sayso.cli.given import ask_if_in_use, read_secret
from sayso.cli.output import REMOVED, SAVED, see, show, show_each, try_it
from sayso.text import Text

database = app.group("database", "Name the SQL databases that workflows may use.", "登记工作流可用的 SQL 数据库。")


@database.command(
    "add",
    "Add a database. Its address, such as postgresql://user:password@host/name, is asked for and stored encrypted.",
    "添加数据库。会提示输入地址（如 postgresql://user:password@host/name），并加密保存。",
)
def add_database(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import databases

    address = read_secret(Text("Address", "地址"))
    view = databases.save(workspace(), name, address)
    show(as_json, view, SAVED + try_it("database", name))


@database.command("list", "List the databases, without their passwords.", "列出数据库，不显示密码。")
def list_databases(as_json: AsJson = False) -> None:
    from sayso.service.settings import databases

    none = Text("No databases yet.", "还没有数据库。") + see("database add")
    show_each(as_json, databases.views(workspace()), lambda view: [view.name, view.address], none)


@database.command("test", "Connect to a database and list its tables.", "连接数据库并列出数据表。")
def try_database(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import databases

    tables = databases.tables(workspace(), name)
    listed = ", ".join(tables) or "-"
    show(as_json, {"name": name, "tables": tables}, Text(f"Connected. Tables: {listed}", f"连接成功。数据表：{listed}"))


@database.command("remove", "Forget an address. The database is not touched.", "删除登记的地址。数据库本身不受影响。")
def remove_database(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import databases

    ask_if_in_use("database", name)
    databases.remove(workspace(), name)
    show(as_json, {"name": name}, REMOVED)
