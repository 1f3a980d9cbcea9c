"""This module writes the tables for reporting tools, which have a typed column for each value."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import sqlalchemy as sql
from sqlalchemy.exc import DBAPIError

from bamstudio.errors import InputError
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.types import Type
from bamstudio.service.store import postgres
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import BIG_INTEGER, NOTES, read_note, storable, write_note
from bamstudio.service.store.space import is_lack_of_space
from bamstudio.service.store.value_json import encode
from bamstudio.service.typed_json import typed_value

_MAX_NAME_LENGTH = 56
_MAX_DECIMAL_LENGTH = 4_000
"""Decimals are cut to this many characters, because PostgreSQL has a limit.

This cuts only a fraction, since a whole part is far shorter.
"""
_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
_BYTEWISE = sql.Text().with_variant(sql.Text(collation="C"), "postgresql")
"""This text type sorts by bytes. Pages need keys in that order, and an index serves only its column's own order."""
_NOTE_PREFIX = "table "
_TYPES_BY_NAME = {str(type_): type_ for type_ in Type}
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


def _written(type_: Type, values: Sequence[Any]) -> Sequence[Any]:
    """Return a column's values as the database takes them. Text and integers are checked all at once."""
    if type_ is Type.STRING and "".join(filter(None, values)).isprintable():
        return values
    if type_ is Type.INTEGER and max(map(abs, filter(None, values)), default=0) in _INTEGER_RANGE:
        return values
    write = _WRITERS[type_]
    return [None if value is None else write(value) for value in values]


class ColumnChanges(NamedTuple):
    """Column changes say how a reporting table in the database differs from its new definition."""

    renamed: dict[str, str]
    added: list[str]
    retyped: list[str]
    unused: list[str]

    def clauses(self) -> list[str]:
        return [
            *(f"the column {old} is renamed to {new}" for old, new in self.renamed.items()),
            *(f"the column {name} is added" for name in self.added),
            *(f"the column {name} gets another type" for name in self.retyped),
            *(f"the column {name} stays, but is no longer filled" for name in self.unused),
        ]


