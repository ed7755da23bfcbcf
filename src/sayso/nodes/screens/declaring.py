"""The traits and props that every screen node has."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from sayso.flow.declaration import Family
from sayso.nodes import OutPath, Props, Sent, Text, node, prop

F = TypeVar("F", bound=Callable[..., Any])

# Each wait has its own bound. This one is for a whole step, which may read hundreds of pages at a human pace.
_STEP_LIMIT_S = 4 * 3600

Typed = Annotated[str, Sent]


class PictureProps(Props):
    path: OutPath = prop("Save as", "保存为", "screen.png", pattern=r"(?i)\.(png|jpe?g)$")
    replace: bool = prop("Replace an existing file", "覆盖已有文件", False)


def screen_node(type: str, label: Text, summary: Text, **traits: Any) -> Callable[[F], F]:
    family: Family = type.partition("_")[0]  # type: ignore[assignment]
    common = {"timeout_s": _STEP_LIMIT_S, "times_itself": True, "claims_late": True}
    return node(type, label=label, summary=summary, family=family, **common | traits)
