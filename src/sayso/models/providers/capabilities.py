"""What one server takes in a request. It starts at the most that the provider offers, and yields to refusals."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from sayso.models.messages import Request
from sayso.models.presets import Structured, Thinking
from sayso.models.profiles import Endpoint

_THINKING_TOKENS = {"low": 4000, "medium": 12_000, "high": 20_000}


@dataclass(frozen=True)
class Capabilities:
    structured: Structured
    # None leaves it to the server.
    thinking: Thinking | None
    limit_field: str | None
    takes_tools: bool
    takes_temperature: bool = True
    streams: Literal["on request", "always", "never"] = "on request"
    counts_stream: bool = True
    # OpenAI's newer models take tools only with reasoning off.
    thinks_with_tools: bool = True
    # DashScope's switch, which a gateway in front of it also needs.
    has_enable_thinking: bool = False

    @classmethod
    def of(cls, endpoint: Endpoint) -> "Capabilities":
        profile = endpoint.profile
        # An unknown server is sent no switch that it may not have.
        is_unknown = profile.provider == "compatible" and not thinks_by_template(endpoint)
        is_openai = profile.provider == "azure" or endpoint.url.startswith("https://api.openai.com/")
        return cls(
            profile.structured or endpoint.preset.structured,
            profile.thinking or (None if is_unknown else "off"),
            limit_field="max_completion_tokens" if is_openai else "max_tokens",
            # Under a schema even a model that was never taught tools gives well-formed calls.
            takes_tools=not endpoint.is_builtin,
            has_enable_thinking=profile.provider == "qwen",
        )

    def thinking_for(self, request: Request) -> Thinking | None:
        return "off" if request.tools and not self.thinks_with_tools else self.thinking

    def after_refusal(self, said: str, request: Request) -> "Capabilities | None":
        """Less to ask for, going by what the server said; None if nothing is left to give up."""
        if "temperature" in said and self.takes_temperature and request.temperature is not None:
            return replace(self, takes_temperature=False)
        if re.search("max_tokens|maxtokens|max_output_tokens", said) and self.limit_field == "max_tokens":
            is_renamed = "max_completion_tokens" in said and "too large" not in said
            return replace(self, limit_field="max_completion_tokens" if is_renamed else None)
        if "reasoning" in said and "tool" in said and request.tools and self.takes_tools:
            return replace(self, thinks_with_tools=False, takes_tools=self.thinking_for(request) != "off")
        if "enable_thinking must be set to false" in said and (self.thinking != "off" or not self.has_enable_thinking):
            return replace(self, thinking="off", has_enable_thinking=True)
        if re.search("think|reasoning_effort|chat_template_kwargs", said) and self.thinking == "off":
            return replace(self, thinking=None)
        if "stream_options" in said and self.counts_stream:
            return replace(self, counts_stream=False)
        if "stream" in said and request.on_text and self.streams == "on request":
            return replace(self, streams="never")
        if "tool" in said and request.tools and self.takes_tools:
            return replace(self, takes_tools=False)
        # Servers have too many ways of saying that they lack a format for the words to be relied on.
        if self.structured != "plain" and (request.schema or (request.tools and not self.takes_tools)):
            return replace(self, structured="json" if self.structured == "schema" else "plain")
        return None


def thinking_tokens(level: Thinking | None) -> int:
    """Providers count thought against the reply's limit, so this much is added to it."""
    return _THINKING_TOKENS.get(level or "off", 0)


def thinks_by_template(endpoint: Endpoint) -> bool:
    """An open model that thinks unless its chat template is told not to."""
    return bool(re.search("qwen3|smollm3", endpoint.profile.model, re.IGNORECASE))
