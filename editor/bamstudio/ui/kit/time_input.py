"""This module parses durations and times as people type them."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

from bamstudio.errors import InputError, quoted
from bamstudio.events.conversion import convert, event_time
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.replay.inputs import Advance
from bamstudio.simulator.inputs import MoveTo

_PART = re.compile(
    r"(\d+(?:\.\d+)?) *(d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)[ ,]*", re.IGNORECASE
)
_UNITS = {"d": timedelta(days=1), "h": timedelta(hours=1), "m": timedelta(minutes=1), "s": timedelta(seconds=1)}


def parse_typed_duration(text: str) -> timedelta:
    """Parse a duration such as `1 h 30 min` or `PT1H30M`, or raise `InputError`. Blank text means zero."""
    text = text.strip().removeprefix("+")
    with suppress(EvaluationError, OverflowError):
        if not _PART.sub("", text):
            return sum((float(count) * _UNITS[unit[0].lower()] for count, unit in _PART.findall(text)), timedelta())
        if isinstance(duration := convert(Type.DURATION, text.upper()), timedelta) and duration >= timedelta():
            return duration
    raise InputError(f"{quoted(text)} is not a duration.")


def typed_move(text: str, clock: datetime) -> Advance | MoveTo:
    """Parse a duration or a time into a move of the simulator's clock. A time of day means its next occurrence."""
    with suppress(InputError):
        return Advance(parse_typed_duration(text))
    if hours := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", text.strip()):
        hour, minute, second = map(int, hours.groups("0"))
        return Advance((datetime.combine(clock, time(hour, minute, second), clock.tzinfo) - clock) % _UNITS["d"])
    with suppress(EvaluationError, ValueError):
        instant = datetime.fromisoformat(text.strip())
        if (until := event_time(instant.isoformat())) and until < clock:
            raise InputError("The clock is past that time; the timeline goes back.")
        return MoveTo(until or clock)
    raise InputError(f"{quoted(text)} is neither a duration nor a time.")
