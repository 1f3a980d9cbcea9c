"""This module puts times into a model's time zone, for people to read.

The engine works in UTC. Whatever is to be shown passes through `localized` once, where it leaves the engine or arrives
from a service. Views then print each time as it is, and need to know no zone.
"""

from dataclasses import is_dataclass, replace
from datetime import datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Any, TypeVar, cast

import msgspec

from bamstudio.expressions.display import readable
from bamstudio.expressions.temporal import ZERO

Data = TypeVar("Data")
_TIMELESS = frozenset({type(None), str, int, bool, float, Decimal, timedelta})


def localized(data: Data, zone: tzinfo) -> Data:
    """Return plain data with each dateTime in it, however deep, at the offset that the zone has at that instant.

    The result equals the original. A date, a time of day and a dateTime that states no zone stay as they are.
    """
    return cast(Data, _localized(data, zone))


def time_with_zone(time: datetime, zone: tzinfo) -> str:
    """Format a time with the name of its zone, as in "2026-01-05 10:00:00 Europe/Berlin"."""
    return f"{readable(localized(time, zone))} {zone}"


def offset_at(time: datetime, zone: tzinfo) -> timedelta:
    """Return how far the zone's clocks are ahead of UTC at an instant."""
    try:
        return time.astimezone(zone).utcoffset() or ZERO
    except OverflowError:  # on the first or the last day of the calendar
        return ZERO


def _localized(data: Any, zone: tzinfo) -> Any:
    if type(data) in _TIMELESS:
        return data
    if type(data) is datetime:
        return _at_offset(data, zone) if data.tzinfo and data.tzinfo is not zone else data
    if isinstance(data, dict):
        return {key: _localized(item, zone) for key, item in data.items()}
    if isinstance(data, list | tuple):
        items = [_localized(item, zone) for item in data]
        return getattr(data, "_make", type(data))(items)
    if isinstance(data, msgspec.Struct):
        return msgspec.structs.replace(data, **_localized(msgspec.structs.asdict(data), zone))
    if is_dataclass(data) and not isinstance(data, type):
        return replace(data, **_localized(vars(data), zone))
    return data


def _at_offset(time: datetime, zone: tzinfo) -> datetime:
    # With a named zone, the difference of two times would follow the wall clock across a change to summer time.
    # Offsets are whole minutes, as a dateTime's text needs; only the local mean times of old had seconds.
    offset = timedelta(minutes=round(offset_at(time, zone) / timedelta(minutes=1)))
    try:
        return time.astimezone(timezone(offset))
    except OverflowError:
        return time
