"""Puts a request to one model, asking for less each time that its server refuses a part of it."""

import asyncio
import importlib
from contextlib import suppress
from dataclasses import replace
from functools import cache

from sayso.models.builtin import runtime
from sayso.models.failures import RefusedError
from sayso.models.messages import OnProgress, Reply, Request, Usage
from sayso.models.profiles import Endpoint
from sayso.models.providers import errors, ollama, prompted_tools, schemas
from sayso.models.providers.capabilities import Capabilities

_learned: dict[tuple[str, str, Capabilities], Capabilities] = {}


async def ask(endpoint: Endpoint, request: Request, describe: bool | None, on_progress: OnProgress | None) -> Reply:
    if endpoint.is_builtin:
        if request.has_images:
            raise errors.takes_no_pictures(endpoint)
        endpoint = await runtime.serving(endpoint, on_progress)
    offered = Capabilities.of(endpoint)
    server = (endpoint.url, endpoint.profile.model, offered)
    can, is_lasting, wasted = _learned.get(server, offered), True, Usage()
    while True:
        try:
            with errors.malformed_as_outage(endpoint):
                reply = await _send(endpoint, request, can, describe)
        except RefusedError as refusal:
            if request.has_images and refusal.is_about_pictures:
                raise errors.takes_no_pictures(endpoint) from None
            if refusal.said == errors.ALWAYS_STREAMS and can.streams != "always":
                can = replace(can, streams="always")
                continue
            if endpoint.is_builtin or not (less := can.after_refusal(refusal.said, request)):
                raise
            can, wasted = less, wasted + refusal.usage
            # A fault in this one schema, or a limit that this one prompt broke, says nothing about the next request.
            is_lasting &= can.limit_field is not None and not refusal.is_about_this_schema
            continue
        if is_lasting:
            _learned[server] = can
        reply.usage += wasted
        return reply


async def _send(endpoint: Endpoint, request: Request, can: Capabilities, describe: bool | None) -> Reply:
    if request.tools and not can.takes_tools:
        return prompted_tools.read(endpoint.name, await _send(endpoint, prompted_tools.asking(request), can, False))
    if (schema := request.schema) is not None:
        if not endpoint.is_builtin:
            request = replace(request, schema=(schema := schemas.as_object(schema)))
        if endpoint.preset.protocol in ("anthropic", "bedrock") and not schemas.is_closed(schema):
            can = replace(can, structured="plain")
        if describe or can.structured != "schema" or (describe is None and not endpoint.is_builtin):
            request = schemas.described(request)
    if not can.takes_temperature:
        request = replace(request, temperature=None)
    if not ollama.serves(endpoint):
        await asyncio.to_thread(_load_sdk, endpoint.preset.protocol)
        from sayso.models.providers import sdk

        reply = await sdk.chat(endpoint, request, can)
        # The reply may have shown this to be Ollama, which cuts long prompts when asked this way.
        if not (ollama.serves(endpoint) and ollama.may_have_been_cut(request)):
            return reply
    return await ollama.chat(endpoint, request, can)


@cache
def _load_sdk(protocol: str) -> None:
    """It takes seconds, for which other runs should not stand still."""
    importlib.import_module("sayso.models.providers.sdk")
    with suppress(ImportError):
        importlib.import_module(f"pydantic_ai.models.{'google' if protocol == 'gemini' else protocol}")
