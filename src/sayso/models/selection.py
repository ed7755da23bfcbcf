"""Which model serves a role, and which stand behind it."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from sayso.errors import StepError
from sayso.models import discovery, profiles
from sayso.models.failures import none_configured, unavailable
from sayso.models.messages import Download, OnProgress, Usage
from sayso.models.model import Model
from sayso.models.profiles import PROFILES, ROUTING, Endpoint, Profile, Role, Routing, StoredProfile
from sayso.store.database import Store
from sayso.text import Text, suggest

Consent = Callable[[Download], bool]

BUILTIN_NAME = "built-in"


def endpoints(store: Store) -> dict[str, Endpoint]:
    """Every model that can be named: the profiles, then those of the environment."""
    found = {name: Endpoint.stored(store, name, profile) for name, profile in PROFILES.all(store).items()}
    if (spec := profiles.named_in_environment()) and spec not in found:
        found[spec] = profiles.from_environment()
    return found | {each.name: each for each in profiles.from_key_variables() if each.name not in found}


def name_for(role: Role, routing: Routing, known: dict[str, Endpoint]) -> str | None:
    if role != "default" and routing.roles.get(role) in known:
        return routing.roles[role]
    if role in ("strong", "embedding"):
        return None
    chat = [name for name, endpoint in known.items() if endpoint.profile.purpose == "chat"]
    return next(
        (name for name in (profiles.named_in_environment(), routing.roles.get("default"), *chat) if name in chat), None
    )


def named(name: str, known: dict[str, Endpoint]) -> Endpoint:
    if name not in known:
        raise unavailable(
            Text(f'There is no model called "{name}".', f"没有名为“{name}”的模型。") + suggest(name, known)
        )
    return known[name]


def not_local(name: str) -> StepError:
    return unavailable(
        Text(
            f'This must stay local, and the model "{name}" is in a cloud. '
            "Use a local model, or mark the profile as local if it does run in-house.",
            f"这些数据只能在本地处理，而模型“{name}”在云端。请使用本地模型；如果它确实部署在内部，请把它标记为本地。",
        )
    )


def _fallbacks(first: Endpoint, routing: Routing, known: dict[str, Endpoint], local_only: bool) -> list[Endpoint]:
    others = {name: each for name, each in known.items() if each is not first and each.profile.purpose == "chat"}
    if routing.fallbacks is not None:
        chain = [others[name] for name in routing.fallbacks if name in others]
    elif first.name == profiles.named_in_environment():
        chain = []
    else:
        # Whoever picked a local model does not expect a cloud to get the data unasked.
        local_only |= first.is_local
        chain = sorted(others.values(), key=lambda each: (each.is_local, each.is_builtin))
    return [each for each in chain if each.is_local or not (local_only or first.profile.local_only)]


def choose(
    store: Store,
    role: Role = "default",
    *,
    name: str | None = None,
    local_only: bool = False,
    on_usage: Callable[[Usage], object] | None = None,
    on_progress: OnProgress | None = None,
    consent: Consent | None = None,
) -> Model:
    """The model for a role, or the named one, with its fallbacks. Nothing is loaded or contacted yet.

    With `consent` and no model set up, the first call offers the built-in one.
    """
    known, routing = endpoints(store), profiles.routing(store)
    build = partial(Model, on_usage=on_usage, on_progress=on_progress)
    if not (wanted := name or name_for(role, routing, known)):
        if not (consent or discovery.has_ollama()):
            raise none_configured()
        stand_in = Endpoint(BUILTIN_NAME, Profile(provider="local", model=BUILTIN_NAME))
        return build([stand_in], find=partial(_first_model, store, consent, on_progress))
    first = named(wanted, known)
    chain = [first, *_fallbacks(first, routing, known, local_only)]
    if local_only and not first.is_local:
        if len(chain) == 1:
            raise not_local(first.name)
        chain = chain[1:]
    return build(chain)


def is_available(store: Store, role: Role = "default") -> bool:
    """Whether a model is set up for the role. It may still be down."""
    try:
        name = name_for(role, profiles.routing(store), endpoints(store))
    except StepError:
        # SAYSO_MODEL is set but malformed, which `choose` explains better than "no model" would.
        return role not in ("strong", "embedding")
    return bool(name) or (role not in ("strong", "embedding") and discovery.has_ollama())


def stronger(store: Store, *, local_only: bool = False, **callbacks: Any) -> Model | None:
    """The model of the "strong" role, unless the assistant already uses it or the data may not go there."""
    known, routing = endpoints(store), profiles.routing(store)
    name, usual = name_for("strong", routing, known), name_for("assistant", routing, known)
    local_only |= bool(usual and known[usual].profile.local_only)
    if name is None or name == usual or (local_only and not known[name].is_local):
        return None
    return choose(store, name=name, local_only=local_only, **callbacks)


def keep_builtin(store: Store, model: str) -> Endpoint:
    """Store the built-in runtime's profile, as the default if there is none."""
    profile = StoredProfile(provider="local", model=model)
    PROFILES.put(store, BUILTIN_NAME, profile)

    def with_default(old: Routing | None) -> Routing:
        old = old or Routing()
        return Routing(roles={"default": BUILTIN_NAME, **old.roles}, fallbacks=old.fallbacks)

    ROUTING.change(store, "routing", with_default)
    return Endpoint(BUILTIN_NAME, profile)


async def _first_model(store: Store, consent: Consent | None, on_progress: OnProgress | None) -> Endpoint:
    from sayso.models.builtin import offers, runtime

    for profile in await discovery.in_ollama():
        if profile.purpose == "chat" and (found := Endpoint(f"ollama:{profile.model}", profile)).is_local:
            return found
    if consent is None:
        raise none_configured()
    offer = await asyncio.to_thread(offers.offer)
    if not await asyncio.to_thread(consent, offer):
        raise none_configured()
    await runtime.fetch(offer.model, on_progress)
    return await asyncio.to_thread(keep_builtin, store, offer.model)
