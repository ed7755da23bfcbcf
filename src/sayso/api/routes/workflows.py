"""The library of saved workflows."""

from typing import Annotated, Any

import fastapi
from fastapi import Query

from sayso.api.deps import Builder, Space
from sayso.api.routing import Body, Count, api_router
from sayso.service import library, limits, workflows
from sayso.service.library import LibraryEntry, SavedWorkflow
from sayso.service.limits import WorkflowGroups

router = api_router("workflows")


class NewName(Body):
    name: str


@router.get("/workflows")
def list_workflows(space: Space) -> list[LibraryEntry]:
    """Every saved workflow, the last saved first."""
    return library.entries(space)


@router.get("/workflows/{name}")
def get_workflow(name: str, space: Space) -> SavedWorkflow:
    """The latest version."""
    return library.read(space, name)


@router.put("/workflows/{name}")
def save_workflow(
    name: str,
    document: Annotated[Any, fastapi.Body()],
    space: Space,
    actor: Builder,
    base: Annotated[Count | None, Query(description="The version that was edited, or 0 for a new name.")] = None,
    id: Annotated[str | None, Query(description="409 if the name no longer belongs to this workflow.")] = None,
    note: Annotated[str | None, Query(max_length=1000)] = None,
) -> SavedWorkflow:
    """Save the document as a new version. 422 with `problems` if it is invalid; 409 if `base` is not the latest."""
    if id:
        library.check_is_same(space, name, id)
    saved = workflows.save(space, document, name=name, actor=actor, note=note, base=base)
    return library.read(space, saved.workflow, saved.number)


@router.delete("/workflows/{name}", status_code=204)
def delete_workflow(name: str, space: Space, _: Builder) -> None:
    """Delete a workflow with its versions and its schedule. Its runs stay."""
    library.delete(space, name)


@router.put("/workflows/{name}/groups")
def limit_workflow(name: str, body: WorkflowGroups, space: Space, actor: Builder) -> WorkflowGroups:
    """Let only these groups, and admins, see the workflow and its runs."""
    return limits.limit(space, name, body.groups, actor=actor)


@router.post("/workflows/{name}/rename")
def rename_workflow(name: str, body: NewName, space: Space, actor: Builder) -> SavedWorkflow:
    """Give a workflow another name. Its versions and runs go with it."""
    return library.rename(space, name, body.name, actor)


@router.post("/workflows/{name}/duplicate", status_code=201)
def duplicate_workflow(name: str, body: NewName, space: Space, actor: Builder) -> SavedWorkflow:
    """Save the latest version under a new name."""
    return library.duplicate(space, name, body.name, actor)
