"""Picks the reader for a file, by its suffix or else by how it begins."""

import dataclasses
import json
import re
import zlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import Any

from msgspec.structs import replace

from bamstudio.document.encoding import stated_encoding
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event, unreadable
from bamstudio.events.readers.event_file import BrokenFileError, EventFile, wrong_encoding
from bamstudio.events.readers.json_events import read_json_document, read_json_lines
from bamstudio.events.readers.optional import without_misfits
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.events.readers.records import OWN_TYPE, key_like
from bamstudio.events.readers.tables.delimited import delimited_tables
from bamstudio.events.readers.tables.header import likely_rows, with_fitting_reading
from bamstudio.events.readers.tables.parquet import is_parquet, parquet_table
from bamstudio.events.readers.tables.rows import Row, Tables
from bamstudio.events.readers.tables.steps import by_steps
from bamstudio.events.readers.tables.table_events import read_table
from bamstudio.events.readers.xml_events import read_xml_events

_ZIP_MAGIC, _OLD_EXCEL_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LINES_TRIED, _EVENTS_TRIED = 3, 50
_ANY_TYPE = "\0"
_TABLE_SUFFIXES = (".csv", ".tsv")
_LINES_SUFFIXES = (".jsonl", ".ndjson")


def read_events(file: EventFile, options: ReadOptions, catalog: Catalog) -> Generator[Event, None, None]:
    try:
        with _reading_errors(file, options):
            options = _with_saved_reading(file, options, catalog)
            events = without_misfits(_reader(file, options, catalog), options, catalog)
            yield from map(partial(replace, zone=options.zone), events) if options.zone else events
    except BrokenFileError as error:
        yield unreadable(f"{error}. The rest of the file was not read", file.name, error.line)


def saved_table_options(file: EventFile, saved: Iterable[SavedReading]) -> ReadOptions:
    """Of the first saved reading whose columns the file has, as a run would choose it."""
    options = ReadOptions(saved=tuple(saved))
    with suppress(InputError), _reading_errors(file, options):
        if tables := _tables(file, options):
            return dataclasses.replace(with_fitting_reading(tables, options), saved=())
    return ReadOptions()


def table_header(file: EventFile, options: ReadOptions) -> list[str]:
    """Its likely column names, if the file is a table."""
    with suppress(InputError):
        return [str(name) for header in table_sample(file, options, 0) or () for name in header if name != ""]
    return []


def table_sample(file: EventFile, options: ReadOptions, count: int) -> list[Sequence[Any]] | None:
    """The likely header and so many rows after it. None if the file is no table."""
    with _reading_errors(file, options):
        tables = _tables(file, options)
        return likely_rows(tables, with_fitting_reading(tables, options), count) if tables else None


def first_rows(file: EventFile, options: ReadOptions, count: int) -> list[Row]:
    """Of a table, with those that cannot be read."""
    with _reading_errors(file, options):
        tables = _tables(file, options)
        with tables(options) if tables else nullcontext([]) as readings:
            return [row for table in readings[:1] for row in islice(table.rows(), count)]


@contextmanager
def _reading_errors(file: EventFile, options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"Cannot read this file: {wrong_encoding(options.encoding)}.", file.name) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read this file: {getattr(error, 'strerror', None) or error}.", file.name) from error


def _with_saved_reading(file: EventFile, options: ReadOptions, catalog: Catalog) -> ReadOptions:
    """For a log that is no table. Tables see to their own."""
    for saved in options.saved:
        if not (saved.is_table or _tables(file, options)) and _fits_log(saved, file, options, catalog):
            return options.over(saved.options)
    return options


def _fits_log(saved: SavedReading, file: EventFile, options: ReadOptions, catalog: Catalog) -> bool:
    """Whether the first event has its fields, and no type that the project knows."""
    merged = options.over(saved.options)
    probing = ReadOptions(
        type=_ANY_TYPE,
        time_column=merged.time_column,
        time_format=merged.time_format,
        encoding=merged.encoding,
        fields_by_column={OWN_TYPE: _ANY_TYPE},
    )
    with closing(read_events(file.limited_to(None), probing, catalog)) as events:
        first = next((each.data for each in islice(events, _EVENTS_TRIED) if each.problem is None), {})
    return all(key_like(first, name) for name in saved.header) and not catalog.find(str(first.get(_ANY_TYPE)))


def _reader(file: EventFile, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    if file.is_json_lines:
        return read_json_lines(file, options)
    if tables := _tables(file, options):
        return read_table(tables, file.name, options, catalog)
    text = _beginning(file, options)
    if text.startswith("<") and file.suffix not in _LINES_SUFFIXES:
        file.require_whole("it is XML")
        return read_xml_events(file, options)
    is_document = re.match(r"\[\s*[{\]]|\{\s*\n", text)
    is_lines = _has_json_lines(text) or (file.suffix in _LINES_SUFFIXES and not is_document)
    if is_lines:
        return read_json_lines(file, options)
    file.require_whole("it is one JSON document")
    return read_json_document(file, options)


def _tables(file: EventFile, options: ReadOptions) -> Tables | None:
    tables = _tables_as_written(file, options)
    return tables and partial(by_steps, tables, file.name)


def _tables_as_written(file: EventFile, options: ReadOptions) -> Tables | None:
    if file.is_json_lines:
        return None
    if is_parquet(file):
        return partial(parquet_table, file)
    if file.beginning().startswith(_ZIP_MAGIC):
        file.require_whole("it is a workbook")
        from bamstudio.events.readers.tables.workbook import sheets  # openpyxl is slow to import

        return partial(sheets, file)
    if file.beginning().startswith(_OLD_EXCEL_MAGIC):
        raise InputError("This is an .xls workbook, or one with a password. Save it as .xlsx or CSV.", file.name)
    text = _beginning(file, options)
    is_other = file.suffix in (".json", *_LINES_SUFFIXES) or text.startswith(("<", "{", "[")) or _has_json_lines(text)
    if is_other and file.suffix not in _TABLE_SUFFIXES:
        return None
    return lambda chosen: nullcontext(delimited_tables(file, chosen.encoding))


def _beginning(file: EventFile, options: ReadOptions) -> str:
    data = file.beginning()
    try:
        text = data.decode(options.encoding or stated_encoding(data)[0], "ignore").lstrip("\ufeff \t\r\n")
    except LookupError as error:
        raise InputError(f"Cannot read this file: {error}.", file.name, 1) from error
    if data.count(b"\0") > len(data) // 10 and not (options.encoding or text.startswith("<")):
        raise UnicodeError
    return text


def _has_json_lines(beginning: str) -> bool:
    """Its first line may be cut off, or be no event."""
    lines = beginning.splitlines()
    for line in lines[:_LINES_TRIED] if lines and lines[0].strip() != "[" else ():
        with suppress(ValueError, RecursionError):
            if line.startswith("{") and isinstance(json.loads(line), dict):
                return True
    return False
