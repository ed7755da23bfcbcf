"""Pages set by Typst. What goes on them is passed as data, so none of it is ever read as markup."""

import json
import re
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from sayso.drivers.fonts import fonts_for

_HEAD = """#let data = json(bytes(sys.inputs.data))
#set text(font: json(bytes(sys.inputs.fonts)), lang: sys.inputs.language, cjk-latin-spacing: none)
"""


@cache
def _fonts(chinese: tuple[str, ...]) -> typst.Fonts:
    """Looking through them is slow, and is done again only once a Chinese font is wanted."""
    return typst.Fonts()


def typeset(layout: str, content: dict[str, Any], files: Mapping[str, Path] | None = None) -> bytes:
    """`layout` is Typst source, which finds the content as `data` and can open only `files`."""
    data = json.dumps(content, ensure_ascii=False)
    chinese = fonts_for(data)
    fonts = [
        "Arial",
        "Liberation Sans",
        "Helvetica",
        "DejaVu Sans",
        *(re.sub(" JP$", " SC", each) for each in chinese),
        *chinese,
    ]
    with TemporaryDirectory() as folder:
        for name, path in (files or {}).items():
            shutil.copyfile(path, Path(folder, name))
        (source := Path(folder, "main.typ")).write_text(_HEAD + layout, encoding="utf-8")
        inputs = {"data": data, "fonts": json.dumps(fonts), "language": "zh" if chinese else "en"}
        return typst.compile(str(source), root=folder, font_paths=_fonts(tuple(chinese)), sys_inputs=inputs)
