"""Workflows that only some groups may see."""

from collections.abc import Iterable

from pydantic import BaseModel

from sayso.engine.documents import load_document
from sayso.errors import RequestError
from sayso.service.accounts import audit, group_names
from sayso.service.actors import OWNER, Actor
from sayso.service.checking import subflows_of
from sayso.service.workspace import Workspace
from sayso.store import workflows
from sayso.store.records import Records
from sayso.text import Text


class WorkflowGroups(BaseModel):
    """With none, everyone may see it."""

    groups: list[str] = []


LIMITS = Records("workflow_groups", WorkflowGroups, Text("workflow", "工作流"))


def hidden_from(space: Workspace, actor: Actor) -> frozenset[str]:
    """A workflow that calls a hidden one is hidden too, since its runs show what that one did."""
    if actor.role == "admin":
        return frozenset()
    hidden = {name for name, limit in LIMITS.all(space.store).items() if actor.groups.isdisjoint(limit.groups)}
    latest = workflows.latest_versions(space.store, even_hidden=True) if hidden else []
    calls = {each.workflow: subflows_of(load_document(space.store, each.digest)) for each in latest}
    while callers := {name for name, called in calls.items() if called & hidden} - hidden:
        hidden |= callers
    return frozenset(hidden)


def limit(space: Workspace, name: str, groups: Iterable[str], *, actor: Actor = OWNER) -> WorkflowGroups:
    workflows.version(space.store, name)
    wanted = WorkflowGroups(groups=group_names(groups))
    if wanted.groups and actor.role != "admin" and actor.groups.isdisjoint(wanted.groups):
        message = Text(
            "You would lock yourself out. Include a group that you are in.",
            "这样你自己也将无法访问，请包含你所在的分组。",
        )
        raise RequestError("BAD_INPUT", message)
    if wanted.groups:
        LIMITS.put(space.store, name, wanted)
    else:
        LIMITS.delete(space.store, name)
    audit.record(space, actor.name, "limit_workflow", name, groups=wanted.groups)
    return wanted
