"""The steps made so far, and what "it" means at this point of a request."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from sayso.assistant.desk import Desk
from sayso.assistant.outline import Ids, Raw, Sketch, Step, input_field, ref
from sayso.assistant.reading.columns import Column, Sheet
from sayso.assistant.reading.words import Legend, has, rx

_INTRODUCED_BY = {
    "workflow": (
        r"(?:\b(?:run|call|start|use|execute|trigger|workflow|sub-?flow)(?: the| our| my)?|运行|调用"
        r"|执行|工作流) ?$"
    ),
    "channel": (
        r"\b(?:send|post|tell|notify|alert|message|e?-?mail|warn|ping|inform|share|let|use|channel)\b|#$"
        r"|[发告改]|通知|提醒"
    ),
}


@dataclass(frozen=True)
class Data:
    """A value that later steps can work on."""

    expression: str
    kind: Literal["table", "reply", "record", "text"]
    # The names inside it, where they are known.
    fields: tuple[str, ...] = ()
    node: str | None = None
    # What the request called it, as in "the queue length at …".
    called: str = ""
    # The field that the request says holds what matters.
    inside: str = ""

    @property
    def as_json(self) -> Any:
        if self.kind == "text":
            return {"text": ref(self.expression)}
        return ref(f"{self.expression}.rows" if self.kind == "table" else self.expression)


@dataclass(frozen=True)
class Named:
    kind: str
    name: str


@dataclass
class Work:
    desk: Desk
    ids: Ids
    sheet: Sheet
    legend: Legend = field(default_factory=Legend)
    sketch: Sketch = field(default_factory=Sketch)
    fields: list[Raw] = field(default_factory=list)
    # Every step in the order of its making, and the sequence that the next one joins.
    made: list[Step] = field(default_factory=list)
    sequence: list[Step] = field(default_factory=list)
    data: Data | None = None
    # The number column that an edit's "them" stands for.
    topic: Column | None = None
    # The field that the last condition compared, which the next one's "it" stands for.
    tested: str = ""
    files: list[str] = field(default_factory=list)

    def add(self, id: str, type: str, /, **props: Any) -> Step:
        step = Step(self.ids.new(id), type, {name: value for name, value in props.items() if value is not None})
        self.extend([step])
        return step

    def extend(self, steps: list[Step]) -> None:
        self.made += steps
        self.sequence += steps

    def last(self, *types: str) -> Step | None:
        return next((step for step in reversed(self.made) if step.type in types), None)

    def ask_for(self, name: str, type: str) -> str:
        if not any(each["name"] == name for each in self.fields):
            self.fields.append(input_field(name, type))
        return f"input.{name}"

    def material(self) -> Data:
        """What there is to read: the latest value, else the attached document, else text that each run is given."""
        if self.data is None:
            documents = [source for source in self.desk.sources if source.profile is None]
            reads = [self.add("material", "document_read", path=ref(f"input.{each.input}")).id for each in documents]
            self.data = Data(
                ' ~ "\\n\\n" ~ '.join(f"{id}.text" for id in reads) or self.ask_for("text", "textarea"), "text"
            )
        return self.data

    def said(self, text: str) -> str:
        """The person's own words, which must not be taken for a template."""
        return re.sub(r"\{(?=[{%#])", "{ ", self.legend.words(text))

    def mark_names(self, text: str) -> str:
        """Marks what the workspace has. A system in the address book is as good as its address."""
        inventory = self.desk.inventory
        names: list[tuple[str, str, Any]] = [
            (alias, "U", system["url"])
            for system in inventory.known("system").values()
            for alias in (system["name"], *system["aliases"])
        ]
        for kind in ("workflow", "channel", "tool", "knowledge", "database", "mailbox", "secret"):
            names += [(name, "W", Named(kind, name)) for name in inventory.known(kind)]
        for name, kind, meaning in sorted(names, key=lambda entry: -len(entry[0])):
            spelling = "[-_ ]*".join(map(re.escape, re.findall(r"[^-_ ]+", name) or [name]))
            pattern = re.compile(rf"(?<![a-z0-9]){spelling}(?![a-z0-9])", re.IGNORECASE)
            for marker in rx("<Q>").findall(text):
                if pattern.fullmatch(self.legend[marker]):
                    text = text.replace(marker, self.legend.mark(kind, marker, meaning))
            for match in reversed(list(pattern.finditer(text))):
                if self._is_meant(meaning.kind if kind == "W" else "system", match):
                    text = text[: match.start()] + self.legend.mark(kind, match[0], meaning) + text[match.end() :]
        return text

    def _is_meant(self, kind: str, match: re.Match[str]) -> bool:
        """A workflow called "units-per-region" is not meant by every request for units per region."""
        before, after = rx("[.;。]").split(match.string[: match.start()])[-1], match.string[match.end() :]
        if match[0] == match.string.strip(" .。") or has(
            rf"^ ?(?:{kind}|group|群|工具|数据库|知识库|邮箱|工作流)", after
        ):
            return True
        if kind in _INTRODUCED_BY:
            return has(_INTRODUCED_BY[kind], before)
        return not self.sheet.is_seen or has(
            r"\b(?:use|using|open|send|post|into|look up)\b|用|打开|发|推送|写入|查", before
        )

    def named(self, kind: str, text: str) -> str | None:
        return next((each.name for each in self.legend.all("W", text) if each.kind == kind), None)
