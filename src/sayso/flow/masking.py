"""Scrubs secrets out of whatever is stored or shown, in the spellings that a reply may echo."""

import base64
import html
import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

from sayso.text import Text

MASK = "••••••"
# A shorter secret would match ordinary words, so it is masked only as a whole value.
MIN_LENGTH_INSIDE_TEXT = 8

_SCHEME = re.compile(r"^\s*(bearer|basic|token) +", re.IGNORECASE)
_IN_ADDRESS = re.compile(r"[/=]([\w-]{16,})(?![\w.-])", re.ASCII)


def _spellings(secret: str) -> set[str]:
    raw = secret.encode()
    # Inside a longer base64 text, such as a Basic header, the spelling depends on where the secret starts.
    shifted = (
        base64.b64encode(b"\0" * shift + raw).decode()[(0, 2, 3)[shift] : (shift + len(raw)) * 4 // 3]
        for shift in range(3)
    )
    escaped = json.dumps(secret)[1:-1]
    return {
        *(secret, quote(secret), quote(secret, safe=""), quote_plus(secret), html.escape(secret)),
        *(escaped, escaped.replace("/", "\\/"), json.dumps(secret, ensure_ascii=False)[1:-1], repr(secret)[1:-1]),
        *(base64.b64encode(raw).decode(), *shifted),
    }


def _parts(secret: str) -> list[str]:
    """What may be echoed alone: the secret without its spaces or its "Bearer", and the keys in an address."""
    words = _IN_ADDRESS.findall(secret) if "://" in secret else []
    keys = [word for word in words if not re.fullmatch("[a-z_-]+", word)]
    return [_SCHEME.sub("", secret).strip(), *keys]


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._whole = {form for secret in secrets for form in (secret, *_parts(secret)) if form}
        long = {form for secret in self._whole if len(secret) >= MIN_LENGTH_INSIDE_TEXT for form in _spellings(secret)}
        self._inside = re.compile("|".join(map(re.escape, sorted(long, key=len, reverse=True)))) if long else None

    def text(self, text: str) -> str:
        if text in self._whole:
            return MASK
        return self._inside.sub(MASK, text) if self._inside else text

    def message(self, message: Text) -> Text:
        return Text(self.text(message.en), self.text(message.zh))

    def value(self, value: Any) -> Any:
        if not self._whole:
            return value
        if isinstance(value, dict):
            return {self.text(key): self.value(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.value(inner) for inner in value]
        if isinstance(value, str):
            return self.text(value)
        return MASK if type(value) is int and str(value) in self._whole else value
