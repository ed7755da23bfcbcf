"""What a few clauses ask of one table. People say these in any order, so they are gathered before any step is made."""

from dataclasses import dataclass, field

from sayso.assistant.reading.columns import Column
from sayso.assistant.reading.criteria import Test
from sayso.assistant.reading.formulas import Formula


@dataclass(frozen=True)
class Figure:
    function: str
    column: str | None = None


@dataclass(frozen=True)
class Ranking:
    # None ranks by the figure that the request works out.
    column: Column | None = None
    descending: bool | None = None
    limit: int | None = None
    # What is ranked, as in "the three best countries"; None for rows.
    subject: Column | None = None
    counts_rows: bool = False


@dataclass
class Query:
    formulas: list[Formula] = field(default_factory=list)
    filters: list[list[Test]] = field(default_factory=list)
    # None keeps duplicates; an empty list compares whole rows.
    dedupe: list[str] | None = None
    # It was said as "one row per country", which with figures to show is a grouping.
    is_one_each: bool = False
    by: list[str] = field(default_factory=list)
    period: str | None = None
    figures: list[Figure] = field(default_factory=list)
    having: list[list[Test]] = field(default_factory=list)
    across: str | None = None
    against: str | None = None
    wants_share: bool = False
    decimals: int | None = None
    ranking: Ranking | None = None
    # Orders that come before the ranking's own, as in "by country, then by price".
    sorted_first: list[Ranking] = field(default_factory=list)
    pick: list[str] = field(default_factory=list)
    omit: list[str] = field(default_factory=list)
    # The number column that was named last, which "it" and "them" stand for.
    topic: Column | None = None
    # The topic was said together with the grouping, as in "revenue per customer", so it is the group's figure.
    groups_topic: bool = False
