"""Named model profiles, which role uses which, and the models that the environment names."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sayso.models.failures import unavailable
from sayso.models.presets import PRESETS, Preset, Provider, Structured, Thinking
from sayso.store import secrets
from sayso.store.database import Store
from sayso.store.records import Records
from sayso.text import Text, suggest

Role = Literal["default", "assistant", "judge", "strong", "embedding"]

SMALL_UP_TO_BILLIONS = 14
# They call themselves OpenAI-compatible, and each needs something more.
_KNOWN_ADDRESSES: dict[Provider, str] = {
    "azure": r"https://[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com(/|$)",
    "gemini": r"https://generativelanguage\.googleapis\.com(/|$)",
    "deepseek": r"https://api\.deepseek\.com(/|$)",
}
_IN_HOUSE_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


class Profile(BaseModel):
    """A field left at None is worked out from the provider, the address or the model's name."""

    model_config = ConfigDict(allow_inf_nan=False)

    provider: Provider
    model: str = Field(min_length=1, max_length=1000)
    url: str = Field(default="", max_length=2000)
    purpose: Literal["chat", "embedding"] = "chat"
    # It runs on this machine or in-house.
    is_local: bool | None = None
    # What is meant for it never goes to a cloud, whatever the fallbacks are.
    local_only: bool = False
    is_small: bool | None = None
    structured: Structured | None = None
    thinking: Thinking | None = None
    # Anthropic's, for a key that can act in more than one.
    workspace: str = Field(default="", max_length=100, pattern=r"^[A-Za-z0-9_-]*$")
    context_tokens: int | None = Field(default=None, ge=256, le=10_000_000)
    max_tokens: int | None = Field(default=None, ge=1, le=1_000_000)
    timeout_s: float | None = Field(default=None, gt=0, le=86_400)
    # For a million tokens.
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _recognise_provider(self) -> Self:
        if self.provider in ("compatible", "openai"):
            known = (provider for provider, form in _KNOWN_ADDRESSES.items() if re.match(form, self.url.strip()))
            self.provider = next(known, self.provider)
        return self


class StoredProfile(Profile):
    # Not a named secret, which any workflow could send anywhere.
    sealed_key: str = ""


class Routing(BaseModel):
    roles: dict[Role, str] = {}
    # None tries the other profiles, clouds first.
    fallbacks: list[str] | None = None
    # The person chose to go without a model, and is not asked again.
    declined: bool = False


PROFILES = Records("model", StoredProfile, Text("model", "模型"))
ROUTING = Records("model_routing", Routing, Text("model routing", "模型分工"))


def routing(store: Store) -> Routing:
    return ROUTING.find(store, "routing") or Routing()


@dataclass(frozen=True)
class Endpoint:
    """A profile that is ready to be called."""

    name: str
    profile: Profile
    key: str = field(default="", repr=False)

    @classmethod
    def stored(cls, store: Store, name: str, profile: StoredProfile) -> "Endpoint":
        return cls(
            name, profile, secrets.unseal(store, profile.sealed_key) if profile.sealed_key else usual_key(profile)
        )

    @property
    def preset(self) -> Preset:
        return PRESETS[self.profile.provider]

    @property
    def url(self) -> str:
        return url_of(self.profile)

    @property
    def headers(self) -> dict[str, str]:
        workspace = self.profile.workspace or os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()
        return {"anthropic-workspace-id": workspace} if workspace and self.profile.provider == "anthropic" else {}

    @property
    def is_builtin(self) -> bool:
        return self.profile.provider == "local"

    @property
    def is_local(self) -> bool:
        if self.profile.is_local is not None:
            return self.profile.is_local
        # Ollama passes a model with this ending on to its own cloud.
        return self.is_builtin or (is_in_house(self.url) and not self.profile.model.endswith((":cloud", "-cloud")))

    @property
    def is_small(self) -> bool:
        if self.profile.is_small is not None:
            return self.profile.is_small
        if size := re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])", self.profile.model.lower()):
            return size[2] == "m" or float(size[1]) <= SMALL_UP_TO_BILLIONS
        return self.is_local and self.profile.provider in ("local", "ollama")


def usual_url(provider: Provider) -> str:
    preset = PRESETS[provider]
    url = os.environ.get(preset.url_variable, "").strip() or preset.url
    if provider == "ollama" and "://" not in url:
        # OLLAMA_HOST is usually the address that the server binds to.
        url = "http://" + url.replace("0.0.0.0", "127.0.0.1") + ("" if re.search(r":\d+/?$", url) else ":11434")
    return _base(provider, url)


def _base(provider: Provider, url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    if provider == "gemini":
        return re.sub(r"/v1(beta)?(/openai)?$", "", url)
    if url and provider == "azure":
        # The portal shows a resource's address, or a deployment's with a version. The v1 API serves both.
        return (
            re.sub(r"(?<!/)/(openai|api/projects|models)(/.*)?$", "", url.partition("?")[0]).rstrip("/") + "/openai/v1"
        )
    return url


def url_of(profile: Profile) -> str:
    return _base(profile.provider, profile.url) or usual_url(profile.provider)


def usual_key(profile: Profile) -> str:
    """The provider's key variable, which goes to the provider's usual address only."""
    is_usual = url_of(profile) == usual_url(profile.provider)
    return os.environ.get(PRESETS[profile.provider].key_variable, "").strip() if is_usual else ""


def is_in_house(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return False
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_IN_HOUSE_ENDINGS)


def parse(spec: str, url: str = "") -> Profile:
    """`provider:name`; with an address, the name of a model on an OpenAI-compatible endpoint."""
    prefix, _, model = spec.partition(":")
    provider = next((known for known in PRESETS if known == {"dashscope": "qwen"}.get(prefix, prefix)), None)
    # With an address, "qwen:7b" is a model's own name.
    if provider and model and not (url and provider in ("qwen", "deepseek", "gemini", "local")):
        return Profile(provider=provider, model=model, url=url)
    if url:
        return Profile(provider="compatible", model=spec, url=url)
    cause = Text(
        f'"{spec}" names no provider. Write it as provider:name, or give its address (--url or SAYSO_MODEL_URL).',
        f"“{spec}”没有指明提供方。请写成“提供方:模型名”，或提供它的地址（--url 或 SAYSO_MODEL_URL）。",
    )
    raise unavailable(cause + suggest(prefix, PRESETS))


def named_in_environment() -> str:
    return os.environ.get("SAYSO_MODEL", "").strip()


def from_environment() -> Endpoint:
    """The model that SAYSO_MODEL names."""
    spec = named_in_environment()
    profile = parse(spec, os.environ.get("SAYSO_MODEL_URL", "").strip())
    return Endpoint(spec, profile, os.environ.get("SAYSO_MODEL_KEY", "").strip() or usual_key(profile))


def from_key_variables() -> list[Endpoint]:
    """A model for each provider whose usual key variable is set."""
    profiles = [Profile(provider=provider, model=preset.model) for provider, preset in PRESETS.items() if preset.model]
    return [Endpoint(profile.provider, profile, key) for profile in profiles if (key := usual_key(profile))]
