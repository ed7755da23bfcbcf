"""What needs no SDK: whether a server is there, which models it has, and embeddings."""

import httpx2

from sayso.errors import StepError
from sayso.models.builtin import runtime
from sayso.models.failures import unavailable
from sayso.models.profiles import Endpoint
from sayso.models.providers import errors, http, ollama
from sayso.text import Text


async def answers(endpoint: Endpoint, timeout_s: float) -> bool:
    try:
        async with http.client_for(endpoint) as client, client.stream("GET", endpoint.url, timeout=timeout_s):
            return True
    except (httpx2.HTTPError, StepError):
        return False


def _openai_address(endpoint: Endpoint) -> str:
    if endpoint.preset.protocol == "bedrock":
        raise unavailable(
            Text(
                "Sayso uses Bedrock for chat only, and cannot list its models. Type the model's ID.",
                "Sayso 只用 Bedrock 进行对话，也无法列出它的模型。请直接填写模型 ID。",
            )
        )
    return f"{endpoint.url}/v1beta/openai" if endpoint.preset.protocol == "gemini" else endpoint.url


async def list_models(endpoint: Endpoint) -> list[str]:
    with errors.malformed_as_outage(endpoint):
        if ollama.serves(endpoint):
            return await ollama.models(endpoint)
        if endpoint.preset.protocol == "anthropic":
            headers = {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01", **endpoint.headers}
            listing = await http.fetch(
                endpoint, f"{endpoint.url.removesuffix('/v1')}/v1/models?limit=1000", headers=headers
            )
        else:
            listing = await http.fetch(endpoint, f"{_openai_address(endpoint)}/models")
        prefix = "models/" if endpoint.preset.protocol == "gemini" else ""
        return [str(entry["id"]).removeprefix(prefix) for entry in listing["data"]]


async def embed(endpoint: Endpoint, texts: list[str]) -> list[list[float]]:
    if endpoint.is_builtin:
        endpoint = await runtime.serving(endpoint, None)
    with errors.malformed_as_outage(endpoint):
        if ollama.serves(endpoint):
            vectors = await ollama.embed(endpoint, texts)
        else:
            body = {"model": endpoint.profile.model, "input": texts}
            entries = (await http.fetch(endpoint, f"{_openai_address(endpoint)}/embeddings", body))["data"]
            vectors = [entry["embedding"] for entry in sorted(entries, key=lambda entry: entry.get("index", 0))]
        return [[float(number) for number in vector] for vector in vectors]
