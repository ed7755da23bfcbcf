"""The conversation, planner and builder."""
