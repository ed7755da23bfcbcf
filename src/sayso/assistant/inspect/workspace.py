"""What this workspace really has, in as few words as a prompt can afford. All of it comes from the declarations."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any

from sayso.assistant.words import nearest
from sayso.flow.declaration import NodeType
from sayso.flow.editing import Json, fields_of, nodes_of
from sayso.service.workspace import Workspace

KINDS = (
    "channel",
    "system",
    "workflow",
    "tool",
    "knowledge",
    "database",
    "mailbox",
    "connection",
    "memory_table",
    "model",
    "agent",
    "skill",
    "secret",
)
_NAMES_OF_A_KIND = 8
_LINE_LENGTH = 160
_EXAMPLE_LENGTH = 1800
_ONLY_IF_ASKED = ("browser", "desktop", "android")


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


class Inventory:
    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.known: Callable[[str], Mapping[str, Any]] = cache(lambda kind: dict(space.known(kind)))

    @cached_property
    def _findable(self) -> dict[str, str]:
        return {
            name: f"{name} {type.label.en} {type.label.zh} {type.summary.en} {type.summary.zh} {type.keywords}"
            for name, type in self.space.catalog.items()
            if type.is_offered
        }

    def node_types(self, words: str, limit: int) -> list[str]:
        return nearest(words, self._findable, limit)

    def summaries(self, request: str) -> str:
        """One line for each node type. Screen families are left out unless the request touches them."""
        catalog = self.space.catalog
        touched = {catalog[name].family for name in self.node_types(request, 12)}
        types = [type for type in catalog.values() if type.family not in _ONLY_IF_ASKED or type.family in touched]
        return "\n".join(
            f"{type.type}: {type.summary.en}"
            for type in sorted(types, key=lambda type: type.family in _ONLY_IF_ASKED)
            if type.is_offered and type.type not in ("input", "output")
        )

    def references(self, nodes: Iterable[Json]) -> str:
        """Everything about the types of these nodes, and the arguments of the tools that they use."""
        nodes, catalog = list(nodes), self.space.catalog
        lines = [_reference(catalog[name]) for name in dict.fromkeys(n["type"] for n in nodes) if name in catalog]
        for name in dict.fromkeys(str(n.get("props", {}).get("tool")) for n in nodes if n["type"] == "tool"):
            if tool := self.known("tool").get(name):
                lines.append(f"Arguments of the tool {name}: {compact(tool['parameters'])[:_EXAMPLE_LENGTH]}")
        return "\n\n".join(lines)

    def about(self, kind: str) -> dict[str, str]:
        return {name: _about(kind, name, body) for name, body in self.known(kind).items()}

    def listing(self, request: str) -> str:
        """Of each kind, everything if there is little, and else what the request is about."""
        lines = []
        for kind in KINDS:
            entries = self.about(kind)
            chosen = entries if len(entries) <= _NAMES_OF_A_KIND else nearest(request, entries, _NAMES_OF_A_KIND)
            lines += [f"{kind} {entries[name][:_LINE_LENGTH]}" for name in chosen]
        return "\n".join(lines) or "(nothing)"

    def example(self, request: str) -> str:
        """The team's own workflow that is nearest to the request."""
        for name in nearest(request, self.about("workflow"), 1):
            nodes = [
                {key: node.get(key) for key in ("type", "props")} for node in nodes_of(self.known("workflow")[name])
            ]
            return f"{name}: {compact(nodes)[:_EXAMPLE_LENGTH]}"
        return "(none)"


def _about(kind: str, name: str, body: Any) -> str:
    """Only these fields are shown, since a record may also hold an address with a key in it."""
    body = body if isinstance(body, dict) else {}
    details = [body.get("description"), body.get("type") if kind == "channel" else None]
    if kind == "system":
        details = [body["url"], *body["aliases"], *details]
    if kind == "workflow":
        details.insert(0, f"inputs({', '.join(each['name'] for each in fields_of(body['nodes']))})")
    return " ".join([f'"{name}"', *(" ".join(str(detail).split()) for detail in details if detail)])


def _reference(type: NodeType) -> str:
    schema = type.props.model_json_schema()
    props = [
        f"  {name}{'' if name in schema.get('required', []) else '?'}: {_kind(prop, schema)} "
        f"{prop.get('description', '')}"
        for name, prop in schema["properties"].items()
    ]
    gives = f"{type.output.kind} {', '.join(type.output.fields or ())}"
    choice = [f"  Give exactly one of: {', '.join(type.props.exactly_one)}"] if type.props.exactly_one else []
    example = [] if type.is_container else [f"  Example: {compact(type.example)}"]
    return "\n".join(map(str.rstrip, [f"{type.type}: {type.summary.en} Gives: {gives}", *props, *choice, *example]))


def _kind(prop: Json, schema: Json) -> str:
    if "$ref" in prop:
        prop = schema["$defs"][prop["$ref"].rpartition("/")[2]]
    if "enum" in prop:
        return "|".join(map(str, prop["enum"]))
    if "anyOf" in prop:
        return "|".join(
            dict.fromkeys(_kind(option, schema) for option in prop["anyOf"] if option.get("type") != "null")
        )
    if "properties" in prop:
        return "{" + ", ".join(f"{name}: {_kind(inner, schema)}" for name, inner in prop["properties"].items()) + "}"
    if prop.get("type") == "array":
        return f"[{_kind(prop.get('items', {}), schema)}]"
    return str(prop.get("x-widget") or prop.get("type", "any"))
