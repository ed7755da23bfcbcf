"""Adding MCP servers and OpenAPI files, whose tools are recorded then and not asked for again until a refresh."""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sayso.drivers.connections import Connection, ConnectionType, ConnectionView
from sayso.drivers.tools import catalog
from sayso.drivers.tools.catalog import MAX_TOOLS_PER_SOURCE, Tool, ToolList
from sayso.drivers.tools.sources import SOURCES, McpAddress, McpProgram, OpenApi
from sayso.errors import RequestError
from sayso.flow.document import Effect
from sayso.service.workspace import Workspace
from sayso.text import Text


class ToolView(BaseModel):
    name: str
    description: str
    parameters: dict[str, Any]
    effect: Effect
    source: str | None


def _view(tool: Tool) -> ToolView:
    return ToolView.model_validate(dict(tool))


def tools(space: Workspace) -> list[ToolView]:
    return [_view(tool) for tool in (catalog.installed(space.store) | catalog.built_in(str)).values()]


def source_types() -> list[ConnectionType]:
    return SOURCES.forms()


def sources(space: Workspace) -> list[ConnectionView]:
    return SOURCES.views(space.store)


def save_source(
    space: Workspace, name: str, type: str, settings: Mapping[str, Any], document: Path | None = None
) -> list[ToolView]:
    """Nothing is saved unless its tools can be listed. `document` is an OpenAPI file."""
    if len(name) > 24 or not re.fullmatch("[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*", name):
        message = Text(
            "The name starts its tools' names, which models take only in ASCII. "
            "Use up to 24 letters and digits, such as erp or crm-test.",
            "该名称是工具名的前缀，而模型只接受 ASCII。请使用不超过 24 个英文字母和数字，例如 erp 或 crm-test。",
        )
        raise RequestError("BAD_INPUT", message)
    source = SOURCES.build(space.store, name, type, settings)
    if isinstance(source, OpenApi) and not (document or source.document_url):
        saved = SOURCES.records.find(space.store, name)
        if not saved or saved.type != type:
            raise _needs_file()
        found = catalog.lists().get(space.store, name).tools
    else:
        found = _discovered(space, name, source, document)
    catalog.lists().put(space.store, name, ToolList(tools=found))
    SOURCES.put(space.store, name, source)
    return [_view(tool) for tool in found]


def refresh_source(space: Workspace, name: str) -> list[ToolView]:
    found = _discovered(space, name, SOURCES.open(space.store, name), None)
    catalog.lists().put(space.store, name, ToolList(tools=found))
    return [_view(tool) for tool in found]


def remove_source(space: Workspace, name: str) -> None:
    SOURCES.remove(space.store, name)
    catalog.lists().delete(space.store, name)


def _needs_file() -> RequestError:
    return RequestError("BAD_INPUT", Text("Give the OpenAPI file, or its address.", "请提供 OpenAPI 文件或它的网址。"))


def _discovered(space: Workspace, name: str, source: Connection, document: Path | None) -> list[Tool]:
    with source.masking_errors():
        if isinstance(source, OpenApi):
            found = _operations(name, source, document)
        else:
            assert isinstance(source, McpProgram | McpAddress)
            found = asyncio.run(_offered(space, name, source))
    if len(found) > MAX_TOOLS_PER_SOURCE:
        message = Text(
            f"A source may have up to {MAX_TOOLS_PER_SOURCE:,} tools. Split it.",
            f"一个来源最多提供 {MAX_TOOLS_PER_SOURCE:,} 个工具，请拆分。",
        )
        raise RequestError("TOO_LARGE", message)
    return found


def _operations(name: str, source: OpenApi, document: Path | None) -> list[Tool]:
    from sayso.drivers.tools.openapi import MAX_DOCUMENT_BYTES, operations
    from sayso.drivers.tools.operation import fetch_document

    if document:
        with document.open("rb") as file:
            return operations(name, source, file.read(MAX_DOCUMENT_BYTES + 1))
    if not source.document_url:
        raise _needs_file()
    return operations(name, source, asyncio.run(fetch_document(source)))


async def _offered(space: Workspace, name: str, source: McpProgram | McpAddress) -> list[Tool]:
    from sayso.drivers.signin.access import access_of
    from sayso.drivers.tools.mcp import Link

    async with Link(name, source, await access_of(space.store, source)) as link:
        return await link.tools()
