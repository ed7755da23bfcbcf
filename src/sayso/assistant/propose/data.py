"""What the steps so far have in hand, and the questions that the next step may put about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from sayso.assistant.inspect.samples import Sample
from sayso.assistant.outline import Step, ref
from sayso.flow.editing import Json


@dataclass(frozen=True)
class Data:
    expression: str
    # A reply may be a list or one record; a table is known to be rows.
    kind: Literal["table", "reply", "record", "text"]
    # The expression for each field, where they are known.
    fields: Mapping[str, str] = field(default_factory=dict)
    # What a request would carry, if not the value as it is.
    sent_as: str | None = None
    # The field of a record that holds its line items.
    lines: str | None = None

    @property
    def payload(self) -> Json | str:
        if self.kind == "text":
            return {"text": ref(self.expression)}
        if self.lines:
            return {name: ref(path + ".rows" * (name == self.lines)) for name, path in self.fields.items()}
        return ref(self.sent_as or self.expression + ".rows" * (self.kind == "table"))


class Reader(Protocol):
    """Reads one part of a request: a model, or the exact grammar."""

    async def query(self, samples: Sequence[Sample], words: str, *, is_needed: bool) -> str | None:
        """SQL, or None to take the rows as they are."""

    async def test(self, fields: Sequence[str], words: str) -> str:
        """A condition, as SQL."""

    async def names(self, of: str, words: str) -> list[str]:
        """The fields or the kinds that the words list."""

    async def settings(self, step: Step, earlier: list[Step], words: str) -> None:
        """Fill in the props of any other node."""
