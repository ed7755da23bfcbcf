"""Anthropic's Messages API."""

from contextlib import aclosing
from itertools import groupby
from typing import Any

from sayso.models.failures import BadReplyError
from sayso.models.messages import Message, Reply, Request, ToolCall, Usage
from sayso.models.profiles import Endpoint
from sayso.models.wire import exchange
from sayso.models.wire.exchange import Event
from sayso.models.wire.manner import Manner

# It refuses a schema that has these. The prompt still shows them, and the reply is validated against them.
_UNENFORCED = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minLength", "maxLength", "minItems", "maxItems", "uniqueItems"}
)


def _url(endpoint: Endpoint, path: str) -> str:
    return f"{endpoint.url.removesuffix('/v1')}/v1/{path}"


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}


async def chat(endpoint: Endpoint, request: Request, manner: Manner) -> Reply:
    whole: Event = {"content": []}
    body = _body(endpoint, request, manner)
    async with aclosing(exchange.events(endpoint, _url(endpoint, "messages"), body, _headers(endpoint))) as events:
        async for event in events:
            _take(whole, event)
            if request.on_text:
                request.on_text(_text(whole))
    if not whole.get("stop_reason"):
        raise exchange.not_understood(endpoint)
    if whole["stop_reason"] == "refusal":
        raise BadReplyError(endpoint.name, "the provider declined", _text(whole))
    calls = [
        ToolCall(
            id=block["id"],
            name=block["name"],
            arguments=exchange.arguments_of(block.get("partial_json") or block["input"]),
        )
        for block in whole["content"]
        if block["type"] == "tool_use"
    ]
    thoughts = [block for block in whole["content"] if block["type"] in ("thinking", "redacted_thinking")]
    counts = whole.get("usage") or {}
    cached = counts.get("cache_read_input_tokens") or 0
    return Reply(
        text=_text(whole),
        tool_calls=calls,
        is_cut=whole["stop_reason"] in ("max_tokens", "model_context_window_exceeded"),
        reasoning={"anthropic": thoughts} if thoughts and calls else {},
        usage=Usage(
            input_tokens=(counts.get("input_tokens") or 0) + (counts.get("cache_creation_input_tokens") or 0) + cached,
            output_tokens=counts.get("output_tokens") or 0,
            cached_tokens=cached,
        ),
    )


def _take(whole: Event, event: Event) -> None:
    match event.get("type", "message"):
        case "message":
            whole |= event
        case "message_start":
            whole |= event["message"]
        case "content_block_start":
            whole["content"].append(event["content_block"])
        case "content_block_delta":
            block = whole["content"][event["index"]]
            for part in event["delta"].keys() & {"text", "partial_json", "thinking", "signature"}:
                block[part] = block.get(part, "") + event["delta"][part]
        case "message_delta":
            counts = {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
            whole |= event["delta"] | {"usage": whole.get("usage", {}) | counts}


def _text(whole: Event) -> str:
    return "".join(block["text"] for block in whole["content"] if block["type"] == "text")


def _body(endpoint: Endpoint, request: Request, manner: Manner) -> Event:
    turns = [message for message in request.messages if message.role != "system"]
    body: Event = {
        "model": endpoint.profile.model,
        "max_tokens": request.max_tokens,
        # The results of one turn's tools go back together, as the user's turn.
        "messages": [
            {"role": role, "content": [block for message in messages for block in _blocks(message)]}
            for role, messages in groupby(turns, lambda message: "assistant" if message.role == "assistant" else "user")
        ],
    }
    if system := "\n\n".join(message.content for message in request.messages if message.role == "system"):
        body["system"] = system
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    if request.schema and manner.structured == "schema":
        body["output_config"] = {"format": {"type": "json_schema", "schema": _enforceable(request.schema)}}
    if request.on_text:
        body["stream"] = True
    return body


def _enforceable(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_enforceable(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    # A property may be called "maximum" too, and then its value is a schema.
    kept = {
        key: _enforceable(inner) for key, inner in schema.items() if key not in _UNENFORCED or isinstance(inner, dict)
    }
    return {"additionalProperties": False} | kept if schema.get("type") == "object" else kept


def _blocks(message: Message) -> list[Event]:
    if message.call:
        return [{"type": "tool_result", "tool_use_id": message.call.id, "content": message.content}]
    blocks: list[Event] = list(message.reply.reasoning.get("anthropic", [])) if message.reply else []
    for media_type, data in map(exchange.encoded, message.images):
        blocks.append({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}})
    if message.content:
        blocks.append({"type": "text", "text": message.content})
    for call in message.tool_calls:
        arguments = call.arguments if isinstance(call.arguments, dict) else {}
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments})
    return blocks


async def models(endpoint: Endpoint) -> list[str]:
    answer = await exchange.one(endpoint, _url(endpoint, "models?limit=1000"), None, _headers(endpoint))
    return [entry["id"] for entry in answer["data"]]
