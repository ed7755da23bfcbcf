"""Talking to a model's server. Chat goes through pydantic-ai, except to Ollama, whose own API can size the context."""
