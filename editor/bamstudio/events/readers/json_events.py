"""This module reads events from JSON Lines and JSON documents: BAM Studio's, CloudEvents, flat records and WSO2's."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import partial
from itertools import chain, starmap
from typing import Annotated, Any

import msgspec
from lxml import etree

from bamstudio import limits
from bamstudio.document.wellformed import parse_xml
from bamstudio.errors import ErrorCode, InputError
from bamstudio.events import wso2
from bamstudio.events.event import SOURCE, Event, unreadable
from bamstudio.events.fields import PREDEFINED_DATA, PROPERTY_DATA
from bamstudio.events.readers.cloud_events import with_fields
from bamstudio.events.readers.event_file import AMBIGUOUS_SPELLING, EventFile, too_large, wrong_encoding
from bamstudio.events.readers.json_values import TOO_DEEP, is_too_deep, json_values
from bamstudio.events.readers.messages import MessageReader, key_like
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.records import Record, flattened, record_table
from bamstudio.events.readers.tables.rows import Table

_ENVELOPE = {"id", "source", "specversion", PREDEFINED_DATA, PROPERTY_DATA}
_NOT_AN_OBJECT = 'an event is an object with "type", "time" and "data"'
_STRING = re.compile(r'"(\d[^"\\]{5,40})"')


class _StandardEvent(msgspec.Struct, gc=False):
    """This is the form that nearly every line has, which msgspec decodes and checks in one pass."""

    type: str
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    data: dict[str, Any]
    id: Any = None
    source: Any = None
    predefined: Any = msgspec.field(name=PREDEFINED_DATA, default=None)
    properties: Any = msgspec.field(name=PROPERTY_DATA, default=None)
    xml: None = None
    specversion: None = None


_decode_standard = msgspec.json.Decoder(_StandardEvent, float_hook=Decimal).decode
_decode_any = msgspec.json.Decoder(float_hook=Decimal).decode


def read_json_lines(file: EventFile, options: ReadOptions) -> Iterator[Event]:
    reader = _JsonReader(file, options)
    is_overridden = options.type or options.type_column or options.time_column or options.fields_by_column

    def events_of(first: int, lines: Sequence[str | None]) -> Iterable[Event]:
        standard = None if is_overridden else _standard_events(file.name, first, lines, options.local_zone)
        if standard is not None:
            return standard
        return (
            event
            for number, line in enumerate(lines, first)
            for event in reader.events(_values_of_line(line, options), number)
        )

    return chain.from_iterable(starmap(events_of, file.blocks(options.encoding)))


def _standard_events(file: str, first: int, lines: Sequence[Any], zone: tzinfo | None) -> list[Event] | None:
    """Decode a block of lines on the fast path, or return None unless all of them have the standard form."""
    # A short line cannot be nested too deeply, which spares it that check.
    if lines[-1] is None or not (max(map(len, lines)) < 2 * limits.DATA_DEPTH or all(map(_is_shallow, lines))):
        return None
    try:
        decoded = list(map(_decode_standard, lines))
        return [
            Event(
                record.type,
                record.time if record.time.tzinfo is UTC else record.time.astimezone(UTC),
                record.data,
                file,
                number,
                _extra(record.id, record.source, record.predefined, record.properties)
                if record.id is not None or record.predefined or record.properties
                else None,
                None,
                None,
                zone,
            )
            for number, record in enumerate(decoded, first)
        ]
    except (ValueError, ArithmeticError):
        return None


def read_json_document(file: EventFile, options: ReadOptions) -> Iterator[Event]:
    reader = _JsonReader(file, options)
    for line, value in json_values(file, options):
        yield from reader.events(_items(value), line)


def json_lines_table(file: EventFile, options: ReadOptions) -> Table:
    def records() -> Generator[Record, None, None]:
        for number, line in file.lines(options.encoding):
            yield from (_record(item, number) for item in _values_of_line(line, options))

    return record_table(records)


def json_document_table(file: EventFile, options: ReadOptions) -> Table:
    def records() -> Generator[Record, None, None]:
        for line, value in json_values(file, options):
            yield from (_record(item, line) for item in _items(value))

    return record_table(records)


def _record(item: dict[str, Any] | Event, line: int) -> Record:
    """Return a JSON object as a record. The fields in an envelope's `data` stand beside its type and its time."""
    if isinstance(item, Event):
        return Record(line, str(item.problem))
    if wso2.is_event(item):
        return Record(line, flattened(wso2.flattened(item)))
    data = item.get("data", item.get("Data"))
    if not isinstance(data, dict):
        return Record(line, flattened(item))
    outer = flattened({name: value for name, value in item.items() if value is not data and name not in _ENVELOPE})
    inner = {f"data.{name}" if name in outer else name: value for name, value in flattened(data).items()}
    return Record(line, outer | inner, _envelope_of(item) if not _ENVELOPE.isdisjoint(item) else None)


