"""How a node type declares its props. The kind of each prop decides how its templates are filled."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, WithJsonSchema
from pydantic_core import PydanticUndefined

from sayso.flow.document import Part
from sayso.flow.statement import Statement, render_statement
from sayso.flow.templates import (
    Scope,
    is_placeholder,
    is_template,
    refuse_climbing,
    render,
    render_path,
    render_prose,
    render_url,
)
from sayso.flow.values import File, Table, loaded, to_prose, to_text
from sayso.text import Text


class Kind(Enum):
    FIXED = auto()  # not a template
    EXPRESSION = auto()  # worked out by the node, through `step.evaluate`
    URL = auto()
    SQL = auto()
    TEXT = auto()  # whatever a placeholder gives becomes text
    PROSE = auto()  # text that a person reads, so endless fractions are rounded
    GRAPH = auto()
    SENT = auto()  # goes to a target, so it may hold secrets
    COLUMN = auto()  # names a column of the node's `table`
    WRITES = auto()  # a path that the node writes
    PATH = auto()  # a slash in a value of its last part makes no folder
    PLACE = auto()  # a path, in which no value may lead up a folder
    REFERENCE = auto()  # is given a large value as it is stored, not loaded
    ENTRIES = auto()  # the same, for each entry of a list or object
    ASKED = auto()  # optional, yet the assistant always asks its model for it
    FIGURE = auto()  # optional, and a number in a request may be meant for it


class Props(Part):
    """The base of a node type's props, and of any object nested in them."""

    model_config = ConfigDict(populate_by_name=False, protected_namespaces=())

    exactly_one: ClassVar[tuple[str, ...]] = ()
    at_most_one: ClassVar[tuple[str, ...]] = ()


def prop(
    en: str,
    zh: str,
    default: Any = PydanticUndefined,
    *,
    help: Text | None = None,
    widget: str | None = None,
    choices: dict[str, Text] | None = None,
    names: str | None = None,
    **constraints: Any,
) -> Any:
    """A prop with its label.

    `widget` hints at the editor to show. `choices` labels the values of a Literal. `names` says that the
    value names something configured in the workspace, such as a "channel", "model" or "workflow".
    """
    extra: dict[str, Any] = {
        "x-label": {"en": en, "zh": zh},
        "x-help": help and help.to_json(),
        "x-widget": widget,
        "x-choices": choices and {value: label.to_json() for value, label in choices.items()},
        "x-names": names,
    }
    return Field(
        default,
        title=en,
        description=help.en if help else None,
        json_schema_extra=lambda schema: schema.update({key: value for key, value in extra.items() if value}),
        **constraints,
    )


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or any(character.isspace() for character in parts.netloc):
        raise ValueError(
            Text(
                "give a full address, starting with http:// or https://", "请填写以 http:// 或 https:// 开头的完整网址"
            )
        )
    return url


def _address_or_path(url: str) -> str:
    return url if url.startswith("/") else _web_address(url)


def _widget(name: str, type: str = "string") -> WithJsonSchema:
    return WithJsonSchema({"type": type, "x-widget": name})


Fixed = Kind.FIXED
Sent = Kind.SENT
Url = Annotated[str, Kind.URL, Kind.SENT, AfterValidator(_web_address), _widget("url")]
# A path follows the address of the node's `connection`.
UrlOrPath = Annotated[str, Kind.URL, Kind.SENT, AfterValidator(_address_or_path), _widget("url")]
Expression = Annotated[str, Kind.EXPRESSION, Field(min_length=1), _widget("expression")]
# For what a node only passes on.
Passed = Annotated[Any, Kind.REFERENCE]
Prose = Annotated[str, Kind.PROSE]
Code = Annotated[str, Kind.FIXED, _widget("code")]
Column = Annotated[str, Kind.COLUMN, _widget("column")]
Body = Annotated[dict[str, Any], Kind.GRAPH, _widget("body", "object")]
Place = Annotated[str, Kind.PLACE]
InPath = Annotated[File | str, Kind.PLACE, _widget("file")]
OutPath = Annotated[str, Kind.WRITES, Kind.PATH, Kind.PLACE, Field(min_length=1), _widget("path")]


@dataclass(frozen=True)
class PropSpec:
    kinds: frozenset[Kind]
    optional: bool
    names: str | None

    @cached_property
    def is_template(self) -> bool:
        return not self.kinds & {Kind.FIXED, Kind.EXPRESSION, Kind.GRAPH}


@cache
def specs_of(props: type[Props]) -> dict[str, PropSpec]:
    """Each prop by the name that it has in a document."""
    specs = {}
    for name, field in props.model_fields.items():
        extra: dict[str, Any] = {}
        if callable(field.json_schema_extra):
            field.json_schema_extra(extra)
        kinds = {mark for mark in field.metadata if isinstance(mark, Kind)} | _kinds(field.annotation)
        specs[field.alias or name] = PropSpec(frozenset(kinds), not field.is_required(), extra.get("x-names"))
    return specs


def _kinds(annotation: Any) -> set[Kind]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return {mark for mark in arguments[1:] if isinstance(mark, Kind)} | _kinds(arguments[0])
    if origin in (Union, UnionType):
        options = [_kinds(option) for option in arguments if option is not NoneType]
        return options[0] if len(options) == 1 else set().union(*options) - {Kind.TEXT}
    if origin in (list, dict):
        inner = _kinds(arguments[-1])
        return (
            {Kind.ENTRIES}
            if Kind.REFERENCE in inner
            else inner & {Kind.COLUMN, Kind.PLACE}
            if origin is list
            else set()
        )
    if annotation is Table:
        return {Kind.REFERENCE}
    return {Kind.TEXT} if annotation is str else {Kind.SQL} if annotation is Statement else set()


def render_props(props: type[Props], written: dict[str, Any], scope: Scope) -> dict[str, Any]:
    """Fill the templates in a node's props, each in the way that its kind asks for."""
    specs = specs_of(props)
    filled = {}
    for name, value in written.items():
        spec = specs.get(name)
        if spec is None or not spec.is_template:
            filled[name] = value
        elif not is_template(value):
            filled[name] = render(value, scope)
        elif Kind.URL in spec.kinds:
            filled[name] = render_url(value, scope)
        elif Kind.PATH in spec.kinds and not is_placeholder(value):
            filled[name] = render_path(value, scope)
        elif Kind.PROSE in spec.kinds and not is_placeholder(value):
            filled[name] = render_prose(value, scope)
        elif Kind.SQL in spec.kinds:
            filled[name] = render_statement(value, scope)
        else:
            value = render(value, scope)
            is_text = Kind.TEXT in spec.kinds and value is not None
            write = to_prose if Kind.PROSE in spec.kinds else to_text
            filled[name] = write(value, scope.tables) if is_text else value
        if spec and spec.is_template and Kind.PLACE in spec.kinds:
            refuse_climbing(written[name], loaded(filled[name], scope.tables))
    return filled
