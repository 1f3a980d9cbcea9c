"""This module reads events that a project may not know yet: pasted text, or the beginning of a dropped file."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from bamstudio import limits
from bamstudio.document.wellformed import parse_xml
from bamstudio.editing.flow.naming import ends_like_an_id
from bamstudio.editing.flow.samples import EVENTS_READ, first_events
from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import EventDefinition, FieldDefinition, loose_name
from bamstudio.events.event import Event
from bamstudio.events.inference import CODE, is_json, path_name
from bamstudio.events.readers.event_file import EventBytes, EventFile
from bamstudio.events.readers.messages import key_like
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.events.readers.read import unknown_table
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.events.readers.xml_events import xml_fields

UNTYPED = "Event"
"""Events that state no type get this one."""
_TYPE_NAMES = ("eventType", "event", "eventName", "activity", "kind", "action")
_TIME_NAMES = ("timestamp", "ts", "eventTime", "datetime", "at")
_MARKDOWN = re.compile(r"^(?:```\w*|\|[-:| ]+\|)[ \t\r]*$", re.MULTILINE)
"""This matches the lines that a page or a chat puts around code, and under the header of a table."""
_NO_EVENTS = "The clipboard holds neither elements of a model nor events. Copy events as JSON or XML, or as CSV."


class NewEvents(NamedTuple):
    """New events come with the mapping by which they were read, if they needed one."""

    events: list[Event]
    is_typed: bool = False
    """This is true if their format tells numbers from text."""
    reading: SavedReading | None = None


def pasted_events(text: str, options: ReadOptions, catalog: Catalog) -> NewEvents:
    """Return the events in a text. Raise `InputError` unless there are some, and all of them can be read."""
    if len(text) > limits.EVENT_BYTES:
        raise InputError(f"The pasted text is over the limit of {limits.EVENT_BYTES // limits.MEGABYTE} MB.")
    text = _MARKDOWN.sub("", text.lstrip("\ufeff"))
    start = text.lstrip()[:1]
    if start == "<":
        found = NewEvents(list(islice(_xml_events(text, options, catalog), EVENTS_READ)))
    elif start in ("{", "["):
        is_part_of_list = start == "{" and re.search(r"^(\}|\{.*\}),[ \t\r]*$", text.lstrip(), re.MULTILINE)
        text = f"[{text.rstrip().removesuffix(',')}]" if is_part_of_list else text
        found = events_in(_as_file(text, "json"), options, catalog)
    elif re.search(r"[,;\t|].*\n.*[,;\t|]", text[: limits.MEGABYTE // 100].replace("\r", "\n"), re.DOTALL):
        found = events_in(_as_file(text, "csv"), options, catalog)
    else:
        raise InputError(_NO_EVENTS)
    if bad := next((event for event in found.events if event.problem), None):
        problem = str(bad.problem).removesuffix(".")
        raise InputError(f"The event in line {bad.line} of the pasted text cannot be read: {problem}.")
    if not any(event.data for event in found.events):
        raise InputError(_NO_EVENTS)
    return found


def _as_file(text: str, suffix: str) -> EventFile:
    return EventBytes(text.encode("utf-8", "replace"), f"pasted.{suffix}")


def events_in(file: EventFile, options: ReadOptions, catalog: Catalog) -> NewEvents:
    """Read a file's first events. Flat records may give their type and their time under other names, or have none."""
    events: list[Event] = []
    try:
        events = first_events(file, options, catalog)
    except InputError as error:
        if error.code not in (ErrorCode.NO_HEADER, ErrorCode.NO_TYPE_COLUMN):
            raise
    is_table, is_untyped = not is_json(file), not any(event.type for event in events)
    if is_untyped and is_table:
        table = unknown_table(file, options)
        names = [name for name in table.names if name] if table else []
    else:
        plain = first_events(file, replace(options, type=UNTYPED), catalog) if is_untyped else events
        if is_untyped and any(event.problem for event in plain):
            return NewEvents(plain)
        shared = set.intersection(*(set(event.data) for event in plain)) if plain else set()
        names = [name for name in plain[0].data if name in shared and _is_single(plain[0].data[name])] if plain else []
    type_column = _named(names, _TYPE_NAMES) if is_untyped else None
    time_column = (
        None if any(event.time for event in events) or _named(names, ("time",)) else _named(names, _TIME_NAMES)
    )
    mapping = ReadOptions(type=UNTYPED if is_untyped and not type_column else None, type_column=type_column)
    for tried in dict.fromkeys((time_column, None)):  # A field such as `at` may hold a place.
        mapping = replace(mapping, time_column=tried)
        if is_untyped or time_column:
            events = first_events(file, replace(mapping, model_zone=options.model_zone), catalog)
        if not any(event.problem for event in events):
            break
    roles = tuple(filter(None, (type_column, mapping.time_column)))
    columns = {name: path_name(name).strip("_") for event in events for name in event.data if not is_spellable(name)}
    if is_table:
        mapping = replace(mapping, fields_by_column={name: field for name, field in columns.items() if field})
    reading = None
    if is_untyped or roles or mapping.fields_by_column:
        header = (*roles, *mapping.fields_by_column) if type_column or not is_untyped else tuple(names)
        reading, options = SavedReading(header, mapping), replace(mapping, model_zone=options.model_zone)
        events = first_events(file, options, catalog) if mapping.fields_by_column else events
    events = with_numbers(events, file, options, catalog) if is_table else events
    for event in events:
        used = (*roles, *mapping.fields_by_column)
        event.data = {name: value for name, value in event.data.items() if name not in used}
    return NewEvents(events, not is_table, reading)


