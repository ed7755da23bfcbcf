"""SQL whose placeholders are bound parameters, so that a person's text can never become code."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import core_schema

from sayso.errors import StepError
from sayso.flow.templates import Scope, bounded, fill
from sayso.flow.values import loaded, to_text
from sayso.text import Text

_MARK = re.compile(r"\x00(\d+)\x00")
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|\x00\d+\x00""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Statement:
    """SQL text cut at its parameters: `parts` has one more entry than `values`."""

    parts: tuple[str, ...]
    values: tuple[Any, ...] = ()

    def text(self, marker: Callable[[int], str] = lambda _: "?") -> str:
        """The SQL with each parameter written as the database's driver wants it."""
        return self.parts[0] + "".join(marker(index) + part for index, part in enumerate(self.parts[1:]))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        def validate(value: object) -> Statement:
            if isinstance(value, Statement):
                return value
            if isinstance(value, str) and value.strip():
                return cls((value,))
            raise ValueError(Text("write an SQL statement", "请填写 SQL 语句"))

        return core_schema.no_info_plain_validator_function(validate)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "string", "x-widget": "sql"}


@bounded
def render_statement(source: str, scope: Scope) -> Statement:
    captured: list[Any] = []

    def mark(value: Any) -> str:
        captured.append(loaded(value, scope.tables))
        return f"\x00{len(captured) - 1}\x00"

    marked = fill(source, scope, mark)
    parts, values, start = [], [], 0
    for token in _TOKEN.finditer(marked):
        words = token[0]
        if "\x00" not in words or words.startswith(("--", "/*")):
            continue
        if words.startswith(('"', "`")):
            raise StepError(
                "BAD_PROP",
                Text(
                    "A placeholder in SQL is a value and cannot name a column. Remove the quotes around it.",
                    "SQL 中的占位符只能是值，不能作为列名。请去掉它两边的引号。",
                ),
            )
        if words.startswith("'"):
            # '%{{ name }}%' is one text value, bound whole.
            literal = words[1:-1].replace("''", "'")
            values.append(_MARK.sub(lambda m: to_text(captured[int(m[1])], scope.tables), literal))
        else:
            values.append(captured[int(words[1:-1])])
        parts.append(marked[start : token.start()])
        start = token.end()
    return Statement(tuple(_MARK.sub("", part) for part in [*parts, marked[start:]]), tuple(values))
