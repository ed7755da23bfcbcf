"""Agents that are kept under a name."""

from pydantic import Field

from sayso.nodes.agents.settings import AgentSettings
from sayso.store.records import Shelf
from sayso.text import Text


class SavedAgent(AgentSettings):
    description: str = Field("", max_length=2000)


AGENTS = Shelf("agent", SavedAgent, Text("agent", "智能体"))
