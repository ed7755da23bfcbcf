"""A throwaway DuckDB connection that makes one stored table."""

import os
import re
import secrets
import shutil
import string
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import duckdb
import psutil

from sayso.drivers.tables.provenance import Caveat, Provenance, Warn
from sayso.errors import StepError
from sayso.flow.values import Table, bulk
from sayso.text import Text, suggest

OnCancel = Callable[[Callable[[], object]], None]

# Parquet needs a column even for a table that has none.
NO_COLUMNS = "SELECT NULL AS nothing LIMIT 0"

# A table is written about as often as it is read.
_PARQUET = "FORMAT parquet, COMPRESSION lz4, WRITE_BLOOM_FILTER false, USE_TMP_FILE false"
_DISK_MB = 1000
# A sort or a join keeps its rows on disk more than once.
_DISK_PER_BYTE_GIVEN = 4
_WATCH_EVERY_S = 0.1
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_KINDS = {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIMESTAMP.*": "datetime",
    "TIME": "time",
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)": "number",
    '"NULL"': "empty",
    r"JSON|.*\]|(STRUCT|MAP).*": "json",
}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """DuckDB takes the path of a file to read as a pattern."""
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path)))


def kind_of(table: Table, column: str) -> str:
    """Exports change the case of their headers, which SQL ignores too."""
    names = [name.translate(_ASCII_LOWER) for name in table.columns]
    if column.translate(_ASCII_LOWER) not in names:
        cause = Text(f'The table has no column "{column}".', f"表格中没有列“{column}”。")
        raise StepError("BAD_REFERENCE", cause + suggest(column, table.columns))
    return table.types[names.index(column.translate(_ASCII_LOWER))]


def connect(**settings: Any) -> duckdb.DuckDBPyConnection:
    threads = min(os.cpu_count() or 1, 8)
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,
            "threads": threads,
            "memory_limit": os.environ.get("SAYSO_TABLE_MEMORY") or f"{256 * max(threads, 2)}MB",
            **settings,
        }
    )


