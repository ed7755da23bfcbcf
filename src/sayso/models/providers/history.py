"""Sayso's messages as pydantic-ai's, and back."""

from collections.abc import Sequence

from pydantic_ai import messages as ai
from pydantic_ai.models import Model

from sayso.models.messages import Message, Reply, ToolCall, Usage, media_type
from sayso.models.profiles import Endpoint


def to_messages(endpoint: Endpoint, model: Model, messages: Sequence[Message]) -> list[ai.ModelMessage]:
    turns: list[ai.ModelMessage] = []
    for message in messages:
        if message.role == "assistant":
            turns.append(_response(endpoint, model, message))
        elif turns and isinstance(last := turns[-1], ai.ModelRequest):
            # The results of one turn's tools go back together.
            last.parts = [*last.parts, _request_part(message)]
        else:
            turns.append(ai.ModelRequest([_request_part(message)]))
    return turns


def _request_part(message: Message) -> ai.ModelRequestPart:
    if message.call:
        return ai.ToolReturnPart(message.call.name, message.content, message.call.id)
    if message.role == "system":
        return ai.SystemPromptPart(message.content)
    images = [ai.BinaryContent(image, media_type=media_type(image)) for image in message.images]
    return ai.UserPromptPart([*images, message.content] if images else message.content)


def _origin(endpoint: Endpoint) -> str:
    return f"{endpoint.profile.provider}:{endpoint.profile.model}"


def _response(endpoint: Endpoint, model: Model, message: Message) -> ai.ModelResponse:
    """A model gets its own turn back with its thoughts and signatures. Another model gets the words and calls."""
    kept = message.reply.reasoning if message.reply else {}
    parts: list[ai.ModelResponsePart] = [ai.TextPart(message.content)] if message.content else []
    parts += [ai.ToolCallPart(call.name, call.written_arguments, call.id) for call in message.tool_calls]
    response = ai.ModelResponse([*_released_thoughts(model, message), *parts])
    if _origin(endpoint) in kept:
        (own,) = ai.ModelMessagesTypeAdapter.validate_python(kept[_origin(endpoint)])
        assert isinstance(own, ai.ModelResponse)
        if [call.tool_call_id for call in own.tool_calls] == [call.id for call in message.tool_calls]:
            response = own
    if endpoint.profile.provider == "deepseek" and response.thinking is None:
        # In a request with tools it wants the field on every turn, also on those that called none.
        response.parts = [ai.ThinkingPart("", id="reasoning_content", provider_name=model.system), *response.parts]
    return response


def _released_thoughts(model: Model, message: Message) -> list[ai.ThinkingPart]:
    """As version 0.1 recorded them, in a run that has waited since."""
    kept = message.reply.reasoning if message.reply else {}
    if model.system == "anthropic":
        return [
            ai.ThinkingPart(
                block.get("thinking", ""),
                id="redacted_thinking" if "data" in block else None,
                signature=block.get("signature") or block.get("data"),
                provider_name=model.system,
            )
            for block in kept.get("anthropic", [])
        ]
    if "openai" in kept and model.system in ("deepseek", "compatible", "alibaba"):
        return [ai.ThinkingPart(kept["openai"], id="reasoning_content", provider_name=model.system)]
    return []


def to_reply(endpoint: Endpoint, response: ai.ModelResponse, text: str) -> Reply:
    calls = [ToolCall.as_written(call.tool_call_id, call.tool_name, call.args) for call in response.tool_calls]
    counts = response.usage
    return Reply(
        text=text,
        tool_calls=calls,
        is_cut=response.finish_reason == "length",
        reasoning={_origin(endpoint): ai.ModelMessagesTypeAdapter.dump_python([response], mode="json")}
        if calls
        else {},
        usage=Usage(
            input_tokens=counts.input_tokens, output_tokens=counts.output_tokens, cached_tokens=counts.cache_read_tokens
        ),
    )
