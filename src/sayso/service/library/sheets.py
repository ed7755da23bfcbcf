"""The columns of the spreadsheets that a workflow will read, before it has ever run."""

import contextlib
import json
import re
import tempfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sayso.errors import SaysoError
from sayso.flow.document import Node
from sayso.flow.templates import is_template, templates_in
from sayso.nodes.builtin.spreadsheets import ReadProps
from sayso.service.errors import as_refusal
from sayso.service.runs import uploads
from sayso.service.workspace import Workspace
from sayso.store.files import RunFiles

# A larger file takes too long to read while someone types. A run tells its columns.
_MOST_BYTES = 5_000_000
_AN_INPUT = re.compile(r"\{\{\s*input\.(\w+)\s*\}\}")


def columns_of(space: Workspace, path: Path, options: Mapping[str, Any] | None = None) -> tuple[str, ...]:
    with as_refusal():
        return _columns(space.settings.home, path, path.stat().st_mtime_ns, json.dumps(options or {}))


@lru_cache(maxsize=64)
def _columns(home: Path, path: Path, _changed_at: int, options: str) -> tuple[str, ...]:
    from sayso.drivers.tables.reading import Options, read_files
    from sayso.drivers.tables.session import Session

    with (
        tempfile.TemporaryDirectory(dir=home, prefix=".columns-") as folder,
        Session(Path(folder, "a.parquet")) as session,
    ):
        return read_files(session, [path], Options(**json.loads(options))).table.columns


def foreseen(space: Workspace, node: Node, given: Mapping[str, Any]) -> tuple[str, ...] | None:
    """For an `excel_read` of one file that is at hand: in an allowed folder, or uploaded as an input."""
    written, options = node.props.get("path"), {name: value for name, value in node.props.items() if name != "path"}
    if node.type != "excel_read" or not isinstance(written, str) or any(templates_in(options)):
        return None
    with contextlib.suppress(SaysoError, ValidationError, OSError):
        if named := _AN_INPUT.fullmatch(written.strip()):
            upload = given.get(named[1])
            path = uploads.file(space, upload[0] if isinstance(upload, list) and len(upload) == 1 else upload).path
        elif is_template(written):
            return None
        else:
            path = RunFiles(space.settings, "none", store=space.store).readable(written)
        if path.stat().st_size <= _MOST_BYTES:
            return columns_of(space, path, ReadProps.model_validate(node.props).model_dump(exclude={"path"}))
    return None
