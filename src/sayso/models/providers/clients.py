"""pydantic-ai's model and settings for each provider. Only the SDK that is needed gets imported."""

import re
from typing import Any, cast

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from sayso.errors import missing_extra
from sayso.models.failures import unavailable
from sayso.models.messages import Request
from sayso.models.presets import Thinking
from sayso.models.profiles import Endpoint
from sayso.models.providers import http
from sayso.models.providers.capabilities import Capabilities, thinking_tokens, thinks_by_template
from sayso.models.providers.exchange import NO_KEY
from sayso.text import Text


def model_for(endpoint: Endpoint, can: Capabilities, client: httpx2.AsyncClient) -> Model:
    """Key and address are always given, so that no SDK looks for its own."""
    name, key = endpoint.profile.model, endpoint.key or NO_KEY
    match endpoint.preset.protocol:
        case "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            url = endpoint.url.removesuffix("/v1")
            return AnthropicModel(name, provider=AnthropicProvider(api_key=key, base_url=url, http_client=client))
        case "gemini":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=endpoint.url, http_client=client))
        case "bedrock":
            return _bedrock(endpoint)
    from sayso.models.providers import openai_compatible

    return openai_compatible.model_for(endpoint, key, can, client)


def _bedrock(endpoint: Endpoint) -> Model:
    try:
        from botocore import UNSIGNED
        from botocore.config import Config
        from botocore.session import get_session
        from pydantic_ai.models.bedrock import BedrockConverseModel
        from pydantic_ai.providers.bedrock import BedrockProvider
    except ImportError:
        raise missing_extra("bedrock") from None
    if not (endpoint.key and endpoint.url.startswith("https://")):
        raise unavailable(
            Text(
                f'The model "{endpoint.name}" needs an https:// address and a Bedrock API key. '
                "Add the key to it, or set AWS_BEARER_TOKEN_BEDROCK.",
                f"模型“{endpoint.name}”需要 https:// 地址和 Bedrock API 密钥。"
                "请为它填写密钥，或设置 AWS_BEARER_TOKEN_BEDROCK。",
            )
        )
    region = re.search(r"\.([a-z]{2}(?:-[a-z]+)+-\d)\.", endpoint.url)
    # Unsigned, so that this machine's own AWS identity is never used. pydantic-ai's own client would also retry.
    config = Config(
        signature_version=UNSIGNED,
        retries={"total_max_attempts": 1},
        read_timeout=http.timeout_s(endpoint),
        connect_timeout=http.CONNECT_TIMEOUT_S,
    )
    client = get_session().create_client(
        "bedrock-runtime", region[1] if region else "us-east-1", endpoint_url=endpoint.url, config=config
    )
    client.meta.events.register(
        "before-send", lambda request, **_: request.headers.update(Authorization=f"Bearer {endpoint.key}")
    )
    return BedrockConverseModel(endpoint.profile.model, provider=BedrockProvider(bedrock_client=client))


def settings_for(endpoint: Endpoint, model: Model, request: Request, can: Capabilities, streams: bool) -> ModelSettings:
    level = can.thinking_for(request)
    if level == "off" and model.profile.get("thinking_always_enabled") and not endpoint.is_builtin:
        level = "low"
    # The fallback chain and the node's own retry decide what is tried again.
    settings: dict[str, Any] = {} if endpoint.preset.protocol == "bedrock" else {"max_retries": 0}
    if can.limit_field:
        settings["max_tokens"] = request.max_tokens + thinking_tokens(level)
    if request.temperature is not None:
        settings["temperature"] = request.temperature
    body: http.Json = {}
    if level and (switch := _thinking_switch(endpoint, can, level)):
        body |= switch
    elif level:
        settings["thinking"] = level != "off" and level
    if endpoint.preset.protocol == "openai":
        if request.schema and can.structured == "json":
            body["response_format"] = {"type": "json_object"}
        if streams and not can.counts_stream:
            body["stream_options"] = None
        settings["extra_body"] = body
    return cast(ModelSettings, settings)


def _thinking_switch(endpoint: Endpoint, can: Capabilities, level: Thinking) -> http.Json:
    """For the servers whose switch pydantic-ai does not know."""
    provider, is_on = endpoint.profile.provider, level != "off"
    if can.has_enable_thinking:
        return {"enable_thinking": is_on}
    if provider == "deepseek" and not is_on:
        return {"thinking": {"type": "disabled"}}
    if provider in ("local", "vllm") or (provider == "compatible" and thinks_by_template(endpoint)):
        return {"chat_template_kwargs": {"enable_thinking": is_on}}
    return {"reasoning_effort": level if is_on else "none"} if provider == "compatible" else {}
