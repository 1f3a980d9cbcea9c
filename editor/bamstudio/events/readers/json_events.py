"""This module reads events from JSON Lines and JSON documents: BAM Studio's, CloudEvents, flat records and WSO2's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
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
from bamstudio.events.readers.event_file import AMBIGUOUS_SPELLING, EventFile, too_large, wrong_encoding
from bamstudio.events.readers.json_values import TOO_DEEP, JsonValues, is_too_deep
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.records import RecordReader, key_like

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


_decode_standard = msgspec.json.Decoder(_StandardEvent, float_hook=Decimal).decode
_decode_any = msgspec.json.Decoder(float_hook=Decimal).decode


def read_json_lines(file: EventFile, options: ReadOptions) -> Iterator[Event]:
    reader = _JsonReader(file, options)
    is_overridden = options.type or options.type_column or options.time_column or options.fields_by_column

    def events_of(first: int, lines: Sequence[str | None]) -> Iterable[Event]:
        standard = None if is_overridden else _standard_events(file.name, first, lines)
        if standard is not None:
            return standard
        return (event for number, line in enumerate(lines, first) for event in reader.from_line(line, number))

    return chain.from_iterable(starmap(events_of, file.blocks(options.encoding)))


def _standard_events(file: str, first: int, lines: Sequence[Any]) -> list[Event] | None:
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
            )
            for number, record in enumerate(decoded, first)
        ]
    except (ValueError, ArithmeticError):
        return None


def read_json_document(file: EventFile, options: ReadOptions) -> Iterator[Event]:
    reader = _JsonReader(file, options)
    with file.open_text(options.encoding) as text:
        for line, value in JsonValues(text):
            yield from reader.from_value(value, line)


def _is_shallow(line: str) -> bool:
    return line.count("{") + line.count("[") < limits.DATA_DEPTH


class _JsonReader:
    """This reader makes events from JSON of any supported form, one line or value at a time."""

    def __init__(self, file: EventFile, options: ReadOptions) -> None:
        self._file = file
        self._options = options
        self._records = RecordReader(file.name, options, self._all_times)

    def from_line(self, line: str | None, number: int) -> Iterator[Event]:
        if line is None:
            yield too_large(self._file.name, number)
        if line is None or not line.strip():
            return
        try:
            value = _decode_any(line.lstrip("\ufeff"))
        except UnicodeError:
            problem = self._options.problem(wrong_encoding(self._options.encoding), ErrorCode.WRONG_ENCODING)
        except RecursionError:
            problem = TOO_DEEP
        except (ValueError, ArithmeticError) as error:
            problem = f"this is not valid JSON: {str(error).removeprefix('JSON is malformed: ').lower()}"
        else:
            yield from self.from_value(value, number)
            return
        yield unreadable(problem, self._file.name, number)

    def from_value(self, value: Any, line: int) -> Iterator[Event]:
        if is_too_deep(value):
            yield unreadable(TOO_DEEP, self._file.name, line)
        else:
            yield from (self._event(item, line) for item in _unwrapped(value))

    def _event(self, item: Any, line: int) -> Event:
        if not isinstance(item, dict):
            return unreadable('an event is an object with "type", "time" and "data"', self._file.name, line)
        if wso2.is_event(item):
            return self._records.typed_event(line, None, None, wso2.flattened(item))
        type_name, time, data = (item.get(key_like(item, name) or "") for name in ("type", "time", "data"))
        if "data_base64" in item and "specversion" in item:
            return unreadable('a CloudEvent needs its fields under "data", not "data_base64"', self._file.name, line)
        if not isinstance(data, dict):
            if data is not None and item.keys() <= {"type", "time", "data", "id", "source", "specversion"}:
                return unreadable('"data" must be an object', self._file.name, line)
            data = item
        for column in filter(None, (self._options.type_column, self._options.time_column)):
            if (key := key_like(item, column)) is not None:
                data.setdefault(key, item[key])
        extra = _extra(item.get("id"), item.get("source"), item.get(PREDEFINED_DATA), item.get(PROPERTY_DATA))
        if data is item or not isinstance(xml := item.get("xml"), str):
            return self._records.typed_event(line, type_name, time, data, extra=extra)
        try:
            root = parse_xml(xml, self._file.path)
        except InputError as error:
            return unreadable(f'"xml" cannot be read: {error.message.rstrip(".")}', self._file.name, line)
        return self._records.event(line, type_name, time, data, extra=extra, xml=etree.tostring(root))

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


def _extra(identifier: object, source: object, predefined: object, properties: object) -> dict[str, Any]:
    given = predefined if isinstance(predefined, dict) else {}
    own_id = {} if identifier is None else {"globalInstanceId": identifier}
    extra = {PREDEFINED_DATA: own_id | given, PROPERTY_DATA: properties}
    return extra if source is None else extra | {SOURCE: source}
