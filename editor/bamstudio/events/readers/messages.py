"""This module makes events from messages, which state their own type, time and data, as JSON and XML do."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.definitions import loose_name
from bamstudio.events.event import Event, unreadable
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.spelling import Spelling
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError

OWN_TYPE = "type"
"""In a column mapping, this name stands for the event type that the file's format itself gives."""
_MISSING = object()


class MessageReader:
    """A message reader turns the messages of one file into events, and applies the read options to them."""

    def __init__(self, file: str, options: ReadOptions, all_times: Callable[[], Iterable[str]] = tuple) -> None:
        self._file = file
        self._options = options
        self._times = TimeReader(options, Spelling(options, file, all_times))

    def event(self, line: int, type_name: object, time: object, data: dict[str, Any], **more: Any) -> Event:
        """Make an event from a message. The options override the type and the time that the format gives."""
        options = self._options
        try:
            if options.type_column:
                type_name = _required(data, options.type_column, type_name)
            if options.time_column:
                time = _required(data, options.time_column, time)
            if not isinstance(type_name, str | None):
                raise EvaluationError(f"the type must be text, not {quoted(type_name)}")
            moment = self._times.event_time(time)
        except EvaluationError as error:
            return unreadable(str(error), self._file, line)
        except InputError as error:
            raise error.at(self._file, line) from error
        if options.time_column and _value_at(data, options.time_column) is _MISSING:
            self._note(f"an event with no field {quoted(options.time_column)} keeps its own time.", line)
        for column, field in options.fields_by_column.items():
            if (value := _value_at(data, column)) is not _MISSING:
                put_field(data, field.split("/"), value)
            elif column == OWN_TYPE and type_name:
                put_field(data, field.split("/"), type_name)
            elif _value_at(data, field) is _MISSING:
                self._note(f"there is no field {quoted(column)} to map.", line)
        return Event(options.type or type_name, moment, data, self._file, line, zone=options.local_zone, **more)

    def typed_event(self, line: int, type_name: object, time: object, data: dict[str, Any], **more: Any) -> Event:
        """Make an event from a message, or an unreadable event if it turns out to have no type."""
        event = self.event(line, type_name, time, data, **more)
        if event.type or event.problem:
            return event
        return unreadable(self._options.problem("the event has no type", ErrorCode.NO_EVENT_TYPE), self._file, line)

    def _note(self, reason: str, line: int) -> None:
        self._options.note(reason, [f"{self._file}:{line}"], 1)


def key_like(data: Mapping[str, Any], name: str) -> str | None:
    """Return the key that matches a name exactly or apart from case and separators, or None."""
    if name in data:
        return name
    wanted = loose_name(name)
    return next((key for key in data if loose_name(key) == wanted), None)


def put_field(data: dict[str, Any], path: Iterable[str], value: Any) -> None:
    """Set the value at a path in nested data, creating the groups on the way."""
    *groups, name = path
    for group in groups:
        if not isinstance(data.get(group), dict):
            data[group] = {}
        data = data[group]
    data[name] = value


def _value_at(data: Any, name: str) -> Any:
    """Return the value with this name, or else the nested one that a name such as `issue.number` leads to."""
    if not isinstance(data, dict):
        return _MISSING
    if (key := key_like(data, name)) is not None:
        return data[key]
    group, mark, rest = name.replace(".", "/").partition("/")
    return _value_at(data[key], rest) if mark and (key := key_like(data, group)) is not None else _MISSING


def _required(data: Mapping[str, Any], name: str, otherwise: object) -> object:
    value = _value_at(data, name)
    if value is _MISSING and otherwise is None:
        raise EvaluationError(f"the event has no field {quoted(name)}; it has {quoted(', '.join(data), 200)}")
    return otherwise if value is _MISSING else value
