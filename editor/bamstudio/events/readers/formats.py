"""Picks the reader for a file, by its suffix or else by how it begins."""

import json
import zlib
from collections.abc import Generator, Iterator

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
_TABLE_SUFFIXES = (".csv", ".tsv")
_LINES_SUFFIXES = (".jsonl", ".ndjson")


def read_events(file: EventFile, options: ReadOptions, catalog: Catalog) -> Generator[Event, None, None]:
    try:
        yield from _reader(file, options, catalog)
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
    if file.suffix in (".json", *_LINES_SUFFIXES) or (
        text.startswith(("{", "[")) and file.suffix not in _TABLE_SUFFIXES
    ):
        return read_json_lines(file, options) if _is_json_lines(file, text) else read_json_document(file, options)
    return read_table(delimited_tables(file, options.encoding), file.name, options, catalog)


def _read_workbook(file: EventFile, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    from bamstudio.events.readers.tables.workbook import sheets  # openpyxl is slow to import

    with sheets(file, options.sheet) as tables:
        yield from read_table(tables, file.name, options, catalog)


def _is_json_lines(file: EventFile, beginning: str) -> bool:
    first, *others = beginning.splitlines() or [""]
    if first.strip() in ("[", "{"):
        return False
    if file.suffix in _LINES_SUFFIXES:
        return not first.startswith("[")
    try:
        return isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return first.startswith("{") and any(line.startswith('{"') for line in others[:1])
