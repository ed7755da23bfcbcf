"""Inspect: what the request, the attached files and the workspace hold, before anything is proposed."""
