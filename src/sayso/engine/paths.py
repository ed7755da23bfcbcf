"""A step's path in the journal, such as `each[3]/call/pay`.

After the nodes may come what belongs to the last one: `#` a call, `?` a memo, `!` its undo. A path that is only
such a part, or starts with `@`, belongs to the run. `pay~2` is a node that the version of round 2 no longer had.
"""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

# Its entry says that the run is being undone.
UNDOING = "!undo"
_OWN_PART = re.compile(r"(?:^|/)[#?!@]")


class Segment(NamedTuple):
    id: str
    # Such as "[3]", inside a container's body.
    slot: str


@lru_cache(maxsize=100_000)
def split(path: str) -> tuple[tuple[Segment, ...], str]:
    """The nodes from the outermost in, and the rest."""
    at = found.start() if (found := _OWN_PART.search(path)) else len(path)
    parts = (part.partition("[") for part in path[:at].split("/") if part)
    return tuple(Segment(id, bracket + slot) for id, bracket, slot in parts), path[at:]


def join(segments: tuple[Segment, ...] | list[Segment], rest: str = "") -> str:
    return "/".join(map("".join, segments)) + rest


def node_ids(path: str) -> tuple[str, ...]:
    return tuple(segment.id for segment in split(path)[0])


def prefixes(path: str) -> list[str]:
    """For each graph around a step, from the outermost in, what the paths of that pass through it start with."""
    return list(accumulate((f"{id}{slot}/" for id, slot in split(path)[0][:-1]), initial=""))


def prefix_of(path: str) -> str:
    return prefixes(path)[-1]


def is_removed(path: str) -> bool:
    return any("~" in id for id in node_ids(path))


def undo_of(path: str) -> str:
    return f"{path}/{UNDOING}"


def items_of(path: str, round: int) -> str:
    """The memo of the items that a batch had in a round which it did not finish."""
    return f"{path}/?items:{round}"
