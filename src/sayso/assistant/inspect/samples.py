"""Tables as a query sees them: plain names for the model, what the columns hold, and how the tables link."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from sayso.assistant.words import has, identifier, key, name_stems, terms, unique
from sayso.drivers.tables.profile import ColumnProfile, profile
from sayso.drivers.tables.session import Session, literal, quoted
from sayso.flow.values import Table

_RESERVED = frozenset(
    "all and as asc by case check column default desc distinct do else end from group having in is join left like "  # noqa: SIM905
    "limit not null offset on or order right rowid select set show table then to union when where with".split()
)
_IDENTIFIES = r"(?:id|code|no|key|number|编号|代码|编码|号)$"
_SQL_TYPES = {"number": "NUMERIC", "date": "DATE", "datetime": "TIMESTAMP", "time": "TIME", "boolean": "BOOLEAN"}
_MAX_LISTED_VALUES = 7
_EXAMPLE_LENGTH = 30
_LINKED_SHARE = 0.8


def plain_name(name: str, default: str) -> str:
    """One that needs no quotation marks in SQL, which small models get wrong."""
    plain = identifier(name.replace("#", " no ").replace("%", " percent "), default)
    return f"{plain}_" if plain in _RESERVED else plain


@dataclass(eq=False)
class Sample:
    """With no `table`, it is a reply that could not be looked at, whose fields only the request names."""

    name: str
    table: Table | None = None

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        """By plain name."""
        named: dict[str, ColumnProfile] = {}
        for column in profile(self.table).columns if self.table else ():
            named[unique(plain_name(column.name, "col"), named)] = column
        return named

    def column(self, written: str) -> ColumnProfile | None:
        """The one that is meant, if the name differs from it only by case or spacing."""
        columns = self.columns.values()
        if exact := next((each for each in columns if each.name == written), self.columns.get(written.casefold())):
            return exact
        alike = [each for plain, each in self.columns.items() if key(written) in (key(plain), key(each.name))]
        return alike[0] if len(alike) == 1 else None

    def plain(self, column: str) -> str:
        return next(plain for plain, each in self.columns.items() if each.name == column)

    def repeats(self, column: str) -> bool:
        """Whether the same cell stands in several rows."""
        found = self.column(column)
        return bool(found and self.table and found.distinct < self.table.count - found.empty)

    def cells(self, columns: Sequence[str], like: str = "") -> dict[str, list[str]]:
        """Each column's different cells as text, commonest first. `like` is a regular expression, in lower case."""
        found: dict[str, list[str]] = {column: [] for column in columns}
        if self.table is None or not columns:
            return found
        with Session(self.table.path) as session:
            texts = ", ".join(f"{quoted(column)}::VARCHAR AS {quoted(column)}" for column in found)
            long = f"UNPIVOT (SELECT {texts} FROM {session.source(self.table)}) ON COLUMNS(*) INTO NAME ' n' VALUE ' v'"
            wanted = """regexp_matches(lower(strip_accents(" v")), ?)"""
            select = f"""SELECT " n", " v" FROM ({long}) GROUP BY 1, 2 HAVING {wanted} ORDER BY count(*) DESC, 2"""
            for column, cell in session.fetch(select, [like]):
                found[column].append(cell)
        return found

    @cached_property
    def keys(self) -> dict[str, set[str]]:
        """The cells of each column that could link it to another table."""
        names = [each.name for each in self.columns.values() if each.type in ("text", "number")]
        return {name: set(cells) for name, cells in self.cells(names).items() if len(cells) > 1}


def is_identifier(column: ColumnProfile) -> bool:
    return bool(stems := name_stems(column.name)) and has(rf"(?:\b|(?=[^a-z])){_IDENTIFIES}", "".join(stems[-1:]))


def links(samples: Sequence[Sample]) -> Iterator[tuple[Sample, str, Sample, str]]:
    """For each pair of tables, the likeliest columns by which the first refers to the second."""
    linked: set[frozenset[str]] = set()
    scored = [
        (score, one, mine.name, other, theirs.name)
        for one, other in permutations(samples, 2)
        for position, theirs in enumerate(other.columns.values())
        if other.table and theirs.distinct == other.table.count > 1
        for mine in one.columns.values()
        if mine.type == theirs.type and (score := _link_score(one, mine, other, theirs, position))
    ]
    for _, one, first, other, second in sorted(scored, key=lambda each: -each[0]):
        if (pair := frozenset((one.name, other.name))) not in linked:
            linked.add(pair)
            yield one, first, other, second


def _link_score(one: Sample, mine: ColumnProfile, other: Sample, theirs: ColumnProfile, position: int) -> float:
    ours, known = one.keys.get(mine.name), other.keys.get(theirs.name)
    if not ours or not known or (share := len(ours & known) / len(ours)) < _LINKED_SHARE:
        return 0
    about = {term for term in terms(f"{other.name} {theirs.name}") if not has(f"^{_IDENTIFIES}", term)}
    likeness = len(about & terms(mine.name)) + (key(mine.name) == key(theirs.name) != "id")
    is_key = is_identifier(theirs) or position == 0
    # Small whole numbers lie within one another by chance, so they need a likely name or a telling set of values.
    is_scattered = mine.type == "number" and mine.high - mine.low >= mine.distinct and share == 1
    is_twin = position == 0 and mine is next(iter(one.columns.values())) and (is_scattered or len(ours) > 20)
    return likeness + share + is_key if mine.type == "text" or (is_key and (likeness or is_twin)) else 0


def _example(value: object) -> str:
    if not isinstance(value, str):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    text = " ".join(value.split())
    return literal(text if len(text) <= _EXAMPLE_LENGTH else f"{text[:_EXAMPLE_LENGTH]}…")


def is_listed(column: ColumnProfile) -> bool:
    """Whether it has so few different cells that a model may be shown them all."""
    return column.type == "text" and column.distinct <= _MAX_LISTED_VALUES


def _remark(column: ColumnProfile, rows: int, examples: int) -> str:
    empty = ", NULL" if column.empty and column.distinct else ""
    if is_listed(column) and column.distinct < rows - column.empty:
        listed = ", ".join(map(_example, column.values))
        if len(listed) <= 45 * examples:
            return f" -- one of {listed}{empty}"
    if column.type == "number" and (is_identifier(column) or examples < 2):
        return ""
    shown = column.values[:examples] or [column.high] * bool(column.distinct)
    return f" -- e.g. {', '.join(map(_example, shown))}{empty}" if shown else " -- empty"


def schema(samples: Sequence[Sample], examples: int) -> str:
    """As CREATE TABLE statements, the form that models know best. Wide tables get fewer examples."""
    width = sum(len(sample.columns) for sample in samples)
    examples = max(1, examples - width // 13)
    lines = []
    for sample in samples:
        if sample.table is None:
            lines.append(f"CREATE TABLE {sample.name} (...); -- its columns are the fields that the request names")
            continue
        lines.append(f"CREATE TABLE {sample.name} (")
        for plain, column in sample.columns.items():
            lines.append(
                f"{plain} {_SQL_TYPES.get(column.type, 'TEXT')},{_remark(column, sample.table.count, examples)}"
            )
        lines.append(f"); -- {sample.table.count} rows")
    for one, mine, other, theirs in links(samples):
        lines.append(f"-- {one.name}.{one.plain(mine)} refers to {other.name}.{other.plain(theirs)}")
    return "\n".join(lines)
