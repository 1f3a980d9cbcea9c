"""This module writes values and events as JSON, with every digit of a decimal."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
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
    return _WRITERS[type(value)](value)


def _object(members: dict[str, Any]) -> str:
    written = ["null" if value is None else _WRITERS[type(value)](value) for value in members.values()]
    return _template(tuple(members)) % tuple(written)


@lru_cache(maxsize=128)
def _template(names: tuple[str, ...]) -> str:
    """Return the text of an object with `%s` for each value. Most objects have the same names as many others."""
    return "{" + ", ".join(f"{_quoted(name).replace('%', '%%')}: %s" for name in names) + "}"


def _as_string(value: Any) -> str:
    return _quoted(lexical.to_output(value))


def _as_time(value: datetime | timedelta) -> str:
    return f'"{lexical.to_text(value)}"'


_LITERALS = {True: "true", False: "false", None: "null"}
_WRITERS: dict[type, Callable[[Any], str]] = defaultdict(
    lambda: _as_string,
    {
        str: _quoted,
        int: repr,
        float: json.dumps,
        bool: _LITERALS.__getitem__,
        type(None): _LITERALS.__getitem__,
        datetime: _as_time,
        timedelta: _as_time,
        Decimal: lexical.to_text,
        dict: _object,
        list: lambda items: f"[{', '.join(map(json_text, items))}]",
    },
)
