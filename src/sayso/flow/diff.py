"""What differs between two documents, in sentences. Where a node is drawn is no difference."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from sayso.flow.declaration import Catalog
from sayso.flow.titles import title_from
from sayso.text import Text

Raw = Mapping[str, Any]
ChangeKind = Literal["added", "removed", "changed"]
ChangedPart = Literal["node", "edge", "check", "setting"]

_LONGEST_QUOTED = 60
_LABELS = {
    "type": Text("Type", "类型"),
    "name": Text("Name", "名称"),
    "retry": Text("Retries", "重试"),
    "timeout_s": Text("Time limit", "时限"),
    "on_error": Text("If it fails", "出错时"),
    "fallback": Text("Stand-in result", "备用结果"),
    "publish": Text("Shared name", "共享名称"),
    "readers": Text("Readers", "可读取的节点"),
    "effect": Text("Effect", "影响"),
    "once": Text("Business key", "业务键"),
    "verify": Text("Verification", "事后核实"),
    "undo": Text("Undo step", "撤销步骤"),
    "on_failure": Text("If the run fails", "运行失败时"),
    "worker": Text("Worker", "执行机器"),
    "description": Text("Description", "说明"),
    "timezone": Text("Time zone", "时区"),
    "limits": Text("Limits", "上限"),
    "resources": Text("Resources", "独占资源"),
    "local_only": Text("Local models only", "仅用本地模型"),
    "notify": Text("Notify", "通知渠道"),
}
# The labels that Sayso gives to branches, by node type, as the canvas shows them in Chinese.
_BRANCHES_IN_CHINESE = {
    "condition": {"yes": "是", "no": "否"},
    "approval": {"approved": "批准", "rejected": "拒绝", "timeout": "超时"},
    "router": {"default": "其他情况"},
}


@dataclass(frozen=True)
class Change:
    """`key` is a prop ("props.url"), a node's option, a setting or a check's name. An edge runs to `target`."""

    kind: ChangeKind
    part: ChangedPart
    sentence: Text
    node: str | None = None
    target: str | None = None
    key: str | None = None
    before: Any = None
    after: Any = None
    # Whether the sentence already gives both values. Long ones do not fit in it.
    is_quoted: bool = False

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"sentence": str(self.sentence)}


def diff(before: Raw, after: Raw, catalog: Catalog | None = None) -> list[Change]:
    """Nodes, then edges, checks and settings. Neither document has to be valid. `catalog` supplies labels."""
    old, new = _Flat(before, catalog or {}), _Flat(after, catalog or {})
    settings = _keyed(_without(before, *_NOT_SETTINGS), _without(after, *_NOT_SETTINGS))
    return [
        *_nodes(old, new),
        *_edges(old, new),
        *_checks(before, after),
        *(_setting(key, _label(key), was, now) for key, was, now in settings),
    ]


_NOT_SETTINGS = ("nodes", "edges", "checks", "version")


class _Flat:
    """A document's nodes and edges, those in bodies too. Ids are unique across the document."""

    def __init__(self, document: Raw, catalog: Catalog) -> None:
        self.catalog = catalog
        self.nodes: dict[str, Raw] = {}
        self.container: dict[str, str | None] = {}
        self.edges: list[tuple[str, str, str]] = []
        self._read(document, None)

    def _read(self, graph: Raw, container: str | None) -> None:
        for edge in _objects(graph.get("edges")):
            self.edges.append((str(edge.get("from")), str(edge.get("to")), str(edge.get("label") or "")))
        for node in _objects(graph.get("nodes")):
            id = str(node.get("id"))
            props = node["props"] if isinstance(node.get("props"), dict) else {}
            body = props.get("body") if node.get("type") in ("foreach", "loop") else None
            self.container[id] = container
            self.nodes[id] = {**node, "props": _without(props, "body") if isinstance(body, dict) else props}
            if isinstance(body, dict):
                self._read(body, id)

    def title(self, id: str) -> str:
        node = self.nodes.get(id, {})
        return title_from(id, str(node.get("type")), str(node.get("name") or ""), self.catalog)

    def described(self, id: str) -> Text:
        name = str(self.nodes[id].get("type"))
        label = self.catalog[name].label if name in self.catalog else Text.plain(name)
        title = self.title(id)
        if title.startswith((label.en, label.zh)):
            return Text(f'"{title}"', f"“{title}”")
        return Text(f'"{title}" ({label.en})', f"“{title}”（{label.zh}）")

    def place(self, id: str) -> Text:
        container = self.container[id]
        if container is None:
            return Text("the main flow", "主流程")
        return Text(f'"{self.title(container)}"', f"“{self.title(container)}”")

    def hints(self, id: str, name: str) -> dict[str, Any]:
        """A prop's label and the labels of its choices, as its declaration gives them."""
        type = self.catalog.get(str(self.nodes[id].get("type")))
        hints: dict[str, Any] = {"x-label": {"en": name, "zh": name}}
        for key, field in type.props.model_fields.items() if type else ():
            if (field.alias or key) == name and callable(field.json_schema_extra):
                field.json_schema_extra(hints)
        return hints


