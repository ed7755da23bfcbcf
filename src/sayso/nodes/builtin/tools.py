"""Calling one tool, with no model."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from sayso.drivers.tools.catalog import BUILT_IN, find
from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.props import Kind
from sayso.flow.statement import render_statement
from sayso.flow.templates import is_placeholder, is_template, references, templates_in
from sayso.nodes import Effect, Props, Sent, Step, StepError, Text, node, prop


class ToolProps(Props):
    tool: str = prop("Tool", "工具", names="tool", min_length=1)
    arguments: Annotated[dict[str, Any], Sent, Kind.ASKED] = prop("Arguments", "参数", {}, widget="arguments")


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
    if name == "run_code" and isinstance(arguments, dict) and _is_spliced(arguments.get("code")):
        message = Text(
            'A placeholder inside "code" would make data into code. Give the value as "input", and use ctx.input.',
            "“code”中的占位符会把数据变成代码。请把该值填在“input”中，并在代码里使用 ctx.input。",
        )
        yield site.problem("BAD_PROP", message, "arguments")
    if (name in BUILT_IN or is_template(name)) and _names_a_secret(arguments):
        message = Text(
            "A secret goes only to a named tool of an MCP server or an API, not to a built-in one.",
            "密钥只能传给指定名称的 MCP 服务或接口工具，不能传给内置工具。",
        )
        yield site.problem("NOT_VISIBLE", message, "arguments")


def _is_spliced(written: Any) -> bool:
    """One placeholder alone is code that an earlier step wrote. Amid code, it is data."""
    return is_template(written) and not is_placeholder(written)


def _names_a_secret(arguments: Any) -> bool:
    try:
        return any(named.root == "secrets" for source in templates_in(arguments) for named in references(source))
    except StepError:  # the checker has reported the template
        return False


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

    written = step.node.props.get("arguments")
    sql = written.get("sql") if props.tool == "table_query" and isinstance(written, dict) else None
    # An agent's call is no template, and so is the same as written.
    if sql and _is_spliced(sql) and sql != props.arguments["sql"]:
        return await step.call("query", "table_query", props.arguments | {"sql": render_statement(sql, step)})
    return await call_tool(step, props.tool, props.arguments)
