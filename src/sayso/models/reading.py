"""Finding the answer in what a model wrote. Whatever could be read in two ways is no answer."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sayso.flow.values import finite
from sayso.models.messages import Schema

_OPENS_THOUGHT = re.compile(r"\s*<(think|thinking|thought|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"```[\w-]*[ \t]*\n?(.*?)```", re.DOTALL)
_DECORATION = " \t\r\n\"'`*.!。！“”‘’「」"
_SYNONYMS = {"true": "yes", "是": "yes", "是的": "yes", "false": "no", "否": "no", "不是": "no"}


def without_thoughts(text: str) -> str:
    """A thought that is never closed leaves nothing."""
    while opened := _OPENS_THOUGHT.match(text):
        closed = re.search(f"</{opened[1]}>", text, re.IGNORECASE)
        text = text[closed.end() :] if closed else ""
    # Some chat templates write the opening tag themselves. JSON may quote the tag as data.
    thought, closed_tag, answer = text.partition("</think>")
    is_thought = closed_tag and "<think>" not in thought and not thought.lstrip().startswith(("{", "[", "```"))
    return (answer if is_thought else text).strip()


_DECODER = json.JSONDecoder(strict=False, parse_constant=finite, parse_float=finite)


def json_values(text: str) -> list[Any]:
    """The whole text as JSON; else what its code fences hold; else the objects and lists amid its words."""
    for pieces in ([text], _FENCE.findall(text)):
        if values := [value for piece in pieces for value in _whole(piece)]:
            return values
    return list(_embedded(text))


def _whole(text: str) -> list[Any]:
    try:
        return [_DECODER.decode(text.strip())]
    except (ValueError, RecursionError):
        return []


def _embedded(text: str) -> Iterator[Any]:
    """Outermost brackets only: a sound part of a broken object is not the answer."""
    depth = start = 0
    for token in re.finditer(r'"(?:[^"\\\n]|\\.)*"|[\[\]{}]', text):
        if token[0] in "[{":
            start = start if depth else token.start()
            depth += 1
        elif token[0] in "]}" and depth:
            depth -= 1
            if not depth:
                yield from _whole(text[start : token.end()])


def fault_in(value: Any, schema: Schema) -> str | None:
    """Why a value does not fit a schema, in words for the model."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry

    # An empty registry, so that a schema from outside cannot have an address fetched.
    error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(value))
    return error and f"{error.json_path}: {error.message[:300]}"


def only(answers: Sequence[Any]) -> Any:
    if any(answer != answers[0] for answer in answers):
        raise ValueError("it holds several different answers")
    return answers[0]


def read_json(text: str, schema: Schema) -> Any:
    """The one value in the text that fits the schema. Raises ValueError."""
    values = json_values(text)
    if schema.get("type") != "object":
        # Some providers take only objects, so they were asked for {"value": …}.
        values += [value["value"] for value in values if isinstance(value, dict) and list(value) == ["value"]]
    if not values:
        raise ValueError("it is not JSON")
    faults = [fault_in(value, schema) for value in values]
    if all(faults):
        raise ValueError(faults[-1])
    return only([value for value, fault in zip(values, faults, strict=True) if not fault])


def one_object(text: str, keys: Sequence[str]) -> dict[str, Any]:
    """The one object in the text that is empty or has any of the keys. Raises ValueError."""
    found = [value for value in json_values(text) if isinstance(value, dict) and (not value or value.keys() & keys)]
    if not found:
        raise ValueError(f"it is not a JSON object with {', '.join(keys)}")
    return dict(only(found))


def read_label(text: str, labels: Sequence[str]) -> str:
    """The label that the text is, alone or in JSON. A sentence that mentions one is not enough. Raises ValueError."""
    if label := _label(text, labels) or _label(_FENCE.sub(r"\1", text), labels):
        return label
    said: list[Any] = []
    for value in json_values(text):
        if not isinstance(value, dict):
            said += value if isinstance(value, list) else [value]
        elif "answer" in value:
            said.append(value["answer"])
        else:
            said += [
                inner for inner in value.values() if isinstance(inner, str) and _label(inner, labels)
            ] or value.values()
    found = [_label(each if isinstance(each, str) else json.dumps(each), labels) for each in said]
    if not found or None in found:
        raise ValueError(f"it is not one of {json.dumps(list(labels), ensure_ascii=False)}")
    return str(only(found))


def _label(text: str, labels: Sequence[str]) -> str | None:
    if text in labels:
        return text
    bare = text.strip(_DECORATION).casefold()
    for word in (bare, _SYNONYMS.get(bare)):
        if len(found := [label for label in labels if label.strip(_DECORATION).casefold() == word]) == 1:
            return found[0]
    return None
