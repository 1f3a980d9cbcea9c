"""This module reads WSO2's stream definitions, and recognises and flattens its events."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bamstudio.errors import InputError, quoted
from bamstudio.events.definitions import EventDefinition, FieldDefinition

SECTIONS = {"metaData": "meta_", "correlationData": "correlation_", "payloadData": ""}
_TYPES = {"INT": "int", "LONG": "long", "FLOAT": "float", "DOUBLE": "double", "STRING": "string", "BOOL": "boolean"}


def looks_like_stream(text: str) -> bool:
    """Tell whether JSON text is a stream definition.

    A project folder also holds JSON events and results, but only a stream has a list under a section's name.
    """
    return any(text.partition(f'"{section}"')[2].lstrip(": \t\r\n").startswith("[") for section in SECTIONS)


def read_stream(text: str, path: Path) -> EventDefinition:
    """Read a WSO2 stream definition as an event definition."""
    try:
        stream = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"This is not valid JSON: {error.msg}.", path, error.lineno, error.colno) from error
    except (RecursionError, ValueError) as error:
        raise InputError("This JSON is nested too deeply, or has a number that is too long.", path, 1, 1) from error
    if not isinstance(stream, dict) or not isinstance(stream.get("name"), str):
        raise InputError('A stream definition needs a "name".', path, 1, 1)
    fields = []
    for section, prefix in SECTIONS.items():
        entries = stream.get(section) or []
        fields += [_field(entry, prefix, path) for entry in (entries if isinstance(entries, list) else [entries])]
    aliases = (f"{stream['name']}:{stream['version']}",) if "version" in stream else ()
    by_name = {field.name: field for field in fields}
    return EventDefinition(stream["name"], path, fields=by_name, aliases=aliases, is_stream=True)


def _field(entry: object, prefix: str, path: Path) -> FieldDefinition:
    if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
        raise InputError(f'Each field needs a "name" and a "type", but one is {quoted(entry)}.', path, 1, 1)
    type_name = _TYPES.get(str(entry.get("type")).upper())
    if type_name is None:
        message = f"The type of {entry['name']} is {quoted(entry.get('type'))}, not one of {', '.join(_TYPES)}."
        raise InputError(message, path, 1, 1)
    return FieldDefinition(prefix + entry["name"], type_name)


def flattened(sections: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return a WSO2 event's fields on one level, under the prefixed names that models use."""
    return {
        prefix + name: value
        for section, prefix in SECTIONS.items()
        for name, value in sections.get(section, {}).items()
    }


def is_event(record: Mapping[str, Any]) -> bool:
    """Tell whether a JSON object is a WSO2 event, which holds nothing but WSO2's sections."""
    return bool(record) and all(name in SECTIONS and isinstance(section, dict) for name, section in record.items())
