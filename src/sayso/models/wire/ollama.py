"""Ollama's own API. Its OpenAI-compatible one cannot size the context, and cuts a long prompt without a word."""

import json
import re
from contextlib import aclosing

from sayso.errors import StepError
from sayso.models.failures import too_long
from sayso.models.messages import Message, Reply, Request, ToolCall, Usage
from sayso.models.profiles import Endpoint
from sayso.models.wire import exchange, openai
from sayso.models.wire.exchange import Event
from sayso.models.wire.manner import Manner

_SMALLEST_DEFAULT_CONTEXT = 2048
_USUAL_CONTEXT = 8192
_IMAGE_TOKENS = 2000

_limits: dict[tuple[str, str], int | None] = {}
# Ollama reloads a model whenever the size changes, so it only grows.
_sizes: dict[tuple[str, str], int] = {}


def is_behind(endpoint: Endpoint) -> bool:
    """Whether an OpenAI-compatible address is Ollama's."""
    return endpoint.url.endswith(":11434/v1") or endpoint.url in openai.served_by_ollama


def may_have_been_cut(request: Request) -> bool:
    return _generous_tokens(request) > _SMALLEST_DEFAULT_CONTEXT


def _api(endpoint: Endpoint, path: str) -> str:
    return f"{endpoint.url.removesuffix('/v1')}/api/{path}"


def _generous_tokens(request: Request) -> int:
    """Rather too many: a token for three letters, one for a digit or a mark, two for any other character."""
    text = json.dumps(
        [[_message(each, images=False) for each in request.messages], _tools(request)], ensure_ascii=False
    )
    letters = len(text) - len(re.sub(r"[A-Za-z ]+", "", text))
    wide = len(text) - len(text.encode("ascii", "ignore"))
    images = sum(len(message.images) for message in request.messages)
    return letters // 3 + len(text) - letters + wide + images * _IMAGE_TOKENS


async def _limit(endpoint: Endpoint) -> int | None:
    model = (endpoint.url, endpoint.profile.model)
    if model not in _limits:
        try:
            shown = await exchange.one(endpoint, _api(endpoint, "show"), {"model": endpoint.profile.model})
        except StepError as error:
            if error.transient:
                raise
            # A gateway may pass on chat alone. If the model is missing, chat says so too.
            return None
        facts = shown.get("model_info") or {}
        _limits[model] = next((size for fact, size in facts.items() if fact.endswith(".context_length")), None)
    return _limits[model]


async def chat(endpoint: Endpoint, request: Request, manner: Manner) -> Reply:
    limit = min(filter(None, (endpoint.profile.context_tokens, await _limit(endpoint))), default=None)
    prompt_tokens = _generous_tokens(request)
    # Releases that ignore "truncate" would cut it. No tokenizer gets by on a third of the generous count.
    if limit and prompt_tokens > 3 * limit:
        raise too_long(endpoint.name, f"> {limit:,} tokens")
    model = (endpoint.url, endpoint.profile.model)
    needed = 1 << (prompt_tokens + request.max_tokens).bit_length()
    _sizes[model] = max(_sizes.get(model, _USUAL_CONTEXT), needed)
    size = min(_sizes[model], limit or _sizes[model])

    text, calls, last = "", [], {}
    body = _body(endpoint, request, manner, size)
    async with aclosing(exchange.events(endpoint, _api(endpoint, "chat"), body)) as events:
        async for last in events:
            text += last["message"].get("content") or ""
            calls += [call["function"] for call in last["message"].get("tool_calls") or []]
            if request.on_text:
                request.on_text(text)
    if not last.get("done", not request.on_text and bool(last)):
        raise exchange.not_understood(endpoint)
    usage = Usage(input_tokens=last.get("prompt_eval_count") or 0, output_tokens=last.get("eval_count") or 0)
    if usage.input_tokens >= size:
        raise too_long(endpoint.name, f"> {size:,} tokens")
    return Reply(
        text=text,
        tool_calls=[
            ToolCall(id=f"call_{index}", name=call["name"], arguments=exchange.arguments_of(call.get("arguments")))
            for index, call in enumerate(calls)
        ],
        is_cut=last.get("done_reason") == "length",
        usage=usage,
    )


def _body(endpoint: Endpoint, request: Request, manner: Manner, context: int) -> Event:
    options: Event = {"num_ctx": context, "num_predict": request.max_tokens}
    if request.temperature is not None:
        options["temperature"] = request.temperature
    body: Event = {
        "model": endpoint.profile.model,
        "messages": [_message(message) for message in request.messages],
        "stream": bool(request.on_text),
        "options": options,
        "truncate": False,
        "shift": False,
    }
    if request.tools:
        body["tools"] = _tools(request)
    if request.schema and manner.structured != "plain":
        body["format"] = request.schema if manner.structured == "schema" else "json"
    return body


def _tools(request: Request) -> list[Event]:
    return [openai.function(tool) for tool in request.tools]


def _message(message: Message, images: bool = True) -> Event:
    sent: Event = {"role": message.role, "content": message.content}
    if images and message.images:
        sent["images"] = [exchange.encoded(image)[1] for image in message.images]
    if message.call:
        sent["tool_name"] = message.call.name
    if message.tool_calls:
        sent["tool_calls"] = [
            {"function": {"name": call.name, "arguments": call.arguments if isinstance(call.arguments, dict) else {}}}
            for call in message.tool_calls
        ]
    return sent


async def embed(endpoint: Endpoint, texts: list[str]) -> list[list[float]]:
    answer = await exchange.one(endpoint, _api(endpoint, "embed"), {"model": endpoint.profile.model, "input": texts})
    return list(answer["embeddings"])


async def models(endpoint: Endpoint) -> list[str]:
    return [entry["name"] for entry in (await exchange.one(endpoint, _api(endpoint, "tags")))["models"]]
