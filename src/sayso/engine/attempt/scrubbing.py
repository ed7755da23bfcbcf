"""Takes secrets out of the tables and text files in which a step stored a reply."""

import codecs
from collections.abc import Iterator
from typing import Any

from sayso.flow.masking import MASK, Masker
from sayso.flow.values import File, Table
from sayso.store.files import RunFiles

_SNIFFED_BYTES = 8192


def scrubbed(value: Any, masker: Masker, files: RunFiles, since: float) -> Any:
    """Only what was made `since` the step began is touched. A user's own file is never rewritten."""
    if isinstance(value, dict):
        return {key: scrubbed(inner, masker, files, since) for key, inner in value.items()}
    if isinstance(value, list):
        return [scrubbed(inner, masker, files, since) for inner in value]
    if not isinstance(value, Table | File):
        return value
    is_new = value.path.is_relative_to(files.folder) and value.path.stat().st_mtime >= since
    if isinstance(value, Table):
        return _table(value, masker, files) if is_new else value
    if is_new or value.path in {file.path for file in files.written}:
        return text_file(value, masker)
    return value


def text_file(file: File, masker: Masker) -> File:
    with file.path.open("rb") as content:
        start = content.read(_SNIFFED_BYTES)
    encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(start[:2], "utf-8")
    if encoding == "utf-8" and (b"\0" in start or start.startswith(b"%PDF")):
        return file
    # Bytes of another encoding pass through as they are.
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = file.path.read_bytes().decode(encoding, errors)
    if (masked := masker.text(text)) != text:
        try:
            file.path.read_bytes().decode(encoding)
        except UnicodeDecodeError:
            # The usual mask would be garbled in an encoding that is not known.
            masked = masked.replace(MASK, "*" * len(MASK))
        file.path.write_bytes(masked.encode(encoding, errors))
    return File(file.path, file.name, file.path.stat().st_size)


def _table(table: Table, masker: Masker, files: RunFiles) -> Table:
    from sayso.drivers.tables import stored
    from sayso.drivers.tables.session import Session

    def masked(cell: Any) -> Any:
        plain = stored.plain(cell)
        return cell if (hidden := masker.value(plain)) == plain else hidden

    def rows() -> Iterator[list[Any]]:
        return ([masked(cell) for cell in row] for row in stored.records(table))

    columns = [masker.text(name) for name in table.columns]
    if columns == list(table.columns) and all(masked(cell) is cell for row in stored.records(table) for cell in row):
        return table
    with Session(files.scratch(".parquet")) as session:
        clean = stored.from_records(session, columns, rows())
    table.path.unlink()
    return clean
