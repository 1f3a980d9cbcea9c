"""This module makes events from records of named values, as JSON, XES and WSO2's XML give them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.definitions import loose_name
from bamstudio.events.event import Event, unreadable
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError

OWN_TYPE = "type"
"""In a column mapping, this name stands for the event type that the file's format itself gives."""


class RecordReader:
    """A record reader turns records of named values into events, and applies the read options to them."""

    def __init__(self, file: str, options: ReadOptions, all_times: Callable[[], Iterable[str]] = tuple) -> None:
        self._file = file
        self._options = options
        self._times = TimeReader(options, all_times)

    def event(self, line: int, type_name: object, time: object, data: dict[str, Any], **more: Any) -> Event:
        """Make an event from a record. The options override the type and the time that the format gives."""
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
        if options.time_column and key_like(data, options.time_column) is None:
            options.notify(
                f"{self._file}: some events have no field {quoted(options.time_column)}, and keep their own time."
            )
        for column, field in options.fields_by_column.items():
            if (key := key_like(data, column)) is not None:
                put_field(data, field.split("/"), data[key])
            elif column == OWN_TYPE and type_name:
                put_field(data, field.split("/"), type_name)
            elif key_like(data, field) is None:
                options.notify(f"{self._file}: some events have no field {quoted(column)} to map.")
        return Event(options.type or type_name, moment, data, self._file, line, **more)

    def typed_event(self, line: int, type_name: object, time: object, data: dict[str, Any], **more: Any) -> Event:
        """Make an event from a record, or an unreadable event if it turns out to have no type."""
        event = self.event(line, type_name, time, data, **more)
        if event.type or event.problem:
            return event
        return unreadable(self._options.problem("the event has no type", ErrorCode.NO_EVENT_TYPE), self._file, line)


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


def _required(data: Mapping[str, Any], name: str, otherwise: object) -> object:
    key = key_like(data, name)
    if key is None and otherwise is None:
        raise EvaluationError(f"the event has no field {quoted(name)}; it has {quoted(', '.join(data), 200)}")
    return otherwise if key is None else data[key]
