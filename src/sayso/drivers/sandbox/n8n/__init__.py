"""What n8n's data nodes and expressions do, as a program for the JavaScript sandbox."""

import datetime as dt
import json
import re
import secrets
import zoneinfo
from bisect import bisect_left
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.resources import files
from typing import Any

from sayso.flow.values import File

_PARTS = ("values", "dates", "methods", "expressions", "conditions", "transforms", "fields", "calls", "loops", "main")
_ZONE = re.compile(r"\b[A-Z][a-z]+/[\w/+-]+")
_WEEK_S = 7 * 86_400
_YEAR_2100 = 4_102_444_800


@cache
def _program() -> str:
    return "\n".join((files(__package__) / f"{part}.js").read_text(encoding="utf-8") for part in _PARTS)


@cache
def _offsets(name: str) -> list[tuple[int, float]]:
    """From each second on, the zone's offset in minutes. The sandbox has no time zones of its own."""
    try:
        zone = zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return []

    def offset(second: int) -> float:
        return (dt.datetime.fromtimestamp(second, zone).utcoffset() or dt.timedelta()).total_seconds() / 60

    found = [(0, offset(_WEEK_S))]
    for start in range(_WEEK_S, _YEAR_2100, _WEEK_S):
        if (new := offset(start + _WEEK_S)) != found[-1][1]:
            found.append(
                (start + bisect_left(range(start, start + _WEEK_S), True, key=lambda at: offset(at) == new), new)
            )
    return found


async def run_step(step: dict[str, Any], run: Callable[[str, dict[str, Any]], Awaitable[Any]]) -> Any:
    """Files stay outside, and stand in the sandbox as numbers under a key that no data can guess."""
    key, kept = secrets.token_hex(8), list[File]()

    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: hidden(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [hidden(inner) for inner in value]
        if not isinstance(value, File):
            return value
        kept.append(value)
        return {key: len(kept) - 1, "name": value.name, "size": value.size}

    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return kept[value[key]] if key in value else {name: restored(inner) for name, inner in value.items()}
        return [restored(inner) for inner in value] if isinstance(value, list) else value

    own = step.get("context", {}).get("timezone")
    names = {own, *_ZONE.findall(json.dumps(step["parameters"]))} if own else ()
    given = hidden(step) | {"zones": {name: _offsets(name) for name in names}}
    output = await run(_program(), {"input": given, "vars": {}})
    return restored(output) if kept else output
