"""Runs a workflow's own code with no files or network, under time and memory caps."""
