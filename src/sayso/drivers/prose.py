"""Markdown for places that are narrow or short: chat messages and passages."""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")

# Where to cut, best first. Each matches no characters, so nothing is lost.
_BREAKS = [re.compile(each) for each in (r"(?<=\n\n)", r"(?<=\n)", r"(?<=[。！？；])|(?<=[.!?] )", r"(?<=[ ，、])", "")]


def byte_size(text: str) -> int:
    return len(text.encode())


def pieces(text: str, limit: int, size: Callable[[str], int] = byte_size) -> list[str]:
    """The text in as few pieces as fit the limit, cut between paragraphs, lines, sentences or words if it can be."""
    found, used = [""], 0
    for unit, needed in _units(text, limit, size, 0):
        if used + needed > limit:
            found.append("")
            used = 0
        found[-1] += unit
        used += needed
    return [piece.strip("\n") for piece in found if piece.strip()]


def _units(text: str, limit: int, size: Callable[[str], int], level: int) -> Iterator[tuple[str, int]]:
    if (needed := size(text)) <= limit or level == len(_BREAKS):
        yield text, needed
    else:
        for unit in filter(None, _BREAKS[level].split(text)):
            yield from _units(unit, limit, size, level + 1)


def tables_as_lists(text: str) -> str:
    """Each row becomes a line that names its columns, so it reads on a phone and still makes sense alone."""
    lines = re.split(r"\r\n?|\n", text)
    tables: list[tuple[list[int], list[list[str]]]] = []
    tokens = MARKDOWN.parse(text) if "|" in text else []
    for index, token in enumerate(tokens):
        if token.type == "table_open" and token.map:
            tables.append((token.map, []))
        elif token.type == "tr_open":
            tables[-1][1].append([])
        elif token.type in ("th_open", "td_open"):
            tables[-1][1][-1].append(tokens[index + 1].content)
    for (start, end), (header, *rows) in reversed(tables):
        # Markdown drops the cells that the header has no column for, and here nothing may be dropped.
        if all(len(re.findall(r"(?<!\\)\|", line.strip()[1:-1])) < len(header) for line in lines[start:end]):
            listed = [
                "- "
                + " · ".join(
                    f"{name}: {cell}" if name else cell for name, cell in zip(header, row, strict=True) if cell
                )
                for row in rows
            ]
            lines[start:end] = ["", *(listed or [" · ".join(header)]), ""]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def tables_apart(text: str) -> str:
    """A table that a placeholder put inside a sentence gets its own lines, without which it is not a table."""
    for width in {rule.count("|") - 1 for rule in re.findall(r"(?m)^\|(?: --- \|)+$", text)}:
        row = rf"\|(?:(?:\\\||[^|\n])*+\|){{{width}}}"
        table = rf"(?m)^([^|\n]*)({row}\n\|(?: --- \|){{{width}}}$(?:\n{row})*)(?!\n\|)(?![^\n]*\|)"
        text = re.sub(table, r"\1\n\n\2\n\n", text)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def with_literal_stars(text: str, star: str) -> str:
    """In a size, 10*20*30, or a masked number, 138****5678, Markdown would take the stars for emphasis."""
    return re.sub(r"(?<=[0-9A-Za-z])(?:\*|\*{3,})(?=[0-9])", lambda stars: star * len(stars[0]), text)


def for_chat(text: str) -> str:
    """Chat apps do not agree on backslash escapes, so a literal star is a full-width one."""
    return with_literal_stars(tables_as_lists(text), "＊")
