"""A leg's journal in memory, and the commits that put it on disk."""

import asyncio
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from sayso.engine.paths import UNDOING
from sayso.engine.report import Report
from sayso.engine.signals import Abandoned
from sayso.errors import RequestError, StepError, StorageError
from sayso.flow.values import Stored, digest
from sayso.store import journal, mirror, runs
from sayso.store.database import Connection, Store
from sayso.store.journal import Entry, to_row
from sayso.store.runs import Run
from sayso.text import Text

Change = Callable[[Connection], object]

# A database server that restarts is back within this; waiting saves the outcomes of steps in flight.
_SERVER_PATIENCE_S = 60
# Making rows of them holds up the other runs.
_ROWS_AT_ONCE = 1000
_MAX_RUN_MB = 500
# Large values are files and take no memory, so a run may have this many times as much of them.
_MORE_IN_FILES = 20


def run_limit_mb() -> int:
    given = os.environ.get("SAYSO_MAX_RUN_MB", "").strip() or str(_MAX_RUN_MB)
    if not (given.isdecimal() and int(given)):
        message = Text(
            "SAYSO_MAX_RUN_MB has to be a whole number, 1 or more.", "SAYSO_MAX_RUN_MB 必须是不小于 1 的整数。"
        )
        raise RequestError("BAD_SETTING", message)
    return int(given)


def _stored_in(value: Any) -> Iterator[Stored]:
    if isinstance(value, Stored):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _stored_in(inner)


def _request(entry: Entry) -> str:
    return digest(entry.type, entry.inputs, entry.inputs_digest)


