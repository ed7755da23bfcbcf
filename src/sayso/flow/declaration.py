"""One declaration per node type. The checker, palette, forms, docs and assistant all derive from it."""

import builtins
import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal, Protocol

from sayso.errors import Problem
from sayso.flow.document import Effect, Node, Retry
from sayso.flow.props import Kind, Props, PropSpec, specs_of
from sayso.flow.shapes import Shape
from sayso.flow.templates import Reference, as_template, references, templates_in
from sayso.text import Text

Family = Literal[
    "start", "logic", "people", "tables", "files", "web", "models", "messages", "browser", "desktop", "android"
]

# A run has one current page or window in each of these, so their steps cannot overlap.
SCREEN_FAMILIES = ("browser", "desktop", "android")

# What the workspace has of one kind ("workflow", "secret", "channel", …), by name.
Known = Callable[[str], Mapping[str, Any] | None]


class Site(Protocol):
    """A node as the checker sees it. Its props are as written: templates are not filled."""

    @property
    def node(self) -> Node: ...

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels on its outgoing edges."""

    def shape(self, value: Any) -> Shape:
        """What a prop's value will be, as far as is known."""

    def known(self, kind: str) -> Mapping[str, Any] | None:
        """What the workspace has of this kind; None if the check is made without one."""

    def problem(self, code: str, message: Text, prop: str | None = None) -> Problem: ...

    def missing_column(self, name: Any, table: Any, prop: str) -> Iterable[Problem]:
        """A problem if `table`, a prop's value, is known not to have this column."""


@dataclass(frozen=True)
class Branches:
    """Makes a node type a branching one. With no `labels`, any label will do."""

    labels: tuple[str, ...] = ()
    unlabelled: str | None = None


@dataclass(frozen=True, kw_only=True)
class NodeType:
    type: str
    label: Text
    summary: Text
    family: Family
    props: builtins.type[Props]
    run: Callable[..., Any]
    output: Shape
    example: dict[str, Any] = field(default_factory=dict)
    effect: Effect | Callable[[Mapping[str, Any]], Effect] = Effect.READ
    # For an effect that depends on the workspace: a function of the filled props and the step.
    effect_at_run: Callable[..., Effect] | None = None
    # Touches nothing outside and is quick, so its outcome is written along with the next step's.
    pure: bool = False
    branches: Branches | None = None
    # None is for nodes that wait, or that hold other nodes.
    timeout_s: float | None = 300
    # The node keeps to `step.timeout_s` itself, since it alone knows whether it had acted by then.
    times_itself: bool = False
    # The node calls `step.claim()` just before it acts, so a crash while it prepares leaves no unknown outcome.
    claims_late: bool = False
    # For a node with no `retry` of its own, when the target refuses it as too fast.
    retry_if_rate_limited: Retry | None = None
    # For a pure node: whether, with these props, it reads more than they name. Unless given, it does.
    reads_scope: Callable[[Mapping[str, Any]], bool] = field(default=lambda props: True)
    # For a step on tables: text that names every column which it reads, or None if that may be any.
    column_words: Callable[[Mapping[str, Any]], str | None] | None = None
    # Its output has the other columns too.
    passes_columns: bool = False
    # Only a worker with this label can run it.
    worker: str | None = None
    # Shown beside it in the palette, such as where it has not been tried.
    caveat: Text | None = None
    # False for what only an import writes, which neither the palette nor the assistant offers.
    is_offered: bool = True
    # Extra words to find it by, in either language.
    keywords: str = ""
    shape: Callable[[Site], Shape] | None = None
    check: Callable[[Site], Iterable[Problem]] | None = None

    @cached_property
    def specs(self) -> dict[str, PropSpec]:
        return specs_of(self.props)

    @cached_property
    def is_container(self) -> bool:
        return any(Kind.GRAPH in spec.kinds for spec in self.specs.values())

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.run)

    def props_of(self, kind: Kind) -> list[str]:
        return [name for name, spec in self.specs.items() if kind in spec.kinds]

    def default_effect(self, props: Mapping[str, Any]) -> Effect:
        return self.effect if isinstance(self.effect, Effect) else self.effect(props)

    def references(self, written: Mapping[str, Any]) -> Iterator[Reference]:
        """What the templates and expressions in a node's props name."""
        for name, value in written.items():
            spec = self.specs.get(name)
            if spec and Kind.EXPRESSION in spec.kinds and value:
                yield from references(as_template(value))
            elif spec and spec.is_template:
                for source in templates_in(value):
                    yield from references(source)

    def secrets_in(self, written: Mapping[str, Any]) -> list[str]:
        return [named.fields[0] for named in self.references(written) if named.root == "secrets"]

    @cached_property
    def has_target(self) -> bool:
        return any(Kind.SENT in spec.kinds for spec in self.specs.values())

    @property
    def can_undo(self) -> bool:
        """Whether it can be another node's `undo`."""
        return self.family not in ("start", "logic", "people")

    @property
    def holds_steps(self) -> bool:
        return self.is_container or self.type == "subflow"

    def may_rehearse(self, effect: Effect, props: Mapping[str, Any]) -> bool:
        """A rehearsal reads, and writes the run's own files: those with a relative path."""
        paths = [str(props.get(name) or "") for name, spec in self.specs.items() if Kind.WRITES in spec.kinds]
        if any(PurePath(path).anchor or path.startswith("~") for path in paths):
            return False
        return effect is Effect.READ or (effect is Effect.WRITE and bool(paths) and not self.has_target)

    @cached_property
    def _schema(self) -> dict[str, Any]:
        schema = self.props.model_json_schema()
        for name, spec in self.specs.items():
            schema["properties"][name] |= {"x-template": spec.is_template, "x-secrets": Kind.SENT in spec.kinds}
        return schema

    def to_json(self) -> dict[str, Any]:
        return {
            "type": self.type,
            "label": self.label.to_json(),
            "description": str(self.summary),
            "summary": self.summary.to_json(),
            "family": self.family,
            "effect": self.default_effect(self.example),
            "props": copy.deepcopy(self._schema),
            "exactly_one": list(self.props.exactly_one),
            "at_most_one": list(self.props.at_most_one),
            "output": self.output.to_json(),
            "example": self.example,
            "branches": self.branches and list(self.branches.labels),
            "container": self.is_container,
            "caveat": self.caveat and self.caveat.to_json(),
            "keywords": self.keywords,
            "offered": self.is_offered,
        }


Catalog = Mapping[str, NodeType]
