"""A saved workflow as a file for elsewhere."""

import json
from dataclasses import dataclass
from typing import Literal

from sayso.service.export import bundle, langgraph, mermaid
from sayso.service.workflows import pin_saved
from sayso.service.workspace import Workspace

Format = Literal["bundle", "mermaid", "langgraph"]


@dataclass(frozen=True)
class Export:
    file_name: str
    content: str


def export(space: Workspace, name: str, format: Format = "bundle", version: int | None = None) -> Export:
    """Every format is made from the bundle, so none holds a secret."""
    packed = bundle.pack(space, pin_saved(space, name, version))
    if format == "mermaid":
        return Export(f"{name}.mmd", mermaid.flowchart(packed.documents()[name], space.catalog))
    if format == "langgraph":
        return Export(f"{name}.langgraph.py", langgraph.script(name, packed.documents(), space.catalog))
    return Export(f"{name}.sayso.json", json.dumps(packed.model_dump(), ensure_ascii=False, indent=2) + "\n")
