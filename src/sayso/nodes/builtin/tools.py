"""Calling one tool, with no model."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from sayso.drivers.tools.catalog import BUILT_IN, find
from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.templates import is_template
from sayso.nodes import Effect, Props, Sent, Step, Text, node, prop


class ToolProps(Props):
    tool: str = prop("Tool", "工具", names="tool", min_length=1)
    arguments: Annotated[dict[str, Any], Sent] = prop("Arguments", "参数", {}, widget="arguments")


def _effect_as_written(props: Mapping[str, Any]) -> Effect:
    return Effect.READ if str(props.get("tool")) in BUILT_IN else Effect.IRREVERSIBLE


def _effect_at_run(props: Mapping[str, Any], step: Step) -> Effect:
    return find(step.store, str(props.get("tool"))).effect


def _check_arguments(site: Site) -> Iterator[Problem]:
    from sayso.drivers.tools.arguments import faults, fitted

    name, arguments = site.node.props["tool"], site.node.props.get("arguments", {})
    schema = (
        BUILT_IN[name].parameters if name in BUILT_IN else (site.known("tool") or {}).get(name, {}).get("parameters")
    )
    if schema and isinstance(arguments, dict):
        for fault in faults(schema, fitted(schema, arguments), is_template):
            yield site.problem("BAD_PROP", fault, "arguments")


@node(
    "tool",
    label=Text("Use a tool", "调用工具"),
    summary=Text(
        "Call one tool with given arguments: a built-in one, an MCP server's or an API's.",
        "用给定的参数调用一个工具：内置工具、MCP 服务或接口。",
    ),
    family="models",
    keywords="mcp openapi calculator 计算器 插件",
    effect=_effect_as_written,
    effect_at_run=_effect_at_run,
    claims_late=True,
    timeout_s=120,
    check=_check_arguments,
    example={"tool": "calculator", "arguments": {"expression": "1200 * 1.13"}},
)
async def tool(props: ToolProps, step: Step) -> Any:
    from sayso.nodes.tool_calls import call_tool

    return await call_tool(step, props.tool, props.arguments)
