"""What a command prints: words for a person, or one JSON value."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import typer
from pydantic import BaseModel

from sayso.text import Text

T = TypeVar("T")
Words = Text | str

REMOVED = Text("Removed.", "已删除。")
SAVED = Text("Saved.", "已保存。")


def say(words: Words = "", *, err: bool = False) -> None:
    """Control characters are dropped, since the text may come from a file or a reply."""
    typer.echo("".join(c for c in str(words) if c in "\n\t" or not (c < " " or "\x7f" <= c <= "\x9f")), err=err)


def print_json(value: Any) -> None:
    def plain(part: object) -> object:
        return part.model_dump(mode="json") if isinstance(part, BaseModel) else str(part)

    typer.echo(json.dumps(value, ensure_ascii=False, indent=2, default=plain))


def show(as_json: bool, value: Any, *lines: Words) -> None:
    if as_json:
        print_json(value)
    else:
        say("\n".join(map(str, lines)))


def show_each(as_json: bool, items: Sequence[T], cells: Callable[[T], Sequence[object]], if_none: Text) -> None:
    """A list, with one line for each item."""
    if as_json:
        print_json(items)
    else:
        say(in_columns(map(cells, items)) or if_none)


def in_columns(rows: Iterable[Sequence[object]], widest: int | None = None) -> str:
    from rich.cells import cell_len, set_cell_size

    def fitted(cell: object) -> str:
        text = " ".join(str(cell).split())
        return set_cell_size(text, widest - 1) + "…" if widest and cell_len(text) > widest else text

    lines = [list(map(fitted, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)


def see(command: str) -> Text:
    return Text(f"See: sayso {command} --help", f"参见：sayso {command} --help")


def quoted(word: str) -> str:
    """For a command that will be pasted into a shell. `shlex` alone would put quotes around Chinese too."""
    return word if re.fullmatch(r"[\w.-]+", word) else shlex.quote(word)


def try_it(group: str, name: str) -> Text:
    command = f"{group} test {quoted(name)}"
    return Text(f"Try it with: sayso {command}", f"可以这样测试：sayso {command}")


def brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f"{text[:99]}…"
