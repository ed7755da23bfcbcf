"""Commands on the address book."""

from typing import Annotated

from sayso.cli.app import AsJson, app, option, workspace
from sayso.cli.output import REMOVED, SAVED, see, show, show_each
from sayso.text import Text

system = app.group("system", "Tell the assistant your systems' addresses.", "登记常用系统的网址，供助手按名称查找。")


@system.command("add", "Add a system, or change one.", "添加或修改系统。")
def add_system(
    name: str,
    url: str,
    aliases: Annotated[
        list[str] | None,
        option("Another name. Repeat it for several.", "别名，可重复多次。", "--alias", metavar="NAME"),
    ] = None,
    description: Annotated[str, option("What it is for.", "它的用途。", metavar="TEXT")] = "",
    as_json: AsJson = False,
) -> None:
    from sayso.service.settings import systems

    show(as_json, systems.save(workspace(), name, url, aliases or [], description), SAVED)


@system.command("list", "List the systems.", "列出已登记的系统。")
def list_systems(as_json: AsJson = False) -> None:
    from sayso.service.settings import systems

    none = Text("No systems yet.", "还没有登记系统。") + see("system add")
    show_each(as_json, systems.listed(workspace()), lambda its: [" / ".join([its.name, *its.aliases]), its.url], none)


@system.command("remove", "Remove a system.", "删除系统。")
def remove_system(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import systems

    systems.remove(workspace(), name)
    show(as_json, {"name": name}, REMOVED)
