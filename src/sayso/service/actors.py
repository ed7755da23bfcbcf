"""Who is asking."""

import unicodedata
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


def spelled(name: str) -> str:
    """One spelling for a name, whatever the keyboard's case or width."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).strip().casefold()
