"""Which files a table came from, and what would make a figure over it wrong.

It is kept in the table's Parquet file and handed on to each table that is made from it, so the warning comes from the
step that takes the figure, however much later that is.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field

from sayso.text import Text

Warn = Callable[[str, Text], None]


@dataclass
class Caveat:
    code: str
    message: Text
    # The columns that it bears on. None is all of them.
    columns: list[str] | None = None
    # If it is about certain rows, some cells of each, by which to tell whether they are still there.
    rows: list[dict[str, str | None]] = field(default_factory=list)

    def bears_on(self, column: str | None) -> bool:
        return self.columns is None or (column or "").lower() in map(str.lower, self.columns)

    def is_named_in(self, sql: str) -> bool:
        patterns = (rf"(?<!\w){re.escape(name.replace(chr(34), chr(34) * 2))}(?!\w)" for name in self.columns or ())
        return any(re.search(pattern, sql, re.IGNORECASE) for pattern in patterns)


@dataclass
class Provenance:
    files: list[str] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)

    @classmethod
    def loads(cls, text: bytes) -> "Provenance":
        found = json.loads(text)
        return cls(found["files"], [Caveat(**each | {"message": Text(**each["message"])}) for each in found["caveats"]])

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    def add(self, other: "Provenance") -> None:
        self.files = list(dict.fromkeys([*self.files, *other.files]))
        self.caveats += [caveat for caveat in other.caveats if caveat not in self.caveats]

    def derive(self, columns: Iterable[str], sql: str) -> None:
        """These columns are worked out by this SQL, so whatever bears on a column that it names bears on them."""
        columns = list(columns)
        for caveat in self.caveats:
            if caveat.columns is not None and caveat.is_named_in(sql):
                caveat.columns = [*caveat.columns, *columns]

    def rename(self, names: Mapping[str, str]) -> None:
        names = {old.lower(): new for old, new in names.items()}
        for caveat in self.caveats:
            caveat.columns = caveat.columns and [names.get(name.lower(), name) for name in caveat.columns]
            caveat.rows = [{names.get(name.lower(), name): cell for name, cell in row.items()} for row in caveat.rows]
