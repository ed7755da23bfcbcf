"""Who is asking."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["admin", "builder", "runner"]


@dataclass(frozen=True)
class Actor:
    name: str
    role: Role
    groups: frozenset[str] = frozenset()


# Whoever has the owner's token, or a shell on the machine.
OWNER = Actor("owner", "admin")
