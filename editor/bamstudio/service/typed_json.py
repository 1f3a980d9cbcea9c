"""This module writes and reads JSON in which values name their types, for data whose types no model gives.

This encoding is part of the store's format.
"""

import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.expressions.types import Date

_WRITERS: dict[type, tuple[str, Callable[[Any], Any]]] = {
    Decimal: ("$decimal", str),
    datetime: ("$dateTime", datetime.isoformat),
    Date: ("$date", Date.isoformat),
    date: ("$day", date.isoformat),
    time: ("$time", time.isoformat),
    timedelta: ("$microseconds", lambda duration: duration // MICROSECOND),
}
_READERS: dict[str, Callable[[Any], Any]] = {
    "$decimal": Decimal,
    "$dateTime": datetime.fromisoformat,
    "$date": Date.fromisoformat,
    "$day": date.fromisoformat,
    "$time": time.fromisoformat,
    "$microseconds": lambda count: count * MICROSECOND,
}


def _tagged(value: Any) -> dict[str, Any]:
    if type(value) not in _WRITERS:
        raise TypeError(f"a value of the type {type(value).__name__} cannot be stored")
    tag, write = _WRITERS[type(value)]
    return {tag: write(value)}


def _untagged(members: dict[str, Any]) -> Any:
    if len(members) == 1:
        ((name, value),) = members.items()
        if name in _READERS:
            return _READERS[name](value)
    return members


typed_text: Callable[[Any], str] = json.JSONEncoder(default=_tagged, separators=(",", ":"), check_circular=False).encode
typed_value: Callable[[str], Any] = json.JSONDecoder(object_hook=_untagged).decode