class Session:
    def __init__(self, target: Path, on_cancel: OnCancel | None = None, warn: Warn | None = None) -> None:
        self.target = target
        self.warn: Warn = warn or (lambda code, message: None)
        # Of the table that is being made.
        self.provenance = Provenance()
        _clear_leftovers(target.parent)
        self.folder = target.with_name(f".{os.getpid()}-{secrets.token_hex(8)}")
        self.folder.mkdir(parents=True)
        self.db = connect(temp_directory=str(self.folder / "spill"))
        self.db.execute("SET enable_progress_bar = false")
        # A division by zero gives an empty cell.
        self.db.execute("SET ieee_floating_point_ops = false; SET error_on_division_by_zero = false")
        self._attached: list[Path] = []
        self._allowed_bytes = int(os.environ.get("SAYSO_TABLE_DISK_MB") or _DISK_MB) * 1_000_000
        self._is_too_large = self._is_saving = False
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch_disk, daemon=True)
        if on_cancel:
            on_cancel(lambda: None if self._closed.is_set() else self.db.interrupt())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._closed.set()
        if self._watcher.ident:
            self._watcher.join()
        self.db.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        if error and self._is_saving:
            self.target.unlink(missing_ok=True)
        if isinstance(error, duckdb.Error):
            raise _too_large(self._allowed_bytes) if self._is_too_large else _explained(error) from None

    def _limit_disk(self, given_bytes: int) -> None:
        """For work that can give far more than it is given, which reading a file cannot."""
        self._allowed_bytes += _DISK_PER_BYTE_GIVEN * given_bytes
        if not self._watcher.ident:
            self._watcher.start()

    def _watch_disk(self) -> None:
        while not self._closed.wait(_WATCH_EVERY_S):
            with suppress(OSError):
                files = [*self.folder.rglob("*"), *filter(Path.exists, [self.target])]
                if sum(file.stat().st_size for file in files) > self._allowed_bytes:
                    self._is_too_large = True
                    self.db.interrupt()

    def scratch(self) -> Path:
        """A path for working data, removed with the session."""
        return self.folder / secrets.token_hex(8)

    def source(self, table: Table) -> str:
        """The table as a subquery."""
        if table.path not in self._attached:
            self._attached.append(table.path)
            self._limit_disk(max(bulk(table), 5 * table.path.stat().st_size) if table.path.exists() else 0)
            self.provenance.add(self.provenance_of(table))
        if not table.columns:
            return f"({NO_COLUMNS})"
        file = f"read_parquet({file_literal(table.path)}, hive_partitioning = false)"
        columns = []
        for (name, type), kind in zip(self.describe(f"FROM {file}").items(), table.types, strict=True):
            # An untyped NULL can be added up or compared with anything. Narrow decimals overflow when multiplied.
            wide = re.sub(r"^DECIMAL\(1?\d,", "DECIMAL(19,", type)
            value = "NULL" if kind == "empty" else quoted(name) if wide == type else f"{quoted(name)}::{wide}"
            columns.append(f"{value} AS {quoted(name)}")
        return f"(SELECT {', '.join(columns)} FROM {file})"

    def provenance_of(self, table: Table) -> Provenance:
        found = self.fetch(f"SELECT value FROM parquet_kv_metadata({file_literal(table.path)}) WHERE key = 'sayso'")
        return Provenance.loads(found[0][0]) if found else Provenance()

    def heed(self, table: Table, applies: Callable[[Caveat], bool]) -> None:
        """Warn of the caveats that apply to a figure over the table. Once said, they are handed on no further."""
        for caveat in [each for each in self.provenance.caveats if applies(each)]:
            tests = [
                " AND ".join(
                    f"{quoted(name)}::VARCHAR IS NOT DISTINCT FROM {'NULL' if cell is None else literal(cell)}"
                    for name, cell in row.items()
                    if name in table.columns
                )
                for row in caveat.rows
            ]
            where = " OR ".join(f"({test or 'true'})" for test in tests)
            if not tests or self.fetch(f"SELECT 1 FROM {self.source(table)} WHERE {where} LIMIT 1"):
                self.warn(caveat.code, caveat.message)
                self.provenance.caveats.remove(caveat)

    def seal(self) -> None:
        """From here on, SQL reaches only the tables that it was given."""
        self._limit_disk(0)
        paths = ", ".join(f"{literal(path)}, {file_literal(path)}" for path in [*self._attached, self.target])
        self.db.execute(
            f"SET allowed_paths = [{paths}]; SET enable_external_access = false; SET lock_configuration = true"
        )

    def describe(self, select: str) -> dict[str, str]:
        relation = self.db.sql(select)
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def fetch(self, select: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return self.db.execute(select, parameters).fetchall()

    def save(self, select: str) -> Table:
        described = self.describe(select)
        kinds = {
            name: next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, type)), "text")
            for name, type in described.items()
        }
        columns = ", ".join(
            f"{_storable(name, described[name], kind)} AS {quoted(name)}" for name, kind in kinds.items()
        )
        # Small groups of rows stay in the processor's cache.
        group = 16_384 * max(16 // len(kinds), 1)
        options = f"{_PARQUET}, ROW_GROUP_SIZE {group}, KV_METADATA {{sayso: {literal(self.provenance.dumps())}}}"
        self._is_saving = True
        [(count,)] = self.fetch(f"COPY (SELECT {columns} FROM ({select})) TO {literal(self.target)} ({options})")
        return Table(self.target, tuple(kinds), tuple(kinds.values()), count)

    def save_nothing(self) -> Table:
        return Table(self.save(NO_COLUMNS).path, (), (), 0)


@lru_cache(maxsize=1000)
def _clear_leftovers(folder: Path) -> None:
    """Of a process that was killed in the middle of a step. A run has one owner, so no other machine works here."""
    for each in folder.glob(".[0-9]*-*"):
        if (named := re.fullmatch(r"\.(\d{1,9})-[0-9a-f]{16}", each.name)) and not psutil.pid_exists(int(named[1])):
            shutil.rmtree(each, ignore_errors=True)


def _too_large(allowed_bytes: int) -> StepError:
    limit = allowed_bytes // 1_000_000
    message = Text(
        f"This needs more than the {limit:,} MB of disk that the step may use. Check that a join does not pair every "
        "row with every other, or raise SAYSO_TABLE_DISK_MB.",
        f"所需磁盘空间超过了该步骤 {limit:,} MB 的上限。请检查关联条件，或调高 SAYSO_TABLE_DISK_MB。",
    )
    return StepError("TOO_LARGE", message)


def _storable(name: str, type: str, kind: str) -> str:
    if kind == "json":
        return f"to_json({quoted(name)})"
    # Parquet would hold a sum of whole numbers as a float.
    wanted = "DECIMAL(38,0)" if "HUGEINT" in type else {"text": "VARCHAR", "datetime": "TIMESTAMP"}.get(kind, type)
    return quoted(name) if wanted == type else f"{quoted(name)}::{wanted}"


def _explained(error: duckdb.Error) -> StepError:
    if isinstance(error, duckdb.PermissionException):
        message = Text(
            'SQL can read only the tables that are named in "tables", and no file or address.',
            "SQL 只能读取“tables”中列出的表格，不能访问文件或网址。",
        )
        return StepError("PATH_NOT_ALLOWED", message)
    if isinstance(error, duckdb.OutOfMemoryException):
        message = Text(
            "This needs more memory than a table step may use. Filter first, or set SAYSO_TABLE_MEMORY, such as 4GB.",
            "所需内存超过了表格步骤的上限。请先筛选，或设置 SAYSO_TABLE_MEMORY（例如 4GB）。",
        )
        return StepError("TOO_LARGE", message)
    detail = " ".join(re.split(r"\n\s*(?:LINE \d|Candidate functions)", str(error))[0].split())[:600]
    if isinstance(error, duckdb.IOException):
        return StepError(
            "FILE_ERROR", Text(f"A table could not be read or stored: {detail}", f"表格读写失败：{detail}")
        )
    return StepError("BAD_QUERY", Text(f"The calculation failed: {detail}", f"计算失败：{detail}"))
