"""This module has libraries read the date in a cell: dateutil for digits, and dateparser for the names of months."""

import re
from datetime import date, datetime
from functools import cache, lru_cache
from typing import Any

_LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs sk hu ro el tr ru uk bg ca id vi ja ko zh"
_MAX_LENGTH = 60


def day_in_digits(text: str, is_day_first: bool | None) -> date:
    """Read a date of three numbers, in the given order or, for None, year first. Raise `ValueError` on failure."""
    from dateutil import parser  # This is slow to import, and most logs need only ISO 8601.

    numbers = re.findall(r"\d+", text)
    day = parser.parse("-".join(numbers), dayfirst=bool(is_day_first), yearfirst=is_day_first is None).date()
    if day.month != int(numbers[0 if is_day_first is False else 1]):
        raise ValueError("there is no such month")  # dateutil would swap day and month.
    return day


@lru_cache(maxsize=16_384)
def day_in_words(text: str) -> date | None:
    """Read a date that names its month, in any of the usual languages, or return None."""
    if len(text) > _MAX_LENGTH or len(re.findall(r"\d+", text)) not in (2, 3):
        return None
    found: datetime | None = _parser().get_date_data(text).date_obj
    return found.date() if found else None


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "DATE_ORDER": "DMY"}
    # A language that fitted one date must not decide how the next is read.
    return DateDataParser(_LANGUAGES.split(), try_previous_locales=False, use_given_order=True, settings=settings)
