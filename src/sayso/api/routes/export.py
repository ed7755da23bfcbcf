"""Taking workflows out, and bringing them in."""

from typing import Annotated, Any

import fastapi

from sayso.api.deps import Builder, Space
from sayso.api.routing import Count, api_router
from sayso.service.accounts import audit
from sayso.service.export import Export, Format, bundle, export
from sayso.service.export.bundle import IfTaken, Imported

router = api_router("export", role="builder")


@router.get("/workflows/{name}/export")
def export_workflow(
    name: str, space: Space, actor: Builder, format: Format = "bundle", version: Count | None = None
) -> Export:
    """A file's name and text. 422 names each node that the format cannot express."""
    exported = export(space, name, format, version)
    audit.record(space, actor.name, "export_workflow", name, format=format)
    return exported


@router.post("/imports")
def import_workflows(
    content: Annotated[Any, fastapi.Body()], space: Space, actor: Builder, if_taken: IfTaken = "refuse"
) -> Imported:
    """Save the workflows of a bundle, or a lone document. 409 if a different workflow has one of the names."""
    return bundle.unpack(space, content, if_taken, actor=actor)
