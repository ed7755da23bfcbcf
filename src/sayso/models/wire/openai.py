"""OpenAI's chat completions, as vLLM, llama.cpp, DeepSeek, DashScope and many others also serve them."""

import json
from contextlib import aclosing
from typing import Any

from sayso.models.failures import BadReplyError
from sayso.models.messages import Message, Reply, Request, ToolCall, ToolSpec, Usage
from sayso.models.profiles import Endpoint
from sayso.models.wire import exchange
from sayso.models.wire.exchange import Event
from sayso.models.wire.manner import Manner

# The server gave up half way, and says so only here.
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")

# Addresses whose replies carried Ollama's fingerprint.
served_by_ollama: set[str] = set()


async def chat(endpoint: Endpoint, request: Request, manner: Manner) -> Reply:
    turn = _Turn()
    url = f"{endpoint.url}/chat/completions"
    async with aclosing(exchange.events(endpoint, url, _body(endpoint, request, manner))) as events:
        async for event in events:
            turn.take(event)
            if event.get("system_fingerprint") == "fp_ollama":
                served_by_ollama.add(endpoint.url)
            if request.on_text:
                request.on_text(turn.text)
    if not turn.finish or turn.finish in _BROKEN_OFF:
        raise exchange.not_understood(endpoint)
    if turn.finish == "content_filter" or turn.refusal:
        raise BadReplyError(endpoint.name, "the provider declined", turn.refusal or turn.text)
    return turn.reply()


def _body(endpoint: Endpoint, request: Request, manner: Manner) -> Event:
    body: Event = {"model": endpoint.profile.model, "messages": [_message(endpoint, each) for each in request.messages]}
    if manner.limit_field:
        body[manner.limit_field] = request.max_tokens
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if request.tools:
        body["tools"] = [function(tool) for tool in request.tools]
        if not manner.reasons_with_tools:
            body["reasoning_effort"] = "none"
    if request.schema and manner.structured == "schema":
        format = {"name": "answer", "schema": request.schema, "strict": _is_strict(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": format}
    elif request.schema and manner.structured == "json":
        body["response_format"] = {"type": "json_object"}
    if request.on_text:
        body |= {"stream": True} | ({"stream_options": {"include_usage": True}} if manner.counts_stream else {})
    elif not manner.thinks_unstreamed:
        body["enable_thinking"] = False
    return body


def function(tool: ToolSpec) -> Event:
    return {"type": "function", "function": tool.model_dump()}


def _is_strict(schema: Any) -> bool:
    """OpenAI enforces a schema only if each object in it is closed and requires all its properties."""
    if isinstance(schema, list):
        return all(map(_is_strict, schema))
    if not isinstance(schema, dict):
        return True
    is_closed = schema.get("type") != "object" or (
        schema.get("additionalProperties") is False
        and set(schema.get("required", ())) == set(schema.get("properties", ()))
    )
    return is_closed and all(map(_is_strict, schema.values()))


def _message(endpoint: Endpoint, message: Message) -> Event:
    sent: Event = {"role": message.role, "content": message.content}
    if message.images:
        urls = ["data:{};base64,{}".format(*exchange.encoded(image)) for image in message.images]
        images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        sent["content"] = [*images, {"type": "text", "text": message.content}]
    if message.call:
        sent["tool_call_id"] = message.call.id
    if message.tool_calls:
        sent["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for call in message.tool_calls
        ]
    if message.reply and "openai" in message.reply.reasoning:
        sent["reasoning_content"] = message.reply.reasoning["openai"]
    elif message.tool_calls and endpoint.profile.provider == "deepseek":
        # It refuses a tool call without this, also one that another model in the chain made.
        sent["reasoning_content"] = ""
    return sent


class _Turn:
    """A reply, put together from one whole message or from a stream's deltas."""

    def __init__(self) -> None:
        self.text = self.refusal = self.finish = self._reasoning = ""
        self._calls: dict[int, Event] = {}
        self._usage: Event = {}

    def take(self, event: Event) -> None:
        self._usage = event.get("usage") or self._usage
        if event is exchange.END_OF_STREAM and (self.text or self._calls):
            # Some gateways give no reason for finishing.
            self.finish = self.finish or "stop"
        for choice in (event.get("choices") or [])[:1]:
            is_whole = bool(choice.get("message"))
            part = choice.get("message") or choice.get("delta") or {}
            self.finish = choice.get("finish_reason") or ("stop" if is_whole else self.finish)
            self.text += _text_of(part.get("content"))
            self.refusal += part.get("refusal") or ""
            self._reasoning += part.get("reasoning_content") or ""
            for position, piece in enumerate(part.get("tool_calls") or []):
                index = position if is_whole else piece.get("index", position)
                call = self._calls.setdefault(index, {"id": f"call_{index}", "name": "", "arguments": ""})
                written = piece.get("function") or {}
                call["id"] = piece.get("id") or call["id"]
                call["name"] = written.get("name") or call["name"]
                arguments = written.get("arguments") or ""
                call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def reply(self) -> Reply:
        calls = [call | {"arguments": exchange.arguments_of(call["arguments"])} for call in self._calls.values()]
        return Reply(
            text=self.text,
            tool_calls=[ToolCall(**call) for call in calls],
            is_cut=self.finish == "length",
            reasoning={"openai": self._reasoning} if self._reasoning and calls else {},
            usage=Usage(
                input_tokens=self._usage.get("prompt_tokens") or 0,
                output_tokens=self._usage.get("completion_tokens") or 0,
                cached_tokens=(self._usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
            ),
        )


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content or ""


async def embed(endpoint: Endpoint, texts: list[str]) -> list[list[float]]:
    answer = await exchange.one(
        endpoint, f"{endpoint.url}/embeddings", {"model": endpoint.profile.model, "input": texts}
    )
    return [entry["embedding"] for entry in sorted(answer["data"], key=lambda entry: entry.get("index", 0))]


async def models(endpoint: Endpoint) -> list[str]:
    return [entry["id"] for entry in (await exchange.one(endpoint, f"{endpoint.url}/models"))["data"]]
