"""What a report is made of, whichever format it is saved in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from PIL import Image

from sayso.drivers.tables import stored
from sayso.drivers.tables.numbers import is_number
from sayso.errors import StepError
from sayso.flow.numbers import shown_rows
from sayso.flow.values import Table
from sayso.text import Text

MAX_REPORT_ROWS = 5000

# No HTML, links or images: text from a file or a model must not load or run anything.
_MARKDOWN = MarkdownIt("zero").enable(["heading", "list", "table", "newline", "fence"])
# Markdown's own emphasis would spoil 2*3*4, and would miss **结论：**继续.
_BOLD = re.compile(r"(?<!\*)\*\*([^*\s](?:[^*\n]*[^*\s])?)\*\*(?!\*)")


@dataclass
class Heading:
    level: int
    text: str


@dataclass
class Paragraph:
    # Each piece of text, and whether it is bold.
    runs: list[tuple[str, bool]]
    # A list item's bullet or number.
    marker: str = ""
    depth: int = 0


@dataclass
class Grid:
    header: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]


@dataclass
class Picture:
    path: Path
    format: Literal["png", "jpeg", "gif"]
    width: int
    height: int


Block = Heading | Paragraph | Grid | Picture


def of_text(text: str) -> Iterator[Block]:
    """Paragraphs, and the headings, lists, bold words and tables of Markdown, which models write."""
    return _blocks(SyntaxTreeNode(_MARKDOWN.parse(text)), 0)


def _blocks(parent: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    for part in parent.children:
        if part.type == "heading":
            yield Heading(min(int(part.tag[1]) + 1, 4), _words(part))
        elif part.type == "table":
            header, *rows = [[_words(cell) for cell in row.children] for row in part.walk() if row.type == "tr"]
            numeric = [all(is_number(row[n]) for row in rows if row[n]) for n in range(len(header))]
            yield Grid(header, rows, numeric)
        elif part.type.endswith("_list"):
            for number, item in enumerate(part.children, int(part.attrs.get("start", 1))):
                inner = list(_blocks(item, depth + 1))
                if inner and isinstance(inner[0], Paragraph):
                    inner[0].marker = f"{number}." if part.type == "ordered_list" else "•"
                yield from inner
        else:
            yield Paragraph([(part.content.rstrip(), False)] if part.type == "fence" else _runs(part), depth=depth)


def _runs(part: SyntaxTreeNode) -> list[tuple[str, bool]]:
    text = "".join("\n" if leaf.type.endswith("break") else leaf.content for leaf in part.walk() if not leaf.children)
    return [(piece, bool(position % 2)) for position, piece in enumerate(_BOLD.split(text)) if piece]


def _words(part: SyntaxTreeNode) -> str:
    return "".join(text for text, _ in _runs(part))


def of_table(table: Table) -> Block:
    if table.count > MAX_REPORT_ROWS:
        message = Text(
            f"A report shows at most {MAX_REPORT_ROWS:,} rows of a table, and this one has {table.count:,}. "
            "Group it first, or save it with excel_write.",
            f"报告中的表格最多 {MAX_REPORT_ROWS:,} 行，而这张有 {table.count:,} 行。请先汇总，或用 excel_write 保存。",
        )
        raise StepError("TOO_LARGE", message)
    if not table.columns:
        return Paragraph([(str(Text("No data", "没有数据")), False)])
    rows = shown_rows([list(row) for row in stored.records(table)], lambda cell: "" if cell is None else str(cell))
    return Grid(list(table.columns), rows, [kind == "number" for kind in table.types])


def of_image(path: Path) -> Picture:
    try:
        with Image.open(path, formats=["PNG", "JPEG", "GIF"]) as image:
            return Picture(
                path, "png" if image.format == "PNG" else "gif" if image.format == "GIF" else "jpeg", *image.size
            )
    except (OSError, Image.DecompressionBombError):
        message = Text(
            f'"{path.name}" is not a PNG, JPEG or GIF picture.', f"“{path.name}”不是 PNG、JPEG 或 GIF 图片。"
        )
        raise StepError("BAD_FILE", message) from None
