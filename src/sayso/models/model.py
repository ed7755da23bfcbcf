"""A model with its fallbacks, as nodes and the assistant use it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, TypeVar

from sayso.errors import StepError
from sayso.models import discovery, reading
from sayso.models.failures import BadReplyError, ReplyCutError, unavailable
from sayso.models.messages import STRUCTURED_TEMPERATURE, Message, OnProgress, Reply, Request, Schema, ToolSpec, Usage
from sayso.models.messages import object_schema as object_schema
from sayso.models.pricing import priced
from sayso.models.profiles import Endpoint

T = TypeVar("T")
Prompt = str | Sequence[Message]

MAX_TOKENS = 4000
COOL_DOWN_S = 30
MAX_COOL_DOWN_S = 300

_cooling_until: dict[tuple[str, str, str], float] = {}


class Model:
    def __init__(
        self,
        chain: Sequence[Endpoint],
        *,
        on_usage: Callable[[Usage], object] | None = None,
        on_progress: OnProgress | None = None,
        find: Callable[[], Awaitable[Endpoint]] | None = None,
    ) -> None:
        """`find` gives the real model at the first call, while `chain` holds a stand-in."""
        self._chain = list(chain)
        self._on_usage = on_usage
        self._on_progress = on_progress
        self._find = find
        self.usage = Usage()
        # The model that gave the last reply, which may be a fallback.
        self.answered_by: str | None = None

    @property
    def name(self) -> str:
        return self._chain[0].name

    @property
    def is_local(self) -> bool:
        return all(endpoint.is_local for endpoint in self._chain)

    @property
    def is_local_only(self) -> bool:
        """Its profile says that what is meant for it must not go to a cloud."""
        return self._chain[0].profile.local_only

    @property
    def is_small(self) -> bool:
        return self._chain[0].is_small

    async def first(self) -> Endpoint:
        """The head of the chain. With nothing set up, this is when one is looked for or offered."""
        if self._find:
            self._chain, self._find = [await self._find()], None
        return self._chain[0]

    async def is_reachable(self) -> bool:
        """Whether the server of this model or of a fallback is there. No model is asked or loaded."""
        await self.first()
        return any(await asyncio.gather(*map(discovery.is_reachable, self._chain)))

    async def text(self, prompt: Prompt, *, system: str = "", **options: Any) -> str:
        """The options are those of `reply`."""
        return (await self.reply(_messages(prompt, system), **options)).text

    async def reply(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[ToolSpec] = (),
        temperature: float | None = None,
        max_tokens: int | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> Reply:
        """One turn, which has text or asks for tools. `on_text` is given the text so far, as it is written."""

        def show(text: str) -> None:
            # A lone "<thi" may be the start of a thought.
            if on_text and (shown := reading.without_thoughts(text)) and not (shown[0] == "<" and len(shown) < 12):
                on_text(shown)

        request = Request(tuple(messages), self._limit(max_tokens), temperature, None, tuple(tools), on_text and show)
        reply = await self._ask(request)
        if reply.is_cut:
            raise ReplyCutError(reply.model, request.max_tokens, reply.text)
        if not reply.text and not reply.tool_calls:
            raise BadReplyError(reply.model, "it is empty", "")
        if on_text and reply.text:
            on_text(reply.text)
        return reply

    async def structured(self, prompt: Prompt, schema: Schema, **options: Any) -> Any:
        """JSON that fits the schema. The options are those of `read`."""
        return await self.read(prompt, schema, lambda text: reading.read_json(text, schema), **options)

    async def choice(self, prompt: Prompt, labels: Sequence[str], **options: Any) -> str:
        schema = object_schema({"answer": {"type": "string", "enum": list(labels)}})
        return await self.read(prompt, schema, lambda text: reading.read_label(text, labels), **options)

    async def read(
        self,
        prompt: Prompt,
        schema: Schema,
        read: Callable[[str], T],
        *,
        system: str = "",
        temperature: float = STRUCTURED_TEMPERATURE,
        max_tokens: int | None = None,
        repairs: int = 1,
        describe: bool | None = None,
    ) -> T:
        """Ask under a schema. When `read` raises ValueError, the model is told why, up to `repairs` times."""
        request = Request(_messages(prompt, system), self._limit(max_tokens), temperature, schema)
        while True:
            reply = await self._ask(request, describe)
            text = reply.text or "\n".join(call.written_arguments for call in reply.tool_calls)
            if reply.is_cut:
                # A reasoning model may spend the default on thought. The built-in one would only ramble for longer.
                if not repairs or max_tokens or self._chain[0].is_builtin:
                    raise ReplyCutError(reply.model, request.max_tokens, text)
                request = replace(request, max_tokens=request.max_tokens * 2)
            else:
                try:
                    return read(text)
                except ValueError as fault:
                    if not repairs:
                        raise BadReplyError(reply.model, str(fault), text) from None
                    again = Message("user", f"That answer cannot be used: {fault}. Answer again, with JSON only.")
                    request = replace(request, messages=(*request.messages, Message("assistant", text or "…"), again))
            repairs -= 1

    def _limit(self, max_tokens: int | None) -> int:
        return max_tokens or self._chain[0].profile.max_tokens or MAX_TOKENS

    async def _ask(self, request: Request, describe: bool | None = None) -> Reply:
        from sayso.models.providers import chat

        await self.first()
        failures: list[StepError] = []
        # One that is cooling down goes last, so that it is still tried when nothing else answers.
        for endpoint in sorted(self._chain, key=lambda each: _cooling_until.get(_id(each), 0) > time.monotonic()):
            try:
                reply = await chat.ask(endpoint, request, describe, self._on_progress)
            except StepError as error:
                if not error.transient and not failures:
                    raise
                failures.append(error)
                if error.transient:
                    pause_s = min(error.retry_after_s or COOL_DOWN_S, MAX_COOL_DOWN_S)
                    _cooling_until[_id(endpoint)] = time.monotonic() + pause_s
                continue
            _cooling_until.pop(_id(endpoint), None)
            reply.model = self.answered_by = endpoint.name
            reply.text = reading.without_thoughts(reply.text)
            reply.usage = priced(endpoint, reply.usage)
            self.usage += reply.usage
            if self._on_usage:
                self._on_usage(reply.usage)
            return reply
        message = reduce(add, (failure.message for failure in failures))
        raise unavailable(message, transient=True, retry_after_s=failures[0].retry_after_s)


def _id(endpoint: Endpoint) -> tuple[str, str, str]:
    return endpoint.name, endpoint.url, endpoint.profile.model


def _messages(prompt: Prompt, system: str) -> tuple[Message, ...]:
    rest = (Message("user", prompt),) if isinstance(prompt, str) else tuple(prompt)
    return (Message("system", system), *rest) if system else rest
