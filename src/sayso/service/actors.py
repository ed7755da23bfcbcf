"""Who is asking."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

Role = Literal["admin", "builder", "runner"]


@dataclass(frozen=True)
class Actor:
    # A person's id, which is never given to another: the second account called "li" is "li#2".
    name: str
    role: Role
    groups: frozenset[str] = frozenset()

    @property
    def login(self) -> str:
        return self.name.partition("#")[0]


# Whoever has the owner's token, or a shell on the machine.
OWNER = Actor("owner", "admin")


def spelled(name: str) -> str:
    """One spelling for a name, whatever the keyboard's case or width."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).strip().casefold()
