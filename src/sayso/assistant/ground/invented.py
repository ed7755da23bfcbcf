"""Holds a model to what the person said and the workspace has. Whatever it made up becomes a marked gap."""

import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from sayso.assistant.inspect.context import Context
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import gap
from sayso.flow.editing import Json, map_text, nodes_of
from sayso.flow.props import Kind
from sayso.text import Text

_PLACES = ("path", "to", "folder", "template", "save_as", "files")


def mark_invented(context: Context, words: str, document: Json, before: Json | None = None) -> None:
    """What `before` already held is the person's own."""
    systems = [system["url"] for system in context.inventory.known("system").values()]
    said = "\n".join([words, *systems, compact(before or {})])
    for node in nodes_of(document):
        type = context.space.catalog.get(node["type"])
        for holder in (node, node.get("verify"), node.get("undo")):
            if isinstance(holder, dict) and isinstance(holder.get("props"), dict):
                for name, value in holder["props"].items():
                    if not (name == "body" and type and type.is_container):
                        holder["props"][name] = _grounded(context, str(holder.get("type")), name, value, said)


def _grounded(context: Context, node_type: str, name: str, value: Any, said: str) -> Any:
    type = context.space.catalog.get(node_type)
    spec = type.specs.get(name) if type else None

    def is_invented(text: str) -> bool:
        fixed = re.split(r"\{[{%]", text)[0].strip()
        secrets = re.findall(r"\bsecrets\.(\w+)", text)
        if any(secret not in context.inventory.known("secret") and secret not in said for secret in secrets):
            return True
        if spec and Kind.URL in spec.kinds:
            return not _was_said(fixed, said, is_whole=fixed == text) or any(
                url not in said for url in re.findall(r"https?://[^\s\"']+", text[len(fixed) :])
            )
        if not fixed or _was_said(fixed, said, is_whole=False):
            return False
        if spec and spec.names:
            return text not in context.inventory.known(spec.names)
        if name in ("selector", "next"):
            return text not in context.seen_selectors
        is_account = name in ("approvers", "groups", "mentions") or (name == "to" and node_type == "message_send")
        is_place = (
            name in _PLACES
            and node_type != "http_request"
            and bool(PurePosixPath(fixed).anchor or PureWindowsPath(fixed).anchor or fixed.startswith("~"))
        )
        return is_account or is_place

    missing = gap(Text(f"the {name}, which you have not given", f"{name}（你还没有提供）"))
    return map_text(value, lambda text: missing if "gap(" not in text and is_invented(text) else text)


def _was_said(text: str, said: str, *, is_whole: bool) -> bool:
    """A whole address may not stop short of the one that was said, as a host alone would."""
    ending = r"/?(?![\w/-]|\.\w)" if is_whole else ""
    return any(
        re.search(re.escape(spelling.rstrip("/")) + ending, said, re.ASCII) for spelling in (text, compact(text)[1:-1])
    )
