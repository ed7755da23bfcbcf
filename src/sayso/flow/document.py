"""The workflow document: the one format that the assistant, the canvas and the engine share."""

import zoneinfo
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, StringConstraints

from sayso.flow.topology import Topology
from sayso.text import Text, suggest

MAX_DOCUMENT_BYTES = 20_000_000
MAX_NODES = 10_000
MAX_EDGES = 50_000
MAX_NESTING = 8
MAX_ITEMS = 200_000

RESERVED_NAMES = frozenset({"input", "vars", "secrets", "item", "index", "previous", "run", "result"})
# MiniJinja reads these as its own words, so a template could never name them.
TEMPLATE_WORDS = frozenset({"true", "false", "none", "True", "False", "None", "not", "self"})


def _identifier(name: str) -> str:
    if not name.isidentifier() or len(name) > 100 or name in TEMPLATE_WORDS:
        raise ValueError(
            Text(
                "use up to 100 letters, digits and underscores, starting with a letter",
                "请使用不超过 100 个文字、数字或下划线，且不以数字开头",
            )
        )
    return name


def _time_zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        unknown = Text('use an IANA time zone, such as "Asia/Shanghai".', "请使用 IANA 时区名，如“Asia/Shanghai”。")
        raise ValueError(unknown + suggest(name, sorted(zoneinfo.available_timezones()))) from None
    return name


def _workflow_name(name: str) -> str:
    if len(name) > 120 or not name.strip(".") or any(character in "/\\" or character < " " for character in name):
        raise ValueError(Text("use up to 120 characters, without / or \\", "请使用不超过 120 个字符，且不含 / 或 \\"))
    return name


Identifier = Annotated[str, AfterValidator(_identifier)]
TimeZone = Annotated[str, AfterValidator(_time_zone), Field(json_schema_extra={"x-widget": "timezone"})]
Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    IRREVERSIBLE = "irreversible"


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class Retry(Part):
    count: int = Field(default=0, ge=0, le=5)
    delay_s: float = Field(default=1, ge=0, le=3600)


class Once(Part):
    scope: Filled
    key: Filled


class Verify(Part):
    type: str
    props: dict[str, Any] = {}
    expect: Filled
    within_s: float = Field(default=5, ge=0, le=3600)


class Undo(Part):
    type: str
    props: dict[str, Any] = {}


class Node(Part):
    id: Identifier
    type: str
    props: dict[str, Any] = {}
    name: str | None = None
    x: float | None = None
    y: float | None = None
    retry: Retry | None = None
    timeout_s: PositiveFloat | None = None
    on_error: Literal["fail", "continue"] = "fail"
    fallback: Any = None
    publish: Identifier | None = None
    readers: list[str] | None = None
    effect: Effect | None = None
    once: Once | None = None
    verify: Verify | None = None
    undo: Undo | None = None
    worker: Filled | None = None

    @property
    def error_label(self) -> str:
        """Of the edges that are taken when it fails. To a router, "error" is a value like any other."""
        return "on_error" if self.type == "router" else "error"

    @property
    def has_fallback(self) -> bool:
        return "fallback" in self.model_fields_set

    @cached_property
    def may_name_secrets(self) -> bool:
        """Spares most steps a look through their templates."""
        return "secrets" in str(self.props)

    @cached_property
    def body(self) -> "Graph":
        """The graph inside a container."""
        return Graph.model_validate(self.props["body"])


class Edge(Part):
    source: str = Field(alias="from")
    target: str = Field(alias="to")
    label: str | None = None


class Graph(Part):
    nodes: list[Node]
    edges: list[Edge] = []

    @cached_property
    def topology(self) -> Topology[Node, Edge]:
        return Topology(self.nodes, self.edges)

    def has_error_branch(self, id: str) -> bool:
        topology = self.topology
        return any(edge.label == topology.nodes[id].error_label for edge in topology.outgoing.get(id, ()))

    def walk(self) -> Iterator[Node]:
        """Every node of a checked graph, those inside containers too."""
        for node in self.nodes:
            yield node
            if node.type in ("foreach", "loop"):
                yield from node.body.walk()


class Check(Part):
    name: Filled
    expect: Filled


class Limits(Part):
    max_items: int = Field(default=MAX_ITEMS, ge=1, le=MAX_ITEMS)
    actions_per_minute: PositiveFloat | None = None
    max_seconds: PositiveFloat | None = None
    max_tokens: PositiveInt | None = None
    max_cost: PositiveFloat | None = None


class Document(Graph):
    version: Literal[1] = 1
    name: Annotated[Filled, AfterValidator(_workflow_name)] | None = None
    description: str | None = None
    checks: list[Check] = []
    timezone: TimeZone | None = None
    limits: Limits = Limits()
    resources: list[Filled] = []
    local_only: bool = False
    notify: Filled | None = None
    on_failure: Literal["stop", "undo"] = "stop"

    @property
    def zone(self) -> str | None:
        """The workflow's time zone: its own, else its schedule's."""
        schedules = (node.props.get("timezone") for node in self.nodes if node.type == "trigger_schedule")
        return self.timezone or next(schedules, None)
