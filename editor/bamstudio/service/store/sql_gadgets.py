"""This module computes the figures of gadgets that take their data from SQL. Queries are read-only and time-limited."""

import sqlite3
import time
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from bamstudio import limits
from bamstudio.dashboard.figures import MOST_ROWS, Content, Figure, Grid, Series, Tile
from bamstudio.errors import InputError, counted, quoted
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.service.store.connecting import Store, cause_of

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_STEPS_BETWEEN_CHECKS = 10_000
_CANCELED = "57014"


def query_figure(store: Store, gadget: Gadget) -> Figure:
    """Run a gadget's query and return its figure. If the query fails, the figure says why."""
    title = gadget.title or "Query"
    try:
        header, rows = _run(store, f"SELECT * FROM (\n{gadget.query.strip().rstrip(';')}\n) AS q LIMIT {MOST_ROWS + 1}")
        if not rows:
            return Figure(title, None, "The query gives no rows.")
        note = f"The first {MOST_ROWS} rows" if len(rows) > MOST_ROWS else ""
        return Figure(title, _content(gadget.kind.display, header, rows[:MOST_ROWS]), note)
    except (SQLAlchemyError, InputError, store.database.dialect.loaded_dbapi.Error) as error:
        return Figure(title, None, f"The query failed: {_cause(error)}", is_broken=True)


def _cause(error: Exception) -> str:
    if getattr(error, "sqlite_errorname", None) == "SQLITE_INTERRUPT" or getattr(error, "sqlstate", None) == _CANCELED:
        return f"it ran for more than {counted(limits.QUERY_SECONDS, 'second')}"
    return cause_of(error)


def _run(store: Store, statement: str) -> tuple[list[str], list[list[Any]]]:
    with closing(store.database.raw_connection()) as pooled:
        connection: Any = pooled.driver_connection
        if store.file:
            end = time.monotonic() + limits.QUERY_SECONDS
            connection.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
            )
            connection.set_progress_handler(lambda: time.monotonic() > end, _STEPS_BETWEEN_CHECKS)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.REQUEST_BYTES)
            cursor = connection.execute(statement)
        else:
            connection.execute(f"SET TRANSACTION READ ONLY; SET statement_timeout = {limits.QUERY_SECONDS * 1000}")
            cursor = connection.execute(statement, prepare=True)  # What is prepared can be only one statement.
        return [column[0] for column in cursor.description], [
            list(map(_value, row)) for row in cursor.fetchmany(MOST_ROWS + 1)
        ]


def _content(display: Display, header: list[str], rows: list[list[Any]]) -> Content:
    if display is Display.VALUE:
        return Tile(rows[0][-1])
    if display is Display.PIVOT:
        return Grid(header, rows)
    if len(header) < 2:
        raise InputError("a chart needs a column of labels and then a column of numbers")
    labels = [", ".join("(empty)" if cell is None else str(cell) for cell in row[:-1]) for row in rows]
    return Series(list(map(float, range(len(rows)))), [_number(row[-1]) for row in rows], labels=labels)


def _value(cell: Any) -> Any:
    if isinstance(cell, float | Decimal):
        return number if (number := Decimal(str(cell))).is_finite() else None
    if isinstance(cell, date):
        return str(cell)
    return cell if isinstance(cell, str | int | timedelta | None) else str(cell)


def _number(cell: Any) -> Any:
    try:
        return _value(Decimal(cell)) if isinstance(cell, str) else cell
    except InvalidOperation:
        raise InputError(f"the last column must hold numbers, but has {quoted(cell)}") from None
