"""This module copies a store to a backup, and makes a new store from one.

A backup is an SQLite database with the store's tables, whichever database the store is in.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from bamstudio.document.files import is_stream, replacing
from bamstudio.errors import InputError
from bamstudio.service import processor  # noqa: F401 - its modules declare all internal tables
from bamstudio.service.store.connecting import Store, StoreLockedError, cause_of
from bamstudio.service.store.plain_tables import stored_tables
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import NOTES, internal_tables, read_note, require_known_version

_CHUNK = 5_000


def back_up(store: Store, path: Path, mark: bytes) -> dict[str, int]:
    """Write one consistent state of a store, which may be in use, to a file with this mark. Return its counts."""
    with tempfile.TemporaryDirectory(dir=None if is_stream(path) else path.resolve().parent, prefix=".") as folder:
        (draft := Path(folder, "backup")).touch()
        with _explained("back up", store), store.snapshot() as source, Store(str(draft), True).snapshot() as target:
            target.exec_driver_sql(f"PRAGMA application_id = {int.from_bytes(mark)}")
            counts = _copy(source, target, store)
        with draft.open("rb") as whole, replacing(path) as file:
            shutil.copyfileobj(whole, file)
    return counts


def restore(backup: Store, store: Store) -> dict[str, int]:
    """Make a new store from a backup, in one transaction, and return its counts. An existing store is never touched."""
    with _explained("restore", backup), backup.snapshot() as source:
        tables = _tables_of(source, backup)
        if damage := source.exec_driver_sql("PRAGMA quick_check(1)").scalar_one().removeprefix("ok"):
            raise InputError(f"This backup is damaged: {' '.join(damage.split())}.", backup.name)
        with _explained("restore into", store), store.writing() as target:
            if taken := next((table.name for table in tables if inspect(target).has_table(table.name)), None):
                there = "a store" if inspect(target).has_table(NOTES.name) else f"a table {taken}"
                raise InputError(
                    f"There is {there} here already. Restore into a new file, database or schema.", store.name
                )
            return _copy(source, target, backup)


@contextmanager
def _explained(action: str, store: Store) -> Iterator[None]:
    try:
        yield
    except StoreLockedError as error:
        raise InputError(
            "A service is using this store. Restore into a new file, database or schema.", store.name
        ) from error
    except SQLAlchemyError as error:
        raise InputError(f"Cannot {action} this: {cause_of(error)}.", store.name) from error


def _tables_of(source: Connection, store: Store) -> list[Table]:
    has_table = inspect(source).has_table
    if not has_table(NOTES.name):
        raise InputError("This holds no store of BAM Studio.", store.name)
    require_known_version(source)
    internal = [table for table in internal_tables() if has_table(table.name)]  # An earlier version has fewer.
    return internal + [plain.table for plain in stored_tables(source)]


def _copy(source: Connection, target: Connection, store: Store) -> dict[str, int]:
    for table in _tables_of(source, store):
        table.create(target)
        is_internal = table in internal_tables()
        for rows in source.execute(select(table).execution_options(yield_per=_CHUNK)).partitions():
            put_rows(target, table, [tuple(row if is_internal else map(_portable, row)) for row in rows])
    target.commit()
    counts: dict[str, int] = read_note(source, "counts", {})
    return counts


def _portable(value: Any) -> Any:
    """Return the value of a reporting table as the text that either database takes, unless both take it as it is."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    return (
        value.isoformat(" ") if isinstance(value, datetime) else value.isoformat() if isinstance(value, date) else value
    )
