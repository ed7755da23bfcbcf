"""Commands on tools."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.given import ask_if_in_use, read_settings
from sayso.cli.output import REMOVED, show, show_each
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.settings.tools import ToolView

tool = app.group("tool", "Add tools from MCP servers and OpenAPI files.", "从 MCP 服务和 OpenAPI 文件添加工具。")

Pairs = Annotated[
    list[str] | None,
    option(
        "Stored encrypted. With NAME=- it is asked for.", "加密保存。写成“名称=-”会提示输入。", metavar="NAME=VALUE"
    ),
]

Through = Annotated[str | None, option("The connection to sign in with.", "用来登录的连接。", metavar="NAME")]


def _is_address(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def _show(found: "list[ToolView]", as_json: bool) -> None:
    none = Text("It has no tools.", "它没有提供工具。")
    show_each(as_json, found, lambda its: [its.name, its.effect, its.description[:80]], none)


def _save(name: str, type: str, settings: dict[str, Any], as_json: bool, file: Path | None = None) -> None:
    from sayso.service.settings import tools

    given = {key: value for key, value in settings.items() if value}
    _show(tools.save_source(workspace(), name, type, given, file), as_json)


@tool.command("list", "List every tool. With --json, each has its arguments.", "列出所有工具。加 --json 可查看参数。")
def list_tools(as_json: AsJson = False) -> None:
    from sayso.service.settings import tools

    _show(tools.tools(workspace()), as_json)


@tool.command("add-mcp", "Add or replace an MCP server, and record its tools.", "添加或替换 MCP 服务，并记下它的工具。")
def add_mcp(
    name: str,
    server: Annotated[
        list[str],
        argument("An address, or after -- a program and its arguments.", "网址；或在 -- 之后写程序及其参数。"),
    ],
    header: Pairs = None,
    env: Pairs = None,
    connection: Through = None,
    as_json: AsJson = False,
) -> None:
    type, key = ("mcp_http", "url") if _is_address(server[0]) else ("mcp_stdio", "command")
    secrets = {"headers": read_settings(header), "environment": read_settings(env), "connection": connection}
    _save(name, type, {key: server[0], "arguments": server[1:], **secrets}, as_json)


@tool.command(
    "add-openapi", "Add or replace an API. Each operation becomes a tool.", "添加或替换接口。每个操作成为一个工具。"
)
def add_openapi(
    name: str,
    document: Annotated[str, argument("The OpenAPI file, or its address.", "OpenAPI 文件，或它的网址。")],
    url: Annotated[str | None, option("The API's address, if not the file's.", "接口地址，默认用文件中写的。")] = None,
    header: Pairs = None,
    query: Pairs = None,
    connection: Through = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service.runs import local_file

    file = None if _is_address(document) else local_file(document).path
    secrets = {"headers": read_settings(header), "query": read_settings(query), "connection": connection}
    _save(name, "openapi", {"document_url": not file and document, "url": url, **secrets}, as_json, file)


@tool.command("refresh", "Ask a server or an API for its tools again.", "重新获取服务或接口的工具列表。")
def refresh_source(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import tools

    _show(tools.refresh_source(workspace(), name), as_json)


@tool.command("remove", "Remove a server or an API, with its tools.", "删除服务或接口，以及它的工具。")
def remove_source(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import tools

    ask_if_in_use("tool_source", name)
    tools.remove_source(workspace(), name)
    show(as_json, {"name": name}, REMOVED)