class PlainTable:
    """A plain table is a reporting table with typed columns. Its definition is stored, so that a change is noticed."""

    def __init__(
        self, connection: sql.Connection, name: str, columns: Sequence[tuple[str, Type]], keys: int = 1
    ) -> None:
        """Define the table without creating it. The first `keys` columns are the primary key."""
        self._connection = connection
        self._types = dict(zip(sql_names(name for name, _ in columns), (type_ for _, type_ in columns), strict=True))
        typed = (
            sql.Column(column, _COLUMN_TYPES.get(type_, sql.Text()), primary_key=position < keys, autoincrement=False)
            for position, (column, type_) in enumerate(self._types.items())
        )
        self.table = sql.Table(name, sql.MetaData(), *typed)
        if columns[0][1] is Type.STRING:
            self.table.columns[0].type = _BYTEWISE

    def differs(self, meaning: object = None) -> bool | None:
        """Return whether the stored table of this name is defined differently, or None if there is none.

        `meaning` holds any settings, other than the columns, on which the table's rows depend.
        """
        stored = read_note(self._connection, _NOTE_PREFIX + self.table.name)
        return None if stored is None else stored != self._description(meaning)

    @property
    def stored_meaning(self) -> Any:
        """Return the `meaning` with which the stored table was created, or None if there is no table."""
        return read_note(self._connection, _NOTE_PREFIX + self.table.name, [None, None])[1]

    def changes(self, renames: Mapping[str, str]) -> ColumnChanges | None:
        """Return what the table in the database lacks to fit this definition, or None if there is no such table."""
        inspector, dialect = sql.inspect(self._connection), self._connection.dialect
        if self.differs() is None or not inspector.has_table(self.table.name):
            return None
        found = {column["name"]: column["type"].compile(dialect) for column in inspector.get_columns(self.table.name)}
        wanted = {column.name: column.type.compile(dialect) for column in self.table.columns}
        pairs = ((sql_names([old])[0], sql_names([new])[0]) for old, new in renames.items())
        renamed = {old: new for old, new in pairs if old in found.keys() - wanted and new in wanted.keys() - found}
        found = {renamed.get(name, name): type_ for name, type_ in found.items()}
        retyped = [
            name for name in list(wanted)[1:] if _plain_type(found.get(name, wanted[name])) != _plain_type(wanted[name])
        ]
        for old, name in ((old, renamed.get(old, old)) for old in (*renamed, *found)):
            if name in retyped and (views := self._views_on(old)):
                raise InputError(
                    f"The column {name} of the table {self.table.name} has to become {wanted[name]}, but the view "
                    f"{', '.join(views)} depends on it. Drop the view, start the service, and create the view again."
                )
        described = [name for name, _ in read_note(self._connection, _NOTE_PREFIX + self.table.name)[0]]
        unused = [name for name in described if name not in wanted and name not in renamed]
        return ColumnChanges(renamed, [name for name in wanted if name not in found], retyped, unused)

    def create_or_alter(self, meaning: object = None, renames: Mapping[str, str] | None = None) -> None:
        """Create the table, or alter it in place, so that users' grants, indexes and views stay. No column is lost.

        A column whose type changes is emptied, and has to be filled again.
        """
        if (changes := self.changes(renames or {})) is None:
            self.table.create(self._connection)
        elif changes.renamed or changes.added or changes.retyped:
            self._alter(changes)
        write_note(self._connection, _NOTE_PREFIX + self.table.name, self._description(meaning))

    def _views_on(self, column: str) -> list[str]:
        is_postgres = self._connection.dialect.name == "postgresql"
        return postgres.views_on(self._connection, self.table, column) if is_postgres else []

    def clear(self) -> None:
        self._connection.execute(sql.delete(self.table))

    def _alter(self, changes: ColumnChanges) -> None:
        connection, is_sqlite = self._connection, self._connection.dialect.name == "sqlite"
        quote = connection.dialect.identifier_preparer.quote_identifier
        types = {column.name: column.type.compile(connection.dialect) for column in self.table.columns}

        def alter(action: str) -> None:
            connection.exec_driver_sql(f"ALTER TABLE {quote(self.table.name)} {action}")

        if not is_sqlite:
            postgres.lock_for_altering(connection, self.table)
        for old, new in changes.renamed.items():
            alter(f"RENAME COLUMN {quote(old)} TO {quote(new)}")
        for name in changes.retyped:
            try:
                alter(
                    f"DROP COLUMN {quote(name)}" if is_sqlite else f"ALTER {quote(name)} TYPE {types[name]} USING NULL"
                )
            except DBAPIError as error:
                if connection.invalidated or is_lack_of_space(error):
                    raise
                reason = " ".join(str(error.orig).replace("DETAIL:", ":").split()).replace(" :", ":")
                raise InputError(
                    f"The column {name} of the table {self.table.name} has to become {types[name]}, but the database "
                    f"says: {reason}. Remove what depends on the column, start the service, and create it again."
                ) from error
        for name in changes.added + changes.retyped * is_sqlite:
            alter(f"ADD COLUMN {quote(name)} {types[name]}")

    def put(self, rows: Iterable[Iterable[Any]], replacing: bool = True) -> None:
        columns = map(_written, self._types.values(), zip(*rows, strict=True))
        put_rows(self._connection, self.table, list(zip(*columns, strict=True)), replacing)

    def _description(self, meaning: object) -> list[Any]:
        return [[[name, str(type_)] for name, type_ in self._types.items()], meaning]


def stored_tables(connection: sql.Connection) -> list[PlainTable]:
    """Return the reporting tables that a store has, as its notes define them."""
    notes = connection.execute(sql.select(NOTES).where(NOTES.c.name.startswith(_NOTE_PREFIX))).all()
    defined = ((name.removeprefix(_NOTE_PREFIX), typed_value(value)[0]) for name, value in notes)
    return [
        PlainTable(connection, name, [(column, _TYPES_BY_NAME[type_]) for column, type_ in columns])
        for name, columns in defined
        if sql.inspect(connection).has_table(name)
    ]


def _plain_type(compiled: str) -> str:
    return compiled.split()[0]  # PostgreSQL spells out DOUBLE PRECISION and TIMESTAMP WITHOUT TIME ZONE.


def sql_names(names: Iterable[str]) -> list[str]:
    """Return a distinct SQL name for each name, made of small letters, digits and underscores."""
    chosen: list[str] = []
    for name in names:
        candidate = plain = re.sub(r"\W", "_", name.lower(), flags=re.ASCII)[:_MAX_NAME_LENGTH]
        while candidate in chosen or candidate in _SYSTEM_COLUMNS:
            candidate = f"{plain}_{len(chosen) + 1}" if candidate == plain else f"{candidate}_"
        chosen.append(candidate)
    return chosen
