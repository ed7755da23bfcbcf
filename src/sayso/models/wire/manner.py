"""How a request is put to one server. It starts at the most that the provider offers, and yields to refusals."""

from dataclasses import dataclass, replace

from sayso.models.messages import Request
from sayso.models.presets import Structured


@dataclass(frozen=True)
class Manner:
    structured: Structured
    limit_field: str | None = "max_tokens"
    takes_temperature: bool = True
    takes_tools: bool = True
    streams: bool = True
    counts_stream: bool = True
    # OpenAI's newer models take tools only with reasoning off, and DashScope's Qwen3 thinks only in a stream.
    reasons_with_tools: bool = True
    thinks_unstreamed: bool = True

    def after_refusal(self, said: str, request: Request) -> "Manner | None":
        """A plainer manner that answers what the server said; None if there is none."""
        if "temperature" in said and self.takes_temperature and request.temperature is not None:
            return replace(self, takes_temperature=False)
        if "max_tokens" in said and self.limit_field == "max_tokens":
            is_renamed = "max_completion_tokens" in said and "too large" not in said
            return replace(self, limit_field="max_completion_tokens" if is_renamed else None)
        if "reasoning_effort" in said and request.tools and self.takes_tools:
            return replace(self, reasons_with_tools=False, takes_tools=self.reasons_with_tools)
        if "enable_thinking" in said and self.thinks_unstreamed:
            return replace(self, thinks_unstreamed=False)
        if "stream_options" in said and self.counts_stream:
            return replace(self, counts_stream=False)
        if "stream" in said and request.on_text and self.streams:
            return replace(self, streams=False)
        if "tool" in said and request.tools and self.takes_tools:
            return replace(self, takes_tools=False)
        # Servers have too many ways of saying that they lack a format for the words to be relied on.
        if self.structured != "plain" and (request.schema or (request.tools and not self.takes_tools)):
            return replace(self, structured="json" if self.structured == "schema" else "plain")
        return None
