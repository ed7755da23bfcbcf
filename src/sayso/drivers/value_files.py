"""Large lists, objects and texts as files of pages, so that a part can be read without the whole.

Each line is a page of JSON. The last lists, for each page, its first entry and its place in the file.
"""

import hashlib
import json
import os
import secrets
import threading
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sayso.errors import StepError
from sayso.flow.effort import leave_loop
from sayso.flow.masking import Masker
from sayso.flow.values import LARGE_BYTES, Stored, digest, normalise, refuse_if_too_large, weigh
from sayso.store.encoding import decode_under, encode_under
from sayso.text import Text

_CACHE_BYTES = 16_000_000
_PAGE_BYTES = LARGE_BYTES // 4
# How many objects an API may put around its list.
_WRAPPERS = 4

_cache: OrderedDict[object, tuple[Any, int]] = OrderedDict()
_lock = threading.Lock()


def cached(key: object, size: int, read: Callable[[], Any]) -> Any:
    """What was read lately costs nothing, so a step for each item reads each page once."""
    with _lock:
        if key in _cache:
            _cache.move_to_end(key)
            return _cache[key][0]
    leave_loop()
    value = read()
    with _lock:
        _cache[key] = value, size
        while len(_cache) > 2 and sum(size for _, size in _cache.values()) > _CACHE_BYTES:
            _cache.popitem(last=False)
    return value


def keep(value: Any, folder: Path) -> Any:
    """A normalised value, with a reference in place of each large part. `folder` is a run's working folder."""
    inline, referenced = weigh(value)
    refuse_if_too_large(inline + referenced)
    if inline <= LARGE_BYTES:
        return value
    leave_loop()
    if isinstance(value, dict) and len(value) <= 1000:
        # So that a reply's status stays beside the reference to its body.
        value = {key: keep(inner, folder) for key, inner in value.items()}
        if weigh(value)[0] <= LARGE_BYTES:
            return keep(value, folder)
    return _write(value, folder)


def read_and_keep(read: Callable[[], Any], masker: Masker, folder: Path) -> Any:
    return keep(_cleaned(read(), masker, 0), folder)


def _cleaned(value: Any, masker: Masker, depth: int) -> Any:
    """A reply's long list is cleaned in place, since a copy would double the memory that it takes."""
    if isinstance(value, list):
        for at, entry in enumerate(value):
            value[at] = masker.value(normalise(entry, depth + 1))
        return value
    if isinstance(value, dict) and depth < _WRAPPERS:
        return {masker.text(normalise(key)): _cleaned(inner, masker, depth + 1) for key, inner in value.items()}
    return masker.value(normalise(value, depth))


def _pages(value: Any, folder: Path) -> Iterator[tuple[Any, int]]:
    """Each with the size of what it refers to."""
    if isinstance(value, str):
        yield from ((value[at : at + _PAGE_BYTES], 0) for at in range(0, len(value), _PAGE_BYTES))
        return
    is_object = isinstance(value, dict)
    page, filled, referred = [], 0, 0
    for entry in value.items() if is_object else value:
        inner = entry[1] if is_object else entry
        inline, referenced = weigh(inner)
        if inline > LARGE_BYTES:
            inline, referenced = weigh(inner := keep(inner, folder))
        page.append((entry[0], inner) if is_object else inner)
        filled, referred = filled + inline + (len(entry[0]) if is_object else 0), referred + referenced
        if filled >= _PAGE_BYTES:
            yield dict(page) if is_object else page, referred
            page, filled, referred = [], 0, 0
    if page:
        yield dict(page) if is_object else page, referred


def _write(value: Any, folder: Path) -> Stored:
    partial, identity, index = folder / f".{secrets.token_hex(8)}", hashlib.sha256(), []
    count = size = 0
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            for page, referred in _pages(value, folder):
                line = json.dumps(page, ensure_ascii=False, default=lambda _: {"$": 0}).encode()
                if b'"$' in line:
                    line = json.dumps(encode_under(page, folder.parents[1]), ensure_ascii=False).encode()
                    identity.update(digest(page).encode())
                else:
                    identity.update(line)
                index.append((count, file.tell()))
                count, size = count + len(page), size + len(line) + referred
                refuse_if_too_large(size)
                file.write(line + b"\n")
            index_at = file.tell()
            file.write(json.dumps(index).encode())
            file.flush()
            os.fsync(file.fileno())
        # Named by its content, so that consent given to a value holds when the value is worked out again.
        path = folder / f"{identity.hexdigest()[:32]}.jsonl"
        if not path.exists():
            partial.replace(path)
    except OSError as error:
        from sayso.store.database import storage_error

        # The file is part of the run's record, so the run stops as it does when the database is full.
        raise storage_error(error) from error
    finally:
        partial.unlink(missing_ok=True)
    kind = "text" if isinstance(value, str) else "object" if isinstance(value, dict) else "list"
    return Stored(path, kind, count, size, index_at)


def _line(stored: Stored, at: int) -> Any:
    try:
        with stored.path.open("rb") as file:
            file.seek(at)
            line = file.readline()
    except FileNotFoundError:
        message = Text(
            "A large value is no longer among the run's files. Start a new run.",
            "运行的文件中已找不到这个较大的值，请重新运行。",
        )
        raise StepError("FILE_NOT_FOUND", message) from None
    return decode_under(json.loads(line), stored.path.parents[2]) if b'"$' in line else json.loads(line)


def _index(stored: Stored) -> list[list[int]]:
    index: list[list[int]] = cached(stored.path, _PAGE_BYTES, lambda: _line(stored, stored.index_at))
    return index


def page_with(stored: Stored, position: int) -> tuple[int, Any]:
    """The page that holds this entry, and the position of the page's first."""
    index = _index(stored)
    first, at = index[bisect_right(index, position, key=lambda page: page[0]) - 1]
    return first, cached((stored.path, at), _PAGE_BYTES, lambda: _line(stored, at))


def opened(stored: Stored) -> Any:
    """The whole list, object or text. A large entry of it is a reference in turn."""
    leave_loop()
    pages = (_line(stored, at) for _, at in _index(stored))
    if stored.kind == "text":
        return "".join(pages)
    if stored.kind == "object":
        return {key: inner for page in pages for key, inner in page.items()}
    return [entry for page in pages for entry in page]
