"""This module queries the database table of a source, in the order of one of its columns."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from bamstudio.errors import InputError
from bamstudio.project.formats.service_settings import TableSource
from bamstudio.service.store.connecting import cause_of, database_at, parsed_url


class _Infinity:
    """This stands for PostgreSQL's time `infinity`, which Python cannot represent."""

    def __str__(self) -> str:
        return "infinity"


_INFINITY = _Infinity()


class Row(NamedTuple):
    """A row has its value in the ordering column, in a form that can be compared and stored, and all its values."""

    order: Any
    values: Sequence[Any]
    written_order: Any


class Page(NamedTuple):
    """A page is a run of rows that never ends among rows with the same value in the ordering column."""

    types: dict[str, str]
    """This maps the name of each column to the database's code for its type."""
    rows: list[Row]
    is_last: bool


class SourceTable:
    """A source table runs the few queries that a collector needs. All of them can use an index on `order_by`."""

    def __init__(self, source: TableSource, folder: Path) -> None:
        self._source = source
        if not (written := source.url or os.environ.get(source.url_variable)):
            raise InputError(f"The environment variable {source.url_variable} must hold the URL of {source.table}.")
        url = parsed_url(written)
        if url.get_backend_name() == "sqlite":  # Opening it to write would create a missing file.
            url = url.set(database=(folder / str(url.database)).resolve().as_uri(), query={"mode": "ro", "uri": "true"})
        self._database = database_at(url)
        if self._database.driver == "psycopg":
            sql.event.listen(self._database, "connect", _prepare_postgres)
        schema, _, name = source.table.rpartition(".")
        self._table = sql.table(name, sql.column(source.order_by), schema=schema or None)
        self._order = self._table.c[source.order_by]

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Keep a connection for the queries in the block. They hold no lock from one to the next."""
        try:
            with self._database.connect().execution_options(isolation_level="AUTOCOMMIT") as self._connection:
                yield
        except SQLAlchemyError as error:
            raise InputError(f"Cannot read this table: {cause_of(error)}.", self._source.table) from error

    def page(self, after: Any, size: int, up_to: Any = None) -> Page:
        """Return about `size` rows after a value, or from the start if that is None."""
        page = self._fetch(size, self._between(after, up_to))
        if page.is_last:
            return page
        last = page.rows[-1].order
        ties = self._fetch(None, self._order == self._untyped(last)).rows
        return page._replace(rows=[*(row for row in page.rows if row.order != last), *ties])

    def first(self, after: Any, up_to: Any) -> Page:
        """Return one of the rows that have the lowest value in a range."""
        return self._fetch(1, self._between(after, up_to))

    def last(self, up_to: Any) -> Page:
        """Return the rows with the highest value that is not above this one."""
        highest = sql.select(self._order).where(self._between(None, up_to)).order_by(self._order.desc()).limit(1)
        return self._fetch(None, self._order == highest.correlate(None).scalar_subquery())

    def count(self, after: Any, up_to: Any) -> int:
        query = sql.select(sql.func.count()).select_from(self._table).where(self._between(after, up_to))
        return self._connection.scalar(query) or 0

    def primary_key(self) -> list[str]:
        key = sql.inspect(self._connection).get_pk_constraint(self._table.name, self._table.schema)
        return key["constrained_columns"]

    def _fetch(self, size: int | None, condition: sql.ColumnElement[bool]) -> Page:
        query = sql.select(self._order.label("bam_position"), sql.text("*")).select_from(self._table)
        result = self._connection.execute(query.where(condition).order_by(self._order).limit(size))
        types = {column[0]: str(column[1]) for column in result.cursor.description[1:]}
        # No row could come after one at infinity, so it waits for a real time.
        rows = [Row(_storable(row[0]), row[1:], row[0]) for row in result.all() if row[0] is not _INFINITY]
        return Page(types, rows, len(rows) != size)

    def _between(self, after: Any, up_to: Any) -> sql.ColumnElement[bool]:
        lower = self._order.is_not(None) if after is None else self._order > self._untyped(after)
        return lower if up_to is None else lower & (self._order <= self._untyped(up_to))

    def _untyped(self, value: Any) -> Any:
        """Return a parameter without a type, which the database reads as whatever type the column has."""
        if isinstance(value, float) and self._database.driver == "psycopg":
            value = repr(value)  # As a number it would have double precision, and differ from the `real` that gave it.
        return sql.bindparam(None, value, type_=sql.types.NullType())


def cell_of(value: Any) -> Any:
    """Return a column's value as a cell that the reader of tables takes."""
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.hex()
    is_number = isinstance(value, int | float | Decimal) and math.isfinite(value)
    return value if is_number or isinstance(value, date | time | timedelta | list | dict) else str(value).strip()


def in_utc(value: Any) -> Any:
    """Return a time that has a zone in UTC. In their own zone, Python takes the two repeated hours for equal."""
    is_convertible = isinstance(value, datetime) and value.tzinfo and datetime.min.year < value.year < datetime.max.year
    return value.astimezone(UTC) if is_convertible else value


def _storable(value: Any) -> Any:
    return in_utc(value) if isinstance(value, int | float | Decimal | date) else str(value)


def _json_text(data: bytes) -> str | None:
    """Return JSON as the database wrote it, with all its digits. A string gives its text, and null gives nothing."""
    text = data.decode()
    try:
        return msgspec.json.decode(text, type=str | None)
    except ValueError:
        return text


def _prepare_postgres(connection: Any, _record: object) -> None:
    """Make a connection return as text both JSON and any time that Python cannot represent."""
    from psycopg import DataError
    from psycopg.types import datetime as times
    from psycopg.types.json import set_json_loads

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
    set_json_loads(_json_text, connection)  # type: ignore[arg-type]
    connection.prepare_threshold = None  # A prepared `SELECT *` fails once a column is added.
