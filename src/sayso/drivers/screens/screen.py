"""What a browser, a desktop and a phone have in common: they can be looked at, and acted on."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from sayso.drivers.screens.pace import Pace

# What an action's element must be before the action starts.
Need = Literal["attached", "visible", "enabled", "clickable", "editable", "hidden"]
IsSecret = Callable[[str], bool]

_LOOKS_ONLY = frozenset({"wait", "read", "read_all", "capture"})


@dataclass(frozen=True)
class Action:
    """Plain data, so that it can be stored and done again."""

    verb: str
    selector: str | None = None
    need: Need = "visible"
    value: Any = None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def only_looks(self) -> bool:
        return self.verb in _LOOKS_ONLY


@dataclass(frozen=True)
class Target:
    """What a selector matches. The traits are those of the first visible match."""

    attached: int = 0
    visible: int = 0
    is_enabled: bool = True
    is_editable: bool = True
    is_button: bool = False
    is_field: bool = False
    is_busy: bool = False
    covered_by: str | None = None
    text: str = ""
    max_length: int | None = None
    choices: list[str] | None = None


@dataclass(frozen=True)
class Field:
    """A visible text box. `hint` is its label, placeholder and names together."""

    hint: str
    is_empty: bool
    is_password: bool = False
    is_target: bool = False
    is_beside_target: bool = True


@dataclass(frozen=True)
class Sight:
    place: str = ""
    title: str = ""
    text: str = ""
    headings: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    has_captcha_widget: bool = False
    status: int = 200
    was_redirected: bool = False
    target: Target = Target()


class Screen(ABC):
    family: ClassVar[str]
    picture_suffix: ClassVar[str] = ".png"

    def __init__(self) -> None:
        self.pace = Pace()
        self.lock = asyncio.Lock()
        # The step that was about to act when a person took over, who may then have done it for us.
        self.left_to_person: str | None = None

    @abstractmethod
    async def look(self, action: Action) -> Sight:
        """The screen as it is now, with what the action's selector matches. It waits for nothing."""

    @abstractmethod
    async def perform(self, action: Action, within_s: float, is_irreversible: bool = False) -> Any:
        """Do an action whose element is ready. Raises UnsettledError if it may have half happened."""

    @abstractmethod
    async def screenshot(self, path: Path, is_secret: IsSecret) -> None:
        """Save a picture in which each text that `is_secret` is painted over."""

    async def was_signed_out(self, since: float) -> bool:
        """Whether what was done since that moment was answered with a demand to sign in."""
        return False

    async def aim(self, action: Action) -> None:  # noqa: B027
        """Bring the pointer to the action's element, where there is a pointer."""
