"""Holds a model to what the person said and the workspace has. Whatever it made up becomes a marked gap."""

import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from sayso.assistant.desk import Desk
from sayso.assistant.inventory import compact
from sayso.assistant.outline import Raw, gap, nodes_of
from sayso.assistant.patching import map_text
from sayso.flow.declaration import Catalog
from sayso.flow.document import Effect
from sayso.flow.props import Kind
from sayso.text import Text

_PLACES = ("path", "to", "folder", "template", "save_as", "files")
_RANKS = list(Effect)


def ground(desk: Desk, document: Raw, before: Raw | None = None) -> None:
    """What `before` already held is the person's own."""
    systems = [system["url"] for system in desk.inventory.known("system").values()]
    said = "\n".join([desk.words, *systems, compact(before or {})])
    for node in nodes_of(document):
        type = desk.space.catalog.get(node["type"])
        for holder in (node, node.get("verify")):
            if isinstance(holder, dict) and isinstance(holder.get("props"), dict):
                for name, value in holder["props"].items():
                    if not (name == "body" and type and type.is_container):
                        holder["props"][name] = _grounded(desk, str(holder.get("type")), name, value, said)


def _grounded(desk: Desk, node_type: str, name: str, value: Any, said: str) -> Any:
    type = desk.space.catalog.get(node_type)
    spec = type.specs.get(name) if type else None

    def is_invented(text: str) -> bool:
        fixed = re.split(r"\{[{%]", text)[0].strip()
        secrets = re.findall(r"\bsecrets\.(\w+)", text)
        if any(secret not in desk.inventory.known("secret") and secret not in said for secret in secrets):
            return True
        if spec and Kind.URL in spec.kinds:
            return not _was_said(fixed, said, is_whole=fixed == text) or any(
                url not in said for url in re.findall(r"https?://[^\s\"']+", text[len(fixed) :])
            )
        if not fixed or _was_said(fixed, said, is_whole=False):
            return False
        if spec and spec.names:
            return text not in desk.inventory.known(spec.names)
        if name in ("selector", "next"):
            return text not in desk.seen_selectors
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


def lowered(catalog: Catalog, document: Raw, before: Raw | None = None) -> list[Text]:
    """The steps that are newly declared safer than their type is."""

    def declared(graph: Raw) -> dict[str, tuple[Effect, Effect]]:
        nodes = [node for node in nodes_of(graph) if node.get("effect") in _RANKS and node["type"] in catalog]
        effects = {n["id"]: (Effect(n["effect"]), catalog[n["type"]].default_effect(n.get("props", {}))) for n in nodes}
        return {id: pair for id, pair in effects.items() if _RANKS.index(pair[0]) < _RANKS.index(pair[1])}

    earlier = declared(before or {})
    return [
        Text(
            f'"{id}" is marked "{effect}" instead of "{usual}", so it runs without asking and may be repeated.',
            f"“{id}”的影响从“{usual}”降为“{effect}”，因此不经确认就会执行，也可能重复执行。",
        )
        for id, (effect, usual) in declared(document).items()
        if earlier.get(id) != (effect, usual)
    ]
