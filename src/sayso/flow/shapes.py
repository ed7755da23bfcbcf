"""What is known about an output before the run, so that a wrong field or column is caught early."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_origin, get_type_hints, is_typeddict

from sayso.flow.templates import is_template
from sayso.flow.values import File, Table


@dataclass(frozen=True)
class Shape:
    kind: Literal["unknown", "scalar", "list", "object", "table", "file"] = "unknown"
    fields: Mapping[str, "Shape"] | None = None
    columns: tuple[str, ...] | None = None

    def to_json(self) -> dict[str, Any]:
        fields = None if self.fields is None else {name: shape.to_json() for name, shape in self.fields.items()}
        return {"kind": self.kind, "fields": fields, "columns": self.columns and list(self.columns)}


UNKNOWN = Shape()
SCALAR = Shape("scalar", {})
LIST = Shape("list", {})
FILE = Shape("file", {"name": SCALAR, "size": SCALAR})


def table_shape(columns: Iterable[str] | None = None) -> Shape:
    known = None if columns is None else tuple(columns)
    return Shape("table", {"rows": Shape("list", {}, known), "columns": LIST, "count": SCALAR}, known)


def object_shape(fields: Mapping[str, Shape]) -> Shape:
    return Shape("object", fields)


def shape_of_type(annotation: Any) -> Shape:
    if annotation is Table:
        return table_shape()
    if annotation is File:
        return FILE
    if annotation in (str, int, float, bool):
        return SCALAR
    if is_typeddict(annotation):
        return object_shape({name: shape_of_type(inner) for name, inner in get_type_hints(annotation).items()})
    return LIST if get_origin(annotation) is list else UNKNOWN


def shape_of_literal(value: Any) -> Shape:
    if isinstance(value, dict):
        return object_shape({name: shape_of_literal(inner) for name, inner in value.items()})
    if isinstance(value, list):
        return LIST
    return UNKNOWN if value is None or is_template(value) else SCALAR
