"""What one n8n node becomes, and the checks that keep a setting from being dropped."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sayso.service.importing.translation import Node, plain_name, unsupported
from sayso.text import Text

_NOT_SET: tuple[object, ...] = (None, "", [], {})


@dataclass
class Work:
    """What the sandbox does for a node, and the node of Sayso's that acts for each item, if any."""

    does: str
    parameters: dict[str, Any]
    acts: Node | None = None
    notes: list[Text] = field(default_factory=list)
    # The attached nodes that have become settings of this one, and why others could not.
    absorbs: list[str] = field(default_factory=list)
    refuses: dict[str, Text] = field(default_factory=dict)


@dataclass(frozen=True)
class Around:
    """What a node's translation depends on, besides the node."""

    # By node: its models, memory, tools, parsers, loaders and splitters.
    attached: Mapping[str, list[Node]]
    is_chat: bool
    feeds_a_file: bool
    # By the id or name that n8n has for it, a workflow that it may call.
    workflows: Mapping[str, str]


def kind_of(node: Node) -> str:
    package, _, kind = node["type"].rpartition(".")
    return str(kind) if package in ("n8n-nodes-base", "@n8n/n8n-nodes-langchain") else ""


def only(given: Any, known: str) -> None:
    """An option that would be ignored makes a gap."""
    if unknown := [name for name, value in (given or {}).items() if value and name not in known.split()]:
        raise unsupported(unknown[0])


def one_of(parameters: dict[str, Any], name: str, *allowed: object) -> Any:
    """The first is what n8n leaves out of a file."""
    if (value := parameters.get(name, allowed[0])) not in allowed:
        raise unsupported(f"{name} = {value}")
    return value


def refuse_others(value: Any, takes: str, path: str = "") -> None:
    """As `only`, at any depth, for the `takes` of an operation. False counts as set, since a default may be true."""
    allowed = {name: values for name, _, values in (each.partition("=") for each in takes.split())}
    if value in _NOT_SET or (path in allowed and (not allowed[path] or str(value) in allowed[path].split("|"))):
        return
    if not isinstance(value, dict | list):
        raise unsupported(f"{path} = {str(value)[:40]}")
    for name, inner in value.items() if isinstance(value, dict) else (("", each) for each in value):
        refuse_others(inner, takes, f"{path}.{name}".strip("."))


def credential_of(node: Node, type: str = "") -> str:
    credentials = node.get("credentials") or {}
    type = type or next(iter(credentials), kind_of(node).removesuffix("Tool").removesuffix("Trigger"))
    its = credentials.get(type)
    return plain_name(its.get("name") if isinstance(its, dict) else its, 80) or type
