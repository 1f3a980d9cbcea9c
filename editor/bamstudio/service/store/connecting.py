"""This module opens a store, and takes the lock that lets only one service write to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from bamstudio.errors import InputError
from bamstudio.extras import how_to_get

_PRAGMAS = (
    "page_size = 8192",
    "journal_mode = WAL",
    "synchronous = FULL",
    "cache_size = -16000",
    "wal_autocheckpoint = 4000",
)
_ADVISORY_LOCK = 0x42414D53
_POSTGRES_TIMEOUTS = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}


class StoreLockedError(Exception):
    """This error means that another service holds the store's write lock."""


class Store:
    """A store is the SQLite or PostgreSQL database in which a service keeps its events and state."""

    def __init__(self, location: str) -> None:
        """Prepare the store at `location`, which is a file's path or a URL, without connecting to it yet."""
        url = parsed_url(location) if "://" in location else URL.create("sqlite", database=location)
        if url.get_backend_name() not in ("sqlite", "postgresql") or url.database in (None, "", ":memory:"):
            raise InputError("A store is an SQLite file, or a URL such as postgresql://user@host/database.")
        self.file = Path(str(url.database)).resolve() if url.get_backend_name() == "sqlite" else None
        if self.file and (self.file.is_dir() or not self.file.parent.is_dir()):
            raise InputError("A store needs a file's name, in a folder that exists.", self.file)
        self.name = str(self.file or url.set(query={}))
        self.database = database_at(url)
        if self.file:
            event.listen(self.database, "connect", _prepare_sqlite)
            event.listen(self.database, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Yield a connection while holding the write lock.

        Raises `StoreLockedError` if another service has it. The lock is released when its holder dies. In PostgreSQL it
        belongs to the very connection that writes.
        """
        if self.file:
            try:
                with FileLock(f"{self.file}.lock", timeout=0), self.database.connect() as connection:
                    yield connection
            except Timeout as error:
                raise StoreLockedError from error
            return
        with self.database.connect() as connection:
            if not connection.scalar(select(func.pg_try_advisory_lock(_ADVISORY_LOCK))):
                raise StoreLockedError
            # Without these, the server would keep the lock for two hours after its holder's machine vanished.
            connection.exec_driver_sql("SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5")
            connection.commit()
            yield connection


def parsed_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise InputError("This is not a database URL such as postgresql://user@host/database.") from None
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def database_at(url: URL) -> Engine:
    """Return an SQLAlchemy engine for the URL. Raises `InputError` if its driver is not installed."""
    timeouts = _POSTGRES_TIMEOUTS if url.get_backend_name() == "postgresql" else {}
    try:
        return create_engine(url, poolclass=NullPool, connect_args=timeouts, hide_parameters=True)
    except (ImportError, ArgumentError) as error:
        advice = f" {how_to_get('postgres')}" if timeouts else ""
        raise InputError(f"There is no driver for {url.drivername}.{advice}") from error


def cause_of(error: Exception) -> str:
    """Return the first line of a database driver's error, without the statement and its values."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # The driver would begin no transaction before a change of schema.
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
