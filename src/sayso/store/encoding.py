"""Values as stored JSON, in which a table, a file or a large value is a path under the folder of all runs' files."""

from pathlib import Path
from typing import Any

from sayso.flow.values import File, Stored, Table


def encode_under(value: Any, root: Path) -> Any:
    """A key that starts with $ gets another, so that no reply can pose as a file."""
    if isinstance(value, dict):
        return {"$" + key if key.startswith("$") else key: encode_under(inner, root) for key, inner in value.items()}
    if isinstance(value, list):
        return [encode_under(inner, root) for inner in value]
    if isinstance(value, Table):
        return {"$table": [path_under(value.path, root), value.columns, value.types, value.count]}
    if isinstance(value, File):
        return {"$file": [path_under(value.path, root), value.name, value.size]}
    if isinstance(value, Stored):
        return {"$value": [path_under(value.path, root), value.kind, value.count, value.size, value.index_at]}
    return value


def decode_under(value: Any, root: Path) -> Any:
    if isinstance(value, list):
        return [decode_under(inner, root) for inner in value]
    if not isinstance(value, dict):
        return value
    if "$table" in value:
        path, columns, types, count = value["$table"]
        return Table(root / path, tuple(columns), tuple(types), count)
    if "$file" in value:
        path, name, size = value["$file"]
        return File(root / path, name, size)
    if "$value" in value:
        path, *rest = value["$value"]
        return Stored(root / path, *rest)
    return {key.removeprefix("$"): decode_under(inner, root) for key, inner in value.items()}


def path_under(path: Path, root: Path) -> str:
    """Relative where it can be, so that a data folder can move."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
