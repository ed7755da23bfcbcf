"""The saved workflows as a collection: listing, adding, renaming and deleting."""

import datetime as dt
from typing import Any

from pydantic import BaseModel, Field

from sayso.engine.documents import load_document
from sayso.errors import ConflictError
from sayso.service import schedules
from sayso.service import workflows as saving
from sayso.service.actors import Actor
from sayso.service.checking import checked, subflows_of
from sayso.service.limits import LIMITS, WorkflowGroups
from sayso.service.publishing.options import PUBLICATIONS
from sayso.service.settings import agents
from sayso.service.workspace import Workspace
from sayso.store import runs, workflow_names, workflows
from sayso.store import schedules as stored_schedules
from sayso.store.runs import Status
from sayso.text import Text


class SavedWorkflow(BaseModel):
    name: str
    version: int
    document: dict[str, Any]
    author: str
    saved_at: dt.datetime
    id: str = Field(description="It stays through a rename, and is never given to another workflow.")


class LastRun(BaseModel):
    id: str
    status: Status
    started_at: dt.datetime


class LibraryEntry(BaseModel):
    id: str
    name: str
    description: str | None
    version: int
    author: str
    saved_at: dt.datetime
    node_types: list[str]
    is_scheduled: bool
    groups: list[str] = Field(description="If there are any, only they and admins see it.")
    last_run: LastRun | None


def entries(space: Workspace) -> list[LibraryEntry]:
    last_runs, scheduled = runs.newest_of_each(space.store), _scheduled(space)
    limits = LIMITS.all(space.store)
    ids, listed = workflows.identities(space.store), []
    for saved in workflows.latest_versions(space.store):
        document, last = load_document(space.store, saved.digest), last_runs.get(saved.workflow)
        entry = vars(saved) | {
            "id": ids.get(saved.workflow, ""),
            "name": saved.workflow,
            "version": saved.number,
            "description": document.description,
            "node_types": [node.type for node in document.walk()],
            "is_scheduled": saved.workflow in scheduled,
            "groups": limits.get(saved.workflow, WorkflowGroups()).groups,
            "last_run": last and last._asdict(),
        }
        listed.append(LibraryEntry.model_validate(entry))
    return listed


def read(space: Workspace, name: str, number: int | None = None) -> SavedWorkflow:
    saved = workflows.version(space.store, name, number)
    document = workflows.document(space.store, saved.digest)
    named = {"id": workflows.identities(space.store, name).get(name, ""), "name": name}
    return SavedWorkflow.model_validate(vars(saved) | named | {"version": saved.number, "document": document})


def check_is_same(space: Workspace, name: str, id: str) -> None:
    if workflows.identities(space.store, name).get(name) != id:
        message = Text(f'The workflow "{name}" was renamed or deleted meanwhile.', f"工作流“{name}”已被改名或删除。")
        raise ConflictError("NEWER_VERSION", message)


def duplicate(space: Workspace, name: str, new_name: str, actor: Actor) -> SavedWorkflow:
    new_name = _fit_name(space, new_name)
    try:
        saving.save(space, read(space, name).document, name=new_name, actor=actor, base=0)
    except ConflictError:
        raise _taken(new_name) from None
    if limit := LIMITS.find(space.store, name):
        LIMITS.put(space.store, new_name, limit)
    return read(space, new_name)


def rename(space: Workspace, name: str, new_name: str, actor: Actor) -> SavedWorkflow:
    current = read(space, name)
    new_name = _fit_name(space, new_name)
    if new_name == name:
        return current
    _check_is_free(space, name)
    if name in _scheduled(space):
        message = Text(
            f'"{name}" has a schedule that is on. Turn it off under Settings, rename it, and turn it on again.',
            f"“{name}”的定时任务已开启。请先在设置中关闭，重命名后再开启。",
        )
        raise ConflictError("IN_USE", message)
    if not workflow_names.rename(space.store, name, new_name):
        raise _taken(new_name)
    # The document holds its name too. It is not checked again: a channel removed since must not block a rename.
    note = str(Text(f'Renamed from "{name}"', f"由“{name}”重命名"))
    workflows.add_version(space.store, new_name, current.document | {"name": new_name}, actor.name, note, None)
    return read(space, new_name)


def delete(space: Workspace, name: str) -> None:
    document = load_document(space.store, workflows.version(space.store, name).digest)
    _check_is_free(space, name)
    schedules.turn_off(space, name)
    workflow_names.delete(space.store, name)
    # A later workflow of the same name must not remember what was said to this one.
    for node in document.walk():
        if node.type == "agent":
            agents.forget(space, f"{name}/{node.id}")


def _fit_name(space: Workspace, name: str) -> str:
    """By the checker's own rules for a document's name."""
    name = str(checked(space, {"name": name, "nodes": [{"id": "start", "type": "input"}]}).name)
    workflows.check_is_visible(name)
    return name


def _scheduled(space: Workspace) -> set[str]:
    return {schedule.workflow for schedule in stored_schedules.all_on(space.store)}


def _check_is_free(space: Workspace, name: str) -> None:
    publication = PUBLICATIONS.find(space.store, name)
    if publication and publication.release:
        message = Text(
            f'"{name}" is published under this name. Unpublish it first.', f"“{name}”已用此名称发布，请先取消发布。"
        )
        raise ConflictError("IN_USE", message)
    latest = workflows.latest_versions(space.store, even_hidden=True)
    callers = (each.workflow for each in latest if name in subflows_of(load_document(space.store, each.digest)))
    if listed := ", ".join(callers):
        message = Text(
            f'"{name}" is a sub-flow of: {listed}. Remove it from there first.',
            f"“{name}”是这些工作流的子流程：{listed}。请先从中移除。",
        )
        raise ConflictError("IN_USE", message)


def _taken(name: str) -> ConflictError:
    message = Text(
        f'There is already a workflow "{name}". Choose another name.', f"已有名为“{name}”的工作流，请换一个名称。"
    )
    return ConflictError("NAME_TAKEN", message)
