"""One chat request through pydantic-ai."""

import warnings
from typing import Any

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from sayso.errors import StepError
from sayso.models.failures import BadReplyError, RefusedError
from sayso.models.messages import Reply, Request
from sayso.models.profiles import Endpoint
from sayso.models.providers import clients, errors, history, http, schemas
from sayso.models.providers.capabilities import Capabilities
from sayso.models.providers.exchange import Exchange

# The server gave up half way, and says so only here.
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")

# These tell a programmer that a setting was dropped for a model that lacks it, which is what is wanted.
warnings.filterwarnings("ignore", category=UserWarning, module=r"pydantic_ai|sayso\.models")


async def chat(endpoint: Endpoint, request: Request, can: Capabilities) -> Reply:
    streams = can.streams == "always" or (can.streams == "on request" and request.on_text is not None)
    async with http.client_for(endpoint) as client:
        exchange = Exchange(endpoint, client, streams)
        try:
            model = clients.model_for(endpoint, can, client)
            settings = clients.settings_for(endpoint, model, request, can, streams)
            messages = history.to_messages(endpoint, model, request.messages)
            options: dict[str, Any] = {
                "model_settings": settings,
                "model_request_parameters": _parameters(endpoint, model, request, can),
                "instrument": False,
            }
            if not streams:
                response = await model_request(model, messages, **options)
            else:
                async with model_request_stream(model, messages, **options) as stream:
                    async for _ in stream:
                        if request.on_text:
                            request.on_text(_text(stream.get()))
                response = stream.get()
        except (exceptions.AgentRunError, exceptions.UserError, httpx2.HTTPError) as error:
            raise exchange.fault or _failure(endpoint, error) from None
    reply = history.to_reply(endpoint, response, _text(response))
    details = response.provider_details or {}
    finish = details.get("finish_reason")
    if response.finish_reason == "content_filter":
        raise BadReplyError(endpoint.name, "the provider declined", str(details.get("refusal") or reply.text))
    if finish == "schema_enforcement_failed":
        raise RefusedError(endpoint.name, finish, reply.usage)
    if finish in _BROKEN_OFF or response.finish_reason == "error" or (streams and not (finish or exchange.is_done)):
        raise errors.not_understood(endpoint)
    return reply


def _text(response: ModelResponse) -> str:
    return "".join(part.content for part in response.parts if isinstance(part, TextPart))


def _parameters(endpoint: Endpoint, model: Model, request: Request, can: Capabilities) -> ModelRequestParameters:
    tools = [
        ToolDefinition(
            name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
        )
        for tool in request.tools
    ]
    if not (request.schema and can.structured == "schema" and model.profile.get("supports_json_schema_output")):
        return ModelRequestParameters(function_tools=tools)
    is_strict = endpoint.preset.protocol != "openai" or schemas.is_strict(request.schema)
    output = OutputObjectDefinition(request.schema, name="answer", strict=is_strict)
    return ModelRequestParameters(function_tools=tools, output_mode="native", output_object=output)


def _failure(endpoint: Endpoint, error: Exception) -> StepError:
    match error:
        case exceptions.ModelHTTPError():
            return errors.from_status(endpoint, error.status_code, error.body, (error.headers or {}).get("retry-after"))
        case exceptions.ModelRequestRejectedError() | exceptions.UserError():
            return errors.from_status(endpoint, 400, error.message)
        case exceptions.ModelConnectionError() | httpx2.HTTPError():
            return errors.no_answer(endpoint, error)
        case exceptions.ContentFilterError():
            return BadReplyError(endpoint.name, "the provider declined", "")
        case exceptions.ModelAPIError() if not isinstance(error, exceptions.UnexpectedModelBehavior):
            return errors.from_status(endpoint, 500, error.body or error.message)
    return errors.not_understood(endpoint)
