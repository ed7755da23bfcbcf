"""Scrubs secrets out of whatever is stored or shown, in the spellings that a reply may echo."""

import base64
import html
import json
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from urllib.parse import quote, quote_plus

from sayso.text import Text

MASK = "••••••"
# A shorter secret would match parts of ordinary words and numbers, so it is masked only where it stands alone.
MIN_LENGTH_INSIDE_TEXT = 8
# In an error, which nothing computes with, one of this length is masked inside words too.
_MIN_LENGTH_INSIDE_ERRORS = 4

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


def _alone(form: str) -> str:
    """Matches where it does not continue a longer word or number. An escape, such as %3D, ends a word."""
    before, after = (
        "[0-9]" if edge.isdigit() else "[A-Za-z]" if edge.isascii() and edge.isalpha() else "(?!)"
        for edge in (form[0], form[-1])
    )
    return rf"(?:(?<!{before})|(?<=%[0-9A-Fa-f]{{2}})|(?<=\\[nrt])){re.escape(form)}(?!{after})"


def _pattern(secrets: Iterable[str], shortest_inside: int) -> re.Pattern[str]:
    forms = {
        form: re.escape(form) if min(len(secret), len(form)) >= shortest_inside else _alone(form)
        for secret in secrets
        for form in _spellings(secret)
        if len(form) >= len(secret)
    }
    return re.compile("|".join(forms[form] for form in sorted(forms, key=len, reverse=True)) or "(?!)")


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._whole = {form for secret in secrets for form in (secret, *_parts(secret)) if form}

    def __bool__(self) -> bool:
        return bool(self._whole)

    @cached_property
    def _in_text(self) -> re.Pattern[str]:
        return _pattern(self._whole, MIN_LENGTH_INSIDE_TEXT)

    @cached_property
    def _in_errors(self) -> re.Pattern[str]:
        return _pattern(self._whole, _MIN_LENGTH_INSIDE_ERRORS)

    def text(self, text: str) -> str:
        return self._in_text.sub(MASK, text) if self._whole else text

    def message(self, message: Text) -> Text:
        if not self._whole:
            return message
        return Text(self._in_errors.sub(MASK, message.en), self._in_errors.sub(MASK, message.zh))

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


def long_ones(secrets: Iterable[str]) -> Masker:
    """For what is only shown, where a secret may have been pasted. A short one would hide ordinary values."""
    return Masker(each for each in secrets if len(each) >= MIN_LENGTH_INSIDE_TEXT)
