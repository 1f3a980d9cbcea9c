"""This module reads events that a project may not know yet: pasted text, or the beginning of a dropped file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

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
_LOCAL_DATE = re.compile(
    r"\d\d?([./-]) ?\d\d?\1 ?\d{4}\b|\d{4}/\d\d?/\d|(\d\d?[ -][A-Za-z]{3,}|[A-Za-z]{3,} \d\d?,)[ -]\d{4}"
)
_SCIENTIFIC = re.compile(r"-?\d([.,]\d+)?[eE][+-]\d+")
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
        raise InputError(f"The event in line {bad.line} of the pasted text cannot be read: {bad.problem}.")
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
    is_table, reading = not is_json(file), None
    for tried in list(_readings(file, events, options, catalog)):
        mapped_options = replace(tried.options, model_zone=options.model_zone)
        mapped = first_events(file, mapped_options, catalog)
        if _readable_count(mapped) >= _readable_count(events) + (reading is not None):
            events, options, reading = mapped, mapped_options, tried
    events = as_a_run_reads(events, file, options, catalog) if is_table else events
    renamed = (column for column, field in options.fields_by_column.items() if column != field)
    used = {options.type_column, options.time_column, *renamed}
    for event in events:
        event.data = {name: value for name, value in event.data.items() if name not in used}
    return NewEvents(events, not is_table, reading)


def _readings(file: EventFile, events: list[Event], options: ReadOptions, catalog: Catalog) -> Iterator[SavedReading]:
    """Yield the mappings to try for a file, given its `events` as they are read without one."""
    is_table, is_untyped = not is_json(file), not any(event.type for event in events)
    if is_table:
        table = unknown_table(file, options) if is_untyped else None
        names = table.names if table else [name for event in events for name in event.data]
    else:
        names = _shared_members(first_events(file, replace(options, type=UNTYPED), catalog) if is_untyped else events)
    names = list(dict.fromkeys(filter(None, names)))
    type_column = _named(names, _TYPE_NAMES) if is_untyped else None
    has_time = any(event.time for event in events) or _named(names, ("time",))
    is_of_one_type = is_untyped and not type_column
    # A field such as `at` may hold a place, so the time is also tried without it.
    for time_column in dict.fromkeys((None if has_time else _named(names, _TIME_NAMES), None)):
        roles = tuple(filter(None, (type_column, time_column)))
        others = [name for name in names if is_table and name not in roles and loose_name(name) != "time"]
        # Where no column has a role, the header is found by the columns that are mapped.
        mapped = {name: _field_name(name) for name in others if is_of_one_type or not is_spellable(name)}
        mapping = ReadOptions(
            type=UNTYPED if is_of_one_type else None,
            type_column=type_column,
            time_column=time_column,
            fields_by_column={name: field for name, field in mapped.items() if field},
        )
        header = tuple(names) if is_of_one_type else (*roles, *mapping.fields_by_column)
        if header:
            yield SavedReading(header, mapping)


def _readable_count(events: list[Event]) -> int:
    return sum(event.problem is None for event in events)


def _shared_members(events: list[Event]) -> list[str]:
    """Return the names of the single values that all readable events have."""
    records = [event.data for event in events if event.problem is None]
    single = (name for name, value in (records[0] if records else {}).items() if not isinstance(value, dict | list))
    return [name for name in single if all(name in record for record in records)]


def _field_name(column: str) -> str:
    return column if is_spellable(column) else path_name(column).rstrip("_")


def as_a_run_reads(events: list[Event], file: EventFile, options: ReadOptions, catalog: Catalog) -> list[Event]:
    """Read a table again with its types and columns declared, so that `1,5` or `21.07.2026` become values."""
    texts = defaultdict(list)
    for event in events:
        for name, value in event.data.items():
            if isinstance(value, str) and is_spellable(name) and not ends_like_an_id(name):
                texts[name].append(value)
    # Whole numbers need no spelling, and stay text in case they are ids.
    numbers = [name for name, own in texts.items() if all(map(is_amount, own)) and not all(map(str.isdigit, own))]
    dates = [name for name, own in texts.items() if all(map(_LOCAL_DATE.match, own))]
    counts = Counter(event.type for event in events if event.type)
    # In a table, `READING` is `Reading` too.
    usual = {loose_name(name): name for name, _ in reversed(counts.most_common())}

    def read(types: dict[str, str]) -> list[Event]:
        definitions = []
        for type_name in counts:
            known = catalog.find(type_name) or EventDefinition(type_name)
            declared = set(map(loose_name, known.fields))
            added = {name: FieldDefinition(name, types[name]) for name in types if loose_name(name) not in declared}
            definitions.append(replace(known, fields=known.fields | added))
        return first_events(file, options, Catalog(given=definitions)) if types else events

    try:
        events = read(dict.fromkeys(numbers, "double") | dict.fromkeys(dates, "dateTime"))
    except InputError:  # Dates that could be day first or month first stay text. An ambiguous number fails again.
        events = read(dict.fromkeys(numbers, "double"))
    for event in events:
        if event.type and not catalog.find(event.type):
            event.type = usual[loose_name(event.type)]
    return events


def is_amount(text: str) -> bool:
    """Tell whether a text is a number in any spelling, and no code such as `007` or `12E4`."""
    return is_number(text) and (not CODE.fullmatch(text) or bool(_SCIENTIFIC.fullmatch(text)))


@lru_cache(maxsize=1024)  # It is asked for each field of each sample.
def is_spellable(name: str) -> bool:
    """Tell whether an expression can name a field, which it cannot for one such as `Temp (°C)`."""
    return loose_name(path_name(name)) == loose_name(name)


def _named(names: list[str], wanted: tuple[str, ...]) -> str | None:
    return next(filter(None, (key_like(dict.fromkeys(names), name) for name in wanted)), None)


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
