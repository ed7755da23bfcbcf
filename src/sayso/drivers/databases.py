"""A team's own SQL databases, reached through SQLAlchemy."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from sayso.drivers.sql_lists import spread
from sayso.errors import StepError, UnsettledError, missing_extra
from sayso.flow.statement import Statement
from sayso.flow.values import File, Table
from sayso.store import secrets
from sayso.store.database import Store
from sayso.store.files import RunFiles
from sayso.store.memory.keys import key_of
from sayso.store.records import Records
from sayso.text import Text, suggest

_DRIVERS = {
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "sqlite": "sqlite",
}
_EXTRAS = {"postgresql": "postgres", "mysql": "mysql"}
_CONNECT_S = 15
_BATCH_ROWS = 2000


class Database(BaseModel):
    # Where it is, without the password or any option, for showing.
    address: str
    sealed_url: str


databases = Records("database", Database, Text("database", "数据库"))


def parse_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text.strip())
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (sa.exc.ArgumentError, KeyError, ValueError):
        url = None
    # An unescaped @ in a password would put the rest of it in the host, where it would be shown.
    if url is None or not url.database or "@" in (url.host or "") or not (url.host or url.drivername == "sqlite"):
        message = Text(
            "Write the address as postgresql://user:password@host/name, mysql://user:password@host/name or "
            "sqlite:////full/path.db. An @ in the password is written %40.",
            "请按 postgresql://用户:密码@主机/库名、mysql://用户:密码@主机/库名 或 sqlite:////完整路径.db 的格式填写。"
            "密码中的 @ 请写成 %40。",
        )
        raise StepError("BAD_INPUT", message)
    return url


def sqlite_file(url: sa.URL, files: RunFiles) -> Path:
    return files.readable(str(Path(url.database or "").expanduser().absolute()))


def url_of(store: Store, name: str) -> sa.URL:
    return sa.make_url(secrets.unseal(store, databases.get(store, name).sealed_url))


def _open_sqlite(path: Path, is_writing: bool) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode={'rw' if is_writing else 'ro'}", uri=True, timeout=_CONNECT_S)
    # ATTACH and VACUUM INTO would reach files outside the allowed folders.
    connection.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK
    )
    return connection


class Link:
    """One connection's worth of work, in one transaction."""

    def __init__(self, url: sa.URL, files: RunFiles, timeout_s: float | None = None) -> None:
        self.url, self.files, self.timeout_s = url, files, timeout_s
        self.backend = url.get_backend_name()
        self._interrupt: Callable[[], object] | None = None
        self._is_cancelled = False

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._interrupt:
            self._interrupt()

    def _connect(self, is_writing: bool) -> sa.Connection:
        options: dict[str, Any] = {"connect_args": {"connect_timeout": _CONNECT_S}}
        if self.backend == "sqlite":
            path = sqlite_file(self.url, self.files)
            options = {"creator": lambda: _open_sqlite(path, is_writing)}
        elif self.backend == "mysql":
            options["connect_args"]["read_timeout"] = self.timeout_s
        try:
            return sa.create_engine(self.url, poolclass=sa.NullPool, **options).connect()
        except ImportError:
            raise missing_extra(_EXTRAS[self.backend]) from None
        except sa.exc.DBAPIError as error:
            detail = self._detail(error)
            message = Text(f"Cannot connect to the database: {detail}", f"无法连接数据库：{detail}")
            is_refused = re.search("authentication failed|Access denied|does not exist|Unknown database", detail)
            raise StepError("DATABASE_UNREACHABLE", message, transient=not is_refused) from None

    def _detail(self, error: sa.exc.StatementError) -> str:
        detail = " ".join(str(error.orig).split())[:600]
        return detail.replace(self.url.password, "***") if self.url.password else detail

    @contextmanager
    def _transaction(self, *, is_writing: bool) -> Iterator[sa.Connection]:
        with self._connect(is_writing) as db:
            driver: Any = db.connection.driver_connection
            self._interrupt = getattr(driver, "interrupt", None) or getattr(driver, "cancel", None)
            try:
                if self.backend == "postgresql":
                    db.exec_driver_sql(f"SET statement_timeout = {int(1000 * (self.timeout_s or 0))}")
                if not is_writing and self.backend != "sqlite":
                    db.exec_driver_sql(f"SET {'SESSION ' if self.backend == 'mysql' else ''}TRANSACTION READ ONLY")
                yield db
                if is_writing and not self._is_cancelled:
                    db.commit()
            except sa.exc.StatementError as error:
                detail = self._detail(error)
                if isinstance(error, sa.exc.DBAPIError) and error.connection_invalidated:
                    message = Text(f"The connection to the database was lost: {detail}", f"数据库连接中断：{detail}")
                    raise UnsettledError("DATABASE_UNREACHABLE", message, transient=True) from None
                message = Text(f"The database refused: {detail}", f"数据库拒绝了该操作：{detail}")
                is_busy = bool(re.search("(?i)deadlock|could not serialize|is locked|lock wait timeout", detail))
                raise StepError("DATABASE_ERROR", message, transient=is_busy) from None
            finally:
                self._interrupt = None

    def _bindable(self, value: Any) -> Any:
        if isinstance(value, Table | File):
            message = Text(
                "A placeholder in SQL is a single value. To store a table's rows, use sql_insert.",
                "SQL 中的占位符只能是单个值。如需写入整张表，请使用 sql_insert。",
            )
            raise StepError("BAD_PROP", message)
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        is_native = self.backend != "sqlite" or value is None or isinstance(value, str | int | float)
        return value if is_native else str(value) if not isinstance(value, Decimal) else _sqlite_number(value)

    def _run(self, db: sa.Connection, sql: Statement) -> sa.CursorResult[Any]:
        sql = spread(sql, self.backend)
        if self.backend == "sqlite":
            text = sql.text()
        else:
            text = Statement(tuple(part.replace("%", "%%") for part in sql.parts), sql.values).text(lambda _: "%s")
        return db.exec_driver_sql(text, tuple(map(self._bindable, sql.values)))

    def tables(self) -> list[str]:
        with self._transaction(is_writing=False) as db:
            return sorted([*sa.inspect(db).get_table_names(), *sa.inspect(db).get_view_names()])

    def query(self, sql: Statement, target: Path) -> Table:
        from sayso.drivers.tables import stored
        from sayso.drivers.tables.session import Session

        with (
            self._transaction(is_writing=False) as db,
            Session(target) as session,
            # A cursor on the server keeps memory flat, and on PostgreSQL takes nothing but one query.
            self._run(db.execution_options(stream_results=True), sql) as result,
        ):
            if not result.returns_rows:
                message = Text(
                    "This gives no rows. To change data, use sql_execute.",
                    "该语句不返回数据。如需修改数据，请使用 sql_execute。",
                )
                raise StepError("BAD_QUERY", message)
            return stored.from_records(session, list(result.keys()), result)

    def fetch(self, sql: Statement, is_writing: bool) -> tuple[list[tuple[str, Any]], list[Any]]:
        """Each column's name and the driver's code for its type, and the rows as the driver gives them."""
        with self._transaction(is_writing=is_writing) as db:
            if not (result := self._run(db, sql)).returns_rows:
                return [], []
            return [(each[0], each[1]) for each in result.cursor.description], list(result)

    def execute(self, sql: Statement) -> int:
        with self._transaction(is_writing=True) as db:
            result = self._run(db, sql)
            return len(result.all()) if result.returns_rows else max(result.rowcount, 0)

    def insert(self, table: Table, into: str, key: Sequence[str] = ()) -> int:
        from sayso.drivers.tables import stored

        if not table.columns:
            return 0
        schema, _, name = into.rpartition(".")
        with self._transaction(is_writing=True) as db:
            inspector = sa.inspect(db)
            if not inspector.has_table(name, schema or None):
                cause = Text(f'The database has no table "{into}".', f"数据库中没有表“{into}”。")
                raise StepError("BAD_REFERENCE", cause + suggest(name, inspector.get_table_names(schema or None)))
            existing = [column["name"] for column in inspector.get_columns(name, schema or None)]
            names = [_column_in(existing, column, into) for column in table.columns]
            quote = db.dialect.identifier_preparer.quote_identifier
            target = ".".join(map(quote, filter(None, (schema, name))))
            markers = ", ".join(["?" if self.backend == "sqlite" else "%s"] * len(names))
            statement = f"INSERT INTO {target} ({', '.join(map(quote, names))}) VALUES ({markers})"
            if key:
                matched = [_column_in(names, column, into) for column in key]
                _require_unique(inspector, name, schema or None, matched)
                _refuse_unfit_keys(table, [names.index(column) for column in matched])
                statement += self._on_conflict([*map(quote, matched)], [*map(quote, names)])
            rows = (tuple(map(self._bindable, row)) for row in stored.records(table))
            while not self._is_cancelled and (batch := list(islice(rows, _BATCH_ROWS))):
                db.exec_driver_sql(statement, batch)
        return table.count

    def _on_conflict(self, key: list[str], columns: list[str]) -> str:
        others = [column for column in columns if column not in key] or key
        if self.backend == "mysql":
            return " ON DUPLICATE KEY UPDATE " + ", ".join(f"{each} = VALUES({each})" for each in others)
        return f" ON CONFLICT ({', '.join(key)}) DO UPDATE SET " + ", ".join(f"{c} = excluded.{c}" for c in others)


