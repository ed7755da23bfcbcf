"""OpenAI's chat completions, as Azure, DeepSeek, DashScope, vLLM, llama.cpp and many others also serve them."""

import json
from typing import Any

import httpx2
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider
from pydantic_ai.providers.alibaba import AlibabaProvider
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from sayso.models.profiles import Endpoint
from sayso.models.providers.capabilities import Capabilities

_PROVIDERS: dict[str, Any] = {
    "openai": OpenAIProvider,
    "azure": AzureProvider,
    "deepseek": DeepSeekProvider,
    "qwen": AlibabaProvider,
}


class _TolerantModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> Any:
        """Home-made gateways leave out the fields that nothing depends on, and give JSON where text is due."""
        whole = response.model_dump(warnings=False)
        whole |= {"id": whole["id"] or "", "model": self.model_name, "object": "chat.completion", "created": 0}
        if whole["usage"]:
            whole["usage"] |= {name: whole["usage"][name] or 0 for name in _COUNTS}
        for index, choice in enumerate(whole["choices"] or []):
            choice["index"], message = index, choice["message"]
            message["role"] = "assistant"
            if isinstance(message["content"], dict):
                message["content"] = json.dumps(message["content"], ensure_ascii=False)
            for call in message["tool_calls"] or []:
                call["id"], function = call["id"] or "", call["function"]
                if not isinstance(function["arguments"], str):
                    function["arguments"] = json.dumps(function["arguments"] or {}, ensure_ascii=False)
        return super().validate_completion(ChatCompletion.model_construct(**whole))


_COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")


def model_for(endpoint: Endpoint, key: str, can: Capabilities, client: httpx2.AsyncClient) -> OpenAIChatModel:
    sdk = AsyncOpenAI(base_url=endpoint.url, api_key=key, http_client=client, timeout=client.timeout)
    provider: Provider[AsyncOpenAI]
    if known := _PROVIDERS.get(endpoint.profile.provider):
        provider = known(openai_client=sdk)
    else:
        # Nothing is guessed from the name of a model that anyone may have served.
        provider = OpenAICompatibleProvider("compatible", openai_client=sdk, profile=lambda _: None)
    profile = OpenAIModelProfile(
        # A schema is sent as it is: llama.cpp decodes by its order and bounds.
        json_schema_transformer=None,
        supports_json_schema_output=True,
        openai_chat_supports_max_completion_tokens=can.limit_field == "max_completion_tokens",
        # The library would also cut these tags out of JSON that quotes them. `without_thoughts` does not.
        thinking_tags=("<\0>", "</\0>"),
    )
    return _TolerantModel(endpoint.profile.model, provider=provider, profile=profile)