def _values_of_line(line: str | None, options: ReadOptions) -> Iterable[dict[str, Any] | Event]:
    """Return the objects on a line, with an unreadable event that has no place yet for whatever is not one."""
    if line is None:
        return [too_large("", 0)]
    try:
        return _items(_decode_any(line.lstrip("\ufeff"))) if line.strip() else []
    except UnicodeError:
        problem = options.problem(wrong_encoding(options.encoding), ErrorCode.WRONG_ENCODING)
    except RecursionError:
        problem = TOO_DEEP
    except (ValueError, ArithmeticError) as error:
        problem = f"this is not valid JSON: {str(error).removeprefix('JSON is malformed: ').lower()}"
    return [unreadable(problem, "", 0)]


def _items(value: Any) -> list[dict[str, Any] | Event]:
    if is_too_deep(value):
        return [unreadable(TOO_DEEP, "", 0)]
    return list(map(_item, _unwrapped(value)))


def _item(value: Any) -> dict[str, Any] | Event:
    if not isinstance(value, dict):
        return unreadable(_NOT_AN_OBJECT, "", 0)
    try:
        return with_fields(value) if "specversion" in value else value
    except InputError as error:
        return unreadable(error.message, "", 0)


def _is_shallow(line: str) -> bool:
    return line.count("{") + line.count("[") < limits.DATA_DEPTH


class _JsonReader:
    """This reader makes events from JSON of any supported form, one line or value at a time."""

    def __init__(self, file: EventFile, options: ReadOptions) -> None:
        self._file = file
        self._options = options
        self._messages = MessageReader(file.name, options, self._all_times)

    def events(self, items: Iterable[dict[str, Any] | Event], line: int) -> Iterator[Event]:
        for item in items:
            if isinstance(item, Event):
                item.file, item.line = self._file.name, line
            yield item if isinstance(item, Event) else self._event(item, line)

    def _event(self, item: dict[str, Any], line: int) -> Event:
        if wso2.is_event(item):
            return self._messages.typed_event(line, None, None, wso2.flattened(item))
        type_name, time, data = (item.get(key_like(item, name) or "") for name in ("type", "time", "data"))
        if not isinstance(data, dict):
            if data is not None and item.keys() <= {"type", "time", "data", "id", "source"}:
                return unreadable('"data" must be an object', self._file.name, line)
            data = item
        for column in filter(None, (self._options.type_column, self._options.time_column)):
            if (key := key_like(item, column)) is not None:
                data.setdefault(key, item[key])
        # The id of a flat record often names a case or a thing, so only that of an envelope names the event.
        is_flat = data is item and "specversion" not in item and "data" not in item
        extra = _envelope_of({name: item.get(name) for name in (PREDEFINED_DATA, PROPERTY_DATA)} if is_flat else item)
        if data is item or not isinstance(xml := item.get("xml"), str):
            return self._messages.typed_event(line, type_name, time, data, extra=extra)
        try:
            root = parse_xml(xml, self._file.path)
        except InputError as error:
            return unreadable(f'"xml" cannot be read: {error.message.rstrip(".")}', self._file.name, line)
        return self._messages.event(line, type_name, time, data, extra=extra, xml=etree.tostring(root))

    def _all_times(self) -> Iterator[str]:
        self._file.require_whole(self._options.problem(AMBIGUOUS_SPELLING, ErrorCode.NEEDS_WHOLE_FILE))
        with self._file.open_text(self._options.encoding) as text:
            for line in iter(partial(text.readline, limits.EVENT_BYTES), ""):
                yield from _STRING.findall(line)


def _unwrapped(value: Any) -> Iterator[Any]:
    """Yield the events in a JSON value, looking inside lists and inside WSO2's "events" and "event"."""
    if isinstance(value, list):
        for item in value:
            yield from _unwrapped(item)
    elif (
        isinstance(value, dict) and len(value) == 1 and isinstance(value.get("events", value.get("event")), dict | list)
    ):
        yield from _unwrapped(*value.values())
    else:
        yield value


def _envelope_of(item: dict[str, Any]) -> dict[str, Any]:
    return _extra(item.get("id"), item.get("source"), item.get(PREDEFINED_DATA), item.get(PROPERTY_DATA))


def _extra(identifier: object, source: object, predefined: object, properties: object) -> dict[str, Any]:
    given = predefined if isinstance(predefined, dict) else {}
    own_id = {} if identifier is None else {"globalInstanceId": identifier}
    extra = {PREDEFINED_DATA: own_id | given, PROPERTY_DATA: properties}
    return extra if source is None else extra | {SOURCE: source}
