"""Language models: profiles, providers, the fallback chain and the built-in runtime. See docs/models.md."""

from sayso.models.embedding import Embedder, embedder
from sayso.models.messages import Download, Message, Progress, Reply, ToolCall, ToolSpec, Usage
from sayso.models.model import Model
from sayso.models.selection import choose, is_available, stronger

__all__ = [
    "Download",
    "Embedder",
    "Message",
    "Model",
    "Progress",
    "Reply",
    "ToolCall",
    "ToolSpec",
    "Usage",
    "choose",
    "embedder",
    "is_available",
    "stronger",
]
