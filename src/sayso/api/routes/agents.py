"""Saved agents."""

from sayso.api.deps import Space
from sayso.api.routing import api_router
from sayso.nodes.agents.saved import SavedAgent
from sayso.service.settings import agents
from sayso.service.settings.agents import AgentView

router = api_router("agents", role="builder")


@router.get("/agents")
def list_agents(space: Space) -> list[AgentView]:
    """The saved agents."""
    return agents.views(space)


@router.put("/agents/{name}")
def put_agent(name: str, body: SavedAgent, space: Space) -> AgentView:
    """Add or change a saved agent."""
    return agents.save(space, name, body)


@router.delete("/agents/{name}", status_code=204)
def delete_agent(name: str, space: Space) -> None:
    """Remove a saved agent and its memory."""
    agents.remove(space, name)


@router.delete("/agents/{name}/memory")
def forget_agent_memory(name: str, space: Space) -> int:
    """Clear what it kept across runs. Gives the number of exchanges that were forgotten."""
    return agents.forget(space, name)
