"""A tool's arguments against its JSON schema."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from sayso.text import Text, suggest

_TYPES = {
    "string": Text("text", "文本"),
    "integer": Text("a whole number", "整数"),
    "number": Text("a number", "数字"),
    "boolean": Text("true or false", "true 或 false"),
    "array": Text("a list", "列表"),
    "object": Text("an object", "对象"),
}


def fitted(schema: Any, value: Any) -> Any:
    """Forms, cells and small models give "5" for 5, 5 for "5", and null for what they leave out."""
    if not isinstance(schema, dict):
        return value
    wanted = schema.get("type")
    if isinstance(value, dict):
        known, required = schema.get("properties", {}), schema.get("required", [])
        return {
            name: fitted(known.get(name), inner)
            for name, inner in value.items()
            if inner is not None or name in required or str(known.get(name, {})).count("null") or name not in known
        }
    if isinstance(value, list):
        return [fitted(schema.get("items"), inner) for inner in value]
    if wanted == "string" and type(value) in (int, float):
        return str(value)
    if wanted in ("integer", "number", "boolean") and isinstance(value, str):
        with contextlib.suppress(ValueError):
            return json.loads(value, parse_constant=str)
    return value


def faults(
    schema: Mapping[str, Any], arguments: dict[str, Any], is_pending: Callable[[Any], bool] = lambda _: False
) -> Iterator[Text]:
    """`is_pending` tells a value that is not known yet."""
    known = schema.get("properties", {})
    # A server ignores a misspelt filter, and would answer as if there were none.
    if known and not schema.get("additionalProperties") and not schema.get("patternProperties"):
        for name in sorted(arguments.keys() - known.keys()):
            yield Text(f'There is no argument "{name}".', f"没有“{name}”这个参数。") + suggest(name, known)
    # With its own empty registry, a $ref to another host is never fetched.
    validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    errors: list[ValidationError] = []
    # A schema that cannot be applied is the server's fault, and the server still checks what it is sent.
    with contextlib.suppress(Exception):
        errors.extend(validator.iter_errors(arguments))
    seen = set()
    for error in errors:
        is_told = error.validator == "additionalProperties" and not error.path and known
        waits = is_pending(error.instance) or any(is_pending(inner.instance) for inner in error.context or ())
        if not is_told and not waits and (fault := _worded(error)) not in seen:
            seen.add(fault)
            yield fault


def _worded(error: ValidationError) -> Text:
    place = ".".join(map(str, error.absolute_path))
    rule: Any = error.validator_value
    given: Any = error.instance
    if error.validator == "required":
        names = ", ".join(f"{place}.{name}".lstrip(".") for name in rule if name not in given)
        return Text(f'The argument "{names}" is missing. Add it.', f"缺少参数“{names}”，请补上。")
    cause = Text(f'The argument "{place}" is not valid:', f"参数“{place}”无效：")
    if error.validator == "type" and (wanted := _TYPES.get(str(rule))):
        return cause + Text(f"give {wanted.en}.", f"请填写{wanted.zh}。")
    if error.validator == "enum":
        listed = ", ".join(map(str, rule))
        return cause + Text(f"choose from {listed}.", f"可选值为 {listed}。")
    return cause + Text(f"it breaks the rule {error.validator}: {rule}.", f"不符合规则 {error.validator}: {rule}。")
