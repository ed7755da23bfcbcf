"""What an attached Word template or PDF form leaves to be filled in."""

import re
from pathlib import Path

from sayso.errors import StepError

_PLACEHOLDER = re.compile(r"\{\{\s*([^\W\d][\w.]*)")
_REPEAT = re.compile(r"\{%\w* +for +(\w+) +in +(\w+)")


def blanks_in(path: Path) -> list[str]:
    """A list that rows are repeated for is given as `name.*`. A file that cannot be read has none."""
    try:
        if path.suffix.lower() == ".pdf":
            from sayso.drivers.pdf.forms import field_names

            return field_names(path)
        if path.suffix.lower() != ".docx":
            return []
        from sayso.drivers.letters.filling import typed_text

        text = typed_text(path)
    except StepError:
        return []
    repeats = dict(_REPEAT.findall(text))
    names = (name for name in _PLACEHOLDER.findall(text) if name.partition(".")[0] not in (*repeats, "loop"))
    return list(dict.fromkeys([*names, *(f"{name}.*" for name in repeats.values())]))
