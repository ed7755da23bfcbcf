"""What goes to a model and what comes back, the same for every provider."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from sayso.text import Text

Schema = dict[str, Any]


class Usage(BaseModel, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    # The part of `input_tokens` that the server had read before.
    cached_tokens: int = 0
    cost: float = 0
    calls: int = 0
    # Calls whose price is not known, and so is missing from `cost`.
    unpriced_calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class ToolSpec(BaseModel):
    name: str
    description: str
    parameters: Schema


class ToolCall(BaseModel):
    id: str
    name: str
    # As the model wrote them: text if they are not JSON.
    arguments: Any


class Reply(BaseModel):
    text: str = ""
    tool_calls: list[ToolCall] = []
    usage: Usage = Usage()
    model: str = ""
    is_cut: bool = False
    # By protocol. Some providers refuse a tool's result unless their reasoning comes back with it.
    reasoning: dict[str, Any] = {}

    def as_message(self) -> "Message":
        return Message("assistant", self.text, reply=self)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    images: tuple[bytes, ...] = ()
    # For "assistant", the turn that asked for tools; for "tool", the call that this answers.
    reply: Reply | None = None
    call: ToolCall | None = None

    @property
    def tool_calls(self) -> list[ToolCall]:
        return self.reply.tool_calls if self.reply else []


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float | None = None
    schema: Schema | None = None
    tools: tuple[ToolSpec, ...] = ()
    # Given the text so far. Setting it asks for a stream.
    on_text: Callable[[str], object] | None = None


@dataclass(frozen=True)
class Download:
    """A model that the built-in runtime would fetch. `words` puts the question."""

    model: str
    size: int
    words: Text


@dataclass(frozen=True)
class Progress:
    stage: Literal["download", "convert", "load"]
    done: int
    total: int
    words: Text


OnProgress = Callable[[Progress], object]
