"""Runs a tool as the work of a step, which has been given the tool's effect."""

import asyncio
import mimetypes
from functools import partial
from typing import TYPE_CHECKING, Any

from sayso.drivers.received import keep_received
from sayso.drivers.tools import calculator, catalog, skills
from sayso.drivers.tools.arguments import faults, fitted
from sayso.drivers.tools.sources import SOURCES, McpAddress, McpProgram, OpenApi
from sayso.errors import StepError
from sayso.flow.document import Effect
from sayso.flow.values import to_json
from sayso.nodes.code import run_code
from sayso.nodes.step import Step
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.signin.access import Access

_CODE_SECONDS = 30


async def call_tool(step: Step, name: str, given: dict[str, Any]) -> Any:
    tool = await asyncio.to_thread(catalog.find, step.store, name)
    arguments = fitted(tool.parameters, given if name == "table_query" else to_json(given, step.tables))
    if found := list(faults(tool.parameters, arguments)):
        raise StepError("BAD_ARGUMENTS", sum(found, Text(f"{name}:", f"{name}：")))
    if tool.source is None:
        return await _built_in(step, name, arguments)
    from sayso.drivers.signin.access import access_of

    source = await asyncio.to_thread(SOURCES.open, step.store, tool.source)
    access = await access_of(step.store, source, step.hide)
    with source.masking_errors():
        if isinstance(source, OpenApi):
            return source.masker().value(await _operation(step, tool, source, arguments, access))
        from sayso.drivers.tools.mcp import Link

        assert isinstance(source, McpProgram | McpAddress)
        link = await step.session(f"mcp:{tool.source}", partial(Link, tool.source, source, access))
        await link.connect()
        await step.claim()
        return source.masker().value(await link.call(tool, arguments, partial(keep_received, step.files)))


async def _operation(
    step: Step, tool: catalog.Tool, source: OpenApi, arguments: dict[str, Any], access: "Access | None"
) -> Any:
    from sayso.drivers import http
    from sayso.drivers.tools.operation import request_for

    request = request_for(tool, source, arguments)
    if at_most_once := step.effect is Effect.IRREVERSIBLE:
        request["headers"].setdefault("Idempotency-Key", step.idempotency_key)
    if access:
        await access.token()
    await step.claim()
    reply = await (access.send if access else http.send)(**request, timeout_s=step.timeout_s, at_most_once=at_most_once)
    media_type = reply.headers.get("content-type", "text/plain").partition(";")[0]
    if not reply.content or media_type.startswith("text/") or media_type.endswith(("json", "xml")):
        return reply.parsed()
    return keep_received(step.files, tool.name + (mimetypes.guess_extension(media_type) or ""), reply.content)


async def _built_in(step: Step, name: str, arguments: dict[str, Any]) -> Any:
    match name:
        case "calculator":
            return calculator.calculate(arguments["expression"])
        case "date_time":
            return calculator.date_time(arguments.pop("timezone", None) or step.lookup("run")["timezone"], **arguments)
        case "table_query":
            return await step.call("query", "table_query", arguments)
        case "read_skill":
            return await asyncio.to_thread(skills.read, step.store, arguments["skill"], arguments.get("file", ""))
        case "run_code":
            ctx: dict[str, Any] = {"input": arguments.get("input"), "vars": {}}
            return await run_code(step, arguments.get("language", "python"), arguments["code"], ctx, _CODE_SECONDS)
    from sayso.nodes.knowledge import search

    names, limit = arguments.get("knowledge", []), int(arguments.get("limit", 5))
    return await search(step.store, names, arguments["query"], limit, local_only=step.local_only)
