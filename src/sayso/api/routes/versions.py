"""A workflow's versions."""

from typing import Annotated, Any

from fastapi import Query

from sayso.api.deps import Builder, Space
from sayso.api.routing import Count, api_router
from sayso.service.library import versions
from sayso.service.library.versions import VersionEntry

router = api_router("workflows", role="builder")


@router.get("/workflows/{name}/versions")
def list_versions(name: str, space: Space) -> list[VersionEntry]:
    """Newest first."""
    return versions.history(space, name)


@router.get("/workflows/{name}/versions/{number}")
def get_version(name: str, number: Count, space: Space) -> dict[str, Any]:
    """The document of one version."""
    return versions.document(space, name, number)


@router.post("/workflows/{name}/versions/{number}/restore")
def restore_version(
    name: str,
    number: Count,
    space: Space,
    actor: Builder,
    base: Annotated[Count | None, Query(description="The version taken to be the latest.")] = None,
) -> VersionEntry:
    """Save an earlier version again as the newest. 409 if `base` is not the latest."""
    return versions.restore(space, name, number, base=base, actor=actor)
