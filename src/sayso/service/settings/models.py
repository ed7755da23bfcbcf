"""Setting up models. Keys go in and never come out."""

import time
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from sayso.drivers.connections import check_name
from sayso.errors import RequestError, StepError
from sayso.models import Embedder, Model, discovery, is_available, profiles, selection
from sayso.models.failures import ReplyCutError
from sayso.models.messages import OnProgress
from sayso.models.presets import PRESETS, Provider
from sayso.models.profiles import PROFILES, ROUTING, Endpoint, Profile, Role, Routing, StoredProfile
from sayso.service.workspace import Workspace
from sayso.store import secrets
from sayso.text import Text, suggest

_TEST_TIMEOUT_S = 120


class ModelView(BaseModel):
    name: str
    profile: Profile
    # One from the environment cannot be changed or removed here.
    source: Literal["profile", "environment"]
    has_key: bool
    is_local: bool
    is_small: bool


class ModelSettings(BaseModel):
    models: list[ModelView]
    routing: Routing
    # The model that the default role uses now.
    default: str | None
    # SAYSO_MODEL names it, whatever the routing says.
    is_default_fixed: bool
    problem: str | None = None


class ModelStatus(BaseModel):
    is_available: bool
    declined: bool


class ProviderView(BaseModel):
    provider: Provider
    label: str
    url: str
    model: str
    needs_key: bool


class ModelTest(BaseModel):
    passed: bool
    message: str


def status(space: Workspace) -> ModelStatus:
    return ModelStatus(is_available=is_available(space.store), declined=profiles.routing(space.store).declined)


async def is_reachable(space: Workspace) -> bool:
    try:
        return await selection.choose(space.store, "assistant").is_reachable()
    except StepError:
        return False


def settings(space: Workspace) -> ModelSettings:
    routing, is_fixed = profiles.routing(space.store), bool(profiles.named_in_environment())
    try:
        known = selection.endpoints(space.store)
    except StepError as error:
        return ModelSettings(
            models=[], routing=routing, default=None, is_default_fixed=is_fixed, problem=str(error.message)
        )
    return ModelSettings(
        models=[_view(endpoint) for endpoint in known.values()],
        routing=routing,
        default=selection.name_for("default", routing, known),
        is_default_fixed=is_fixed,
    )


def _view(endpoint: Endpoint) -> ModelView:
    # An address from the environment may hold a password.
    scheme, slashes, rest = endpoint.profile.url.partition("//")
    url = scheme + slashes + rest.rpartition("@")[2].partition("?")[0]
    return ModelView(
        name=endpoint.name,
        profile=Profile.model_validate(endpoint.profile.model_dump() | {"url": url}),
        source="profile" if isinstance(endpoint.profile, StoredProfile) else "environment",
        has_key=bool(endpoint.key),
        is_local=endpoint.is_local,
        is_small=endpoint.is_small,
    )


def providers() -> list[ProviderView]:
    return [
        ProviderView(
            provider=name, label=str(each.label), url=each.url, model=each.model, needs_key=bool(each.key_variable)
        )
        for name, each in PRESETS.items()
    ]


def _refused(en: str, zh: str) -> RequestError:
    return RequestError("BAD_INPUT", Text(en, zh))


def _check_address(profile: Profile) -> None:
    if profile.provider == "local":
        return
    try:
        parts = urlsplit(profiles.url_of(profile))
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise _refused(
            "Give the model's full address, starting with http:// or https://.",
            "请填写以 http:// 或 https:// 开头的完整模型地址。",
        )
    if profile.url and (parts.username or parts.password or parts.query):
        raise _refused(
            "An address cannot hold a password or a query. Give the key in its own field.",
            "地址中不能包含密码或查询参数。请把密钥填在密钥一栏。",
        )


