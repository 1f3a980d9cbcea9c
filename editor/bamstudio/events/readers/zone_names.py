"""This module finds the offset that an abbreviation such as CEST stands for, in the time zone database."""

from collections import defaultdict
from datetime import datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bamstudio.errors import ErrorCode, InputError

_UTC_NAMES = ("Z", "UT", "UTC", "GMT")


def offset_named(abbreviation: str, year: int, zone: tzinfo | None) -> timedelta:
    """Return an abbreviation's offset in the given zone or, if that does not use it, in all zones that do.

    Raise `ValueError` if no zone uses it, and `InputError` if the zones that do disagree.
    """
    if abbreviation in _UTC_NAMES:
        return timedelta()
    if zone and abbreviation in (own := _offsets_by_name(zone, year)):
        return own[abbreviation]
    offsets = _all_offsets(year).get(abbreviation, set())
    if not offsets:
        raise ValueError("no time zone has this abbreviation")
    if len(offsets) > 1:
        raise InputError(f"Several time zones are called {abbreviation}.", code=ErrorCode.AMBIGUOUS_ZONE)
    return next(iter(offsets))


def _offsets_by_name(zone: tzinfo, year: int) -> dict[str, timedelta]:
    winter_and_summer = (datetime(year, month, 15, tzinfo=zone) for month in (1, 7))
    return {str(moment.tzname()): moment.utcoffset() or timedelta() for moment in winter_and_summer}


@cache
def _all_offsets(year: int) -> dict[str, set[timedelta]]:
    offsets = defaultdict(set)
    for name in available_timezones():
        for abbreviation, offset in _offsets_by_name(ZoneInfo(name), year).items():
            offsets[abbreviation].add(offset)
    return offsets
