"""Commands on connections."""

import time
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

import typer

from sayso.cli.app import AsJson, app, argument, workspace
from sayso.cli.commands.channels import Settings, show_types
from sayso.cli.given import ask_if_in_use, read_secret, read_settings
from sayso.cli.output import REMOVED, SAVED, see, show, show_each, try_it
from sayso.text import Text

connection = app.group("connection", "Set up how Sayso signs in to other systems.", "设置 Sayso 如何登录其他系统。")

_USUAL_ADDRESS = "http://127.0.0.1:8420"


@connection.command(
    "types",
    "List the types of connection and their settings. Those in brackets are optional.",
    "列出连接类型及其设置。方括号中的可以不填。",
)
def list_types(as_json: AsJson = False) -> None:
    from sayso.service.settings import connections

    show_types(connections.types(), as_json)


@connection.command("add", "Add or change a connection. Nothing is contacted.", "添加或修改连接。不会联系对方系统。")
def add_connection(
    name: str,
    type: Annotated[str, argument("See: sayso connection types", "参见：sayso connection types")],
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service.settings import connections

    view = connections.save(workspace(), name, type, read_settings(settings))
    command = f"sayso connection connect {name}"
    then = Text(f"Sign in with: {command}", f"登录：{command}")
    show(as_json, view, SAVED + (try_it("connection", name) if view.state in ("ready", "signed_in") else then))


@connection.command("connect", "Sign in as a person.", "以个人身份登录。")
def connect(name: str, as_json: AsJson = False) -> None:
    from sayso.service.address import public_url
    from sayso.service.settings import connections

    space = workspace()
    begun = connections.begin_sign_in(space, name, public_url(space) or _USUAL_ADDRESS)
    if code := begun.user_code:
        typer.echo(Text(f"Open {begun.url} and type {code}", f"请打开 {begun.url} 并输入 {code}"), err=True)
        while not connections.has_signed_in(space, name):
            time.sleep(1)
    else:
        typer.echo(Text(f"Open this and sign in: {begun.url}", f"请打开此网址并登录：{begun.url}"), err=True)
        ended_at = read_secret(Text("Paste the address that the browser ends at", "请粘贴浏览器最后打开的网址"))
        # A running server has taken it already.
        if not connections.has_signed_in(space, name):
            connections.finish_in_browser(space, dict(parse_qsl(urlsplit(ended_at.strip()).query)))
    show(as_json, {"name": name}, connections.STATES["signed_in"])


@connection.command("list", "List the connections, and which need signing in.", "列出连接，以及哪些需要登录。")
def list_connections(as_json: AsJson = False) -> None:
    from sayso.service.settings import connections

    none = Text("No connections yet.", "还没有连接。") + see("connection add")
    views = connections.views(workspace())
    show_each(as_json, views, lambda view: [view.name, view.type, str(connections.STATES[view.state])], none)


@connection.command("test", "Sign in, and say what worked.", "登录并报告结果。")
def try_connection(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import connections

    found = connections.test(workspace(), name)
    show(as_json, {"name": name, "message": str(found)}, found)


@connection.command("remove", "Remove a connection and its tokens.", "删除连接及其令牌。")
def remove_connection(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import connections

    ask_if_in_use("connection", name)
    connections.remove(workspace(), name)
    show(as_json, {"name": name}, REMOVED)
