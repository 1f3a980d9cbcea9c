"""This module finds a table's header, under any separator or on any sheet, and the saved mapping that fits it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import Any

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.events.readers.tables.columns import column_key, stand_ins
from bamstudio.events.readers.tables.rows import Header, Row, Table, UndecodableRow

ROWS_SEARCHED = 50
_LIKE_A_VALUE = re.compile(r"[-+(]?[$€£¥]?\d")


class HeaderSearch:
    """A header search holds the first rows of each candidate table of a file, and picks the header among them."""

    def __init__(self, tables: Sequence[Table], file: str) -> None:
        self._file = file
        self._samples = {
            table: list(islice(table.rows(), 1 if table.has_fixed_header else ROWS_SEARCHED)) for table in tables
        }

    def saved_mapping(self, options: ReadOptions) -> SavedReading | None:
        """Return the first of the saved mappings whose columns some row names."""
        for saved in options.saved:
            wanted = set(map(column_key, saved.header))
            for header in self._headers():
                if wanted <= {*map(column_key, header.names), *stand_ins(header, saved.options)}:
                    return saved
        return None

    def best(self, options: ReadOptions, catalog: Catalog) -> Header | None:
        """Return the row with the most names that the options or the catalog know, or None if the file is empty."""
        self._refuse_broken_records()
        if not any(cells for rows in self._samples.values() for _, cells in rows):
            return None
        known = _known_names(options, catalog)
        scored = [(len(known.intersection(map(column_key, header.names))), header) for header in self._headers()]
        best_score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        if best and best.table.has_fixed_header:
            return best
        stream = _stream(self._file, options, catalog)
        if stream and best_score < min(2, len(stream.fields)):
            samples = self._samples
            table = max(samples, key=lambda table: sum(len(cells) == len(stream.fields) for _, cells in samples[table]))
            return Header(table, 0, list(stream.fields), stream.name)
        if best is None or not best_score:
            raise _no_header(next(filter(None, self._samples.values())), self._file)
        return self._only_sheet([header for score, header in scored if score == best_score], options)

    def likeliest(self) -> Header | None:
        """Return the row that looks most like a header, in a table of which nothing is known."""
        self._refuse_broken_records()
        best = max(self._headers(), key=self._likelihood, default=None)
        for line, cells in self._samples[best.table] if best else next(iter(self._samples.values()), ()):
            if isinstance(cells, UndecodableRow) and (best is None or line < best.line or len(best.names) < 3):
                raise InputError(f"Cannot read this row: {cells}.", self._file, line)
        return best

    def _refuse_broken_records(self) -> None:
        for table, rows in self._samples.items():
            if table.has_fixed_header and isinstance(problem := rows[0][1], str):
                raise InputError(f"No record can be read: {problem}.", self._file, rows[0][0])

    def _headers(self) -> Iterator[Header]:
        for table, rows in self._samples.items():
            yield from (
                Header(table, line, list(map(str, cells))) for line, cells in rows if not isinstance(cells, str)
            )

    def _likelihood(self, header: Header) -> tuple[bool, int, int, int]:
        """Rank a row by whether the rows below fit it, by its words, by its width, and by how early it stands."""
        rows = self._samples[header.table]
        below = [len(cells) for line, cells in rows if line > header.line and not isinstance(cells, str)]
        width = len(header.names)
        fits = width > 1 and (header.table.is_sheet or 2 * sum(1 < other <= width for other in below) >= len(below))
        own: Sequence[Any] = next(cells for line, cells in rows if line == header.line)
        words = sum(isinstance(cell, str) and cell != "" and not _LIKE_A_VALUE.match(cell) for cell in own)
        last = max((position for position, name in enumerate(header.names) if name), default=0)
        return fits, words, last, -header.line

    def _only_sheet(self, headers: list[Header], options: ReadOptions) -> Header:
        by_table = {header.table.name.casefold(): header for header in reversed(headers)}
        if not headers[0].table.is_sheet or len(by_table) == 1:
            return headers[0]
        if usual := by_table.get(((options.usual and options.usual.sheet) or "").casefold()):
            return usual
        names = ", ".join(dict.fromkeys(header.table.name for header in headers))
        raise InputError(f"Several sheets hold events: {names}.", self._file, code=ErrorCode.SEVERAL_SHEETS)


def _known_names(options: ReadOptions, catalog: Catalog) -> set[str]:
    of_fields = ("/".join(path) for definition in catalog.definitions.values() for path, _ in definition.leaves())
    given = options.type_column or "type", options.time_column or "time", *options.fields_by_column
    return set(map(column_key, (*of_fields, *given, *options.step_columns, *options.columns_by_role.values())))


def _stream(file: str, options: ReadOptions, catalog: Catalog) -> EventDefinition | None:
    """Return the WSO2 stream that the options or the file's name point to.

    WSO2 saves a stream's events without a header, in a file named after the stream.
    """
    named = catalog.find(options.type)
    stem = loose_name(PurePath(file).name.partition(".csv")[0].replace(".", ""))
    by_file = (
        definition
        for definition in catalog.definitions.values()
        if not options.type
        and stem in (loose_name(name.replace(".", "")) for name in (definition.name, *definition.aliases))
    )
    return next((definition for definition in (named, *by_file) if definition and definition.is_stream), None)


def _no_header(rows: list[Row], file: str) -> InputError:
    if unreadable := next(((line, cells) for line, cells in rows if isinstance(cells, str)), None):
        return InputError(f"There is no header that can be read: {unreadable[1]}.", file, unreadable[0])
    line, cells = rows[0]
    message = (
        f"None of the first {ROWS_SEARCHED} rows is a header that names 'type', 'time' or a field of an event. "
        f"The first is {quoted(','.join(map(str, cells)), 120)}."
    )
    return InputError(message, file, line, code=ErrorCode.NO_HEADER)
