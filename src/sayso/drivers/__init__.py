"""The outside world: tables, sandboxes, HTTP, screens and channels."""
