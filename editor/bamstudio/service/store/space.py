"""This module tells whether a store's disk has room, so that the service stops before a purge would find none."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete
from sqlalchemy.exc import DBAPIError

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.service.store.schema import NOTES, write_note

_MARGIN = 64 * limits.MEGABYTE
"""This much stays free, so that the largest transaction can be moved from SQLite's log into the main file."""
_PROBE = "probe"
_POSTGRES_DISK_FULL = "53100"


def is_lack_of_space(error: BaseException) -> bool:
    """Tell whether an error comes from a full disk. SQLite reports a quota as a failed write."""
    cause = getattr(error, "orig", error)
    name = getattr(cause, "sqlite_errorname", None)
    return (
        name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
    )


def has_room(connection: Connection, file: Path | None) -> bool:
    """Tell whether an SQLite store has more room than a purge needs. Call this between transactions."""
    if file is None:
        return True
    log, margin = file.with_name(f"{file.name}-wal"), _margin(file)
    if shutil.disk_usage(file.parent).free >= margin + (log.stat().st_size if log.exists() else 0):
        return True
    checkpoint(connection, "TRUNCATE")
    free, driver = shutil.disk_usage(file.parent).free, _driver(connection)
    pages, size = (driver.execute(f"PRAGMA {name}").fetchone()[0] for name in ("freelist_count", "page_size"))
    # The pages that a purge has freed stay in the file, and are used again.
    return bool(free >= margin or (free >= margin / 2 and pages * size >= limits.MEGABYTE))


def has_some_room(file: Path | None) -> bool:
    """Tell whether a full SQLite store can do a little more, and still leave room for a purge."""
    return file is not None and _margin(file) / 2 <= shutil.disk_usage(file.parent).free < 2 * _MARGIN


def is_tight(file: Path | None) -> bool:
    return file is not None and shutil.disk_usage(file.parent).free < 2 * _MARGIN


def can_write(connection: Connection) -> bool:
    """Tell whether a megabyte can be written, which is the only sign that a server's disk or a quota has room again."""
    try:
        write_note(connection, _PROBE, os.urandom(limits.MEGABYTE // 2).hex())
        connection.commit()
        connection.execute(delete(NOTES).where(NOTES.c.name == _PROBE))
        connection.commit()
    except DBAPIError as error:
        if connection.invalidated or not is_lack_of_space(error):
            raise
        connection.rollback()
        return False
    return True


def checkpoint(connection: Connection, mode: str = "PASSIVE") -> None:
    """Move what SQLite's write-ahead log holds into the main file, as far as there is room."""
    if connection.dialect.name == "sqlite":
        connection.commit()
        with suppress(connection.dialect.loaded_dbapi.OperationalError):
            _driver(connection).execute(f"PRAGMA wal_checkpoint({mode})")


def rewrite(connection: Connection) -> None:
    """Write an SQLite store anew, so that no page keeps anything deleted. Raises `InputError` if there is no room."""
    connection.commit()
    try:
        _driver(connection).execute("VACUUM")
    except connection.dialect.loaded_dbapi.OperationalError as error:
        raise InputError(f"The store's file cannot be written anew: {error}.") from error


def empty_log(connection: Connection, file: Path) -> bool:
    """Try to move all of SQLite's log into the main file, and tell whether it is empty. A reader can prevent that."""
    checkpoint(connection, "TRUNCATE")
    log = file.with_name(f"{file.name}-wal")
    return not (log.exists() and log.stat().st_size)


def _margin(file: Path) -> int:
    return min(_MARGIN, shutil.disk_usage(file.parent).total // 3)


def _driver(connection: Connection) -> Any:
    return connection.connection.driver_connection
