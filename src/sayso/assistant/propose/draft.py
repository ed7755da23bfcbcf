"""Steps while they are being composed."""

import copy
from dataclasses import dataclass, field
from typing import Any

from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.request import Address, Span
from sayso.assistant.outline import Ids, Step, as_text, assemble, flattened, gap, input_field, ref
from sayso.assistant.propose.data import Data, Reader
from sayso.assistant.propose.moves import Move
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import has, pattern
from sayso.flow.editing import Json, nodes_of
from sayso.text import Text

_PARTS_A_CLAUSE = (
    r"\band (?=(?:then )?(?:have|ask|get|let|post|send|save|tell|wait|click|if|read|log|sign)\b)|(?<!不)[并再]"
)


@dataclass
class Draft:
    job: Job
    reader: Reader
    moves: list[Move]
    ids: Ids
    fields: list[Json] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    assumptions: list[Text] = field(default_factory=list)
    data: Data | None = None
    # Rows that no query has shaped yet: each one's template, by name.
    tables: dict[str, str] = field(default_factory=dict)
    # The rows that each destination shapes for itself, where there are several.
    shared: dict[str, str] = field(default_factory=dict)
    # Each query as it will be once grounded, so that later steps can look at its result.
    grounded: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    _used: set[tuple[str, Span]] = field(default_factory=set)

    def __post_init__(self) -> None:
        # Where the next step goes: the top level, a branch or a body.
        self.block = self.steps

    def add(self, id: str, type: str, /, **props: Any) -> Step:
        self.block.append(Step(self.ids.new(id), type, props))
        return self.block[-1]

    def asked_for(self, name: str, type: str) -> str:
        if name not in [each["name"] for each in self.fields]:
            self.fields.append(input_field(name, type))
        return f"input.{name}"

    @property
    def table(self) -> str:
        return ref(self.data.expression) if self.data else gap(Text("the rows to use", "要使用的数据"))

    def material(self) -> str:
        """For a step that reads words. With nothing in hand, each run is given a text."""
        if self.data is None:
            self.data = Data(self.asked_for("text", "textarea"), "text")
        return ref(self.data.expression) if self.data.kind == "text" else str(self.data.payload)

    def file_name(self, *suffixes: str) -> str | None:
        """That the request gives to a file which is to be made."""
        request, attached = self.job.request, {source.file.name for source in self.job.context.sources}
        names = (request.phrase(span) for span in request.file_names if request.phrase(span) not in attached)
        return next((as_text(name) for name in names if name.lower().endswith(suffixes)), None)

    def last(self, type: str) -> Step | None:
        return next((step for step in reversed(list(flattened(self.steps))) if step.type == type), None)

    def bench(self) -> Bench:
        document = assemble(self.fields, self.steps, copy.deepcopy(self.ids))
        for node in (node for node in nodes_of(document) if node["id"] in self.grounded):
            node["props"] = node["props"] | {"sql": self.grounded[node["id"]]}
        document["nodes"][:0] = (self.job.before or {}).get("nodes", [])
        return Bench(self.job.context, document)

    def address(self, move: Move) -> Address | None:
        return next((each for each in self.job.request.addresses if each.name == move.about), None)

    def takes_tables(self, move: Move) -> bool:
        """Whether the move is a table node, which is given the attached tables as they are."""
        return move.kind == "use" and move.about.startswith("table_")

    def clauses(self) -> list[Span]:
        request, found = self.job.request, list[Span]()
        for start, end in request.clauses:
            cuts = [at for each in pattern(_PARTS_A_CLAUSE).finditer(request.rest, start, end) for at in each.span()]
            ends = [start, *cuts, end]
            found += zip(ends[::2], ends[1::2], strict=True)
        return found

    def next_words(self, cue: str) -> str:
        """The first clause with this cue that no step of its kind has taken."""
        text = self.job.mentions.own_words
        found = [span for span in self.clauses() if has(cue, text[slice(*span)])]
        span = next((each for each in found if (cue, each) not in self._used), next(iter(found), (0, len(text))))
        self._used.add((cue, span))
        return self.job.request.phrase(span)

    def words_for(self, said: str) -> str:
        """As a model is shown them, with a name for each address."""
        for address in sorted(self.job.request.addresses, key=lambda each: -len(each.url)):
            said = said.replace(address.url, address.name)
        return said
