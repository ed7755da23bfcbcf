"""Words for people, in both languages."""

import difflib
import locale
import os
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "zh"]


def language_of(tag: str) -> Language:
    """The language for a locale name or an Accept-Language header."""
    return "zh" if tag.lower().startswith(("zh", "chinese")) else "en"


language: ContextVar[Language] = ContextVar(
    "language",
    default=language_of(os.environ.get("SAYSO_LANGUAGE") or os.environ.get("LANG") or locale.getlocale()[0] or ""),  # noqa: B039
)


@dataclass(frozen=True, slots=True)
class Text:
    """Both wordings travel together, because whoever reads a run may not be whoever started it."""

    en: str
    zh: str

    @classmethod
    def plain(cls, words: "str | Text") -> "Text":
        """Words that are not ours to translate, such as a person's own title."""
        return words if isinstance(words, Text) else cls(words, words)

    def __str__(self) -> str:
        return self.zh if language.get() == "zh" else self.en

    def __add__(self, other: "Text") -> "Text":
        return Text(f"{self.en} {other.en}".strip(), self.zh + other.zh)

    def to_json(self) -> dict[str, str]:
        return {"en": self.en, "zh": self.zh}


def suggest(name: object, known: Iterable[str]) -> Text:
    """The remedy for an unknown name: the nearest known one, else a few of them."""
    names = {str(candidate).casefold(): str(candidate) for candidate in known}
    if nearest := difflib.get_close_matches(str(name).casefold(), names, n=1):
        return Text(f'Did you mean "{names[nearest[0]]}"?', f"是不是想写“{names[nearest[0]]}”？")
    if not names:
        return Text("", "")
    listed = ", ".join(list(names.values())[:12]) + (", …" if len(names) > 12 else "")
    return Text(f"Choose from: {listed}.", f"可选：{listed}。")
