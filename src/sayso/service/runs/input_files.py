"""The files among a run's inputs: finding them, telling them apart, and copying them in."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

from sayso.errors import InvalidError, Problem
from sayso.flow.document import Document
from sayso.flow.effort import leave_loop
from sayso.flow.inputs import input_fields
from sayso.flow.values import File
from sayso.store.database import storage_error
from sayso.store.files import RunFiles
from sayso.text import Text


def with_files(document: Document, given: Mapping[str, Any], find: Callable[[Any, str], File]) -> dict[str, Any]:
    """Each way in names a file differently. `find` gets what was given for one, and its input's name."""
    inputs = dict(given)
    for name in (field.name for field in input_fields(document) if field.type == "file" and given.get(field.name)):
        listed = given[name] if isinstance(given[name], list) else [given[name]]
        inputs[name] = [find(each, name) for each in listed]
    return inputs


def take_in(value: Any, files: RunFiles) -> Any:
    """With a copy in place of each file."""
    return _map_files(value, files.take_in)


def by_content(value: Any) -> Any:
    """With a hash in place of each file, since two days' exports may have the same name and size."""

    def identify(file: File) -> list[str]:
        with file.path.open("rb") as content:
            return [file.name, hashlib.file_digest(content, "sha256").hexdigest()]

    return _map_files(value, identify)


def _map_files(value: Any, change: Callable[[File], Any]) -> Any:
    if isinstance(value, dict):
        return {name: _map_files(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [_map_files(inner, change) for inner in value]
    if not isinstance(value, File):
        return value
    leave_loop()
    try:
        return change(value)
    except (PermissionError, FileNotFoundError) as error:
        message = Text(
            f'"{value.name}" cannot be read: {error.strerror}. Check that it is there, and not open elsewhere.',
            f"无法读取“{value.name}”：{error.strerror}。请确认文件还在，且没有被其他程序占用。",
        )
        raise InvalidError([Problem("BAD_INPUT", None, message)]) from None
    except OSError as error:
        raise storage_error(error) from error