def _nodes(old: _Flat, new: _Flat) -> Iterator[Change]:
    for id, node in new.nodes.items():
        what, place = new.described(id), new.place(id)
        if id not in old.nodes:
            sentence = Text(f"Added {what.en}.", f"添加了{what.zh}。")
            if new.container[id]:
                sentence = Text(f"Added {what.en} inside {place.en}.", f"在{place.zh}中添加了{what.zh}。")
            yield Change("added", "node", sentence, id, after=_without(node, "x", "y"))
            continue
        if old.container[id] != new.container[id]:
            sentence = Text(f"Moved {what.en} into {place.en}.", f"把{what.zh}移到了{place.zh}中。")
            yield Change(
                "changed", "node", sentence, id, key="container", before=old.container[id], after=new.container[id]
            )
        options = _keyed(_without(old.nodes[id], "x", "y", "props"), _without(node, "x", "y", "props"))
        changes = [_setting(key, _label(key), was, now) for key, was, now in options]
        for key, was, now in _keyed(old.nodes[id]["props"], node["props"]):
            hints = new.hints(id, key)
            changes.append(_setting(f"props.{key}", Text(**hints["x-label"]), was, now, hints.get("x-choices")))
        where = Text(f'In "{new.title(id)}",', f"“{new.title(id)}”：")
        yield from (replace(change, part="node", node=id, sentence=where + change.sentence) for change in changes)
    for id, node in old.nodes.items():
        if id not in new.nodes:
            what = old.described(id)
            sentence = Text(f"Removed {what.en}.", f"删除了{what.zh}。")
            yield Change("removed", "node", sentence, id, before=_without(node, "x", "y"))


def _edges(old: _Flat, new: _Flat) -> Iterator[Change]:
    ways: tuple[tuple[ChangeKind, _Flat, _Flat, str, str], ...] = (
        ("added", new, old, 'Connected "{}" to "{}"{}.', "把“{}”连到了“{}”{}。"),
        ("removed", old, new, 'Disconnected "{}" from "{}"{}.', "断开了“{}”到“{}”的连线{}。"),
    )
    for kind, side, other, en, zh in ways:
        others = set(other.edges)
        for source, target, label in (edge for edge in dict.fromkeys(side.edges) if edge not in others):
            ends = side.title(source), side.title(target)
            in_chinese = _BRANCHES_IN_CHINESE.get(str(side.nodes.get(source, {}).get("type")), {}).get(label, label)
            sentence = Text(
                en.format(*ends, label and f' on the branch "{label}"'),
                zh.format(*ends, label and f"（分支“{in_chinese}”）"),
            )
            yield Change(kind, "edge", sentence, source, target, key=label or None)
    # A merge takes its inputs in the order of the edges, so there the order is a difference.
    kept = set(old.edges) & set(new.edges)
    for id in (id for id, node in new.nodes.items() if node.get("type") == "merge"):
        was, now = ([edge[0] for edge in side.edges if edge[1] == id and edge in kept] for side in (old, new))
        if was != now:
            title = new.title(id)
            sentence = Text(f'"{title}" takes its inputs in another order.', f"“{title}”的输入顺序变了。")
            yield Change("changed", "node", sentence, id, key="order", before=was, after=now)


def _checks(before: Raw, after: Raw) -> Iterator[Change]:
    old, new = _expectations(before), _expectations(after)
    for (name, count), was, now in _keyed(old, new):
        kind: ChangeKind = "added" if (name, count) not in old else "changed" if (name, count) in new else "removed"
        verb = {"added": "添加", "removed": "删除", "changed": "修改"}[kind]
        sentence = Text(f'{kind.capitalize()} the check "{name}".', f"{verb}了检查“{name}”。")
        yield Change(kind, "check", sentence, key=name, before=was, after=now)


def _expectations(document: Raw) -> dict[tuple[str, int], Any]:
    """Two checks may share a name, so each is also counted."""
    found: dict[tuple[str, int], Any] = {}
    for check in _objects(document.get("checks")):
        name = str(check.get("name"))
        found[name, sum(earlier == name for earlier, _ in found)] = check.get("expect")
    return found


def _keyed(old: Mapping[Any, Any], new: Mapping[Any, Any]) -> Iterator[tuple[Any, Any, Any]]:
    for key in {**new, **old}:
        if (key in old) != (key in new) or not _same(old[key], new[key]):
            yield key, old.get(key), new.get(key)


def _same(first: Any, second: Any) -> bool:
    """As ==, but true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


def _setting(key: str, label: Text, was: Any, now: Any, choices: Raw | None = None) -> Change:
    old, new = _quoted(was, choices or {}), _quoted(now, choices or {})
    en, zh = f'"{label.en}"', f"“{label.zh}”"
    if now is None and was is not None:
        sentence, is_quoted = Text(f"{en} was cleared.", f"清空了{zh}。"), False
    elif new and was is None:
        sentence, is_quoted = Text(f"{en} was set to {new.en}.", f"{zh}设为{new.zh}。"), True
    elif new and old:
        sentence, is_quoted = Text(f"{en} went from {old.en} to {new.en}.", f"{zh}从{old.zh}改为{new.zh}。"), True
    else:
        sentence, is_quoted = Text(f"{en} changed.", f"修改了{zh}。"), False
    return Change("changed", "setting", sentence, key=key, before=was, after=now, is_quoted=is_quoted)


def _quoted(value: Any, choices: Raw) -> Text | None:
    """A value that is short enough to stand in a sentence."""
    if isinstance(value, bool):
        return Text("yes", "“是”") if value else Text("no", "“否”")
    if isinstance(value, int | float):
        return Text(str(value), f"“{value}”")
    if not isinstance(value, str) or len(value) > _LONGEST_QUOTED or "\n" in value:
        return None
    words = Text(**choices[value]) if value in choices else Text.plain(value)
    return Text(f'"{words.en}"', f"“{words.zh}”")


def _label(key: str) -> Text:
    return _LABELS.get(key) or Text.plain(key)


def _objects(value: Any) -> list[Raw]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _without(mapping: Raw, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}
