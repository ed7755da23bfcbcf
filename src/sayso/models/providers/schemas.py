"""Which JSON schemas a provider can enforce without changing their meaning."""

import json
from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from sayso.models.messages import Request, Schema, object_schema


def _subschemas(schema: Schema) -> Iterator[Schema]:
    yield schema
    named = [inner for key in ("properties", "$defs", "definitions") for inner in schema.get(key, {}).values()]
    listed = [inner for key in ("anyOf", "oneOf", "allOf", "prefixItems") for inner in schema.get(key, [])]
    for inner in (*named, *listed, schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from _subschemas(inner)


def _is_object(schema: Schema) -> bool:
    return "object" in schema.get("type", "")


def is_strict(schema: Schema) -> bool:
    """OpenAI enforces a schema only if each object in it is closed and requires all its properties."""
    return all(
        each.get("additionalProperties") is False and set(each.get("required", ())) == set(each.get("properties", ()))
        for each in filter(_is_object, _subschemas(schema))
    )


def is_closed(schema: Schema) -> bool:
    """Claude enforces no recursion and no value of any type, and would leave an object with free keys empty."""
    for each in _subschemas(schema):
        if not each.keys() & {"type", "anyOf", "oneOf", "allOf", "$ref", "const"}:
            return False
        if _is_object(each) and each.get("additionalProperties", not each.get("properties")) is not False:
            return False
    parts = {f"#/{key}/{name}": part for key in ("$defs", "definitions") for name, part in schema.get(key, {}).items()}
    references = {
        place: {each["$ref"] for each in _subschemas(part) if "$ref" in each}
        for place, part in (parts | {"#": schema}).items()
    }
    try:
        TopologicalSorter(references).prepare()
    except CycleError:
        return False
    return True


def as_object(schema: Schema) -> Schema:
    """Some providers take only an object at the top."""
    if schema.get("type") == "object":
        return schema
    if "properties" in schema:
        return {"type": "object", **schema}
    # References stay relative to the root.
    shared = {"$defs": schema["$defs"]} if "$defs" in schema else {}
    return object_schema({"value": {key: value for key, value in schema.items() if key != "$defs"}}) | shared


def described(request: Request) -> Request:
    """Many servers take a schema and then ignore it, and those that enforce it do not show it to the model."""
    *earlier, last = request.messages
    schema = json.dumps(request.schema, ensure_ascii=False, separators=(",", ":"))
    content = f"{last.content}\n\nAnswer with JSON only, under this JSON schema:\n{schema}"
    return replace(request, messages=(*earlier, replace(last, content=content)))
