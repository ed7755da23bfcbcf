"""Models: profiles, roles, the first start and the built-in download. No route gives out a key."""

import asyncio

from pydantic import Field

from sayso.api.deps import Admin, Builder, Space
from sayso.api.routing import Body, api_router
from sayso.models import discovery
from sayso.models.profiles import Profile, Routing
from sayso.service.settings import model_download, models
from sayso.service.settings.model_download import BuiltinDownload, BuiltinOffer
from sayso.service.settings.models import ModelSettings, ModelStatus, ModelTest, ModelView, ProviderView

router = api_router("models")


class ProfileBody(Body):
    profile: Profile
    key: str | None = Field(None, max_length=8192, description="Null keeps the stored key, unless the address changes.")


class TrialBody(ProfileBody):
    name: str | None = Field(None, description="The stored profile whose key is to be used.")


class BuiltinBody(Body):
    model: str = Field(min_length=1, max_length=1000)


@router.get("/models")
def get_models(space: Space, _: Builder) -> ModelSettings:
    """The models that can be named, and which role uses which."""
    return models.settings(space)


@router.put("/models/{name}")
def put_model(name: str, body: ProfileBody, space: Space, _: Admin) -> ModelView:
    """Add or change a profile."""
    return models.save(space, name, body.profile, body.key)


@router.delete("/models/{name}", status_code=204)
def delete_model(name: str, space: Space, _: Admin) -> None:
    """Remove a profile, with its key, from every role and from the fallbacks."""
    models.remove(space, name)


@router.post("/models/{name:path}/test")
async def try_saved_model(name: str, space: Space, _: Admin) -> ModelTest:
    """Ask a model that is set up something small."""
    return await models.test(space, name)


@router.get("/model-setup/status")
def get_model_status(space: Space) -> ModelStatus:
    """Whether a model is set up, or the person chose to go without."""
    return models.status(space)


@router.get("/model-setup/reachable")
async def get_model_reachable(space: Space) -> bool:
    """Whether the server of the assistant's model, or of a fallback, answers at all."""
    return await models.is_reachable(space)


@router.put("/model-setup/routing")
def put_model_routing(routing: Routing, space: Space, _: Admin) -> Routing:
    """Set the roles and the fallbacks."""
    return models.route(space, routing)


@router.get("/model-setup/providers")
def list_model_providers() -> list[ProviderView]:
    """The presets."""
    return models.providers()


@router.get("/model-setup/found")
async def find_local_models(_: Admin) -> list[Profile]:
    """Models that are already on the server's machine."""
    return await discovery.on_this_machine()


@router.post("/model-setup/test")
async def try_model(body: TrialBody, space: Space, _: Admin) -> ModelTest:
    """Ask a model something small. Nothing is saved."""
    return await models.trial(await asyncio.to_thread(models.unsaved, space, body.profile, body.key, body.name))


@router.post("/model-setup/served")
async def list_served_models(body: TrialBody, space: Space, _: Admin) -> list[str]:
    """The names of the models at a profile's address."""
    return await models.served(await asyncio.to_thread(models.unsaved, space, body.profile, body.key, body.name))


@router.post("/model-setup/offer")
def offer_builtin_model(_: Admin) -> BuiltinOffer:
    """Ask the model hub which built-in model can be had, and how large it is."""
    return model_download.offer()


@router.post("/model-setup/download", status_code=202)
def start_builtin_download(body: BuiltinBody, space: Space, _: Admin) -> BuiltinDownload:
    """Fetch a model for the built-in runtime in the background, and then keep it as a profile."""
    return model_download.start(space, body.model)


@router.get("/model-setup/download")
def get_builtin_download(space: Space, _: Admin) -> BuiltinDownload:
    """How far the download has come."""
    return model_download.state(space)
