"""The examples that ship with Sayso: one JSON file each in `sayso/examples`, with sample files in its `data`."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sayso.errors import NotFoundError
from sayso.flow.values import File
from sayso.service import runs, workflows
from sayso.service.actors import OWNER, Actor
from sayso.service.workspace import Workspace
from sayso.text import Text, language, suggest

_FOLDER = Path(__file__).parents[2] / "examples"
_DATA = _FOLDER / "data"


class Example(BaseModel):
    id: str
    title: str
    summary: str
    document: dict[str, Any]
    # A file input names files of the data folder.
    inputs: dict[str, Any] = {}
    files: list[str] = []
    # What must be set up first, such as "model" or "browser".
    needs: list[str] = []
    order: int = 100


def _in_readers_language(value: dict[str, Any]) -> Any:
    return value[language.get()] if value.keys() == {"en", "zh"} else value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _read(path: Path) -> Example:
    example = Example(id=path.stem, **json.loads(path.read_bytes(), object_hook=_in_readers_language))
    samples = [sample.name for sample in _DATA.iterdir()]
    example.files = [name for value in example.inputs.values() for name in _listed(value) if name in samples]
    return example


def every() -> list[Example]:
    return sorted(map(_read, _FOLDER.glob("*.json")), key=lambda each: (bool(each.needs), each.order, each.id))


def get(id: str) -> Example:
    paths = {path.stem: path for path in _FOLDER.glob("*.json")}
    if id not in paths:
        raise NotFoundError("NOT_FOUND", Text(f'There is no example "{id}".', f"没有示例“{id}”。") + suggest(id, paths))
    return _read(paths[id])


def sample(id: str, name: str) -> Path:
    if name not in get(id).files:
        raise NotFoundError("FILE_NOT_FOUND", Text(f'The example has no file "{name}".', f"该示例没有文件“{name}”。"))
    return _DATA / name


def start(space: Workspace, id: str, actor: Actor = OWNER) -> str:
    """Run an example on its sample data. No workflow is saved."""
    example = get(id)
    inputs = {
        field: [File.at(_DATA / name) for name in _listed(value)] if _listed(value)[0] in example.files else value
        for field, value in example.inputs.items()
    }
    return runs.start(space, workflows.pin_unsaved(space, example.document, example.title), inputs, actor=actor)
