"""This module reads the events of a file in any format, and samples the rows of a table."""

import dataclasses
import zlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import Any

from msgspec.structs import replace

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event, unreadable
from bamstudio.events.readers.event_file import BrokenFileError, EventFile, wrong_encoding
from bamstudio.events.readers.log_formats import format_of
from bamstudio.events.readers.optional import without_invalid_optional_values
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.events.readers.records import OWN_TYPE, key_like
from bamstudio.events.readers.tables.header import likely_rows, with_matching_mapping
from bamstudio.events.readers.tables.rows import Row, Tables
from bamstudio.events.readers.tables.steps import by_steps
from bamstudio.events.readers.tables.table_events import read_table

_EVENTS_TRIED = 50
_ANY_TYPE = "\0"


def read_events(file: EventFile, options: ReadOptions, catalog: Catalog) -> Generator[Event, None, None]:
    """Yield the events of a file in any supported format. A broken file ends with an unreadable event."""
    try:
        with _reading_errors(file, options):
            options = _with_saved_mapping(file, options, catalog)
            events = without_invalid_optional_values(_reader(file, options, catalog), options, catalog)
            yield from map(partial(replace, zone=options.zone), events) if options.zone else events
    except BrokenFileError as error:
        problem = str(error) if options.is_one_message else f"{error}. The rest of the file was not read"
        yield unreadable(problem, file.name, error.line, code=error.code)


def saved_table_options(file: EventFile, saved: Iterable[SavedReading]) -> ReadOptions:
    """Return the options of the first saved mapping whose columns the file has, as a run would choose it."""
    options = ReadOptions(saved=tuple(saved))
    with suppress(InputError), _reading_errors(file, options):
        if tables := _tables(file, options):
            return dataclasses.replace(with_matching_mapping(tables, options), saved=())
    return ReadOptions()


def table_header(file: EventFile, options: ReadOptions) -> list[str]:
    """Return the file's likely column names, or an empty list if it is not a readable table."""
    with suppress(InputError):
        return [str(name) for header in table_sample(file, options, 0) or () for name in header if name != ""]
    return []


def table_sample(file: EventFile, options: ReadOptions, count: int) -> list[Sequence[Any]] | None:
    """Return the likely header and up to `count` rows after it, or None if the file is not a table."""
    with _reading_errors(file, options):
        tables = _tables(file, options)
        return likely_rows(tables, with_matching_mapping(tables, options), count) if tables else None


def first_rows(file: EventFile, options: ReadOptions, count: int) -> list[Row]:
    """Return the first rows of a table, including those that cannot be read."""
    with _reading_errors(file, options):
        tables = _tables(file, options)
        with tables(options) if tables else nullcontext([]) as candidates:
            return [row for table in candidates[:1] for row in islice(table.rows(), count)]


@contextmanager
def _reading_errors(file: EventFile, options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.advised(options.advice)
        raise
    except UnicodeError as error:
        message = f"Cannot read this file: {wrong_encoding(options.encoding)}."
        raise InputError(message, file.name, code=ErrorCode.WRONG_ENCODING).advised(options.advice) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read this file: {getattr(error, 'strerror', None) or error}.", file.name) from error


def _with_saved_mapping(file: EventFile, options: ReadOptions, catalog: Catalog) -> ReadOptions:
    """Apply the first matching saved mapping to a log that is not a table. The table reader finds its own."""
    for saved in options.saved:
        if not (saved.is_table or _tables(file, options)) and _fits_log(saved, file, options, catalog):
            return options.over(saved.options)
    return options


def _fits_log(saved: SavedReading, file: EventFile, options: ReadOptions, catalog: Catalog) -> bool:
    """Tell whether the log's first event has the mapping's fields, and no type that the project knows."""
    merged = options.over(saved.options)
    probing = ReadOptions(
        type=_ANY_TYPE,
        time_column=merged.time_column,
        time_format=merged.time_format,
        encoding=merged.encoding,
        fields_by_column={OWN_TYPE: _ANY_TYPE},
    )
    with closing(read_events(file.limited_to(None), probing, catalog)) as events:
        first = next((event.data for event in islice(events, _EVENTS_TRIED) if event.problem is None), {})
    return all(key_like(first, name) for name in saved.header) and not catalog.find(str(first.get(_ANY_TYPE)))


def _reader(file: EventFile, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    if read := format_of(file, options).events:
        return read(file, options)
    tables = _tables(file, options)
    assert tables
    return read_table(tables, file.name, options, catalog)


def _tables(file: EventFile, options: ReadOptions) -> Tables | None:
    tables = format_of(file, options).tables
    return tables and partial(by_steps, partial(tables, file), file.name)
