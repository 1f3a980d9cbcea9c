"""This module writes rows in bulk. Tuples go straight to the driver, which is several times as fast as named values."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DBAPIError

from bamstudio.service.store.value_json import encode

_MIN_ROWS_IN_BULK = 50
_SQLITE_PARAMETERS = 400


def put_rows(
    connection: Connection,
    table: Table,
    rows: Sequence[tuple[Any, ...]],
    replacing: bool = False,
    only: Collection[str] = (),
) -> None:
    """Insert rows, and if `replacing`, overwrite those with the same key.

    Naming the columns that can change in `only` spares the indexes of the others.
    """
    if not rows:
        return
    quote = connection.dialect.identifier_preparer.quote_identifier
    name, columns = quote(table.name), [quote(column.name) for column in table.columns]
    listed, on_conflict = ", ".join(columns), ""
    if replacing:
        key = [quote(column.name) for column in table.primary_key]
        changes = (f"{column} = excluded.{column}" for column in list(map(quote, only)) or columns if column not in key)
        on_conflict = f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {', '.join(changes)}"
    is_sqlite = connection.dialect.name == "sqlite"
    if is_sqlite or len(rows) < _MIN_ROWS_IN_BULK:
        # An error drops the whole transaction, so SQLite need keep no journal for undoing one statement.
        insert = "INSERT OR FAIL" if is_sqlite else "INSERT"
        for count, parameters in _bundled(rows, max(_SQLITE_PARAMETERS // len(columns), 1) if is_sqlite else 1):
            values = ", ".join([f"({placeholders(connection, len(columns))})"] * count)
            connection.exec_driver_sql(f"{insert} INTO {name} ({listed}) VALUES {values} {on_conflict}", parameters)
    elif replacing:
        # COPY cannot replace, and one INSERT must not meet a key twice.
        key_of = itemgetter(*(at for at, column in enumerate(table.columns) if column.primary_key))
        names, latest = table.columns.keys(), {key_of(row): row for row in rows}.values()
        records = encode([dict(zip(names, row, strict=True)) for row in latest]).decode()
        types = ", ".join(f"{quote(column.name)} {column.type.compile(connection.dialect)}" for column in table.columns)
        given = f"SELECT * FROM json_to_recordset(%s::json) AS given ({types})"
        connection.exec_driver_sql(f"INSERT INTO {name} ({listed}) {given} {on_conflict}", (records,))
    else:
        _copy(connection, f"{name} ({listed})", rows)


def placeholders(connection: Connection, count: int) -> str:
    """Return `count` parameter placeholders in the driver's style, separated by commas."""
    return ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * count)


def _bundled(rows: Sequence[tuple[Any, ...]], count: int) -> Iterator[tuple[int, list[tuple[Any, ...]]]]:
    """Yield the rows per statement and the parameters for such statements: groups of `count`, then single rows.

    Many rows to a statement cost SQLite a third less. The rest go singly, so that few statements need preparing.
    """
    rest = len(rows) - len(rows) % count
    if rest:
        yield count, [tuple(chain.from_iterable(rows[first : first + count])) for first in range(0, rest, count)]
    if rest < len(rows):
        yield 1, list(rows[rest:])


def _copy(connection: Connection, target: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Write rows with PostgreSQL's COPY. SQLAlchemy has none, so it must be told of the transaction and of an error."""
    statement, driver = f"COPY {target} FROM STDIN", connection.connection.driver_connection
    assert driver
    if not connection.in_transaction():
        connection.begin()
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except connection.dialect.loaded_dbapi.Error as error:
        connection.invalidate()
        raise DBAPIError(statement, None, error) from error
