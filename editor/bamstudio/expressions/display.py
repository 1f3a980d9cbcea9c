"""Values as people like to read them. The exact form is `lexical.to_output`."""

import math
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.numeric import round_decimal_half_even
from bamstudio.expressions.types import Date

_SIGNIFICANT_DIGITS = 4
_LARGEST_DRAWN = 10**100


def readable(value: Any) -> str:
    match value:
        case bool() | Date():
            pass
        case int():
            return f"{value:,}"
        case Decimal():
            rounded = round_decimal_half_even(value, max(2, _SIGNIFICANT_DIGITS - 1 - value.adjusted()))
            return f"{Decimal(lexical.to_text(rounded)):,f}"
        case timedelta():
            return _length(value)
        case datetime():
            return value.replace(microsecond=0, tzinfo=None).isoformat(" ")
    return lexical.to_output(value)


def _length(length: timedelta) -> str:
    size = abs(length)
    if size < timedelta(minutes=1):
        return f"{readable(temporal.seconds_in(length))} s"
    parts = [(size.days, "d"), (size.seconds // 3600, "h"), (size.seconds // 60 % 60, "min"), (size.seconds % 60, "s")]
    largest = next(position for position, (count, _) in enumerate(parts) if count)
    shown = " ".join(f"{count:,} {unit}" for count, unit in parts[largest : largest + 2] if count)
    return f"-{shown}" if length < temporal.ZERO else shown


def as_float(value: Any) -> float:
    """For drawing. A length is in seconds, and what has no size is NaN."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    return float(value) if isinstance(value, int | Decimal) and -_LARGEST_DRAWN < value < _LARGEST_DRAWN else math.nan
