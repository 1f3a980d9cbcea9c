"""This module finds the values on either side of a number or a duration, and puts them into words."""

from datetime import timedelta
from decimal import Decimal

from bamstudio.sentences.durations import exact_duration

Amount = int | Decimal | timedelta
_HOUR = timedelta(hours=1)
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


def amount_text(value: Amount, written: str = "") -> str:
    """Put an amount into words. Hours that are `written` as such stay hours, since they may be working time."""
    if not isinstance(value, timedelta):
        return f"{Decimal(value):,f}"
    is_in_hours = "PT" in written and value > _HOUR and not value % _HOUR
    return f"{value // _HOUR:,} h" if is_in_hours else exact_duration(value)


def becomes(old: Amount, new: Amount, written: str = "") -> str:
    return f"{amount_text(old, written)} becomes {amount_text(new, written)}"