def with_numbers(events: list[Event], file: EventFile, options: ReadOptions, catalog: Catalog) -> list[Event]:
    """Read a table again with its columns of numbers declared, so that `1,5` or `$1,200` is read as a run reads it."""
    is_numeric: dict[str, bool] = {}
    for event in events:
        for name, value in event.data.items():
            if isinstance(value, str) and is_numeric.get(name, True):
                is_numeric[name] = is_number(value) and not CODE.fullmatch(value)
    # Whole numbers need no spelling, and stay text in case they are ids.
    spelled = {name for event in events for name, value in event.data.items() if value and not str(value).isdigit()}
    names = [name for name in spelled if is_numeric.get(name) and is_spellable(name) and not ends_like_an_id(name)]
    if not names:
        return events
    definitions = []
    for type_name in {event.type for event in events if event.type}:
        known = catalog.find(type_name) or EventDefinition(type_name)
        declared = set(map(loose_name, known.fields))
        added = {name: FieldDefinition(name, "double") for name in names if loose_name(name) not in declared}
        definitions.append(replace(known, fields=known.fields | added))
    return first_events(file, options, Catalog(given=definitions))


def is_spellable(name: str) -> bool:
    """Tell whether an expression can name a field, which it cannot for one such as `Temp (°C)`."""
    return loose_name(path_name(name)) == loose_name(name)


def _is_single(value: object) -> bool:
    return not isinstance(value, dict | list)


def _named(names: list[str], wanted: tuple[str, ...]) -> str | None:
    present: Mapping[str, Any] = dict.fromkeys(names)
    return next(filter(None, (key_like(present, name) for name in wanted)), None)


def _xml_events(text: str, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    """Read one or several XML documents. One of no known format is an event of the type that its root names."""
    documents = re.sub(r"<\?xml\s[^>]*>", "", text)
    try:
        roots = list(parse_xml(f"<events>{documents}</events>", Path()).iterchildren(etree.Element))
    except InputError as error:
        raise InputError(f"Line {error.line} of the pasted text: {error.message}") from error
    if len(roots) == 1 and etree.QName(roots[0]).localname in ("events", "log"):
        roots = list(roots[0].iterchildren(etree.Element))
    for root in roots:
        name = UNTYPED if (tag := etree.QName(root).localname) == "event" else tag
        file = _as_file(etree.tostring(root, encoding="unicode", with_tail=False), "xml")
        for event in first_events(file, replace(options, type=name) if name == UNTYPED else options, catalog):
            if event.problem:
                event.line += (root.sourceline or 1) - 1
            elif not event.data and tag != "CommonBaseEvent":
                event.data = xml_fields(root)
            event.type = event.type or name
            yield event
