"""This module opens a store, and takes the lock that lets only one service write to it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from bamstudio.errors import InputError
from bamstudio.extras import how_to_get
from bamstudio.service.store import postgres

_PRAGMAS = (
    "page_size = 8192",
    "journal_mode = WAL",
    "synchronous = FULL",
    "cache_size = -16000",
    "wal_autocheckpoint = 4000",
)
_POSTGRES_SETTINGS = {
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
_KEYWORDS = re.compile(
    r"(^|[\s;])(host|hostaddr|server|port|dbname|database|user|password|pwd|service|sslmode)\s*=", re.IGNORECASE
)
_NOT_A_STORE = "A store is an SQLite file, or a URL such as postgresql://user@host/database."


class StoreLockedError(Exception):
    """This error means that another service holds the store's write lock."""


class Store:
    """A store is the SQLite or PostgreSQL database in which a service keeps its events and state."""

    def __init__(self, location: str, is_only_read: bool = False) -> None:
        """Prepare a store without connecting to it. `location` is a path, a URL, or PostgreSQL's keywords."""
        url = _url_of(location)
        self.file = Path(os.path.realpath(str(url.database))) if url.get_backend_name() == "sqlite" else None
        if self.file and (self.file.is_dir() or not self.file.parent.is_dir()):
            raise InputError("A store needs a file's name, in a folder that exists.", self.file)
        if self.file and is_only_read and not self.file.is_file():
            raise InputError("There is no such file.", self.file)
        self.name = str(self.file or url.set(query={}))
        self.database = database_at(url)
        if self.file:
            event.listen(self.database, "connect", partial(_prepare_sqlite, () if is_only_read else _PRAGMAS))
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
            if problem := postgres.obstacle(connection):
                raise InputError(f"This database cannot hold a store: {problem}.", self.name)
            if not postgres.try_lock(connection):
                raise StoreLockedError
            yield connection

    def snapshot(self) -> Connection:
        """Return a new connection that sees the store as it is at its first read, whatever is written later."""
        connection = self.database.connect()
        return connection if self.file else connection.execution_options(isolation_level="REPEATABLE READ")


def _url_of(location: str) -> URL:
    """Return the URL of a store. No error repeats the location, which may hold a password."""
    if re.match(r"\s*[\w+:]+://", location):
        url = parsed_url(location.strip())
    elif _KEYWORDS.search(location):
        return _url_of_keywords(location)
    elif "://" in location or re.match(r"\s*postgres(ql)?:", location, re.IGNORECASE):
        raise InputError(_NOT_A_STORE)
    else:
        url = URL.create("sqlite", database=location)
    if url.get_backend_name() not in ("sqlite", "postgresql") or url.database in (None, "", ":memory:"):
        raise InputError(_NOT_A_STORE)
    return url


def _url_of_keywords(text: str) -> URL:
    url = URL.create("postgresql+psycopg")
    driver: Any = database_at(url).dialect.loaded_dbapi
    try:
        values = driver.conninfo.conninfo_to_dict(text)
    except (driver.Error, ValueError):
        values = None
    # With semicolons between them, as in ODBC, PostgreSQL would take all the settings for one value.
    if values is None or any("=" in value for name, value in values.items() if name not in ("password", "options")):
        raise InputError(f"These are not PostgreSQL's keywords, as in 'host=db dbname=monitor'. {_NOT_A_STORE}")
    named = {part: values.pop(name, None) for name, part in (("user", "username"), ("dbname", "database"))}
    host = values.pop("host") if re.fullmatch(r"[\w.-]+", values.get("host", "")) else None
    port = int(values.pop("port")) if host and re.fullmatch("[0-9]{1,5}", values.get("port", "")) else None
    return url.set(**named, password=values.pop("password", None), host=host, port=port, query=values)


def parsed_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise InputError("This is not a database URL such as postgresql://user@host/database.") from None
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def database_at(url: URL) -> Engine:
    """Return an SQLAlchemy engine for the URL. Raises `InputError` if its driver is not installed."""
    settings = _POSTGRES_SETTINGS if url.get_backend_name() == "postgresql" else {}
    try:
        return create_engine(url, poolclass=NullPool, connect_args=settings, hide_parameters=True)
    except (ImportError, ArgumentError) as error:
        advice = f" {how_to_get('postgres')}" if settings else ""
        raise InputError(f"There is no driver for {url.drivername}.{advice}") from error


def cause_of(error: Exception) -> str:
    """Return the first line of a database driver's error, without the statement and its values."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


def _prepare_sqlite(pragmas: tuple[str, ...], connection: Any, _record: object) -> None:
    connection.isolation_level = None  # The driver would begin no transaction before a change of schema.
    for pragma in pragmas:
        connection.execute(f"PRAGMA {pragma}")
