"""Saved agents. A workflow names one, which is pinned as its sub-flows are."""

from typing import Any

from pydantic import BaseModel, ValidationError

from sayso.drivers.connections import check_name
from sayso.errors import RequestError
from sayso.flow.explain import explain
from sayso.nodes.agents import memory
from sayso.nodes.agents.saved import AGENTS, SavedAgent
from sayso.service.workspace import Workspace


class AgentView(BaseModel):
    name: str
    settings: SavedAgent


def views(space: Workspace) -> list[AgentView]:
    return [AgentView(name=name, settings=agent) for name, agent in AGENTS.all(space.store).items()]


def read(written: Any) -> SavedAgent:
    try:
        return SavedAgent.model_validate(written)
    except ValidationError as error:
        raise RequestError("BAD_INPUT", explain(error.errors()[0], SavedAgent.model_fields)) from None


def save(space: Workspace, name: str, agent: SavedAgent) -> AgentView:
    check_name(name)
    AGENTS.put(space.store, name, agent)
    return AgentView(name=name, settings=agent)


def remove(space: Workspace, name: str) -> None:
    """Its memory goes too, or a later agent of the same name would inherit it."""
    AGENTS.remove(space.store, name)
    forget(space, name)


def forget(space: Workspace, name: str) -> int:
    """`name` is a saved agent's, or WORKFLOW/NODE. Gives the number of exchanges that were forgotten."""
    return memory.forget(space.store, name)