class Journal:
    def __init__(self, store: Store, run: Run, entries: Iterable[Entry]) -> None:
        self._store = store
        self._run = run
        self._entries = {entry.path: entry for entry in entries}
        self._seq = max((entry.seq for entry in self._entries.values()), default=0)
        self._unwritten: dict[str, Entry] = {}
        self._limit_mb = run_limit_mb()
        self._bytes = sum(entry.size for entry in self._entries.values())
        self._sizes = {entry.path: entry.size for entry in self._entries.values()}
        self._stored: set[Path] = set()
        self._stored_bytes = 0
        for entry in self._entries.values():
            self._count_stored(entry)
        self._sends: dict[str, list[str]] | None = None
        self._lock = asyncio.Lock()
        self._abandoned: Abandoned | None = None
        self.report = Report(self._entries.values())
        # Whether the report has changed since the leg last stored it.
        self.has_news = False

    @property
    def is_full(self) -> bool:
        return len(self._unwritten) >= _ROWS_AT_ONCE

    def _count_stored(self, entry: Entry) -> None:
        """Each file once, however many steps pass it on."""
        for value in _stored_in(entry.output) if entry.has_references else ():
            if value.path not in self._stored:
                self._stored.add(value.path)
                self._stored_bytes += value.size

    def refuse_if_too_large(self) -> None:
        """Asked before a step begins, so that what a step has done is always recorded. An undo may still go on."""
        is_in_files = self._stored_bytes > self._bytes * _MORE_IN_FILES
        size, limit_mb = (
            (self._stored_bytes, self._limit_mb * _MORE_IN_FILES) if is_in_files else (self._bytes, self._limit_mb)
        )
        if size > limit_mb * 1_000_000 and UNDOING not in self._entries:
            message = Text(
                f"The steps of this run have given more than its limit of {limit_mb:,} MB. Keep large data in "
                "tables or files, or split the work. To go on with this run, raise SAYSO_MAX_RUN_MB and resume it.",
                f"本次运行各步骤的结果合计超过了 {limit_mb:,} MB 的上限。请改用表格或文件，或分批运行。"
                "如需继续这次运行，请调高 SAYSO_MAX_RUN_MB 后再继续。",
            )
            raise StepError("TOO_LARGE", message, halts="run")

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def get(self, path: str) -> Entry | None:
        return self._entries.get(path)

    @property
    def position(self) -> int:
        """Goes up with every commit."""
        return self._seq + 1

    @cached_property
    def _earlier_paths(self) -> list[str]:
        return sorted(self._entries)

    def under(self, prefix: str) -> Iterator[Entry]:
        """The entries whose paths start so. Only those from earlier legs are sure to be among them."""
        known = self._earlier_paths
        for position in range(bisect_left(known, prefix), len(known)):
            if not known[position].startswith(prefix):
                return
            yield self._entries[known[position]]

    def within(self, path: str) -> Iterator[Entry]:
        """A step's or an item's own entry, and those under it."""
        yield from filter(None, [self.get(path)])
        yield from self.under(f"{path}/")
        yield from self.under(f"{path}[")

    def earlier_sends(self, like: Entry, before_round: int) -> list[Entry]:
        """What was sent before that round with the same type and inputs."""
        if self._sends is None:
            self._sends = defaultdict(list)
            for entry in self.report.effects.values():
                if entry.was_sent and entry.round < before_round:
                    self._sends[_request(entry)].append(entry.path)
        return [entry for path in self._sends.get(_request(like), ()) if (entry := self._entries[path]).was_sent]

    def put(self, entry: Entry) -> None:
        """Record an entry, or a change to one. It reaches the disk with the next commit."""
        self._entries[entry.path] = self._unwritten[entry.path] = entry
        self.report.note(entry)
        self.has_news = True

    async def commit(self, also: Change | None = None, *, unless_signalled: bool = False, **run_values: Any) -> bool:
        """Write what is new, `also` and changes to the run's row in one transaction.

        `unless_signalled` goes with `run_values`: nothing is written if the leg has missed an answer or a command.
        """
        # Shielded: a commit that outlived its cancelled caller could otherwise land after a later one.
        return await asyncio.shield(self._commit(also, unless_signalled, run_values))

    async def _commit(self, also: Change | None, unless_signalled: bool, run_values: dict[str, Any]) -> bool:
        async with self._lock:
            if self._abandoned:
                raise self._abandoned
            if not (self._unwritten or also or run_values):
                return True
            written, self._unwritten = self._unwritten, {}
            for entry in written.values():
                self._seq = entry.seq = self._seq + 1
            rows = [to_row(self._run.id, entry, self._store.settings) for entry in written.values()]
            for entry in written.values():
                self._bytes += entry.size - self._sizes.get(entry.path, 0)
                self._sizes[entry.path] = entry.size
                self._count_stored(entry)
            if self._run.crashes and any(entry.settled for entry in written.values()):
                run_values = run_values | {"crashes": 0}
            signal = self._run.signal if unless_signalled else None
            try:
                if await self._insist(lambda: self._write(rows, also, signal, run_values)):
                    self._run.crashes = run_values.get("crashes", self._run.crashes)
                    return True
            except Abandoned as abandoned:
                self._abandoned = abandoned
                raise
            self._unwritten = written | self._unwritten
            return False

    async def _insist(self, write: Callable[[], Awaitable[bool]]) -> bool:
        waited_s = 0
        while True:
            try:
                return await write()
            except StorageError as error:
                if self._store.is_embedded or waited_s >= _SERVER_PATIENCE_S:
                    raise Abandoned(error) from error
            await asyncio.sleep(1)
            waited_s += 1

    async def _write(
        self, rows: list[dict[str, Any]], also: Change | None, signal: int | None, values: dict[str, Any]
    ) -> bool:
        if mirror.is_used(self._store.settings) and any('"$' in row["entry"] for row in rows):
            await asyncio.to_thread(mirror.push, self._store.settings, self._run.id)

        def write(db: Connection) -> bool | None:
            if values and not runs.update_if_owned(db, self._run, values, signal):
                return False if runs.lock_if_owned(db, self._run) else None
            if not (values or runs.lock_if_owned(db, self._run)):
                return None
            journal.put_rows(self._store, db, rows)
            if also:
                also(db)
            return True

        if (is_written := await asyncio.wrap_future(self._store.write_soon(write))) is None:
            raise Abandoned
        return is_written
