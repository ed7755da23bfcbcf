"""Sayso: say the job, confirm the plan, get a workflow that is safe to leave alone."""
