"""This module formats values for people to read. The exact form comes from `lexical.to_output`."""

import math
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.numeric import round_decimal_half_even
from bamstudio.expressions.types import Date

_SIGNIFICANT_DIGITS = 4
_MAX_DRAWN = 10**100


class WorkingTime(timedelta):
    """This is a duration of working time on its way to be shown. It reads in hours, since its days are not 24 hours."""


def in_hours(value: Any) -> Any:
    """Return a duration as a `WorkingTime`, and any other value as it is."""
    return WorkingTime(value.days, value.seconds, value.microseconds) if isinstance(value, timedelta) else value


def readable(value: Any) -> str:
    """Format a value for display: numbers are rounded and grouped, and a duration shows its two largest units."""
    match value:
        case bool() | Date():
            pass
        case int():
            return f"{value:,}"
        case Decimal():
            rounded = round_decimal_half_even(value, max(2, _SIGNIFICANT_DIGITS - 1 - value.adjusted()))
            return f"{Decimal(lexical.to_text(rounded)):,f}"
        case timedelta():
            return _readable_duration(value)
        case datetime():
            return value.replace(microsecond=0, tzinfo=None).isoformat(" ")
    return lexical.to_output(value)


def _readable_duration(duration: timedelta) -> str:
    size = abs(duration)
    if size < timedelta(minutes=1):
        return f"{readable(temporal.seconds_in(duration))} s"
    hours = size // timedelta(hours=1)
    days, hours = (0, hours) if isinstance(duration, WorkingTime) else divmod(hours, 24)
    parts = [(days, "d"), (hours, "h"), (size.seconds // 60 % 60, "min"), (size.seconds % 60, "s")]
    largest = next(position for position, (count, _) in enumerate(parts) if count)
    shown = " ".join(f"{count:,} {unit}" for count, unit in parts[largest : largest + 2] if count)
    return f"-{shown}" if duration < temporal.ZERO else shown


def as_float(value: Any) -> float:
    """Convert a value to a float for drawing. A duration is in seconds, and what cannot be drawn is NaN."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    return float(value) if isinstance(value, int | Decimal) and -_MAX_DRAWN < value < _MAX_DRAWN else math.nan
