"""Finding a part of a reply."""

from typing import TYPE_CHECKING, Any

from sayso.errors import UnsettledError
from sayso.text import Text, suggest

if TYPE_CHECKING:
    from sayso.drivers.http import Reply


def parts_of(path: str) -> list[str]:
    return [part for part in path.removeprefix("$").replace("[", ".").replace("]", "").split(".") if part]


def pick(value: Any, path: str) -> Any:
    parts = parts_of(path)
    while parts:
        part = parts.pop(0)
        if isinstance(value, dict) and part not in value and parts and f"{part}.{parts[0]}" in value:
            # A name with a dot of its own, such as @odata.nextLink.
            part = f"{part}.{parts.pop(0)}"
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, list) and part.removeprefix("-").isdecimal() and -len(value) <= int(part) < len(value):
            value = value[int(part)]
        else:
            cause = Text(f'The reply has no "{part}" for the path "{path}".', f"响应中没有路径“{path}”里的“{part}”。")
            raise UnsettledError("BAD_REFERENCE", cause + suggest(part, value if isinstance(value, dict) else ()))
    return value


def part_of(reply: "Reply", path: str) -> Any:
    return pick(reply.parsed(), path)


def find(value: Any, path: str) -> Any:
    """None if it is not there."""
    try:
        return pick(value, path)
    except UnsettledError:
        return None
