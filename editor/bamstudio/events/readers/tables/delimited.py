"""This module reads the rows of CSV and TSV files."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain

from bamstudio import limits
from bamstudio.errors import ErrorCode
from bamstudio.events.readers.event_file import TOO_LARGE, EventFile, wrong_encoding
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.rows import Row, Table, UndecodableRow

_SEPARATORS = ",;\t|"
_UNDECODED = re.compile("[\udc80-\udcff]")
_MAX_LINES_IN_A_ROW = 500
_UNCLOSED = "a quotation mark in this row is not closed, or not doubled"


def delimited_tables(file: EventFile, options: ReadOptions) -> list[Table]:
    """Return one candidate table for each separator that the file might use."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.EVENT_BYTES))
    # Spreadsheets separate with semicolons in the countries that write decimal commas.
    return [
        Table(
            separator,
            partial(_rows, file.limited_to(None), options, separator),
            None if separator == ";" else ".",
            part_rows=partial(_rows, file, options, separator) if file.part else None,
        )
        for separator in _SEPARATORS
    ]


def _rows(file: EventFile, options: ReadOptions, separator: str) -> Iterator[Row]:
    lines = file.lines(options.encoding)
    undecodable = UndecodableRow(options.problem(wrong_encoding(options.encoding), ErrorCode.WRONG_ENCODING))
    put_back: deque[tuple[int, str | None]] = deque()
    further = chain(lines, _end_of_quoted(file))
    while numbered := put_back.popleft() if put_back else next(lines, None):
        number, line = numbered
        if line is None:
            yield number, TOO_LARGE
            continue
        line = line.removeprefix("\ufeff")  # Concatenated files each bring their own byte order mark.
        cells = _quoted_cells(line, separator, further, put_back) if '"' in line else line.split(separator)
        if cells is None:
            yield number, _UNCLOSED
        elif (joined := "".join(cells)) and not joined.isspace():
            is_decoded = joined.isascii() or not _UNDECODED.search(joined)
            yield number, list(map(str.strip, cells)) if is_decoded else undecodable


def _end_of_quoted(file: EventFile) -> Iterator[tuple[int, str | None]]:
    file.require_whole("a quoted cell runs over several lines")
    yield from ()


def _quoted_cells(
    first: str, separator: str, lines: Iterator[tuple[int, str | None]], put_back: deque[tuple[int, str | None]]
) -> list[str] | None:
    """Split a row whose quoted cells may span lines, or return None if its quotes are wrong.

    If a cell never ends properly, the further lines are put back, to be read as rows of their own.
    """
    taken: list[tuple[int, str | None]] = []

    def record() -> Iterator[str]:
        yield first + "\n"
        size = len(first)
        while len(taken) < _MAX_LINES_IN_A_ROW and size < limits.EVENT_BYTES:
            if (numbered := put_back.popleft() if put_back else next(lines, None)) is None:
                return
            taken.append(numbered)
            if numbered[1] is None:
                return
            size += len(numbered[1])
            yield numbered[1] + "\n"

    try:
        return next(csv.reader(record(), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        put_back.extendleft(reversed(taken))
    if separator == "\t":
        return first.split(separator)  # Most programs that write tabs quote nothing.
    try:
        tidied = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', first)
        return next(csv.reader([tidied], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
