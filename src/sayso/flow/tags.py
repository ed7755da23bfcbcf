"""A template cut into its text and its tags, as MiniJinja cuts it. Exported scripts hold a copy of this file."""

import re
from collections.abc import Iterator

_TAG_START = re.compile(
    r"\{#.*?(?:#\}|\Z)|\{%[-+]?\s*raw\s*[-+]?%\}.*?(?:endraw\s*[-+]?%\}|\Z)|(\{[{%][-+]?)", re.DOTALL
)
_TAG_END = re.compile(r"\s*[-+]?[}%]\}")
_TOKEN = re.compile(r"""\s*(?:'(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?|\w+|[<>=!]=|.)""", re.DOTALL)


def cut(source: str) -> Iterator[str | list[str]]:
    """Text, and the tokens inside each tag with the spaces before them. Joined, they are the source again."""
    given = at = 0
    while start := _TAG_START.search(source, at):
        at = start.end()
        if not start[1]:
            continue
        yield source[given:at]
        tokens, depth = [], 0
        while (depth > 0 or not _TAG_END.match(source, at)) and (token := _TOKEN.match(source, at)):
            tokens.append(token[0])
            at = token.end()
            depth += (token[0].strip() in ("(", "[", "{")) - (token[0].strip() in (")", "]", "}"))
        yield tokens
        given = at
    yield source[given:]


def tags_in(source: str) -> list[list[str]]:
    """Each tag's tokens, with every string emptied."""
    found = (piece for piece in cut(source) if isinstance(piece, list))
    return [["''" if token.lstrip().startswith(("'", '"')) else token for token in tag] for tag in found]
