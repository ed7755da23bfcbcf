"""What translating from any product needs: ids, gaps, and the report."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

from sayso.flow.document import RESERVED_NAMES, TEMPLATE_WORDS
from sayso.flow.templates import FUNCTIONS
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


class Translation:
    format: ClassVar[Literal["n8n", "dify"]]

    def __init__(self, raw: dict[str, Any], name: str, refused: Mapping[str, Text]) -> None:
        self.raw, self.name, self.refused = raw, name, refused
        self.document: dict[str, Any] = {}
        self.untranslated: list[Untranslated] = []
        self.to_do: dict[Text, None] = {}
        # By the id of each node that was made, the original that it stands for.
        self.origins: dict[str, str] = {}
        self._ids = set(_SPOKEN_FOR)

    def translate(self) -> None:
        raise NotImplementedError

    def named(self, own: object) -> str:
        return plain_name(own, 100) or plain_name(self.name, 100) or str(Text("Imported", "导入的工作流"))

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
        self.note(
            f"Steps that used the model {name} now use your default model. Choose another on them if need be.",
            f"原来使用模型 {name} 的步骤，现在使用默认模型。如有需要，请在步骤上另选。",
        )
