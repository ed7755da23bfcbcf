"""Agents that are kept under a name."""

from pydantic import ConfigDict, Field

from sayso.nodes.agents.settings import AgentSettings
from sayso.store.records import Records
from sayso.text import Text


class SavedAgent(AgentSettings):
    # FastAPI warns about a request body whose schema is built late.
    model_config = ConfigDict(defer_build=False)

    description: str = Field(default="", max_length=2000)


AGENTS = Records("agent", SavedAgent, Text("agent", "智能体"))
