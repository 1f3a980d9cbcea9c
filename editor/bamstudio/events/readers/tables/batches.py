"""This module defines the batch, the one form in which the rows of any file are held: as columns of text."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import polars as pl

from bamstudio.events.conversion import convert
from bamstudio.events.readers.tables.rows import Header, Row, fitted
from bamstudio.events.writers.json_text import json_text
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type

LINE, PROBLEM = "line", "problem"
IS_FAR = "is far"
"""This column, if a frame has it, marks the rows whose problem is a time that lies far from all others."""
ROW = "row"
"""Once rows have become events, this column holds the position of the row that gave each."""
ENVELOPE = "envelope"
"""This column, if a batch has it, holds as JSON what an event's envelope says beside its type, time and data."""
_CELLS_IN_A_BATCH = 300_000
_DIGITS_OF_A_CELL = 15


class Batch(NamedTuple):
    """A batch holds some rows of a table, with the names of the columns that the file has had so far.

    Users' names never become those of the frame, where some signs have a meaning. `cell` and `is_typed` name its
    columns by position. `LINE` has each row's line number, and `PROBLEM` says why a row cannot be read.
    """

    names: list[str]
    frame: pl.DataFrame


def cell(position: int) -> str:
    """Return the name of the frame's column that holds the cells at this position, as text or null."""
    return str(position)


def is_typed(position: int) -> str:
    """Return the name of the frame's column that marks the cells which the file held as numbers or lists.

    Their text is exact, whatever decimal mark the file's other cells have. A batch without such cells lacks it.
    """
    return f"{position} is typed"


def batches_of_rows(header: Header, rows: Iterable[Row]) -> Iterator[Batch]:
    """Gather the rows below a header into batches."""
    width = len(header.names)
    body = ((line, fitted(cells, width, header.table)) for line, cells in rows if line > header.line)
    while some := list(islice(body, rows_in_a_batch(width))):
        yield Batch(header.names, frame_of(some, width))


def rows_in_a_batch(width: int) -> int:
    return _CELLS_IN_A_BATCH // (width + 1) + 1


def frame_of(rows: Sequence[Row], width: int) -> pl.DataFrame:
    """Return the frame of a batch for rows that have at most `width` cells."""
    problems = [str(cells) if isinstance(cells, str) else None for _, cells in rows]
    columns = {
        LINE: pl.Series([line for line, _ in rows], dtype=pl.Int64),
        PROBLEM: _texts(problems),
    }
    transposed = zip_longest([""] * width, *(() if isinstance(cells, str) else cells for _, cells in rows))
    for position, (_, *cells) in enumerate(transposed):
        if set(map(type, cells)) <= {str, type(None)}:
            columns[cell(position)] = _texts(cells)
        else:
            columns[cell(position)] = _texts(list(map(text_of, cells)))
            columns[is_typed(position)] = pl.Series([type(value) is not str for value in cells])
    return pl.DataFrame(columns)


def text_of(value: Any) -> str | None:
    """Return the value of a typed cell as text from which its field can be filled without loss."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float):
        value = float(f"{value:.{_DIGITS_OF_A_CELL}g}")  # A spreadsheet shows no more of a binary fraction.
    if isinstance(value, list | dict):
        with suppress(TypeError):
            return json_text(value)
    with suppress(EvaluationError):
        is_plain = isinstance(value, timedelta) or not hasattr(value, "text")
        return str(convert(Type.STRING, value) if is_plain else value.text)
    return str(value)


def _texts(texts: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(texts, dtype=pl.String)
    except (UnicodeError, TypeError):  # JSON can escape half of a surrogate pair, which UTF-8 cannot hold.
        return pl.Series([text and text.encode(errors="replace").decode() for text in texts], dtype=pl.String)