def _with_key(space: Workspace, name: str | None, profile: Profile, key: str | None) -> StoredProfile:
    """With no new key the stored one stays, unless the address changes: it must not follow to another server."""
    _check_address(profile)
    if key is not None:
        sealed = secrets.seal(space.store, key.strip()) if key.strip() else ""
    else:
        old = PROFILES.find(space.store, name) if name else None
        sealed = old.sealed_key if old and profiles.url_of(old) == profiles.url_of(profile) else ""
    # Azure's portal shows the address with a query, which is not used and so not kept.
    url = profiles.url_of(profile) if profile.url and profile.provider == "azure" else profile.url
    return StoredProfile(**profile.model_dump(exclude={"url"}), url=url, sealed_key=sealed)


def save(space: Workspace, name: str, profile: Profile, key: str | None = None) -> ModelView:
    """The first model of a purpose takes that purpose's role."""
    check_name(name)
    stored = _with_key(space, name, profile, key)
    PROFILES.put(space.store, name, stored)

    def with_it(routing: Routing | None) -> Routing:
        routing = routing or Routing()
        roles = {
            role: its for role, its in routing.roles.items() if its != name or _purpose_of(role) == profile.purpose
        }
        roles.setdefault("default" if profile.purpose == "chat" else "embedding", name)
        return Routing(roles=roles, fallbacks=routing.fallbacks)

    ROUTING.change(space.store, "routing", with_it)
    return _view(Endpoint.stored(space.store, name, stored))


def remove(space: Workspace, name: str) -> None:
    PROFILES.remove(space.store, name)

    def without_it(routing: Routing | None) -> Routing:
        routing = routing or Routing()
        return Routing(
            roles={role: its for role, its in routing.roles.items() if its != name},
            fallbacks=routing.fallbacks and [each for each in routing.fallbacks if each != name],
        )

    ROUTING.change(space.store, "routing", without_it)


def _purpose_of(role: Role) -> str:
    return "embedding" if role == "embedding" else "chat"


def route(space: Workspace, routing: Routing) -> Routing:
    known = selection.endpoints(space.store)
    wanted = [(name, _purpose_of(role)) for role, name in routing.roles.items()]
    for name, purpose in wanted + [(name, "chat") for name in routing.fallbacks or []]:
        if name not in known:
            cause = Text(f'There is no model called "{name}".', f"没有名为“{name}”的模型。")
            raise RequestError("BAD_INPUT", cause + suggest(name, known))
        if known[name].profile.purpose != purpose:
            raise _refused(
                f'The purpose of "{name}" is not "{purpose}", so it cannot be used here.',
                f"“{name}”的用途不是“{purpose}”，不能用在这里。",
            )
    ROUTING.put(space.store, "routing", routing)
    return routing


def unsaved(space: Workspace, profile: Profile, key: str | None, name: str | None = None) -> Endpoint:
    """A profile as a form has it. `name` is that of the stored one, whose key it may use."""
    return Endpoint.stored(space.store, name or profile.model, _with_key(space, name, profile, key))


async def test(space: Workspace, name: str | None, on_progress: OnProgress | None = None) -> ModelTest:
    """Try a model that is set up, or the default one."""
    return await trial(await selection.choose(space.store, name=name).first(), on_progress)


async def trial(endpoint: Endpoint, on_progress: OnProgress | None = None) -> ModelTest:
    """Ask this one model something small, with no fallback."""
    patient = endpoint.profile.model_copy(update={"timeout_s": endpoint.profile.timeout_s or _TEST_TIMEOUT_S})
    endpoint = Endpoint(endpoint.name, patient, endpoint.key)
    began = time.monotonic()
    try:
        if patient.purpose == "embedding":
            await Embedder(endpoint).embed(["Hello"])
        else:
            await Model([endpoint], on_progress=on_progress).text("Reply with one word: OK", max_tokens=32)
    except ReplyCutError:
        pass  # a reasoning model spends so few tokens on thought, but it has answered
    except StepError as error:
        return ModelTest(passed=False, message=str(error.message))
    seconds = time.monotonic() - began
    return ModelTest(
        passed=True, message=str(Text(f"It answered in {seconds:.1f} s.", f"模型在 {seconds:.1f} 秒内作出了回答。"))
    )


async def served(endpoint: Endpoint) -> list[str]:
    from sayso.models.builtin import weights

    return weights.cached_models() if endpoint.is_builtin else sorted(await discovery.listed(endpoint))
