"""This module reads the new rows of a database table, in the order of a column whose values only rise."""

import math
import os
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.read import read_table
from bamstudio.events.readers.tables.rows import Table
from bamstudio.project.formats.service_settings import TableSource
from bamstudio.service.store.connecting import cause_of, database_at, parsed_url


class _Infinity:
    """This stands for PostgreSQL's time `infinity`, which Python cannot represent."""

    def __str__(self) -> str:
        return "infinity"


_INFINITY = _Infinity()


class TableCollector:
    """A table collector reads rows as events. Its position is the last value that it read in the ordering column."""

    def __init__(self, source: TableSource, catalog: Catalog, batch_size: int, folder: Path) -> None:
        self._source, self._catalog, self._batch_size = source, catalog, batch_size
        if not (written := source.url or os.environ.get(source.url_variable)):
            raise InputError(f"The environment variable {source.url_variable} must hold the URL of {source.table}.")
        url = parsed_url(written)
        if url.get_backend_name() == "sqlite":  # Opening it to write would create a missing file.
            url = url.set(database=(folder / str(url.database)).resolve().as_uri(), query={"mode": "ro", "uri": "true"})
        self._database = database_at(url)
        if self._database.driver == "psycopg":
            sql.event.listen(self._database, "connect", _read_any_time)
        schema, _, name = source.table.rpartition(".")
        self._table = sql.table(name, sql.column(source.order_by), schema=schema or None)

    def read(self, position: Any) -> tuple[list[Event], Any]:
        """Return the next events and the position after them. A batch never ends among rows with the same value."""
        order = self._table.c[self._source.order_by]
        query = sql.select(order.label("bam_position"), sql.text("*")).select_from(self._table)
        query = query.where(order.is_not(None) if position is None else order > _untyped(position)).order_by(order)
        try:
            with self._database.connect() as connection:
                result = connection.execute(query.limit(self._batch_size))
                names, rows = list(result.keys())[1:], list(result)
                rows = [row for row in rows if row[0] is not _INFINITY]  # No row could come after it.
                if len(rows) == self._batch_size:
                    ties = connection.execute(query.where(order == _untyped(rows[-1][0])))
                    rows = [*(row for row in rows if row[0] != rows[-1][0]), *ties]
        except SQLAlchemyError as error:
            raise InputError(f"Cannot read this table: {cause_of(error)}.", self._source.table) from error
        if not rows:
            return [], position
        cells = [names, *([_cell(value) for value in row[1:]] for row in rows)]
        table = Table(self._source.table, lambda: enumerate(cells, 1), is_sheet=True)
        events = list(read_table(table, self._source.reading, self._catalog))
        for event in events:
            event.file, event.line = f"{table.name}, {order.name} {rows[event.line - 2][0]}", 0
        return events, _storable(rows[-1][0])


def _read_any_time(connection: Any, _record: object) -> None:
    """Make a connection return as text any time that Python cannot represent, so that it fails one event at most."""
    from psycopg import DataError
    from psycopg.types import datetime as times

    def lenient(loader: Any) -> type:
        class Lenient(loader):  # type: ignore[misc]
            def load(self, data: Any) -> Any:
                try:
                    return super().load(data)
                except DataError:
                    text = bytes(data).decode()
                    return _INFINITY if text == str(_INFINITY) else text

        return Lenient

    loaders = {"date": times.DateLoader, "timestamp": times.TimestampLoader, "timestamptz": times.TimestamptzLoader}
    for name, loader in loaders.items():
        connection.adapters.register_loader(name, lenient(loader))


def _untyped(value: Any) -> Any:
    """Return a parameter without a type, which the database reads as whatever type the column has."""
    return sql.bindparam(None, value, type_=sql.types.NullType())


def _storable(value: Any) -> Any:
    return value if isinstance(value, int | float | Decimal | date) else str(value)


def _cell(value: Any) -> Any:
    if value is None:
        return ""
    is_number = isinstance(value, int | float) and math.isfinite(value)
    return value if is_number or isinstance(value, date | time | timedelta) else str(value).strip()
