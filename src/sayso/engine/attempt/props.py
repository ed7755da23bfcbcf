"""A step's props: as they may be shown, and as they are sent."""

from typing import Any

from pydantic import ValidationError

from sayso.engine.attempt.running_step import RunningStep
from sayso.errors import StepError
from sayso.flow.effort import leave_loop
from sayso.flow.explain import explain
from sayso.flow.masking import MASK
from sayso.flow.props import Kind, Props, render_props
from sayso.flow.statement import Statement
from sayso.flow.templates import Names
from sayso.flow.values import Stored, Table, digest, leave_loop_if_large, loaded, normalise

_TRACED_ENTRIES = 50
_TRACED_CHARACTERS = 10_000


def prepared(step: RunningStep, is_literal: bool) -> tuple[dict[str, Any], dict[str, Any], tuple[Any, str | None]]:
    """The props as they are shown, as they are sent and as they are traced."""
    masked, real = (step.node.props, step.node.props) if is_literal else fill_props(step)
    props = shown(step, masked)
    return props, real, traced(props)


def masked_props(step: RunningStep) -> dict[str, Any]:
    """The node's props with their templates filled, and a mask in place of each secret."""
    return _filled(step, dict.fromkeys(step.type.secrets_in(step.node.props), MASK))


def fill_props(step: RunningStep) -> tuple[dict[str, Any], dict[str, Any]]:
    """The props as `masked_props` gives them, and with the real secrets."""
    named = step.type.secrets_in(step.node.props) if step.node.may_name_secrets else ()
    real = {name: step.secret(name) for name in named}
    sent = _filled(step, real)
    return masked_props(step) if real else sent, sent


def _filled(step: RunningStep, secrets: dict[str, str]) -> dict[str, Any]:
    return render_props(step.type.props, step.node.props, Names({"secrets": secrets}, step.tables, step.scope))


def shown(step: RunningStep, filled: dict[str, Any]) -> dict[str, Any]:
    values = {
        name: {"sql": value.text(), "parameters": value.values} if isinstance(value, Statement) else value
        for name, value in filled.items()
        if not (step.type.is_container and name == "body")
    }
    leave_loop_if_large(values)
    cleaned: dict[str, Any] = step.context.secrets.pasted.value(normalise(values))
    return cleaned


def traced(shown: dict[str, Any]) -> tuple[Any, str | None]:
    """An entry's `inputs` and `inputs_digest`."""
    inputs = abridged(shown)
    return inputs, None if inputs == shown else digest(shown)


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
    def store_rows(rows: list[dict[str, Any]] | Stored) -> Table:
        leave_loop()
        from sayso.drivers.tables import stored

        return stored.from_value(rows, step.files.scratch(".parquet"))

    given = {}
    for name, value in filled.items():
        spec = step.type.specs.get(name)
        if spec and spec.is_template and spec.kinds.isdisjoint((Kind.REFERENCE, Kind.ENTRIES)):
            value = loaded(value, step.tables)
        elif spec and Kind.ENTRIES in spec.kinds and isinstance(value, Stored):
            value = step.tables.opened(value)
        given[name] = value
    try:
        return step.type.props.model_validate(given, context={"store_rows": store_rows})
    except ValidationError as error:
        raise StepError("BAD_PROP", explain(error.errors()[0], step.type.specs)) from None
