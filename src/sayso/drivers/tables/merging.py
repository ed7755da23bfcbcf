"""Tables whose headers differ a little, put one under another."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from sayso.drivers.tables.provenance import Caveat
from sayso.drivers.tables.session import Session
from sayso.errors import StepError
from sayso.text import Text

Aliases = Mapping[str, Sequence[str]]

_NAMED_FILES = 12


def _key(name: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def common_names(headers: Sequence[Sequence[str]], aliases: Aliases) -> list[list[str]]:
    """Each header under the names that all share. Case, spaces and the width of brackets make no difference."""
    wanted = {_key(other): name for name, others in aliases.items() for other in (name, *others)}
    first: dict[str, str] = {}
    renamed = []
    for header in headers:
        keys = list(map(_key, header))
        renamed.append(
            [
                wanted.get(key) or (first.setdefault(key, name) if keys.count(key) == 1 else name)
                for name, key in zip(header, keys, strict=True)
            ]
        )
    return renamed


def one_of(session: Session, source: str, name: str, cells: Mapping[str, str]) -> str:
    """SQL for columns that were given one name. `cells` has each one's old name and its SQL."""
    values = ", ".join(cells.values())
    if len(cells) == 1:
        return values
    differing = f"FROM (SELECT list_distinct([{values}]) AS found FROM {source}) WHERE len(found) > 1 LIMIT 1"
    for (found,) in session.fetch(differing):
        old, shown = ", ".join(cells), " / ".join(sorted(map(str, found)))
        message = Text(
            f'The columns {old} cannot become one column "{name}", since a row has a different value in each: '
            f"{shown}. Give them different names.",
            f"{old} 这几列不能合并为“{name}”，因为有一行在各列中的值不同：{shown}。请给它们不同的名称。",
        )
        raise StepError("BAD_DATA", message)
    return f"coalesce({values})"


def incomplete_columns(parts: Sequence[tuple[str, Sequence[str]]], kinds: Mapping[str, str]) -> Iterator[Caveat]:
    """`parts` has each file's name and header, and `kinds` the merged table's columns with their types."""
    headers = [(label, [name.lower() for name in header]) for label, header in parts]
    for name in kinds:
        if not (lacking := [(label, header) for label, header in headers if name.lower() not in header]):
            continue
        having = [header for _, header in headers if name.lower() in header]
        files = ", ".join(label for label, _ in lacking[:_NAMED_FILES]) + (", …" if lacking[_NAMED_FILES:] else "")
        message = Text(
            f'There is no column "{name}" in {files}, so a figure over it leaves those rows out.',
            f"{files} 中没有“{name}”列，因此按该列计算的结果不包含这些行。",
        )
        likely = (_likely_alias(name, having, header, kinds) for _, header in lacking)
        if others := list(dict.fromkeys(filter(None, likely))):
            setting = json.dumps({name: others}, ensure_ascii=False)
            message += Text(
                f'If it has another name there, set "aliases" to {setting}.',
                f"如果它在那里另有名称，请把“aliases”设为 {setting}。",
            )
        yield Caveat("INCOMPLETE_COLUMN", message, [name])


def _likely_alias(name: str, having: list[list[str]], header: list[str], kinds: Mapping[str, str]) -> str | None:
    """A column of the same type that never stands beside this one, and is spelt like it or is in its place."""

    def likeness(other: str) -> float:
        is_in_place = any(each.index(name.lower()) == header.index(other.lower()) for each in having)
        return SequenceMatcher(None, _key(name), _key(other)).ratio() + is_in_place / 2

    others = [
        other
        for other, kind in kinds.items()
        if kind == kinds[name] and other.lower() in header and not any(other.lower() in each for each in having)
    ]
    best = max(others, key=likeness, default=None)
    return best if best and (len(others) == 1 or likeness(best) >= 0.5) else None
