"""What goes to a model and what comes back, the same for every provider."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from sayso.text import Text

Schema = dict[str, Any]

STRUCTURED_TEMPERATURE = 0.1


def object_schema(properties: dict[str, Schema]) -> Schema:
    """An object with exactly these properties, which is the form that every provider can enforce."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def media_type(image: bytes) -> str:
    return "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"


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

    @classmethod
    def as_written(cls, id: str, name: str, written: Any) -> "ToolCall":
        try:
            arguments = json.loads(written or "{}") if isinstance(written, str | None) else written
        except ValueError:
            arguments = written
        return cls(id=id, name=name, arguments=arguments)

    @property
    def written_arguments(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments, ensure_ascii=False)


class Reply(BaseModel):
    text: str = ""
    tool_calls: list[ToolCall] = []
    usage: Usage = Usage()
    model: str = ""
    is_cut: bool = False
    # By the model that wrote it. Some providers refuse a tool's result unless their reasoning comes back with it.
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

    @property
    def has_images(self) -> bool:
        return any(message.images for message in self.messages)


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
