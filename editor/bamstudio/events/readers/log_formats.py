"""This module lists the formats in which logs can be read, and tells which of them a file has."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass

from bamstudio.document.encoding import stated_encoding
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.readers.data_frames import data_frame_table, is_data_frame
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.json_events import (
    json_document_table,
    json_lines_table,
    read_json_document,
    read_json_lines,
)
from bamstudio.events.readers.ocel import is_ocel, ocel_table
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.delimited import delimited_tables
from bamstudio.events.readers.tables.rows import Table
from bamstudio.events.readers.xes import is_xes, xes_table
from bamstudio.events.readers.xml_events import read_xml_events, xml_table

_ZIP_MAGIC, _OLD_EXCEL_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PARQUET_MAGIC = b"PAR1"
_LINES_TRIED = 3
_ONE_DOCUMENT = "it is one JSON document"

OpenTables = Callable[[EventFile, ReadOptions], AbstractContextManager[Sequence[Table]]]


@dataclass(frozen=True)
class LogFormat:
    """A log format says how to recognise a kind of file and read it as tables, and perhaps also as messages."""

    suffixes: tuple[str, ...]
    recognises: Callable[[EventFile, ReadOptions], bool]
    tables: OpenTables
    messages: Callable[[EventFile, ReadOptions], Iterator[Event]] | None = None
    """This streams the events of a file whose entries state their own type and time."""
    why_whole: str = ""
    """This clause says why the file cannot be read in parts. It is empty if the file can."""


def format_of(file: EventFile, options: ReadOptions) -> LogFormat:
    """Return the file's format, judged by how it begins and by its suffix."""
    if file.is_json_lines:
        return JSON_LINES
    log_format = next(candidate for candidate in LOG_FORMATS if candidate.recognises(file, options))
    if log_format.why_whole:
        file.require_whole(log_format.why_whole)
    return log_format


def _as_one(table: Callable[[EventFile, ReadOptions], Table]) -> OpenTables:
    return lambda file, options: nullcontext([table(file, options)])


def _is_parquet(file: EventFile, _options: ReadOptions) -> bool:
    beginning = file.beginning()
    is_a_word = beginning[len(_PARQUET_MAGIC) :][:1].isalnum()
    return beginning.startswith(_PARQUET_MAGIC) and not is_a_word and file.suffix != ".csv"


def _parquet_table(file: EventFile, _options: ReadOptions) -> Table:
    from bamstudio.events.readers.tables.parquet import parquet_table  # Polars is slow to import.

    return parquet_table(file)


def _is_workbook(file: EventFile, _options: ReadOptions) -> bool:
    if file.beginning().startswith(_OLD_EXCEL_MAGIC):
        raise InputError("This is an .xls workbook, or one with a password. Save it as .xlsx or CSV.", file.name)
    return file.beginning().startswith(_ZIP_MAGIC)


def _sheets(file: EventFile, options: ReadOptions) -> AbstractContextManager[Sequence[Table]]:
    from bamstudio.events.readers.tables.workbook import sheets  # openpyxl is slow to import

    return sheets(file, options)


def _is_delimited(file: EventFile, options: ReadOptions) -> bool:
    text = _first_text(file, options)
    is_json = file.suffix in (*JSON_DOCUMENT.suffixes, *JSON_LINES.suffixes) or _has_json_lines(text)
    return file.suffix in DELIMITED.suffixes or not (is_json or text.startswith(("<", "{", "[")))


def _is_xml(file: EventFile, options: ReadOptions) -> bool:
    return _first_text(file, options).startswith("<") and file.suffix not in JSON_LINES.suffixes


def _is_json_lines(file: EventFile, options: ReadOptions) -> bool:
    text = _first_text(file, options)
    is_document = re.match(r"\[\s*[{\]]|\{\s*\n", text)
    is_one_line = file.suffix in JSON_DOCUMENT.suffixes and "\n" not in text.strip() and not file.part
    return (_has_json_lines(text) and not is_one_line) or (file.suffix in JSON_LINES.suffixes and not is_document)


def _first_text(file: EventFile, options: ReadOptions) -> str:
    data = file.beginning()
    try:
        text = data.decode(options.encoding or stated_encoding(data)[0], "ignore").lstrip("\ufeff \t\r\n")
    except LookupError as error:
        raise InputError(f"Cannot read this file: {error}.", file.name, 1) from error
    if text.count("\0") > len(text) // 10 and not (options.encoding or text.startswith("<")):
        raise UnicodeError
    return text


def _has_json_lines(beginning: str) -> bool:
    """Tell whether one of the first lines is a JSON object. The very first may be cut off, or be no event."""
    lines = beginning.splitlines()
    for line in lines[:_LINES_TRIED] if lines and lines[0].strip() != "[" else ():
        with suppress(ValueError, RecursionError):
            if line.startswith("{") and isinstance(json.loads(line), dict):
                return True
    return False


PARQUET = LogFormat((".parquet",), _is_parquet, _as_one(_parquet_table))
WORKBOOK = LogFormat((".xlsx",), _is_workbook, _sheets, why_whole="it is a workbook")
DELIMITED = LogFormat((".csv", ".tsv"), _is_delimited, lambda *how: nullcontext(delimited_tables(*how)))
XES = LogFormat((".xes",), lambda *how: is_xes(_first_text(*how)), _as_one(xes_table), why_whole="it is XML")
XML = LogFormat((".xml",), _is_xml, _as_one(xml_table), read_xml_events, why_whole="it is XML")
OCEL = LogFormat(
    (".jsonocel",),
    lambda file, options: is_ocel(file, _first_text(file, options)),
    _as_one(ocel_table),
    why_whole=_ONE_DOCUMENT,
)
DATA_FRAME = LogFormat(
    (),
    lambda file, options: is_data_frame(file, _first_text(file, options)),
    _as_one(data_frame_table),
    why_whole=_ONE_DOCUMENT,
)
JSON_LINES = LogFormat((".jsonl", ".ndjson"), _is_json_lines, _as_one(json_lines_table), read_json_lines)
JSON_DOCUMENT = LogFormat((".json",), lambda *_: True, _as_one(json_document_table), read_json_document, _ONE_DOCUMENT)

LOG_FORMATS = (PARQUET, WORKBOOK, DELIMITED, XES, XML, OCEL, DATA_FRAME, JSON_LINES, JSON_DOCUMENT)
"""A file has the first of these formats that recognises it."""
LOG_SUFFIXES = (*(suffix for log_format in LOG_FORMATS for suffix in log_format.suffixes), ".txt", ".gz")
