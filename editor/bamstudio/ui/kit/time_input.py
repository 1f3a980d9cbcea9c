"""This module parses moves of the clock as people type them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo

from PySide6.QtCore import QTimeZone

from bamstudio.errors import InputError, quoted
from bamstudio.events.conversion import event_time
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.lexical import parse_zone
from bamstudio.replay.inputs import Advance
from bamstudio.sentences.durations import parse_typed_duration
from bamstudio.simulator.inputs import MoveTo


def machine_zone() -> tzinfo:
    """Return the time zone that this computer is set to, or UTC if it has no known name."""
    with suppress(EvaluationError):
        return parse_zone(QTimeZone.systemTimeZoneId().toStdString().removeprefix("Etc/UTC"))
    return UTC


def typed_move(text: str, clock: datetime, zone: tzinfo) -> Advance | MoveTo:
    """Parse a duration or a time in `zone` into a move of the clock. A time of day means its next occurrence."""
    with suppress(InputError):
        return Advance(parse_typed_duration(text))
    if hours := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", text.strip()):
        hour, minute, second = map(int, hours.groups("0"))
        with suppress(OverflowError):
            return Advance(_wait_until(time(hour, minute, second), clock, zone))
    with suppress(EvaluationError, ValueError):
        instant = datetime.fromisoformat(text.strip())
        if (until := event_time(instant.isoformat(), zone)) and until < clock:
            raise InputError("The clock is past that time; the timeline goes back.")
        return MoveTo(until or clock)
    raise InputError(f"{quoted(text)} is neither a duration nor a time.")


def _wait_until(time_of_day: time, clock: datetime, zone: tzinfo) -> timedelta:
    today = clock.astimezone(zone).date()
    tomorrow = today + timedelta(days=1)
    # When summer time ends, a time of day can come twice.
    times = [time_of_day.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    waits = (datetime.combine(day, local).astimezone(UTC) - clock for day in (today, tomorrow) for local in times)
    return next(wait for wait in waits if wait >= timedelta())
