"""Puts a request to one model, over its protocol and in a manner that it takes."""

import json
from dataclasses import replace

from sayso.models.builtin import runtime
from sayso.models.failures import RefusedError
from sayso.models.messages import OnProgress, Reply, Request, Schema
from sayso.models.model import object_schema
from sayso.models.profiles import Endpoint
from sayso.models.wire import anthropic, ollama, openai, prompted_tools
from sayso.models.wire.exchange import understanding
from sayso.models.wire.manner import Manner

_learned: dict[tuple[str, str, str | None], Manner] = {}


def _protocol(endpoint: Endpoint) -> str:
    return "ollama" if ollama.is_behind(endpoint) else endpoint.preset.protocol


def _usual_manner(endpoint: Endpoint) -> Manner:
    return Manner(
        endpoint.profile.structured or endpoint.preset.structured,
        limit_field="max_completion_tokens" if endpoint.url.startswith("https://api.openai.com/") else "max_tokens",
        # Under a schema even a model that was never taught tools gives well-formed calls.
        takes_tools=not endpoint.is_builtin,
    )


async def ask(endpoint: Endpoint, request: Request, describe: bool | None, on_progress: OnProgress | None) -> Reply:
    if endpoint.is_builtin:
        endpoint = await runtime.serving(endpoint, on_progress)
    server = (endpoint.url, endpoint.profile.model, endpoint.profile.structured)
    manner = _learned.get(server) or _usual_manner(endpoint)
    is_lasting = True
    while True:
        try:
            with understanding(endpoint):
                reply = await _put(endpoint, request, manner, describe)
        except RefusedError as refusal:
            if endpoint.is_builtin or not (plainer := manner.after_refusal(refusal.said, request)):
                raise
            manner = plainer
            # A fault in this one schema, or a limit that this one prompt broke, says nothing about the next request.
            is_lasting &= "invalid schema" not in refusal.said and manner.limit_field is not None
            continue
        if is_lasting:
            _learned[server] = manner
        return reply


async def _put(endpoint: Endpoint, request: Request, manner: Manner, describe: bool | None) -> Reply:
    if request.tools and not manner.takes_tools:
        return prompted_tools.read(endpoint.name, await _put(endpoint, prompted_tools.asking(request), manner, False))
    if request.schema is not None:
        if request.schema.get("type") != "object" and not endpoint.is_builtin:
            request = replace(request, schema=_as_object(request.schema))
        if describe or manner.structured != "schema" or (describe is None and not endpoint.is_builtin):
            request = _described(request)
    if not manner.takes_temperature:
        request = replace(request, temperature=None)
    if not manner.streams:
        request = replace(request, on_text=None)
    if _protocol(endpoint) == "anthropic":
        return await anthropic.chat(endpoint, request, manner)
    if _protocol(endpoint) == "openai":
        reply = await openai.chat(endpoint, request, manner)
        # The reply may have shown this to be Ollama, which cuts long prompts when asked this way.
        if not (ollama.is_behind(endpoint) and ollama.may_have_been_cut(request)):
            return reply
    return await ollama.chat(endpoint, request, manner)


def _as_object(schema: Schema) -> Schema:
    if "properties" in schema:
        return {"type": "object", **schema}
    # References stay relative to the root.
    shared = {"$defs": schema["$defs"]} if "$defs" in schema else {}
    return object_schema({"value": {key: value for key, value in schema.items() if key != "$defs"}}) | shared


def _described(request: Request) -> Request:
    """Many servers take a schema and then ignore it, and those that enforce it do not show it to the model."""
    *earlier, last = request.messages
    schema = json.dumps(request.schema, ensure_ascii=False, separators=(",", ":"))
    content = f"{last.content}\n\nAnswer with JSON only, under this JSON schema:\n{schema}"
    return replace(request, messages=(*earlier, replace(last, content=content)))


async def embed(endpoint: Endpoint, texts: list[str]) -> list[list[float]]:
    if endpoint.is_builtin:
        endpoint = await runtime.serving(endpoint, None)
    with understanding(endpoint):
        vectors = await (ollama.embed if _protocol(endpoint) == "ollama" else openai.embed)(endpoint, texts)
        return [[float(number) for number in vector] for vector in vectors]


async def list_models(endpoint: Endpoint) -> list[str]:
    lister = {"openai": openai.models, "anthropic": anthropic.models, "ollama": ollama.models}[_protocol(endpoint)]
    with understanding(endpoint):
        return [str(name) for name in await lister(endpoint)]
