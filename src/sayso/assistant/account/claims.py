"""A claim is a stretch of the request, with the test that a step must pass in order to answer to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sayso.assistant.account.usage import Usage
from sayso.assistant.effects import is_outward
from sayso.assistant.gaps import Gap
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.request import Request, Span
from sayso.assistant.trial.bench import Bench
from sayso.flow.values import Table


@dataclass(frozen=True)
class Claim:
    span: Span
    is_met_by: Callable[[Usage], object]
    # None if it may go unmet, and only serves to tie a phrase to its step.
    gap: Gap | None
    # Other readings of the same words cannot meet it.
    is_strict: bool = False


@dataclass
class Review:
    """A request beside the nodes that are offered for it."""

    request: Request
    mentions: Mentions
    bench: Bench
    usages: list[Usage]

    @cached_property
    def senders(self) -> list[Usage]:
        return [each for each in self.usages if is_outward(self.bench.context.space.catalog, each.node)]

    @cached_property
    def result(self) -> Table | None:
        """The last table that is worked out, as the sample gives it."""
        tables = [
            each for each in self.usages if each.type.startswith(("table_", "excel_read")) and not each.is_removed
        ]
        return self.bench.table("{{ " + tables[-1].id + " }}") if tables else None

    @cached_property
    def has_data(self) -> bool:
        reads = (each for each in self.usages if each not in self.senders)
        return any(each.type.startswith(("table_", "excel_read", "http_", "sql_", "browser_read")) for each in reads)

    def filters(self, values: Sequence[str]) -> set[str]:
        return {way for each in self.usages for way in each.filters(values)}

    def anywhere(self, source: str) -> bool:
        return any(each.does(source) for each in self.usages)
