"""What translating from any product needs: ids, gaps, and the report."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

from sayso.flow.document import RESERVED_NAMES, TEMPLATE_WORDS
from sayso.flow.templates import FUNCTIONS
from sayso.flow.values import digest
from sayso.service.export.bundle import Untranslated
from sayso.text import Text

Node = dict[str, Any]
# What reading a file that is laid out otherwise than expected raises.
MISSHAPEN = (KeyError, TypeError, AttributeError, ValueError, IndexError)
NO_EQUAL = Text("Sayso has no equal of this node.", "Sayso 中没有对应的节点。")
UNREADABLE = Text("Its settings are not in a form that Sayso knows.", "无法识别它的设置。")
CHAT_FIELDS = [{"name": "message", "type": "textarea"}, {"name": "history", "type": "textarea", "default": ""}]
WITH_HISTORY = "{% if input.history %}\n\nThe conversation so far:\n{{ input.history }}{% endif %}"

_SPOKEN_FOR = {*RESERVED_NAMES, *TEMPLATE_WORDS, *FUNCTIONS, "if", "else", "and", "or", "in", "is", "loop"}


class UntranslatableError(Exception):
    """Its argument is the reason, as Text."""


def unsupported(what: object) -> UntranslatableError:
    return UntranslatableError(Text(f"Sayso cannot translate {what}.", f"Sayso 无法转换 {what}。"))


def literal(text: str) -> str:
    """Text that no template reads anything into."""
    return re.sub(r"\{(?=[{%#]|\Z)", '{{ "{" }}', text)


def plain_name(name: object, longest: int) -> str:
    return " ".join(re.sub(r"[/\\{}\x00-\x1f]", " ", str(name or "")).split())[:longest].strip(" .")


def edges(pairs: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"from": source, "to": target} for source, target in dict.fromkeys(pairs)]


def named(*names: object) -> str:
    return next(filter(None, (plain_name(name, 100) for name in names)), str(Text("Imported", "导入的工作流")))


def model_note(name: object) -> Text:
    return Text(
        f"Steps that used the model {name} now use your default model. Choose another on them if need be.",
        f"原来使用模型 {name} 的步骤，现在使用默认模型。如有需要，请在步骤上另选。",
    )


def source_name(words: str, otherwise: str) -> str:
    """As a tool source may be called. Words that do not fit end in a digest, so that two sources stay apart."""
    name = re.sub(r"[^A-Za-z0-9]+", "-", words).strip("-")
    if name[:1].isalpha() and len(name) <= 24 and words.isascii():
        return name
    return f"{name[:17].strip('-') if name[:1].isalpha() else otherwise}-{digest(words)[:6]}"


def source_of(url: str) -> tuple[str, Text]:
    """A name for an MCP server, and how to add it. Its address may hold a key, so only the host is kept."""
    if not (host := urlsplit(url).hostname):
        raise unsupported(url[:40])
    name = source_name(host, "mcp")
    return name, Text(
        f"Add the MCP server at {host}, by streamable HTTP or through a bridge: sayso tool add-mcp {name} …",
        f"请添加 {host} 的 MCP 服务（Streamable HTTP 地址或桥接程序）：sayso tool add-mcp {name} …",
    )


class Translation:
    format: ClassVar[Literal["n8n", "dify"]]

    def __init__(self, raw: dict[str, Any], refused: Mapping[str, Text], saved: Mapping[str, Any]) -> None:
        """`raw` is one of `parts`. `saved` are the workspace's workflows."""
        self.raw, self.refused, self.saved = raw, refused, saved
        self.document: dict[str, Any] = {}
        self.untranslated: list[Untranslated] = []
        self.to_do: dict[Text, None] = {}
        # By the id of each node that was made, the original that it stands for.
        self.origins: dict[str, str] = {}
        self._ids = set(_SPOKEN_FOR)

    def translate(self) -> None:
        raise NotImplementedError

    @staticmethod
    def parts(raw: dict[str, Any], name: str) -> list[dict[str, Any]]:
        """One for each workflow that the file becomes, with its `name`. `name` is for a file that has none."""
        raise NotImplementedError

    def new_id(self, words: object, origin: str | None = None) -> str:
        letters = "".join(each if f"a{each}".isidentifier() else " " for each in str(words).lower())
        stem = "_".join(letters.split())[:60]
        stem = stem if stem.isidentifier() else f"step_{stem}"
        id, number = stem, 1
        while id in self._ids:
            id = f"{stem}_{(number := number + 1)}"
        self._ids.add(id)
        if origin is not None:
            self.origins[id] = origin
        return id

    def gap(self, id: str, name: str, type: str, reason: Text, settings: Any) -> Node:
        self.untranslated.append(Untranslated(name=name, type=type, reason=str(reason)))
        props = {"original_type": type, "reason": str(reason), "settings": settings}
        return {"id": id, "type": "gap", "name": name, "props": props}

    def note(self, en: str, zh: str) -> None:
        self.to_do[Text(en, zh)] = None

    def note_model(self, name: object) -> None:
        self.to_do[model_note(name)] = None
