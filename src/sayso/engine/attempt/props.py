"""A step's props: as they may be shown, and as they are sent."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from sayso.engine.attempt.running_step import RunningStep
from sayso.errors import StepError
from sayso.flow.declaration import NodeType
from sayso.flow.explain import explain
from sayso.flow.masking import MASK
from sayso.flow.props import Kind, Props, render_props
from sayso.flow.statement import Statement
from sayso.flow.templates import Names, Reference, as_template, references, templates_in
from sayso.flow.values import Table

_TRACED_ENTRIES = 50
_TRACED_CHARACTERS = 10_000


def named_in(type: NodeType, written: Mapping[str, Any]) -> Iterator[Reference]:
    for name, value in written.items():
        spec = type.specs.get(name)
        if spec and Kind.EXPRESSION in spec.kinds and value:
            yield from references(as_template(value))
        elif spec and spec.is_template:
            for source in templates_in(value):
                yield from references(source)


def fill_props(step: RunningStep) -> tuple[dict[str, Any], dict[str, Any]]:
    """The node's props with their templates filled: with secrets masked, and with the real ones."""
    type, written = step.type, step.node.props
    wanted = [named.fields[0] for named in named_in(type, written) if named.root == "secrets"]
    if not wanted:
        filled = render_props(type.props, written, Names({}, step.tables, step.scope))
        return filled, filled
    real = {name: step.secret(name) for name in wanted}
    masked, sent = (
        render_props(type.props, written, Names({"secrets": secrets}, step.tables, step.scope))
        for secrets in (dict.fromkeys(real, MASK), real)
    )
    return masked, sent


def shown(step: RunningStep, filled: dict[str, Any]) -> dict[str, Any]:
    values = {
        name: {"sql": value.text(), "parameters": value.values} if isinstance(value, Statement) else value
        for name, value in filled.items()
        if not (step.type.is_container and name == "body")
    }
    cleaned: dict[str, Any] = step.clean(values)
    return cleaned


def abridged(value: Any) -> Any:
    """For the trace, which would otherwise hold each large value once more for every step that names it."""
    if isinstance(value, dict):
        return {key: abridged(inner) for key, inner in value.items()}
    if isinstance(value, list):
        rest = [f"… {len(value):,}"] if len(value) > _TRACED_ENTRIES else []
        return [*map(abridged, value[:_TRACED_ENTRIES]), *rest]
    is_long = isinstance(value, str) and len(value) > _TRACED_CHARACTERS
    return f"{value[:_TRACED_CHARACTERS]}… {len(value):,}" if is_long else value


def validated(step: RunningStep, filled: dict[str, Any]) -> Props:
    def store_rows(rows: list[dict[str, Any]]) -> Table:
        from sayso.drivers.tables import stored

        return stored.from_rows(rows, step.files.scratch(".parquet"))

    try:
        return step.type.props.model_validate(filled, context={"store_rows": store_rows})
    except ValidationError as error:
        raise StepError("BAD_PROP", explain(error.errors()[0], step.type.specs)) from None
