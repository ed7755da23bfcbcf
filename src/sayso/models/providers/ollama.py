"""Ollama's own API. Its OpenAI-compatible one cannot size the context, and cuts a long prompt without a word."""

import base64
import json
import re
from contextlib import aclosing
from dataclasses import replace

from sayso.errors import StepError
from sayso.models.failures import too_long
from sayso.models.messages import Message, Reply, Request, ToolCall, Usage
from sayso.models.profiles import Endpoint
from sayso.models.providers import errors, http
from sayso.models.providers.capabilities import Capabilities, thinking_tokens
from sayso.models.providers.http import Json

_SMALLEST_DEFAULT_CONTEXT = 2048
_USUAL_CONTEXT = 8192
_IMAGE_TOKENS = 2000

# Addresses whose replies carried Ollama's fingerprint.
recognised: set[str] = set()

_descriptions: dict[tuple[str, str], Json] = {}
# Ollama reloads a model whenever the size changes, so it only grows.
_sizes: dict[tuple[str, str], int] = {}


def serves(endpoint: Endpoint) -> bool:
    """Also behind an OpenAI-compatible address."""
    return endpoint.preset.protocol == "ollama" or endpoint.url.endswith(":11434/v1") or endpoint.url in recognised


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


async def _description(endpoint: Endpoint) -> Json:
    model = (endpoint.url, endpoint.profile.model)
    if model not in _descriptions:
        try:
            _descriptions[model] = await http.fetch(endpoint, _api(endpoint, "show"), {"model": endpoint.profile.model})
        except StepError as error:
            if error.transient:
                raise
            # A gateway may pass on chat alone. If the model is missing, chat says so too.
            return {}
    return _descriptions[model]


async def chat(endpoint: Endpoint, request: Request, can: Capabilities) -> Reply:
    described = await _description(endpoint)
    # It would answer without having seen them.
    if request.has_images and "vision" not in described.get("capabilities", ["vision"]):
        raise errors.takes_no_pictures(endpoint)
    limits = [size for fact, size in (described.get("model_info") or {}).items() if fact.endswith(".context_length")]
    limit = min(filter(None, (endpoint.profile.context_tokens, *limits[:1])), default=None)
    request = replace(request, max_tokens=request.max_tokens + thinking_tokens(can.thinking))
    prompt_tokens = _generous_tokens(request)
    # Releases that ignore "truncate" would cut it. No tokenizer gets by on a third of the generous count.
    if limit and prompt_tokens > 3 * limit:
        raise too_long(endpoint.name, f"> {limit:,} tokens")
    model = (endpoint.url, endpoint.profile.model)
    needed = 1 << (prompt_tokens + request.max_tokens).bit_length()
    _sizes[model] = max(_sizes.get(model, _USUAL_CONTEXT), needed)
    size = min(_sizes[model], limit or _sizes[model])

    text, calls, last = "", [], {}
    body = _body(endpoint, request, can, size)
    async with aclosing(http.json_lines(endpoint, _api(endpoint, "chat"), body)) as events:
        async for last in events:
            text += last["message"].get("content") or ""
            calls += [call["function"] for call in last["message"].get("tool_calls") or []]
            if request.on_text:
                request.on_text(text)
    if not last.get("done", not request.on_text and bool(last)):
        raise errors.not_understood(endpoint)
    usage = Usage(input_tokens=last.get("prompt_eval_count") or 0, output_tokens=last.get("eval_count") or 0)
    if usage.input_tokens >= size:
        raise too_long(endpoint.name, f"> {size:,} tokens")
    return Reply(
        text=text,
        tool_calls=[
            ToolCall.as_written(f"call_{index}", call["name"], call.get("arguments"))
            for index, call in enumerate(calls)
        ],
        is_cut=last.get("done_reason") == "length",
        usage=usage,
    )


def _body(endpoint: Endpoint, request: Request, can: Capabilities, context: int) -> Json:
    options: Json = {"num_ctx": context, "num_predict": request.max_tokens}
    if request.temperature is not None:
        options["temperature"] = request.temperature
    body: Json = {
        "model": endpoint.profile.model,
        "messages": [_message(message) for message in request.messages],
        "stream": bool(request.on_text) and can.streams != "never",
        "options": options,
        "truncate": False,
        "shift": False,
    }
    if can.thinking:
        body["think"] = can.thinking != "off"
    if request.tools:
        body["tools"] = _tools(request)
    if request.schema and can.structured != "plain":
        body["format"] = request.schema if can.structured == "schema" else "json"
    return body


def _tools(request: Request) -> list[Json]:
    return [{"type": "function", "function": tool.model_dump()} for tool in request.tools]


def _message(message: Message, images: bool = True) -> Json:
    sent: Json = {"role": message.role, "content": message.content}
    if images and message.images:
        sent["images"] = [base64.b64encode(image).decode() for image in message.images]
    if message.call:
        sent["tool_name"] = message.call.name
    if message.tool_calls:
        sent["tool_calls"] = [
            {"function": {"name": call.name, "arguments": call.arguments if isinstance(call.arguments, dict) else {}}}
            for call in message.tool_calls
        ]
    return sent


async def embed(endpoint: Endpoint, texts: list[str]) -> list[list[float]]:
    answer = await http.fetch(endpoint, _api(endpoint, "embed"), {"model": endpoint.profile.model, "input": texts})
    return list(answer["embeddings"])


async def models(endpoint: Endpoint) -> list[str]:
    return [str(entry["name"]) for entry in (await http.fetch(endpoint, _api(endpoint, "tags")))["models"]]
