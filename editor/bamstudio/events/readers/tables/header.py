"""This module finds a table's header: the row, under any separator or on any sheet, with the most known names."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Any

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.rows import Row, Table, Tables

ROWS_SEARCHED = 50


@dataclass(frozen=True)
class Header:
    """A header gives a table's column names, and says in which candidate table and on which line they were found."""

    table: Table
    line: int
    """This is the header's line number, or 0 when the columns are known without a row that names them."""
    names: list[str]
    type: str | None
    """This is the event type of every row, when no column gives it."""


def find_header(tables: Sequence[Table], file: str, options: ReadOptions, catalog: Catalog) -> Header | None:
    """Return the best header among the candidate tables, or None if the file is empty."""
    samples = {table: list(islice(table.rows(), ROWS_SEARCHED)) for table in tables}
    if not any(samples.values()):
        return None
    known = _known_names(options, catalog)
    scored = [
        (len(known.intersection(map(loose_name, names))), Header(table, line, names, options.type))
        for table, rows in samples.items()
        for line, cells in rows
        if not isinstance(cells, str) and (names := list(map(str, cells)))
    ]
    best_score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    stream = _stream(file, options, catalog)
    if stream and best_score < min(2, len(stream.fields)):
        table = max(samples, key=lambda table: sum(len(cells) == len(stream.fields) for _, cells in samples[table]))
        return Header(table, 0, list(stream.fields), stream.name)
    if best is None or not best_score:
        raise _no_header(next(filter(None, samples.values())), file)
    best_tables = dict.fromkeys(header.table.name for score, header in scored if score == best_score)
    if best.table.is_sheet and len(best_tables) > 1:
        raise InputError(f"Several sheets hold events: {', '.join(best_tables)}.", file, code=ErrorCode.SEVERAL_SHEETS)
    return best


def with_matching_mapping(tables: Tables, options: ReadOptions) -> ReadOptions:
    """Return the options, completed from the first saved mapping whose columns the table has."""
    for saved in (mapping for mapping in options.saved if mapping.is_table):
        wanted = set(map(loose_name, saved.header))
        with suppress(InputError, UnicodeError), tables(merged := options.over(saved.options)) as candidates:
            if any(wanted <= set(map(loose_name, names)) for names in _first_rows(candidates)):
                return merged
    return options


def likely_rows(tables: Tables, options: ReadOptions, count: int) -> list[Sequence[Any]]:
    """Return the likely header of an unknown table, the first of its fullest rows, and `count` rows after it."""
    with tables(options) as candidates:
        samples = [
            [cells for _, cells in islice(table.rows(), ROWS_SEARCHED + count) if not isinstance(cells, str)]
            for table in candidates
        ]
    starts = [(rows, at) for rows in samples for at in range(min(len(rows), ROWS_SEARCHED))]
    starts.sort(key=lambda start: start[1])  # A decimal comma can make a later row look as full as the header.
    rows, at = max(starts, key=lambda start: sum(cell != "" for cell in start[0][start[1]]), default=([], 0))
    return rows[at : at + 1 + count]


def _first_rows(tables: Sequence[Table]) -> Iterator[list[str]]:
    rows = (cells for table in tables for _, cells in islice(table.rows(), ROWS_SEARCHED))
    return (list(map(str, cells)) for cells in rows if not isinstance(cells, str))


def _known_names(options: ReadOptions, catalog: Catalog) -> set[str]:
    paths = (path for definition in catalog.definitions.values() for path, _ in definition.leaves())
    of_fields = (name for path in paths for name in ("/".join(path), ".".join(path)))
    given = options.type_column or "type", options.time_column or "time", *options.fields_by_column
    return set(map(loose_name, (*of_fields, *given)))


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
