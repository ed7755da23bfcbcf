"""Walks a workflow, journals each outcome, guards effects, parks and wakes runs."""
