"""Picks the reader for a file, by its suffix or else by how it begins."""

import json
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from bamstudio.document.encoding import stated_encoding
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event, unreadable
from bamstudio.events.readers.event_file import BrokenFileError, EventFile, wrong_encoding
from bamstudio.events.readers.json_events import read_json_document, read_json_lines
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.delimited import delimited_tables
from bamstudio.events.readers.tables.table_events import read_table
from bamstudio.events.readers.xml_events import read_xml_events

_ZIP_MAGIC, _OLD_EXCEL_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LINES_TRIED = 3
_TABLE_SUFFIXES = (".csv", ".tsv")
_LINES_SUFFIXES = (".jsonl", ".ndjson")


def read_events(file: EventFile, options: ReadOptions, catalog: Catalog) -> Generator[Event, None, None]:
    try:
        events = _reader(file, options, catalog)
        yield from map(partial(replace, zone=options.zone), events) if options.zone else events
    except BrokenFileError as error:
        yield unreadable(f"{error}. The rest of the file was not read", file.name, error.line)
    except UnicodeError as error:
        raise InputError(f"Cannot read this file: {wrong_encoding(options.encoding)}.", file.name) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read this file: {getattr(error, 'strerror', None) or error}.", file.name) from error


def _reader(file: EventFile, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    beginning = file.beginning()
    if beginning.startswith(_ZIP_MAGIC):
        return _read_workbook(file, options, catalog)
    if beginning.startswith(_OLD_EXCEL_MAGIC):
        raise InputError("This is an .xls workbook, or one with a password. Save it as .xlsx or CSV.", file.name)
    try:
        text = beginning.decode(options.encoding or stated_encoding(beginning)[0], "ignore").lstrip("\ufeff \t\r\n")
    except LookupError as error:
        raise InputError(f"Cannot read this file: {error}.", file.name, 1) from error
    if text.startswith("<") and file.suffix not in (*_TABLE_SUFFIXES, *_LINES_SUFFIXES):
        return read_xml_events(file, options)
    if beginning.count(b"\0") > len(beginning) // 10 and not options.encoding:
        raise UnicodeError
    if file.suffix not in _TABLE_SUFFIXES:
        is_document = re.match(r"\[\s*[{\]]|\{\s*\n", text)
        if _has_json_lines(text) or (file.suffix in _LINES_SUFFIXES and not is_document):
            return read_json_lines(file, options)
        if file.suffix == ".json" or text.startswith(("{", "[")):
            return read_json_document(file, options)
    return read_table(delimited_tables(file, options.encoding), file.name, options, catalog)


def _read_workbook(file: EventFile, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    from bamstudio.events.readers.tables.workbook import sheets  # openpyxl is slow to import

    with sheets(file, options) as tables:
        yield from read_table(tables, file.name, options, catalog)


def _has_json_lines(beginning: str) -> bool:
    """Its first line may be cut off, or be no event."""
    lines = beginning.splitlines()
    for line in lines[:_LINES_TRIED] if lines and lines[0].strip() != "[" else ():
        with suppress(ValueError, RecursionError):
            if line.startswith("{") and isinstance(json.loads(line), dict):
                return True
    return False
