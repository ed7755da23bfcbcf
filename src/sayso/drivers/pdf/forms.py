"""A PDF form with its boxes filled in."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject, TextStringObject

from sayso.drivers.office_xml import legal
from sayso.drivers.pdf.pages import LOSES_SIGNATURE, is_signed, opened
from sayso.drivers.pdf.typesetting import typeset
from sayso.errors import StepError
from sayso.flow.inputs import convert
from sayso.text import Text, suggest

_MULTILINE, _RADIO, _PUSH_BUTTON, _EDITABLE, _COMB = (1 << bit for bit in (12, 15, 16, 18, 24))
_TURNS = {90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}

# A form's own font seldom has Chinese, so each entry is set as a page of its own and becomes its box's appearance.
# One that does not fit even in small type is given a page a point wide, by which the caller knows it.
_LAYOUT = """
#for entry in data.entries { context {
  let (width, height) = (entry.width * 1pt, entry.height * 1pt)
  let set-in(size) = text(size * 1pt, if entry.cells == 0 { entry.text } else {
    box(width: width, grid(columns: (1fr,) * entry.cells, align: center, ..entry.text.clusters()))
  })
  let fits(size) = {
    let used = if entry.is_multiline { measure(set-in(size), width: width - 4pt) } else { measure(set-in(size)) }
    (entry.cells > 0 or used.width <= width - 4pt) and used.height + 0.3pt * size <= height - 1pt
  }
  let size = range(calc.max(entry.size, 5) * 2, 9, step: -1).map(half => half / 2).find(fits)
  let side = (left, center, right).at(entry.side) + if entry.is_multiline { top } else { horizon }
  page(width: if size == none { 1pt } else { width }, height: height, margin: 0pt, fill: none, if size != none {
    place(block(
      width: width, height: height, fill: if entry.fill != none { rgb(..entry.fill) },
      stroke: if entry.border != none { 1.5pt + rgb(..entry.border) },
      inset: (x: if entry.cells == 0 { 2pt } else { 0pt }, top: if entry.is_multiline { 3pt } else { 0pt }),
      align(side, set-in(size)),
    ))
  })
} }
"""


@dataclass
class _Field:
    name: str
    entry: Any
    # The places on the pages where it shows.
    widgets: list[Any] = field(default_factory=list)

    def get(self, key: str, default: Any = None) -> Any:
        return self.entry.get_inherited(key, default)

    def has(self, flag: int) -> bool:
        return bool(self.get("/Ff", 0) & flag)

    def refuse(self, reason: Text) -> StepError:
        return StepError("BAD_DATA", Text(f'The form\'s field "{self.name}":', f"表单中的“{self.name}”：") + reason)


def _lineage(entry: Any) -> Iterator[Any]:
    for _ in range(50):
        yield entry
        if "/Parent" not in entry:
            return
        entry = entry["/Parent"]


def _fields(writer: PdfWriter | PdfReader) -> dict[str, _Field]:
    fields: dict[str, _Field] = {}
    for page in writer.pages:
        for widget in (each.get_object() for each in page.annotations or ()):
            named = [each for each in _lineage(widget) if "/T" in each] if widget.get("/Subtype") == "/Widget" else []
            if named:
                name = ".".join(str(each["/T"]) for each in reversed(named))
                fields.setdefault(name, _Field(name, named[0])).widgets.append(widget)
    return {name: each for name, each in fields.items() if each.get("/FT") != "/Sig" and not each.has(_PUSH_BUTTON)}


def field_names(path: Path) -> list[str]:
    with opened(path) as reader:
        return list(_fields(reader))


def _named(name: str, fields: dict[str, _Field]) -> _Field:
    """By its name, the last part of that, or the words that show when the pointer rests on it."""
    alike = [
        each
        for each in fields.values()
        if name.casefold() in (str(known).casefold() for known in (each.name, each.entry["/T"], each.get("/TU")))
    ]
    if name in fields or len(alike) == 1:
        return fields.get(name) or alike[0]
    cause = Text(f'The form has no single field "{name}".', f"表单中没有唯一名为“{name}”的填写项。")
    raise StepError("BAD_REFERENCE", cause + suggest(name, [each.name for each in alike] or fields))


def _tick(box: _Field, value: str) -> None:
    states = [
        next((state for state in widget.get_inherited("/AP", {}).get("/N", {}) if state != "/Off"), "/Yes")
        for widget in box.widgets
    ]
    labels = dict(zip(map(str, box.get("/Opt") or [state[1:] for state in states]), states, strict=False))
    if (chosen := labels.get(value) if value else "/Off") is None:
        try:
            if box.has(_RADIO) or len(set(states)) > 1:
                raise ValueError
            chosen = states[0] if convert(value, "boolean", []) else "/Off"
        except ValueError:
            reason = Text(f'"{value}" is not an option.', f"“{value}”不在选项中。")
            raise box.refuse(reason + suggest(value, labels)) from None
    box.entry[NameObject("/V")] = NameObject(chosen)
    for widget, state in zip(box.widgets, states, strict=True):
        widget[NameObject("/AS")] = NameObject(chosen if state == chosen else "/Off")


def _type(box: _Field, value: str) -> str:
    """Gives the words to show."""
    pairs = [each if isinstance(each := option.get_object(), list) else [each, each] for option in box.get("/Opt", [])]
    saved, shown = next((pair for pair in pairs if value in pair), (value, value))
    if value and pairs and not box.has(_EDITABLE) and not any(value in pair for pair in pairs):
        reason = Text(f'"{value}" is not an option.', f"“{value}”不在选项中。")
        raise box.refuse(reason + suggest(value, [label for _, label in pairs]))
    if len(value) > (most := box.get("/MaxLen") or len(value)):
        raise box.refuse(
            Text(
                f"it takes {most} characters, and got {len(value)}.", f"最多 {most} 个字符，而内容有 {len(value)} 个。"
            )
        )
    box.entry[NameObject("/V")] = TextStringObject(saved)
    for stale in ("/I", "/RV"):
        box.entry.pop(stale, None)
    return str(shown) if box.has(_MULTILINE) else " ".join(shown.splitlines())


def _colour(levels: Any) -> list[int] | None:
    return [round(255 * float(level)) for level in (list(levels) * 3)[:3]] if len(levels) in (1, 3) else None


def _entry(box: _Field, widget: Any, text: str) -> dict[str, Any]:
    left, bottom, right, top = map(float, widget["/Rect"])
    look = widget.get_inherited("/MK", {})
    size = [max(abs(right - left), 3), max(abs(top - bottom), 3)]
    width, height = size[::-1] if look.get("/R", 0) % 180 else size
    type_size = re.search(r"(\d+)[.\d]*\s+Tf", str(widget.get_inherited("/DA", "")))
    return {
        "text": text,
        "width": width,
        "height": height,
        "size": (type_size and int(type_size[1])) or 11,
        "side": int(widget.get_inherited("/Q", 0)) % 3,
        "is_multiline": box.has(_MULTILINE),
        "cells": int(box.get("/MaxLen", 0)) if box.has(_COMB) else 0,
        "fill": _colour(look.get("/BG", ())),
        "border": _colour(look.get("/BC", ())),
    }


def _show(writer: PdfWriter, typed: list[tuple[_Field, Any, str]]) -> None:
    pages = PdfReader(io.BytesIO(typeset(_LAYOUT, {"entries": [_entry(*each) for each in typed]}))).pages
    for (box, widget, text), page in zip(typed, pages, strict=True):
        left, bottom, right, top = map(float, widget["/Rect"])
        # A hidden field may have no size at all.
        if page.mediabox.width < 4 and text and min(abs(right - left), abs(top - bottom)) > 4:
            raise box.refuse(
                Text(f'"{text[:30]}…" does not fit its box. Shorten it.', f"“{text[:30]}…”在框内放不下，请缩短。")
            )
        appearance, contents = DecodedStreamObject(), page.get_contents()
        appearance.set_data(b"" if contents is None else contents.get_data())
        turn = _TURNS.get(widget.get_inherited("/MK", {}).get("/R", 0) % 360, (1, 0, 0, 1))
        about = {
            "/Type": NameObject("/XObject"),
            "/Subtype": NameObject("/Form"),
            "/BBox": page.mediabox,
            "/Matrix": ArrayObject(map(FloatObject, (*turn, 0, 0))),
            "/Resources": page["/Resources"].clone(writer),
        }
        appearance.update({NameObject(key): value for key, value in about.items()})
        widget[NameObject("/AP")] = DictionaryObject({NameObject("/N"): writer._add_object(appearance)})


def fill(template: Path, path: Path, values: Mapping[str, str]) -> list[Text]:
    """Gives what could not be kept."""
    with opened(template) as reader:
        writer = PdfWriter(clone_from=reader)
        if not (fields := _fields(writer)):
            message = Text(
                f'"{template.name}" has no boxes that can be filled in. For a printed form, use a Word template.',
                f"“{template.name}”中没有可填写的表单项。普通的表格请改用 Word 模板。",
            )
            raise StepError("BAD_FILE", message)
        notes, typed = [LOSES_SIGNATURE] if is_signed(reader) else [], []
        for name, value in values.items():
            if (box := _named(name, fields)).get("/FT") == "/Btn":
                _tick(box, value)
            else:
                text = _type(box, legal(value))
                typed += [(box, widget, text) for widget in box.widgets]
        if typed:
            _show(writer, typed)
        form: Any = writer.root_object.get("/AcroForm", DictionaryObject()).get_object()
        # With either of these, a reader would draw the boxes afresh: from the old data, or in a font without Chinese.
        for key in ("/XFA", "/NeedAppearances"):
            form.pop(key, None)
        if form.get("/CO"):
            notes.append(
                Text(
                    "The form works some boxes out itself, which it does only in a PDF reader. Give their values too.",
                    "表单中有自动计算的项，它们只在 PDF 阅读器中才会计算。请一并给出这些项的值。",
                )
            )
        writer.write(path)
    return notes
