"""The three protocols that models are served over: OpenAI's, Anthropic's and Ollama's own."""

from sayso.models.wire.dispatch import ask, embed, list_models
from sayso.models.wire.exchange import answers

__all__ = ["answers", "ask", "embed", "list_models"]
