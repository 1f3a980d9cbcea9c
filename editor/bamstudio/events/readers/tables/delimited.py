"""This module splits the lines of CSV and TSV files into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from bamstudio import limits
from bamstudio.errors import ErrorCode
from bamstudio.events.readers.event_file import TOO_LARGE, EventFile, is_undecodable, wrong_encoding
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.spelling import encoding_of
from bamstudio.events.readers.tables.rows import Header, Row, Table, UndecodableRow

if TYPE_CHECKING:
    from bamstudio.events.readers.tables.batches import Batch

Block = tuple[int, Sequence[str | None]]
"""A block is a run of lines, with the number of the first. None stands for a line over the size limit."""
_SEPARATORS = ",;\t|"
_MAX_LINES_IN_A_ROW = 500
_UNCLOSED = "a quotation mark in this row is not closed, or not doubled"


def delimited_tables(file: EventFile, options: ReadOptions) -> list[Table]:
    """Return one candidate table for each separator that the file might use."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.EVENT_BYTES))
    encoding = encoding_of(file, options)
    if encoding and not (options.encoding or encoding.startswith("utf")):
        options.note(f"this is not UTF-8, and is read as {encoding}.", [file.name], code=ErrorCode.GUESSED_ENCODING)
    undecodable = UndecodableRow(options.problem(wrong_encoding(encoding), ErrorCode.WRONG_ENCODING))
    tables = []
    for separator in _SEPARATORS:
        whole, wanted = (Splitter(lines, encoding, separator, undecodable) for lines in (file.limited_to(None), file))
        # Spreadsheets separate with semicolons in the countries that write decimal commas.
        mark, of_a_country = None if separator == ";" else ".", separator if separator in ",;" else None
        tables.append(Table(separator, whole.rows, partial(_batches, wanted), mark, list_separator=of_a_country))
    return tables


def _batches(splitter: "Splitter", header: Header) -> Iterator["Batch"]:
    from bamstudio.events.readers.tables.delimited_batches import delimited_batches  # Polars is slow to import.

    return delimited_batches(splitter, header)


class Splitter:
    """A splitter reads a file's rows one by one with one separator, and says what is wrong with broken ones."""

    def __init__(self, file: EventFile, encoding: str | None, separator: str, undecodable: UndecodableRow) -> None:
        self.file, self.encoding, self.separator = file, encoding, separator
        self._undecodable = undecodable

    def rows(self) -> Iterator[Row]:
        blocks = self.file.blocks(self.encoding)
        for block in blocks:
            yield from self.rows_of(block, blocks)

    def rows_of(self, block: Block, later: Iterator[Block]) -> Iterator[Row]:
        """Yield the rows of a block, and those of the next one too if a quoted cell runs on into it."""
        waiting = deque(enumerate(block[1], block[0]))
        while waiting:
            number, line = waiting.popleft()
            if line is None:
                yield number, TOO_LARGE
                continue
            line = line.removeprefix("\ufeff")  # Concatenated files each bring their own byte order mark.
            cells = self._quoted_cells(line, waiting, later) if '"' in line else line.split(self.separator)
            if cells is None:
                yield number, _UNCLOSED
            elif (joined := "".join(cells)) and not joined.isspace():
                yield number, self._undecodable if is_undecodable(joined) else list(map(str.strip, cells))

    def _quoted_cells(
        self, first: str, waiting: deque[tuple[int, str | None]], later: Iterator[Block]
    ) -> list[str] | None:
        """Split a row whose quoted cells may span lines, or return None if its quotes are wrong.

        If a cell never ends properly, the further lines are put back, to be read as rows of their own.
        """
        taken: list[tuple[int, str | None]] = []

        def record() -> Iterator[str]:
            yield first + "\n"
            size = len(first)
            while len(taken) < _MAX_LINES_IN_A_ROW and size < limits.EVENT_BYTES and self._has_line(waiting, later):
                taken.append(waiting.popleft())
                if (line := taken[-1][1]) is None:
                    return
                size += len(line)
                yield line + "\n"

        separator = self.separator
        try:
            return next(csv.reader(record(), delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            waiting.extendleft(reversed(taken))
        if separator == "\t":
            return first.split(separator)  # Most programs that write tabs quote nothing.
        try:
            tidied = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', first)
            return next(csv.reader([tidied], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            return None

    def _has_line(self, waiting: deque[tuple[int, str | None]], later: Iterator[Block]) -> bool:
        if not waiting and (block := next(later, None)):
            waiting.extend(enumerate(block[1], block[0]))
        if not waiting:
            self.file.require_whole("a quoted cell runs over several lines")
        return bool(waiting)
