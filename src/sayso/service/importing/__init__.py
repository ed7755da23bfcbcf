"""Importing: Sayso's own bundles, n8n's JSON and Dify's YAML. An import runs nothing and contacts nothing."""

import json
from typing import Any

from sayso.errors import InvalidError, Problem
from sayso.flow import checker
from sayso.flow.document import MAX_DOCUMENT_BYTES
from sayso.flow.reading import enforce_limits, parse
from sayso.service.actors import OWNER, Actor
from sayso.service.export.bundle import IfTaken, Imported, unpack
from sayso.service.importing.dify import DifyTranslation
from sayso.service.importing.n8n import N8nTranslation
from sayso.service.importing.translation import MISSHAPEN, Translation
from sayso.service.workspace import Workspace
from sayso.text import Text


def import_file(
    space: Workspace, content: bytes, if_taken: IfTaken = "refuse", *, name: str = "", actor: Actor = OWNER
) -> Imported:
    """`name` is for a workflow that has none of its own."""
    raw = _read(content)
    if not isinstance(raw, dict):
        return unpack(space, raw, if_taken, actor=actor)
    if "app" in raw and raw.keys() & {"workflow", "model_config"}:
        translation: type[Translation] = DifyTranslation
    elif "connections" in raw and "nodes" in raw:
        translation = N8nTranslation
    else:
        return unpack(space, raw, if_taken, actor=actor)
    enforce_limits({"nodes": raw.get("nodes", []), "rest": raw})
    try:
        parts = [_sound(space, translation, part) for part in translation.parts(raw, name)]
    except (*MISSHAPEN, RecursionError) as error:
        raise _refusal(
            f"This {translation.format} file is not laid out as expected ({error!r}). Export it again.",
            f"这像是 {translation.format} 的文件，但结构不对（{error!r}）。请重新导出。",
        ) from None
    gaps = {gap.name if parts[1:] else id(gap): gap for part in parts for gap in part.untranslated}
    to_do = dict.fromkeys(str(line) for part in parts for line in part.to_do)
    report = {"format": translation.format, "untranslated": [*gaps.values()], "to_do": [*to_do]}
    documents = {part.document["name"]: part.document for part in parts}
    bundle = {"workflow": next(iter(documents)), "workflows": documents}
    return unpack(space, bundle, if_taken, actor=actor).model_copy(update=report)


def _sound(space: Workspace, translation: type[Translation], raw: dict[str, Any]) -> Translation:
    """A node whose translation the checker refuses becomes a gap, with that as the reason."""
    refused: dict[str, Text] = {}
    while True:
        done = translation(raw, refused, space.known("workflow"))
        done.translate()
        problems = checker.check(done.document, space.catalog, lambda _: None).problems
        found = {done.origins[each.node]: each.message for each in problems if each.node in done.origins}
        if found.keys() <= refused.keys():
            return done
        refused = found | refused


def _refusal(en: str, zh: str) -> InvalidError:
    return InvalidError([Problem("BAD_DOCUMENT", None, Text(en, zh))])


def _read(content: bytes) -> Any:
    if len(content) > MAX_DOCUMENT_BYTES or content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"[")):
        return _without_nul(parse(content))
    import yaml

    try:
        # Written out in pieces, since aliases can make a small file stand for an endless one.
        text, size = [], 0
        for piece in json.JSONEncoder(default=str).iterencode(yaml.safe_load(content)):
            text.append(piece)
            if (size := size + len(piece)) > MAX_DOCUMENT_BYTES:
                break
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        reason = " ".join(str(error).split())
        raise _refusal(f"The file is not JSON or YAML: {reason}.", f"文件不是有效的 JSON 或 YAML：{reason}。") from None
    return _without_nul(parse("".join(text)))


def _without_nul(raw: Any) -> Any:
    if "\\u0000" in json.dumps(raw).replace("\\\\", ""):
        raise _refusal("The file holds a NUL character, which cannot be stored.", "文件中含有无法保存的 NUL 字符。")
    return raw
