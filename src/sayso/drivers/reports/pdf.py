"""A report as a PDF file."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sayso.drivers.office_xml import legal
from sayso.drivers.pdf.typesetting import typeset
from sayso.drivers.reports.blocks import Block, Grid, Picture
from sayso.drivers.tables.writing import display_width
from sayso.errors import StepError
from sayso.text import Text

# In characters of a table's usual type.
_UPRIGHT_WIDTH, _TURNED_WIDTH = 92, 142
_PADDING = 2
# A longer word, such as an address on the web, may be broken anywhere.
_LONGEST_WORD = 24
_SMALLEST_SCALE = 0.55

_LAYOUT = """
#set document(title: data.title)
#set page(paper: "a4", flipped: data.is_turned, margin: 2cm, numbering: "1 / 1")
#set text(size: 10.5pt, fill: rgb("#1f2733"))
#set par(leading: 0.75em)
#show regex("[!-~]{LONGEST,}"): it => it.text.clusters().map(box).join()
#show heading: set block(above: 1.4em, below: 0.9em)
#block(width: 100%, inset: (bottom: 10pt), stroke: (bottom: 1.5pt + rgb("#2f6fde")), text(20pt, strong(data.title)))
#for part in data.blocks {
  if part.kind == "Heading" {
    heading(level: part.level, part.text)
  } else if part.kind == "Paragraph" {
    let words = part.runs.map(((words, is-bold)) => if is-bold { strong(words) } else { [#words] }).join()
    if part.depth == 0 { par([#words]) } else {
      block(spacing: 0.8em, inset: (left: 1.6em * (part.depth - 1)), grid(columns: (1.6em, 1fr), part.marker, [#words]))
    }
  } else if part.kind == "Picture" {
    layout(room => {
      let scale = calc.min(0.75pt, room.width / part.width, 0.9 * room.height / part.height)
      image(part.path, width: part.width * scale)
    })
  } else {
    set text(size: 9pt * part.scale)
    block(width: part.share * 100%, table(
      columns: part.widths.map(width => width * 1fr),
      align: part.is_numeric.map(is-numeric => if is-numeric { right } else { left }),
      inset: (x: 0.5em, y: 0.6em),
      stroke: (x: none, y: 0.5pt + rgb("#dde2e8")),
      fill: (_, row) => if row == 0 { rgb("#f2f4f7") },
      table.header(..part.header.map(strong)),
      ..part.rows.flatten(),
    ))
  }
}
""".replace("LONGEST", str(_LONGEST_WORD))


def _widths(grid: Grid) -> tuple[list[int], list[int]]:
    """What each column needs so that no word or figure runs into the next, and what it would like."""
    least, most = [], []
    for cells in zip(grid.header, *grid.rows, strict=True):
        words = (word for cell in cells for word in cell.split())
        longest = max((min(display_width(word), _LONGEST_WORD if word.isascii() else 8) for word in words), default=1)
        least.append(longest + _PADDING + longest // 6)
        most.append(max(least[-1], min(60, max(map(display_width, cells))) + _PADDING))
    return least, most


def _fitted(grid: Grid, page: int) -> dict[str, Any]:
    least, most = _widths(grid)
    if page / sum(least) < _SMALLEST_SCALE:
        message = Text(
            f"A table of these {len(least)} columns is too wide for a page. Pick fewer, or save it with excel_write.",
            f"这张表有 {len(least)} 列，一页放不下。请减少列数，或用 excel_write 保存。",
        )
        raise StepError("TOO_LARGE", message)
    spare = min(1, max(0, page - sum(least)) / max(1, sum(most) - sum(least)))
    widths = [low + spare * (high - low) for low, high in zip(least, most, strict=True)]
    return {"widths": widths, "scale": min(1, page / sum(least)), "share": min(1, max(0.6, 1.2 * sum(most) / page))}


def _legible(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _legible(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_legible, value))
    return legal(value).replace("\t", " ") if isinstance(value, str) else value


def write_pdf(title: str, blocks: Sequence[Block], path: Path) -> None:
    is_turned = any(sum(_widths(block)[0]) > _UPRIGHT_WIDTH for block in blocks if isinstance(block, Grid))
    parts, files = [], {}
    for number, block in enumerate(blocks):
        parts.append(part := asdict(block) | {"kind": type(block).__name__})
        if isinstance(block, Grid):
            part |= _fitted(block, _TURNED_WIDTH if is_turned else _UPRIGHT_WIDTH)
        elif isinstance(block, Picture):
            part["path"] = name = f"{number}.{block.format}"
            files[name] = block.path
    path.write_bytes(typeset(_LAYOUT, _legible({"title": title, "blocks": parts, "is_turned": is_turned}), files))
