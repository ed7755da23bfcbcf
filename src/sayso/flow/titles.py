"""What messages call a node."""

import re
from functools import cache

from sayso.flow.declaration import Catalog
from sayso.flow.document import Node

_NUMBERED = re.compile(r"(.+)_(\d+)")


@cache
def _as_id(label: str) -> str:
    """As the canvas makes one."""
    return "_".join(word for word in re.findall(r"\w+", label.lower()) if word not in ("a", "an", "the"))


def title_from(id: str, type: str, name: str | None, catalog: Catalog) -> str:
    """The name that a person gave it, or their own id. A made-up id such as http_request_2 reads "HTTP request 2"."""
    if name or type not in catalog:
        return name or id
    label, numbered = catalog[type].label, _NUMBERED.fullmatch(id)
    stem, number = numbered.groups() if numbered else (id, "")
    words = {_as_id(label.zh): label.zh, _as_id(label.en): label.en, type: label.en}.get(stem)
    return f"{words} {number}".strip() if words else id


def title_of(node: Node, catalog: Catalog) -> str:
    return title_from(node.id, node.type, node.name, catalog)
