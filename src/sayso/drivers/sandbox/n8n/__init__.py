"""What n8n's data nodes and expressions do, as a program for the JavaScript sandbox."""

from functools import cache
from importlib.resources import files


@cache
def program() -> str:
    parts = ("values", "expressions", "conditions", "transforms", "calls", "main")
    return "\n".join((files(__package__) / f"{part}.js").read_text(encoding="utf-8") for part in parts)
