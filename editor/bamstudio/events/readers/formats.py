"""Picks the reader for a file, by its suffix or else by how it begins."""

import json
import zlib
from collections.abc import Generator, Iterator

from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile, wrong_encoding
from bamstudio.events.readers.json_events import read_json_document, read_json_lines
from bamstudio.events.readers.options import ReadOptions


def read_events(file: EventFile, options: ReadOptions, catalog: Catalog) -> Generator[Event, None, None]:
    try:
        yield from _reader(file, options, catalog)
    except UnicodeError as error:
        raise InputError(f"Cannot read this file: {wrong_encoding(options.encoding)}.", file.name) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read this file: {getattr(error, 'strerror', None) or error}.", file.name) from error


def _reader(file: EventFile, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    text = file.beginning().decode(options.encoding or "utf-8", "ignore").lstrip("\ufeff \t\r\n")
    return read_json_lines(file, options) if _is_json_lines(file, text) else read_json_document(file, options)


def _is_json_lines(file: EventFile, beginning: str) -> bool:
    first, *others = beginning.splitlines() or [""]
    if first.strip() in ("[", "{"):
        return False
    if file.suffix in (".jsonl", ".ndjson"):
        return True
    try:
        return isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return first.startswith("{") and any(line.startswith('{"') for line in others[:1])
