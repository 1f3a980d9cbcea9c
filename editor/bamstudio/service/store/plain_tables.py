"""This module writes the tables for reporting tools, which have a typed column for each value."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import sqlalchemy as sql

from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.types import Type
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import BIG_INTEGER, read_note, storable, write_note
from bamstudio.service.store.value_json import encode

_MAX_NAME_LENGTH = 56
_MAX_DECIMAL_LENGTH = 4_000
"""Decimals are cut to this many characters, because PostgreSQL has a limit.

This cuts only a fraction, since a whole part is far shorter.
"""
_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
_INTEGER_RANGE = range(-(2**63), 2**63)
_COLUMN_TYPES: dict[Type, Any] = {
    Type.BOOLEAN: sql.Boolean(),
    Type.INTEGER: BIG_INTEGER,
    Type.DECIMAL: sql.Numeric().with_variant(sql.Text(), "sqlite"),  # SQLite would round it through a float.
    Type.DURATION: sql.Double(),
    Type.DATE: sql.Date(),
    Type.DATE_TIME: sql.DateTime(),
}


def _in_utc(time: datetime) -> str:
    if time.tzinfo is UTC:
        return encode(time)[1:-2].decode().replace("T", " ")  # Several times as fast as `isoformat`.
    utc = temporal.in_utc(time) if 1 < time.year < 9999 else time
    return utc.replace(tzinfo=None).isoformat(" ")


_WRITERS: dict[Type, Callable[[Any], Any]] = {
    Type.STRING: storable,
    Type.BOOLEAN: bool,
    Type.INTEGER: lambda number: number if number in _INTEGER_RANGE else None,
    Type.DECIMAL: lambda number: lexical.to_text(Decimal(number))[:_MAX_DECIMAL_LENGTH],
    Type.DURATION: timedelta.total_seconds,
    Type.DATE: lambda day: day.date().isoformat(),
    Type.TIME: lexical.to_output,
    Type.DATE_TIME: _in_utc,
}


class PlainTable:
    """A plain table is a reporting table with typed columns. Its definition is stored, so that a change is noticed."""

    def __init__(
        self, connection: sql.Connection, name: str, columns: Sequence[tuple[str, Type]], keys: int = 1
    ) -> None:
        """Define the table without creating it. The first `keys` columns are the primary key."""
        self._connection = connection
        self._types = dict(zip(sql_names(name for name, _ in columns), (type_ for _, type_ in columns), strict=True))
        self._writers = [_WRITERS[type_] for type_ in self._types.values()]
        typed = (
            sql.Column(column, _COLUMN_TYPES.get(type_, sql.Text()), primary_key=position < keys, autoincrement=False)
            for position, (column, type_) in enumerate(self._types.items())
        )
        self.table = sql.Table(name, sql.MetaData(), *typed)

    def differs(self, meaning: object = None) -> bool | None:
        """Return whether the stored table of this name is defined differently, or None if there is none.

        `meaning` holds any settings, other than the columns, on which the table's rows depend.
        """
        stored = read_note(self._connection, f"table {self.table.name}")
        return None if stored is None else stored != self._description(meaning)

    @property
    def stored_meaning(self) -> Any:
        """Return the `meaning` with which the stored table was created, or None if there is no table."""
        return read_note(self._connection, f"table {self.table.name}", [None, None])[1]

    def create(self, meaning: object = None) -> None:
        """Create the table, in place of any stored one of its name."""
        if self.differs() is not None:
            self.table.drop(self._connection, checkfirst=True)
        self.table.create(self._connection)
        write_note(self._connection, f"table {self.table.name}", self._description(meaning))

    def put(self, rows: Iterable[Iterable[Any]], replacing: bool = True) -> None:
        columns = [
            [None if value is None else write(value) for value in column]
            for write, column in zip(self._writers, zip(*rows, strict=True), strict=False)
        ]
        put_rows(self._connection, self.table, list(zip(*columns, strict=True)), replacing)

    def _description(self, meaning: object) -> list[Any]:
        return [[[name, str(type_)] for name, type_ in self._types.items()], meaning]


def sql_names(names: Iterable[str]) -> list[str]:
    """Return a distinct SQL name for each name, made of small letters, digits and underscores."""
    chosen: list[str] = []
    for name in names:
        candidate = plain = re.sub(r"\W", "_", name.lower(), flags=re.ASCII)[:_MAX_NAME_LENGTH]
        while candidate in chosen or candidate in _SYSTEM_COLUMNS:
            candidate = f"{plain}_{len(chosen) + 1}" if candidate == plain else f"{candidate}_"
        chosen.append(candidate)
    return chosen
