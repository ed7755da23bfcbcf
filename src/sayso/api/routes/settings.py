"""Secrets, allowed folders and schedules."""

import os
from typing import Any

from pydantic import BaseModel, Field

from sayso.api.deps import Admin, Builder, Space
from sayso.api.routing import Body, Count, api_router
from sayso.service import schedules
from sayso.service.schedules import ScheduleProposal, ScheduleView
from sayso.service.settings import folders
from sayso.service.settings.folders import AllowedFolder
from sayso.store import secrets

router = api_router("settings", role="builder")


class SecretValue(Body):
    value: str


class NewFolder(Body):
    path: str = Field(max_length=1000)


class AllowedFolders(BaseModel):
    folders: list[AllowedFolder]
    separator: str = Field(description="What stands between the folders in SAYSO_FOLDERS on this system.")


class ScheduleTerms(Body):
    inputs: dict[str, Any] = Field({}, description="The inputs of every run.")
    consent: bool = Field(False, description="Standing consent to the irreversible steps of this version.")
    version: Count | None = Field(None, description="The latest, if not given.")


@router.get("/secrets")
def list_secrets(space: Space) -> list[str]:
    """The names of the secrets. No route gives a value back."""
    return secrets.names(space.store)


@router.put("/secrets/{name}", status_code=204)
def put_secret(name: str, body: SecretValue, space: Space, _: Admin) -> None:
    """Store a secret, encrypted."""
    secrets.put(space.store, name, body.value)


@router.delete("/secrets/{name}", status_code=204)
def delete_secret(name: str, space: Space, _: Admin) -> None:
    """Delete a secret."""
    secrets.delete(space.store, name)


@router.get("/folders")
def list_folders(space: Space) -> AllowedFolders:
    """The folders that workflows may read and write."""
    return AllowedFolders(folders=folders.views(space), separator=os.pathsep)


@router.post("/folders", status_code=204)
def add_folder(body: NewFolder, space: Space, actor: Admin) -> None:
    """Let workflows use a folder of the server."""
    folders.add(space, body.path, actor=actor)


@router.delete("/folders", status_code=204)
def remove_folder(path: str, space: Space, actor: Admin) -> None:
    """Take back a folder that was added here. Its files stay."""
    folders.remove(space, path, actor=actor)


@router.get("/schedules")
def list_schedules(space: Space) -> list[ScheduleView]:
    """Every saved workflow that has a trigger, on or off."""
    return schedules.views(space)


@router.get("/schedules/{name}/proposal")
def propose_schedule(name: str, space: Space) -> ScheduleProposal:
    """What turning the latest version on would ask for."""
    return schedules.propose(space, name)


@router.put("/schedules/{name}")
def turn_schedule_on(name: str, body: ScheduleTerms, space: Space, actor: Builder) -> ScheduleView:
    """Turn a workflow's triggers on. This pins one version."""
    return schedules.turn_on(space, name, inputs=body.inputs, consent=body.consent, version=body.version, actor=actor)


@router.delete("/schedules/{name}", status_code=204)
def turn_schedule_off(name: str, space: Space) -> None:
    """Turn a workflow's triggers off."""
    schedules.turn_off(space, name)
