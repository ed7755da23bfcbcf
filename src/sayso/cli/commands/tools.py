"""Commands on tools and skills."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayso.cli.app import AsJson, app, show, workspace
from sayso.cli.pairs import read_pairs
from sayso.errors import RequestError
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.tools import ToolView

tool = typer.Typer(help="Add tools from MCP servers and OpenAPI files.", rich_markup_mode=None)
skill = typer.Typer(help="Keep skills: instructions that agents read when they need them.", rich_markup_mode=None)
app.add_typer(tool, name="tool")
app.add_typer(skill, name="skill")

Pairs = Annotated[list[str] | None, typer.Option(help="NAME=VALUE, stored encrypted. With NAME=- it is asked for.")]


def _is_address(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def _show(found: "list[ToolView]", as_json: bool) -> None:
    width = max((len(each.name) for each in found), default=0)
    lines = [f"{each.name:{width}}  {each.effect:12}  {' '.join(each.description.split())[:80]}" for each in found]
    show(
        as_json, [each.model_dump() for each in found], "\n".join(lines) or Text("It has no tools.", "它没有提供工具。")
    )


@tool.command("list")
def list_tools(as_json: AsJson = False) -> None:
    """List every tool. With --json, each has the schema of its arguments."""
    from sayso.service import tools

    _show(tools.tools(workspace()), as_json)


@tool.command("add-mcp")
def add_mcp(
    name: str,
    server: Annotated[list[str], typer.Argument(help="An address, or after -- a program and its arguments.")],
    header: Pairs = None,
    env: Pairs = None,
    as_json: AsJson = False,
) -> None:
    """Add or replace an MCP server, and record its tools."""
    from sayso.service import tools

    settings: dict[str, Any] = {"headers": read_pairs(header), "environment": read_pairs(env), "arguments": server[1:]}
    type, key = ("mcp_http", "url") if _is_address(server[0]) else ("mcp_stdio", "command")
    given = {key: server[0]} | {name: value for name, value in settings.items() if value}
    _show(tools.save_source(workspace(), name, type, given), as_json)


@tool.command("add-openapi")
def add_openapi(
    name: str,
    document: Annotated[str, typer.Argument(help="The OpenAPI file, or its address.")],
    url: Annotated[str | None, typer.Option(help="The address of the API, if not the one in the file.")] = None,
    header: Pairs = None,
    query: Pairs = None,
    as_json: AsJson = False,
) -> None:
    """Add or replace an API. Each of its operations becomes a tool."""
    from sayso.service import tools

    file = None if _is_address(document) else Path(document)
    if file and not file.is_file():
        raise RequestError("BAD_FILE", Text(f'There is no file "{file}".', f"找不到文件“{file}”。"))
    settings = {
        "document_url": not file and document,
        "url": url,
        "headers": read_pairs(header),
        "query": read_pairs(query),
    }
    _show(tools.save_source(workspace(), name, "openapi", {k: v for k, v in settings.items() if v}, file), as_json)


@tool.command("refresh")
def refresh_source(name: str, as_json: AsJson = False) -> None:
    """Ask a server or an API for its tools again."""
    from sayso.service import tools

    _show(tools.refresh_source(workspace(), name), as_json)


@tool.command("remove")
def remove_source(name: str, as_json: AsJson = False) -> None:
    """Remove a server or an API, with its tools."""
    from sayso.service import tools

    tools.remove_source(workspace(), name)
    show(as_json, {"name": name}, Text("Removed.", "已移除。"))


@skill.command("add")
def add_skill(path: Path, as_json: AsJson = False) -> None:
    """Copy in a folder that has a SKILL.md, or a ZIP file of one."""
    from sayso.service import skills

    view = skills.add(workspace(), path)
    files = ", ".join(view.files)
    show(as_json, view.model_dump(), Text(f'Added "{view.name}": {files}', f"已添加“{view.name}”：{files}"))


@skill.command("list")
def list_skills(as_json: AsJson = False) -> None:
    """List the skills."""
    from sayso.service import skills

    views = skills.views(workspace())
    show(as_json, [view.model_dump() for view in views], "\n".join(f"{v.name}  {v.description}" for v in views))


@skill.command("remove")
def remove_skill(name: str, as_json: AsJson = False) -> None:
    """Remove a skill."""
    from sayso.service import skills

    skills.remove(workspace(), name)
    show(as_json, {"name": name}, Text("Removed.", "已移除。"))
