"""This module finds the minute, hour, day, week, month, quarter or year that a time falls in."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import partial

from dateutil.relativedelta import relativedelta

from bamstudio.expressions.types import Date
from bamstudio.model.periods import EARLIEST, LATEST, Bounds, instant_of

Bucket = date
"""A bucket is a period, given by its first day.

A minute or an hour is given by its first instant in UTC, since one hour of the wall clock can come twice.
"""

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def bucketing(grain: str, zone: tzinfo) -> Callable[[datetime], Bucket]:
    """Return a function that maps a time to its bucket of the given grain."""
    return partial(_instant if grain in ("hour", "minute") else _day, grain, zone)


def following(bucket: Bucket, grain: str, steps: int = 1) -> Bucket:
    """Return the bucket that comes so many steps after this one."""
    if grain in _MONTHS:
        return bucket + relativedelta(months=steps * _MONTHS[grain])
    return bucket + timedelta(**{f"{grain}s": steps})


def bucket_bounds(bucket: Bucket, grain: str, zone: tzinfo) -> Bounds:
    """Return the first instant of a bucket, and that of the next."""

    def start_of(own: Bucket) -> datetime:
        if own == bucketing(grain, zone)(EARLIEST):  # It also has the times that have no date in this zone.
            return EARLIEST
        return instant_of(own if isinstance(own, datetime) else datetime(own.year, own.month, own.day), zone)

    try:
        return start_of(bucket), start_of(following(bucket, grain))
    except (OverflowError, ValueError):  # in the last bucket of the calendar
        return start_of(bucket), LATEST


def bucket_label(bucket: Bucket, grain: str, zone: tzinfo) -> str:
    if isinstance(bucket, datetime):
        text = _local(bucket, zone).isoformat(" ", "minutes")
        return text.removesuffix("+00:00") if zone is UTC else text
    if grain == "week":
        return f"{bucket.isocalendar().year:04}-W{bucket.isocalendar().week:02}"
    if grain == "quarter":
        return f"{bucket.year:04}-Q{(bucket.month + 2) // 3}"
    return bucket.isoformat()[: {"year": 4, "month": 7}.get(grain)]


def _instant(grain: str, zone: tzinfo, time: datetime) -> Bucket:
    start = time.replace(second=0, microsecond=0)
    past_the_hour = timedelta(minutes=_local(time, zone).minute if grain == "hour" else 0)
    return start - min(past_the_hour, start - EARLIEST)


def _day(grain: str, zone: tzinfo, time: datetime) -> Bucket:
    day = (time if zone is UTC or isinstance(time, Date) else _local(time, zone)).date()
    if grain in _MONTHS:
        return date(day.year, day.month - (day.month - 1) % _MONTHS[grain], 1)
    return day - timedelta(days=day.weekday()) if grain == "week" else day


def _local(time: datetime, zone: tzinfo) -> datetime:
    try:
        return time.astimezone(zone)
    except OverflowError:  # on the first or the last day of the calendar
        return time
