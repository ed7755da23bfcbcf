"""Taking workflows out, and bringing them in."""

import asyncio

import fastapi

from sayso.api.deps import Builder, Space
from sayso.api.routing import Count, api_router
from sayso.service.accounts import audit
from sayso.service.export import Export, Format, export
from sayso.service.export.bundle import IfTaken, Imported
from sayso.service.importing import import_file

router = api_router("export", role="builder")


@router.get("/workflows/{name}/export")
def export_workflow(
    name: str, space: Space, actor: Builder, format: Format = "bundle", version: Count | None = None
) -> Export:
    """A file's name and text. 422 names each node that the format cannot express."""
    exported = export(space, name, format, version)
    audit.record(space, actor.name, "export_workflow", name, format=format)
    return exported


@router.post("/imports", openapi_extra={"requestBody": {"content": {"application/json": {"schema": {}}}}})
async def import_workflows(
    request: fastapi.Request, space: Space, actor: Builder, if_taken: IfTaken = "refuse", name: str = ""
) -> Imported:
    """Save a bundle, a document, n8n's JSON or Dify's YAML. 409 if a different workflow has one of the names."""
    return await asyncio.to_thread(import_file, space, await request.body(), if_taken, name=name, actor=actor)
