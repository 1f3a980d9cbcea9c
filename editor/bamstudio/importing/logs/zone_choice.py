"""This module picks a time zone that fits the offsets in a log's times."""

from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from bamstudio.errors import InputError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.temporal import zone_at
from bamstudio.importing.logs.sample import Roles, Sample
from bamstudio.importing.logs.time_columns import quiet_reader

_TIMES_TRIED = 1_000
_USUAL_ZONES = (
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "Europe/Istanbul", "America/New_York", "America/Chicago"),
    *("America/Los_Angeles", "America/Denver", "America/Sao_Paulo", "Asia/Kolkata", "Asia/Shanghai", "Asia/Tokyo"),
    *("Asia/Dubai", "Asia/Bangkok", "Australia/Sydney", "Pacific/Auckland"),
)
"""Many zones fit the same offsets. These, in which most logs are written, are tried first."""


def fitting_zone(sample: Sample, roles: Roles, options: ReadOptions) -> tzinfo | None:
    """Return a zone whose offsets are those of the log's times, or None if its times state none."""
    times = _times_with_offsets(sample, options.step_columns or (roles.time,), options)
    offsets = [time.utcoffset() for time in times]
    if not any(offsets):
        return UTC if times else None

    def fits(zone: tzinfo) -> bool:
        return all(time.astimezone(zone).utcoffset() == time.utcoffset() for time in times)

    if usual := next(filter(fits, map(ZoneInfo, _USUAL_ZONES)), None):
        return usual
    if len(set(offsets)) > 1:
        places = (name for name in sorted(available_timezones()) if "/" in name)
        if other := next(filter(fits, map(ZoneInfo, places)), None):
            return other
    commonest = max(sorted(set(filter(None, offsets))), key=offsets.count)
    return zone_at(commonest)


def _times_with_offsets(sample: Sample, columns: tuple[str, ...], options: ReadOptions) -> list[datetime]:
    reader, times = quiet_reader(options), []
    for column in columns:
        cells, day = sample.all_cells(column), sample.date_column(column)
        texts = (sample.all_cells(day) + " " + cells if day else cells).drop_nulls().sort()
        for text in (*texts.gather_every(texts.len() // _TIMES_TRIED + 1), *texts.tail(1)):
            with suppress(EvaluationError, InputError):
                time = reader.as_written(text)
                # A count of seconds is an instant, and says nothing about the place.
                times += [time] if time.tzinfo and ":" in text and 1 < time.year < datetime.max.year else []
    return times
