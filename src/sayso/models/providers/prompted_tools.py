"""Tools for a model whose server offers none: each turn is JSON that either calls one or answers."""

import json
from dataclasses import replace
from typing import Any

from sayso.models import reading
from sayso.models.failures import BadReplyError
from sayso.models.messages import STRUCTURED_TEMPERATURE, Message, Reply, Request, ToolCall, object_schema

_HOW = """You have these tools:
{tools}

To use a tool, reply with JSON: {{"tool": NAME, "arguments": {{...}}}}
When you know the answer, reply with JSON: {{"answer": TEXT}}"""
_FIRST_TURN = 'If a tool can help, do not answer yet: call it, with {"tool": NAME, "arguments": {...}}'


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def asking(request: Request) -> Request:
    listed = "\n".join(
        f"- {tool.name}: {tool.description} Arguments: {_json(tool.parameters.get('properties', {}))}"
        for tool in request.tools
    )
    system = [message.content for message in request.messages if message.role == "system"]
    turns = [turn for message in request.messages if message.role != "system" for turn in _in_words(message)]
    if not any(message.call for message in request.messages):
        # A small model heeds what it read last, and would otherwise guess what a tool could work out.
        turns[-1] = replace(turns[-1], content=f"{turns[-1].content}\n\n{_FIRST_TURN}")
    calls = [object_schema({"tool": {"const": tool.name}, "arguments": tool.parameters}) for tool in request.tools]
    shared = {name: inner for tool in request.tools for name, inner in tool.parameters.get("$defs", {}).items()}
    return Request(
        (Message("system", "\n\n".join([*system, _HOW.format(tools=listed)])), *turns),
        request.max_tokens,
        STRUCTURED_TEMPERATURE if request.temperature is None else request.temperature,
        {"anyOf": [*calls, object_schema({"answer": {"type": "string"}})]} | ({"$defs": shared} if shared else {}),
    )


def _in_words(message: Message) -> list[Message]:
    if message.call:
        call = _json({"tool": message.call.name, "arguments": message.call.arguments})
        return [Message("assistant", call), Message("user", f"Result of {message.call.name}: {message.content}")]
    if message.role == "assistant":
        return [] if message.tool_calls else [Message("assistant", _json({"answer": message.content}))]
    return [message]


def read(name: str, reply: Reply) -> Reply:
    text = reading.without_thoughts(reply.text)
    values = [value.get("value", value) for value in reading.json_values(text) if isinstance(value, dict)]
    turns = [value for value in values if isinstance(value, dict) and value.keys() & {"tool", "answer"}]
    if reply.is_cut or not turns:
        return reply
    if len(turns) > 1:
        raise BadReplyError(name, "it holds several different answers", text)
    if "tool" in (turn := turns[0]):
        call = ToolCall(id="call_0", name=str(turn["tool"]), arguments=turn.get("arguments", {}))
        return Reply(tool_calls=[call], usage=reply.usage)
    return Reply(text=turn["answer"] if isinstance(turn["answer"], str) else _json(turn["answer"]), usage=reply.usage)
