"""The address book that the assistant looks systems up in."""

from pydantic import Field

from sayso.api.deps import Space
from sayso.api.routing import Body, api_router
from sayso.service.settings import systems
from sayso.service.settings.systems import System

router = api_router("systems", role="builder")


class SystemBody(Body):
    url: str
    aliases: list[str] = Field(default=[])
    description: str = ""


@router.get("/systems")
def list_systems(space: Space) -> list[System]:
    """The address book."""
    return systems.listed(space)


@router.put("/systems/{name}")
def put_system(name: str, body: SystemBody, space: Space) -> System:
    """Add a system to the address book, or change it."""
    return systems.save(space, name, body.url, body.aliases, body.description)


@router.delete("/systems/{name}", status_code=204)
def delete_system(name: str, space: Space) -> None:
    """Remove a system from the address book."""
    systems.remove(space, name)
