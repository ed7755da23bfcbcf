"""The database: embedded SQLite, or PostgreSQL for a fleet."""

import json
import queue
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects import sqlite

from sayso.errors import RequestError, StorageError, missing_extra
from sayso.settings import Settings
from sayso.store.upgrade import bring_up_to_date
from sayso.text import Text

T = TypeVar("T")

BUSY_TIMEOUT_S = 15
DATABASE_FILE = "sayso.db"
_WRITERS = 4
# A connection past `pool_size` is closed after each use, and opening one costs more than a short run.
_POOL = {"pool_size": 15, "max_overflow": 10, "pool_pre_ping": True}
# A frozen process must not keep its row locks, or its runs could not move to another.
_PATIENCE = {"connect_timeout": 10, "options": "-c idle_in_transaction_session_timeout=10000"}


# For those who pass a transaction on to this package.
Connection = sa.Connection


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.is_embedded = settings.database_url is None
        # SQLite makes a second writer sleep and poll; a lock hands over at once.
        self._writing = threading.Lock()
        self._writer: sa.Connection | None = None
        self._unwritten = queue.SimpleQueue[tuple[Callable[[sa.Connection], Any], Future[Any]]]()
        self._writers = ThreadPoolExecutor(1 if self.is_embedded else _WRITERS, "sayso-writer")
        self._observing = threading.Lock()
        self._observer: sa.PoolProxiedConnection | None = None
        with self._explained():
            settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.engine = self._create_engine()
            self._spare = self._create_engine()
            with FileLock(settings.home / "upgrade.lock"):
                bring_up_to_date(self.engine)

    def _create_engine(self) -> sa.Engine:
        serialise = partial(json.dumps, separators=(",", ":"))
        if self.settings.database_url:
            url = _postgres_url(self.settings.database_url)
            try:
                return sa.create_engine(url, json_serializer=serialise, connect_args=_PATIENCE, **_POOL)
            except ImportError:
                raise missing_extra("postgres") from None
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.settings.home / DATABASE_FILE)),
            json_serializer=serialise,
            connect_args={"timeout": BUSY_TIMEOUT_S, "isolation_level": "IMMEDIATE"},
            max_overflow=-1,
        )

        @sa.event.listens_for(engine, "connect")
        def prepare(connection: sqlite3.Connection, _: object) -> None:
            connection.execute("PRAGMA journal_mode=WAL")
            connection.execute("PRAGMA synchronous=FULL")

        return engine

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, on disk when the block ends. Blocks do not nest."""
        with self._explained(), self._begin_embedded() if self.is_embedded else self.engine.begin() as connection:
            yield connection

    @contextmanager
    def _begin_embedded(self) -> Iterator[sa.Connection]:
        """There is one writer at a time, so one connection serves all, and keeps its cache of pages."""
        with self._writing:
            connection, self._writer = self._writer or self.engine.connect(), None
            try:
                with connection.begin():
                    # The driver would begin only at the first change, leaving earlier reads outside.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                    yield connection
            except BaseException:
                connection.close()
                raise
            self._writer = connection

    @contextmanager
    def write_apart(self) -> Iterator[sa.Connection]:
        """For the heartbeat, which must not wait for a connection however many the runs use."""
        with self._explained(), self._spare.begin() as connection:
            yield connection

    def write_soon(self, change: Callable[[sa.Connection], T]) -> Future[T]:
        """As `write`, but in a thread of the store's, and sharing a disk sync. `change` may be called twice."""
        outcome = Future[T]()
        # What is asked for is written, even if the one who asked has stopped waiting.
        outcome.set_running_or_notify_cancel()
        if self.is_embedded:
            self._unwritten.put((change, outcome))
            self._writers.submit(self._write_waiting)
        else:
            # PostgreSQL groups its commits itself.
            self._writers.submit(self._write_all, [(change, outcome)])
        return outcome

    def _write_waiting(self) -> None:
        if waiting := [self._unwritten.get() for _ in range(self._unwritten.qsize())]:
            self._write_all(waiting)

    def _write_all(self, changes: list[tuple[Callable[[sa.Connection], Any], Future[Any]]]) -> None:
        try:
            with self.write() as db:
                results = [change(db) for change, _ in changes]
        except BaseException as error:
            # One may be at fault, or too large for the disk. A lock would only make each wait in turn.
            is_for_all = len(changes) == 1 or (isinstance(error, StorageError) and "locked" in error.message.en)
            for each in changes:
                each[1].set_exception(error) if is_for_all else self._write_all([each])
        else:
            for (_, outcome), result in zip(changes, results, strict=True):
                outcome.set_result(result)

    def version(self) -> object:
        """Is another after any commit, by any process. It costs so little that watchers ask for it before they look."""
        with self._observing:
            try:
                if self._observer is None:
                    with self._explained():
                        self._observer = self._spare.raw_connection()
                cursor = self._observer.cursor()
                cursor.execute("PRAGMA data_version" if self.is_embedded else "SELECT pg_current_snapshot()::text")
                (found,) = cursor.fetchall()
                self._observer.rollback()
            except self.engine.dialect.loaded_dbapi.Error as error:
                self._stop_observing()
                raise storage_error(error) from error
            # SQLite counts anew for each connection.
            return self._observer, found

    def _stop_observing(self) -> None:
        if self._observer:
            self._observer.invalidate()
        self._observer = None

    def insert(self, table: sa.Table) -> Any:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
        if self.is_embedded:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def upsert(self, table: sa.Table) -> Any:
        """An INSERT that replaces the row with the same primary key."""
        statement = self.insert(table)
        changed = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
        return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changed)

    def ping(self) -> None:
        with self.read() as db:
            db.exec_driver_sql("SELECT version_num FROM alembic_version").all()

    def check_integrity(self) -> None:
        with self.read() as db:
            if self.is_embedded and (damage := db.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
                raise damaged(str(damage))

    def close(self) -> None:
        self._writers.shutdown()
        with self._observing:
            self._stop_observing()
        with self._writing:
            if self._writer:
                self._writer.close()
            self._writer = None
        self._spare.dispose()
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (
            sa.exc.OperationalError,
            sa.exc.InterfaceError,
            sa.exc.InternalError,
            sa.exc.ArgumentError,
            sa.exc.TimeoutError,
            OSError,
        ) as error:
            raise storage_error(getattr(error, "orig", error)) from error
        except sa.exc.DatabaseError as error:
            # SQLite keeps the bare class for a damaged file. Its subclasses are faults of a statement.
            if type(error.orig) is not sqlite3.DatabaseError:
                raise
            raise damaged(str(error.orig)) from error


def _postgres_url(given: str) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        if (url := sa.make_url(given)).get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
    # The address is not repeated, since it holds a password.
    message = Text(
        "The address for SAYSO_DATABASE_URL has to be like postgresql://user:password@host/database.",
        "SAYSO_DATABASE_URL 的地址应形如 postgresql://user:password@host/database。",
    )
    raise RequestError("BAD_INPUT", message)


def damaged(reason: str) -> StorageError:
    message = Text(
        f"The database is damaged ({reason}). Restore a backup into an empty data folder.",
        f"数据库已损坏（{reason}）。请把备份恢复到空的数据目录。",
    )
    return StorageError("STORAGE_UNAVAILABLE", message)


def storage_error(cause: BaseException) -> StorageError:
    reason = (str(cause).splitlines() or [""])[0]
    if "locked" in reason:
        remedy = Text("Close the program that holds the database, then try again.", "请关闭占用数据库的程序后重试。")
    elif any(sign in reason for sign in ("full", "No space", "disk I/O", "too large")):
        remedy = Text("Free some disk space, then try again.", "请腾出磁盘空间后重试。")
    else:
        remedy = Text("Check SAYSO_HOME and SAYSO_DATABASE_URL.", "请检查 SAYSO_HOME 和 SAYSO_DATABASE_URL。")
    cause_text = Text(
        f"Sayso cannot use its storage ({reason}). What was recorded is intact.",
        f"Sayso 无法使用存储（{reason}）。已记录的内容没有丢失。",
    )
    return StorageError("STORAGE_UNAVAILABLE", cause_text + remedy)
