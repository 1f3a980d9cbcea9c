"""This module finds the values on either side of a number or a duration, and puts them into words."""

from datetime import timedelta
from decimal import Decimal

from bamstudio.sentences.durations import exact_duration

Amount = int | Decimal | timedelta
_UNITS = tuple(
    timedelta(**{unit: 1}) for unit in ("days", "hours", "minutes", "seconds", "milliseconds", "microseconds")
)


def neighbours(value: Amount, written: str = "") -> tuple[Amount, Amount]:
    """Return the values that are one less and one more, in the last digit or the smallest unit that is `written`."""
    if isinstance(value, timedelta):
        return duration_neighbours(value, written)
    if isinstance(value, int):
        return value - 1, value + 1
    step = Decimal(1).scaleb(min(0, int(value.as_tuple().exponent)))
    return value - step, value + step


def duration_neighbours(value: timedelta, written: str = "") -> tuple[timedelta, timedelta]:
    """Return a duration's neighbours. Below a single unit lies one of the next smaller unit less, and not zero."""
    largest = {"H": 1, "M": 2, "S": 3}.get(written.strip()[-1:], 0)
    units = [unit for unit in _UNITS[largest:] if not value % unit]
    down = units[1] if value == units[0] and len(units) > 1 else units[0]
    return value - down, value + units[0]


def amount_text(value: Amount) -> str:
    if isinstance(value, timedelta):
        return exact_duration(value)
    return f"{Decimal(value):,f}"


def becomes(old: Amount, new: Amount) -> str:
    return f"{amount_text(old)} becomes {amount_text(new)}"