def _require_unique(inspector: sa.Inspector, name: str, schema: str | None, key: list[str]) -> None:
    """Without this, MySQL would add every row again."""
    unique: list[Any] = [
        inspector.get_pk_constraint(name, schema)["constrained_columns"],
        *(each["column_names"] for each in inspector.get_unique_constraints(name, schema)),
        *(each["column_names"] for each in inspector.get_indexes(name, schema) if each["unique"]),
    ]
    if set(key) not in map(set, unique):
        columns = ", ".join(key)
        message = Text(
            f'"{name}" has no primary or unique key on {columns}. Use its key, or add a unique index.',
            f"表“{name}”在 {columns} 上没有主键或唯一键。请改用它的主键，或添加唯一索引。",
        )
        raise StepError("BAD_PROP", message)


def _refuse_unfit_keys(table: Table, positions: list[int]) -> None:
    """An empty key never conflicts, and of two rows with one key the first would be lost."""
    from sayso.drivers.tables import stored

    earlier: dict[str, int] = {}
    for number, row in enumerate(stored.records(table), 1):
        cells = dict(zip(table.columns, row, strict=True))
        key = key_of(cells, [table.columns[position] for position in positions], number)
        if earlier.setdefault(key, content := hash(repr(row))) != content:
            message = Text(
                f"Row {number:,} has the key of a different row above it. Keep one of them.",
                f"第 {number:,} 行的关键列与前面另一行相同，请只保留一行。",
            )
            raise StepError("DUPLICATE_KEY", message)


def _sqlite_number(value: Decimal) -> int | float | str:
    return float(value) if value != int(value) else int(value) if abs(value) < 2**63 else str(value)


def _column_in(existing: list[str], column: str, into: str) -> str:
    for name in sorted(existing, key=lambda name: name != column):
        if name.lower() == column.lower():
            return name
    cause = Text(f'The table "{into}" has no column "{column}".', f"表“{into}”中没有列“{column}”。")
    raise StepError("BAD_REFERENCE", cause + suggest(column, existing))
