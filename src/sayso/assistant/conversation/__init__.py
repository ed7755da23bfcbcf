"""Confirm, and all else that a person does in a conversation."""
