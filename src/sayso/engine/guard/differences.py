"""How a request differs from the one that was sent, in words."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sayso.text import Text

_MOST_LISTED = 5
_LONGEST_VALUE = 200


def compared(sent: Any, now: Any) -> Text:
    listed = [
        Text(f"{where}: sent {before}, now {after}.", f"{where}：已发送 {before}，本次为 {after}。")
        for where, before, after in islice(_differences(sent, now, ""), _MOST_LISTED)
    ]
    return sum(listed, Text("", ""))


def _differences(sent: Any, now: Any, where: str) -> Iterator[tuple[str, str, str]]:
    if isinstance(sent, dict) and isinstance(now, dict):
        for key in {**sent, **now}:
            yield from _differences(sent.get(key), now.get(key), f"{where}.{key}" if where else key)
    elif isinstance(sent, list) and isinstance(now, list) and len(sent) == len(now):
        for index, pair in enumerate(zip(sent, now, strict=True)):
            yield from _differences(*pair, f"{where}[{index}]")
    elif sent != now:
        yield where, _brief(sent), _brief(now)


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
