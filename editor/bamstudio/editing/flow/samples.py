"""This module reads pasted events, and the sample events that a project has."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from lxml import etree
from msgspec.structs import replace as replace_fields

from bamstudio import limits
from bamstudio.document.wellformed import parse_xml
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventBytes, EventFile
from bamstudio.events.readers.messages import key_like
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.events.readers.read import read_events
from bamstudio.events.readers.xml_events import xml_fields
from bamstudio.project.folders import file_stamp
from bamstudio.project.formats.column_mappings import for_model

EVENTS_READ = 2000
_SAMPLES_READ = 300
_FILES_READ = 4
_TYPE_MEMBERS = ("eventType", "event", "eventName", "kind", "action")
_TIME_MEMBERS = ("timestamp", "ts", "eventTime", "datetime", "at")
_UNTYPED = "Event"
_NO_EVENTS = "The clipboard holds neither elements of a model nor events. Copy events as JSON or XML, or as CSV."


def first_events(file: EventFile, options: ReadOptions, catalog: Catalog, count: int = EVENTS_READ) -> list[Event]:
    with closing(read_events(file, replace(options, row_limit=count), catalog)) as reader:
        return list(islice(reader, count))


def sample_events(snapshot: ProjectSnapshot) -> list[Event]:
    """Return the first events of the project's samples and logs. A file that cannot be read has none."""
    found: list[Event] = []
    if project := snapshot.project:
        files = [*snapshot.sample_files[::-1], *snapshot.log_stamps][:_FILES_READ]
        with suppress(InputError):
            options = for_model(ReadOptions(), project.model)
            for file in files:
                found += _events_in(file, file_stamp(file), _Reading(options, project.catalog))
    return found


@dataclass(frozen=True)
class _Reading:
    """This is how to read a sample. The catalog lives as long as the definitions stay the same, so it is the key."""

    options: ReadOptions = field(compare=False)
    catalog: Catalog


@lru_cache(maxsize=2 * _FILES_READ)
def _events_in(file: Path, _stamp: tuple[int, int], reading: _Reading) -> list[Event]:
    with suppress(InputError):
        events = first_events(EventFile(file), reading.options, reading.catalog, _SAMPLES_READ)
        return [event for event in events if event.problem is None]
    return []


def pasted_events(text: str, options: ReadOptions, catalog: Catalog) -> tuple[list[Event], SavedReading | None]:
    """Return the events in a text, and the mapping by which such events are read if they need one.

    Raise `InputError` unless there are events and all of them can be read.
    """
    if len(text) > limits.EVENT_BYTES:
        raise InputError(f"The pasted text is over the limit of {limits.EVENT_BYTES // limits.MEGABYTE} MB.")
    text, mapping = text.lstrip("\ufeff").strip(), None
    if text.startswith("<"):
        events = list(islice(_xml_events(text, options, catalog), EVENTS_READ))
    elif text.startswith(("{", "[")):
        events, mapping = _json_events(_as_file(text, "json"), options, catalog)
    elif "\n" in text:
        events = first_events(_as_file(text, "csv"), options, catalog)
    else:
        events = []
    if bad := next((event for event in events if event.problem), None):
        raise InputError(f"The event in line {bad.line} of the pasted text cannot be read: {bad.problem}.")
    if not any(event.data for event in events):
        raise InputError(_NO_EVENTS)
    return events, mapping


def _as_file(text: str, suffix: str) -> EventFile:
    return EventBytes(text.encode("utf-8", "replace"), f"pasted.{suffix}")


def _json_events(file: EventFile, options: ReadOptions, catalog: Catalog) -> tuple[list[Event], SavedReading | None]:
    """Read JSON. Flat records may give their type and their time under other names, or have no type."""
    events = first_events(file, options, catalog)
    is_untyped = any(not event.type for event in events)
    plain = first_events(file, replace(options, type=_UNTYPED), catalog) if is_untyped else events
    if any(event.problem for event in plain) or not plain:
        return plain, None

    def shared(names: tuple[str, ...]) -> str | None:
        keys = filter(None, (key_like(plain[0].data, name) for name in names))
        return next((key for key in keys if all(isinstance(event.data.get(key), str) for event in plain)), None)

    type_member = shared(_TYPE_MEMBERS) if is_untyped else None
    time_member = None if any(event.time for event in plain) else shared(_TIME_MEMBERS)
    if not (is_untyped or time_member):
        return events, None
    type_name = _UNTYPED if is_untyped and not type_member else None
    mapping = ReadOptions(type=type_name, type_column=type_member, time_column=time_member)
    events = first_events(file, replace(mapping, model_zone=options.model_zone), catalog)
    header = tuple(filter(None, (type_member, time_member))) if type_member else tuple(plain[0].data)
    for event in events:
        event.data = {name: value for name, value in event.data.items() if name not in (type_member, time_member)}
    return events, SavedReading(header, mapping)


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
        name = etree.QName(root).localname
        file = _as_file(etree.tostring(root, encoding="unicode", with_tail=False), "xml")
        for event in first_events(file, replace(options, type=name) if name == "event" else options, catalog):
            is_plain = not (event.type or event.data or event.problem)
            yield Event(name, None, xml_fields(root)) if is_plain else replace_fields(event, type=event.type or name)
