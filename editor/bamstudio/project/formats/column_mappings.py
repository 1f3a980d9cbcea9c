"""This module reads and writes columns.yaml, which saves the options for reading a project's logs."""

import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bamstudio.document.text import newline_of
from bamstudio.errors import InputError
from bamstudio.events.definitions import loose_name
from bamstudio.events.readers.option_checks import (
    checked_decimal_mark,
    checked_digits,
    checked_encoding,
    checked_time_format,
)
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.expressions.lexical import parse_zone
from bamstudio.model.monitor import Model
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml, read_yaml, write_yaml, yaml_text

FILE_NAME = "columns.yaml"
FORMAT_VERSION = "1"
_TEXTS = {
    "type": "type",
    "type_column": "type_column",
    "time_column": "time_column",
    "date_column": "date_column",
    "case_column": "case_column",
    "case_digits": "case_digits",
    "activity_column": "activity_column",
    "lifecycle_column": "lifecycle_column",
    "start_column": "start_column",
    "start_date_column": "start_date_column",
    "time_format": "time_format",
    "time_example": "time_example",
    "separator": "separator",
    "encoding": "encoding",
    "decimal": "decimal_mark",
    "sheet": "sheet",
}
_LISTS = {"optional": "optional_fields", "step_columns": "step_columns", "activities": "activities"}
_CHECKS = {
    "time_format": checked_time_format,
    "encoding": checked_encoding,
    "decimal": checked_decimal_mark,
    "case_digits": checked_digits,
}
READING_KEYS = ("columns", *_LISTS, "timezone", *_TEXTS)


def for_model(options: ReadOptions, model: Model) -> ReadOptions:
    """Return the options with a model's time zone, and with its project's saved ways of reading logs."""
    return replace(options, saved=tuple(saved_readings(model.path)), model_zone=model.zone)


def saved_readings(model: Path) -> list[SavedReading]:
    """Return the entries of the project's columns.yaml, each of which says how to read logs with some header."""
    path = model.with_name(FILE_NAME)
    return _readings_in(read_yaml(path)) if path.is_file() else []


def _readings_in(root: YamlNode) -> list[SavedReading]:
    entries = root.of_version(FORMAT_VERSION).mapping(("version", "tables"), required=("tables",))
    return list(map(_reading, entries["tables"].items()))


def with_last_reading(text: str, path: Path, reading: SavedReading) -> str:
    """Return a file's text with a further entry. It comes last, so that no log is read otherwise than it was."""
    old = _readings_in(parse_yaml(text, path)) if text.strip() else []
    if any(set(map(loose_name, saved.header)) == set(map(loose_name, reading.header)) for saved in old):
        return text
    rewritten = yaml_text(readings_content([*old, reading]))
    if first_item := re.search(r"^( *)- ", text, re.MULTILINE):  # Appending keeps the file's comments.
        entry = textwrap.indent(yaml_text({"tables": [_record(reading)]}).partition("\n")[2], first_item[1])
        appended = text.rstrip() + f"\n{entry}".replace("\n", newline_of(text))
        with suppress(InputError):
            if yaml_text(readings_content(_readings_in(parse_yaml(appended, path)))) == rewritten:
                return appended
    return rewritten


def save_reading(model: Path, reading: SavedReading) -> None:
    """Save how to read logs with this header, in place of any earlier entry for the same header."""
    header = set(map(loose_name, reading.header))
    others = [saved for saved in saved_readings(model) if set(map(loose_name, saved.header)) != header]
    write_yaml(model.with_name(FILE_NAME), readings_content([reading, *others]))


def readings_content(readings: list[SavedReading]) -> dict[str, object]:
    """Return the content of a columns.yaml that holds these entries."""
    return {"version": FORMAT_VERSION, "tables": list(map(_record, readings))}


def reading_options(entries: Mapping[str, YamlNode]) -> ReadOptions:
    """Return the read options that the entries under `READING_KEYS` give."""
    given: dict[str, Any] = {
        attribute: entries[name].parsed(_CHECKS[name]) if name in _CHECKS else entries[name].text()
        for name, attribute in _TEXTS.items()
        if name in entries
    }
    if "columns" in entries:
        given["fields_by_column"] = {name: field.text() for name, field in entries["columns"].mapping().items()}
    if "timezone" in entries:
        given["zone"] = entries["timezone"].parsed(parse_zone)
    for name in _LISTS.keys() & entries:
        given[_LISTS[name]] = tuple(item.text() for item in entries[name].items())
    return ReadOptions(**given)


def _reading(entry: YamlNode) -> SavedReading:
    entries = entry.mapping(("header", "fields", *READING_KEYS))
    if ("header" in entries) == ("fields" in entries):
        raise entry.error("Give either 'header' or 'fields', with the names by which a log is recognised.")
    names = entries.get("header") or entries["fields"]
    return SavedReading(tuple(item.text() for item in names.items()), reading_options(entries))


def _record(reading: SavedReading) -> dict[str, object]:
    options = reading.options
    texts = {name: getattr(options, attribute) for name, attribute in _TEXTS.items()}
    values = texts | {"timezone": options.zone and str(options.zone), "columns": dict(options.fields_by_column)}
    values |= {name: list(getattr(options, attribute)) for name, attribute in _LISTS.items()}
    return {"header": list(reading.header)} | {name: value for name, value in values.items() if value}
