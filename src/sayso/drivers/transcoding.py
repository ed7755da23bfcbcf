"""A text file as UTF-8, the only encoding that DuckDB reads."""

import codecs
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

from sayso.drivers.workers.processes import in_process

# Another process takes about as long to start as this takes to convert.
PART_BYTES = 32 << 20
_LARGEST_PART_BYTES = 2 << 30
_CHUNK_BYTES = 1 << 15
# In these the byte 10 is always a line break, after which reading can begin.
_BY_LINE = ("gb", "big5", "cp9", "cp125", "shift_jis", "euc")


def as_utf8(path: Path, encoding: str, copy: Path) -> Path:
    """The file itself if it is UTF-8, else `copy`. Raises UnicodeError."""
    name, size = codecs.lookup(encoding).name, path.stat().st_size
    if name in ("utf-8", "utf-8-sig", "ascii"):
        return path
    cores = min(os.cpu_count() or 1, 4)
    count = max(min(cores, size // PART_BYTES), size // _LARGEST_PART_BYTES + 1) if name.startswith(_BY_LINE) else 1
    with path.open("rb") as file:
        cuts = [file.seek(size * part // count) + len(file.readline()) for part in range(1, count)]
    first, *rest = pairwise([0, *cuts, size])
    parts = [copy.with_suffix(f".{number}") for number in range(len(rest))]
    apart = partial(in_process, _convert, path, name)
    with ThreadPoolExecutor(cores) as pool:
        others = [pool.submit(apart, span, part) for span, part in zip(rest, parts, strict=True)]
        _convert(path, name, first, copy)
        with copy.open("ab") as whole:
            for other, part in zip(others, parts, strict=True):
                other.result()
                with part.open("rb") as file:
                    shutil.copyfileobj(file, whole)
                part.unlink()
    return copy


def _convert(path: Path, encoding: str, span: tuple[int, int], copy: Path) -> None:
    with path.open("rb") as source, copy.open("wb", buffering=1 << 20) as target:

        def chunks() -> Iterator[bytes]:
            for at in range(source.seek(span[0]), span[1], _CHUNK_BYTES):
                yield source.read(min(_CHUNK_BYTES, span[1] - at))

        target.writelines(map(str.encode, codecs.iterdecode(chunks(), encoding)))
