"""Reads a document as far as it can be read, so that one fault does not hide the others."""

import json
from typing import Any, TypeVar

from pydantic import ValidationError

from sayso.errors import InvalidError, Problem
from sayso.flow.document import MAX_DOCUMENT_BYTES, MAX_EDGES, MAX_NODES, Check, Edge, Graph, Node, Part
from sayso.flow.explain import explain
from sayso.flow.values import MAX_VALUE_DEPTH, finite
from sayso.text import Text

P = TypeVar("P", bound=Part)
G = TypeVar("G", bound=Graph)


def _refuse(en: str, zh: str) -> InvalidError:
    return InvalidError([Problem("BAD_DOCUMENT", None, Text(en, zh))])


def _too_deep() -> InvalidError:
    return _refuse(
        f"The document nests deeper than the limit of {MAX_VALUE_DEPTH} levels. Move a part into a sub-flow.",
        f"文档嵌套超过 {MAX_VALUE_DEPTH} 层的上限。请把一部分移到子流程。",
    )


def parse(content: bytes | str) -> Any:
    """A document's JSON. Raises InvalidError."""
    if len(content) > MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES // 1_000_000
        raise _refuse(
            f"The document is larger than the limit of {limit} MB. Keep data in files, not in the workflow.",
            f"文档超过 {limit} MB 的上限。请把数据放在文件里，而不是工作流里。",
        )
    try:
        return json.loads(content, parse_constant=finite, parse_float=finite)
    except RecursionError:
        raise _too_deep() from None
    except UnicodeDecodeError:
        raise _refuse(
            "The document is not UTF-8 text. Save it as UTF-8.", "文档不是 UTF-8 文本，请另存为 UTF-8。"
        ) from None
    except ValueError as error:
        raise _refuse(f"The document is not JSON: {error}.", f"文档不是有效的 JSON：{error}。") from None


def enforce_limits(raw: Any) -> None:
    """Refuse an outsized document before any work is spent on it."""
    if not isinstance(raw, dict) or not isinstance(raw.get("nodes"), list):
        raise _refuse('A workflow is a JSON object with a list "nodes".', "工作流应是包含“nodes”列表的 JSON 对象。")
    level: list[Any] = [raw]
    for _ in range(MAX_VALUE_DEPTH):
        values = (inner for value in level for inner in (value.values() if isinstance(value, dict) else value))
        level = [inner for inner in values if isinstance(inner, dict | list)]
    if level:
        raise _too_deep()
    nodes = edges = 0
    graphs = [raw]
    while graphs:
        graph = graphs.pop()
        nodes += len(_list(graph.get("nodes")))
        edges += len(_list(graph.get("edges")))
        props = (node.get("props") for node in _list(graph.get("nodes")) if isinstance(node, dict))
        graphs += [p["body"] for p in props if isinstance(p, dict) and isinstance(p.get("body"), dict)]
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise _refuse(
            f"The workflow has {nodes:,} nodes and {edges:,} edges; the limits are {MAX_NODES:,} and {MAX_EDGES:,}. "
            "Split it into sub-flows.",
            f"工作流有 {nodes:,} 个节点、{edges:,} 条连线，上限为 {MAX_NODES:,} 和 {MAX_EDGES:,}。请拆分为子流程。",
        )


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _read(model: type[P], raw: Any, node: str | None, problems: list[Problem], code: str) -> P | None:
    """The part without its faulty keys, or None if it cannot do without them."""
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        faults = error.errors()
    keys = [field.alias or name for name, field in model.model_fields.items()]
    for fault in faults:
        key = str(fault["loc"][0]) if fault["loc"] else None
        structural = key in (None, "id", "type", "props") or key not in keys
        part = Text(f"In the {model.__name__.lower()}:", f"{_PART_NAMES.get(model.__name__, '文档')}中：")
        message = explain(fault, keys) if node and model is Node else part + explain(fault, keys)
        problems.append(Problem("BAD_DOCUMENT" if structural else code, node, message, key))
    if not isinstance(raw, dict):
        return None
    faulty = {fault["loc"][0] for fault in faults if fault["loc"]}
    try:
        return model.model_validate({key: value for key, value in raw.items() if key not in faulty})
    except ValidationError:
        return None


_PART_NAMES = {"Node": "节点", "Edge": "连线", "Check": "检查", "Graph": "循环体"}


def read_graph(model: type[G], raw: dict[str, Any], container: str | None, problems: list[Problem]) -> G:
    parts: dict[str, Any] = {}
    if isinstance(raw.get("nodes"), list):
        ids = (node.get("id") if isinstance(node, dict) else None for node in raw["nodes"])
        parts["nodes"] = [
            _read(Node, node, id if isinstance(id, str) else container, problems, "BAD_PROP")
            for node, id in zip(raw["nodes"], ids, strict=True)
        ]
    for key, part in (("edges", Edge), ("checks", Check)):
        if isinstance(raw.get(key), list):
            parts[key] = [_read(part, entry, container, problems, "BAD_DOCUMENT") for entry in raw[key]]
    whole = raw | {key: [entry for entry in entries if entry] for key, entries in parts.items()}
    return _read(model, whole, container, problems, "BAD_DOCUMENT") or model(nodes=[])
