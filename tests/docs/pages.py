"""The manual's pages, and the examples on them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}

_BLOCK = re.compile(r"(?:`(?P<file>[\w./-]+\.\w+)`[:：]\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```", re.S | re.M)


@dataclass
class Example:
    language: str
    text: str
    # The words before the block end with `NAME`:
    file: str | None
    # The next block is ```text, in which … stands for anything.
    prints: str | None = None

    @property
    def commands(self):
        return [line for line in self.text.replace("\\\n", "").splitlines() if line.strip()]


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def examples_on(page):
    examples = []
    for block in _BLOCK.finditer(text_of(page)):
        if block["language"] == "text" and not block["file"]:
            examples[-1].prints = block["text"]
        else:
            examples.append(Example(**block.groupdict()))
    return examples


def prose_of(page):
    return _BLOCK.sub("", text_of(page))
