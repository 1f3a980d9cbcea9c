"""This module writes values and events as JSON, with every digit of a decimal."""

import json
from collections.abc import Callable, Iterable
from decimal import Decimal
from json.encoder import encode_basestring_ascii as _quoted
from typing import IO, Any

from bamstudio.events.event import Event
from bamstudio.expressions import lexical


def write_json_lines(events: Iterable[Event], file: IO[bytes]) -> None:
    file.writelines(f"{json_text(event_record(event))}\n".encode() for event in events)


def event_record(event: Event) -> dict[str, Any]:
    """Return the object that represents an event in JSON Lines."""
    return {"type": event.type, "time": event.time, "data": event.data, **(event.extra or {})}


def json_text(value: Any) -> str:
    """Return a value as JSON text. Unlike `json.dumps`, this writes a decimal as a number without losing digits."""
    return _WRITERS.get(type(value), _as_string)(value)


def _object(members: dict[str, Any]) -> str:
    written = [f"{_quoted(name)}: {_WRITERS.get(type(value), _as_string)(value)}" for name, value in members.items()]
    return f"{{{', '.join(written)}}}"


def _as_string(value: Any) -> str:
    return _quoted(lexical.to_output(value))


_WRITERS: dict[type, Callable[[Any], str]] = {
    str: _quoted,
    int: str,
    float: json.dumps,
    bool: json.dumps,
    type(None): json.dumps,
    Decimal: lexical.to_text,
    dict: _object,
    list: lambda items: f"[{', '.join(map(json_text, items))}]",
}
