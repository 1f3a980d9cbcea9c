"""This module reads object-centric logs in JSON, OCEL 1 and 2, as records with a list of objects for each type."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from functools import cache
from typing import Any

from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.json_values import JsonScanner, is_too_deep
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.columns import OF_OBJECTS
from bamstudio.events.readers.tables.records import Record, flattened, record_table
from bamstudio.events.readers.tables.rows import Table

_ID, _ACTIVITY, _TIME = "ocel:eid", "ocel:activity", "ocel:timestamp"
_FIRST_MEMBER = re.compile(r'\{\s*"(?:ocel:(?:global-\w+|events|objects)|objectTypes|eventTypes)"\s*:')
_MALFORMED = "this is not an event as OCEL defines it"


def is_ocel(file: EventFile, beginning: str) -> bool:
    return file.suffix == ".jsonocel" or bool(_FIRST_MEMBER.match(beginning))


def ocel_table(file: EventFile, options: ReadOptions) -> Table:
    @cache
    def types_by_object() -> dict[str, str]:
        objects = ((name, item) for _, name, item in _entries(file, options, "objects") if isinstance(item, dict))
        return {str(item.get("id", name)): str(item.get("type", item.get("ocel:type"))) for name, item in objects}

    def records() -> Generator[Record, None, None]:
        types = types_by_object()
        empty = {OF_OBJECTS + name: None for name in types.values()}
        for line, name, event in _entries(file, options, "events"):
            try:
                yield Record(line, _MALFORMED if is_too_deep(event) else _values(name, event, types, empty))
            except (LookupError, TypeError, AttributeError):
                yield Record(line, _MALFORMED)

    return record_table(records, {"activity": _ACTIVITY, "time": _TIME})


def _values(name: str, event: Any, types: dict[str, str], empty: dict[str, None]) -> dict[str, Any]:
    if _ACTIVITY in event:
        own = {_ID: name, _ACTIVITY: event[_ACTIVITY], _TIME: event.get(_TIME)}
        attributes, objects = event.get("ocel:vmap") or {}, event.get("ocel:omap") or ()
    else:
        own = {_ID: event.get("id"), _ACTIVITY: event["type"], _TIME: event.get("time")}
        attributes = {str(item["name"]): item["value"] for item in event.get("attributes") or ()}
        objects = [link["objectId"] for link in event.get("relationships") or ()]
    listed = defaultdict(list)
    for identifier in map(str, objects):
        if identifier in types:
            listed[OF_OBJECTS + types[identifier]].append(identifier)
    return {**own, **empty, **flattened(attributes), **listed}


def _entries(file: EventFile, options: ReadOptions, section: str) -> Iterator[tuple[int, str, Any]]:
    """Yield the line, the name and the value of each entry in a section. Only OCEL 1 gives its entries names."""
    with file.open_text(options.encoding) as text:
        scanner = JsonScanner(text)
        for name in scanner.members():
            if name.removeprefix("ocel:") != section:
                scanner.skip()
            elif scanner.peek() == "{":
                yield from ((scanner.line, key, scanner.value()) for key in scanner.members())
            else:
                yield from ((line, "", scanner.value()) for line in scanner.items())
