"""Publishing a workflow, and managing the ways in to it."""

from pydantic import Field

from sayso.api.deps import Builder, Space
from sayso.api.routing import Body, Count, api_router
from sayso.service.publishing import callbacks, keys, releases
from sayso.service.publishing.callbacks import DeliveryView
from sayso.service.publishing.keys import KeyRequest, KeyView, NewKey
from sayso.service.publishing.options import Credential, Options
from sayso.service.publishing.releases import PublicationView, PublishProposal

router = api_router("publishing", role="builder", prefix="/api/workflows/{name}")


class PublishRequest(Body):
    version: Count | None = Field(None, description="The latest, if not given.")
    consent: bool = Field(False, description="Standing consent to the irreversible steps of this version.")
    fingerprint: str | None = Field(None, description="From the proposal. 409 if anything has changed since.")


@router.get("/publication")
def get_publication(name: str, space: Space) -> PublicationView:
    """What is published, and which ways in are open."""
    return releases.view(space, name)


@router.get("/publication/proposal")
def propose_publication(name: str, space: Space, version: Count | None = None) -> PublishProposal:
    """A version's irreversible steps, and whether it passes the gate."""
    return releases.propose(space, name, version)


@router.put("/publication")
def publish(name: str, body: PublishRequest, space: Space, actor: Builder) -> PublicationView:
    """Pin a version, with its sub-flows as they are now."""
    return releases.publish(space, name, **dict(body), actor=actor)


@router.delete("/publication")
def unpublish(name: str, space: Space, actor: Builder) -> PublicationView:
    """Close every way in. Keys and settings are kept."""
    return releases.unpublish(space, name, actor=actor)


@router.patch("/publication")
def change_publication(
    name: str, body: Options, space: Space, actor: Builder, renew: Credential | None = None
) -> PublicationView:
    """Set the options that are given; null turns one off. `new_secrets` is shown only this once."""
    return releases.set_options(space, name, body, renew=renew, actor=actor)


@router.get("/keys")
def list_keys(name: str, space: Space) -> list[KeyView]:
    """The workflow's API keys, without the keys themselves."""
    return keys.of_workflow(space, name)


@router.post("/keys", status_code=201)
def create_key(name: str, body: KeyRequest, space: Space, actor: Builder) -> NewKey:
    """Make a key. It is shown only this once."""
    return keys.create(space, name, body, actor=actor)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(name: str, key_id: str, space: Space, actor: Builder) -> None:
    """Revoke a key for good."""
    keys.revoke(space, name, key_id, actor=actor)


@router.get("/callbacks")
def list_callbacks(name: str, space: Space) -> list[DeliveryView]:
    """The latest callbacks, and what became of each."""
    return callbacks.newest(space, name)


@router.post("/callbacks/{delivery_id}/send", status_code=204)
def send_callback_again(name: str, delivery_id: str, space: Space) -> None:
    """Start a callback's attempts afresh."""
    callbacks.send_again(space, name, delivery_id)
