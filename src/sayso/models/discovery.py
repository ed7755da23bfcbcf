"""Models that are already on this machine, and those that an endpoint lists."""

import asyncio
import os
import shutil

from sayso.errors import StepError
from sayso.models.profiles import Endpoint, Profile

_PROBE_TIMEOUT_S = 2
_REACH_TIMEOUT_S = 4
_LIST_TIMEOUT_S = 20

# A usual port is tried only when its program is installed, since anything else may be listening there.
_SERVERS = {
    "lms": Profile(provider="compatible", model="?", url="http://127.0.0.1:1234/v1"),
    "llama-server": Profile(provider="compatible", model="?", url="http://127.0.0.1:8080/v1"),
    "vllm": Profile(provider="vllm", model="?"),
}


def has_ollama() -> bool:
    return bool(os.environ.get("OLLAMA_HOST") or shutil.which("ollama"))


async def listed(endpoint: Endpoint, timeout_s: float = _LIST_TIMEOUT_S) -> list[str]:
    """The names of the models that an endpoint serves."""
    from sayso.models.providers import catalog

    patient = endpoint.profile.model_copy(update={"timeout_s": timeout_s})
    return await catalog.list_models(Endpoint(endpoint.name, patient, endpoint.key))


async def is_reachable(endpoint: Endpoint) -> bool:
    """Whether anything answers at its address. A refusal counts, since many servers list no models."""
    from sayso.models.providers import catalog

    return endpoint.is_builtin or await catalog.answers(endpoint, _REACH_TIMEOUT_S)


async def _served_by(server: Profile) -> list[Profile]:
    try:
        names = await listed(Endpoint(server.provider, server), _PROBE_TIMEOUT_S)
    except StepError:
        return []
    return [server.model_copy(update={"model": name, "purpose": _purpose(name)}) for name in names]


def _purpose(name: str) -> str:
    return "embedding" if any(word in name.lower() for word in ("embed", "bge-", "minilm")) else "chat"


async def in_ollama() -> list[Profile]:
    return await _served_by(Profile(provider="ollama", model="?")) if has_ollama() else []


async def on_this_machine() -> list[Profile]:
    from sayso.models.builtin import weights

    servers = [server for program, server in _SERVERS.items() if shutil.which(program)]
    served = await asyncio.gather(in_ollama(), *map(_served_by, servers))
    kept = [Profile(provider="local", model=model) for model in weights.cached_models()]
    return [*(profile for each in served for profile in each), *kept]
