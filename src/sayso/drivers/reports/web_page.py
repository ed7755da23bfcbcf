"""A report as one HTML file that needs nothing else."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path

from sayso.drivers.reports.blocks import Block, Grid, Heading, Paragraph

_STYLE = """
body { font: 15px/1.65 system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif; color: #1f2733;
  max-width: 52rem; margin: 2.5rem auto; padding: 0 1.25rem; }
h1 { font-size: 1.8rem; line-height: 1.3; border-bottom: 2px solid #2f6fde; padding-bottom: .5rem; }
h2 { font-size: 1.3rem; margin-top: 2rem; }
p, td { white-space: pre-wrap; }
p.item { margin-block: .2rem; text-indent: -1.2em; }
.item span { display: inline-block; min-width: 1.2em; text-indent: 0; }
.table { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; min-width: 50%; }
th, td { padding: .35rem .8rem; border-bottom: 1px solid #dde2e8; text-align: left; }
th { background: #f2f4f7; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
img { display: block; max-width: 100%; margin: 1rem 0; }
"""


def write_html(title: str, blocks: Sequence[Block], path: Path) -> None:
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style>"
    )
    body = "\n".join([f"<h1>{escape(title)}</h1>", *map(_html, blocks)])
    path.write_text(f"<!doctype html>\n<html><head>{head}</head>\n<body>\n{body}\n</body></html>\n", encoding="utf-8")


def _html(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h{block.level + 1}>{escape(block.text)}</h{block.level + 1}>"
    if isinstance(block, Paragraph):
        words = "".join(f"<strong>{escape(text)}</strong>" if bold else escape(text) for text, bold in block.runs)
        if not block.depth:
            return f"<p>{words}</p>"
        return f'<p class="item" style="margin-left: {1.5 * block.depth}em"><span>{block.marker}</span>{words}</p>'
    if isinstance(block, Grid):
        rows = "\n".join(_row(block, row, "td") for row in block.rows)
        return f'<div class="table"><table><thead>{_row(block, block.header, "th")}</thead>\n{rows}</table></div>'
    content = base64.b64encode(block.path.read_bytes()).decode()
    return f'<img alt="{escape(block.path.stem)}" src="data:image/{block.format};base64,{content}">'


def _row(grid: Grid, cells: Sequence[str], tag: str) -> str:
    marks = (' class="number"' if is_numeric else "" for is_numeric in grid.is_numeric)
    return (
        "<tr>"
        + "".join(f"<{tag}{mark}>{escape(cell)}</{tag}>" for mark, cell in zip(marks, cells, strict=True))
        + "</tr>"
    )
