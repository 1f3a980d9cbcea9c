"""This module finds the instants at which a zone's clocks show a round time, such as a full hour or midnight."""

from datetime import UTC, datetime, timedelta, tzinfo

from bamstudio.expressions.local_times import offset_at
from bamstudio.runtime.agenda import END_OF_TIME

_ORIGIN = datetime(1, 1, 1, tzinfo=UTC)


def first_round_time(earliest: datetime, interval: timedelta, zone: tzinfo) -> datetime:
    """Return the first instant, from `earliest` on, whose local time is a multiple of the interval."""

    def first_at(offset: timedelta) -> datetime:
        return earliest + min((_ORIGIN - earliest - offset) % interval, END_OF_TIME - earliest)

    present = offset_at(earliest, zone)
    found = first_at(present)
    if (later := offset_at(found, zone)) == present:
        return found
    # The clocks are changed before then, and the time must be round as they are afterwards.
    changed = first_at(later)
    return changed if offset_at(changed, zone) == later else first_round_time(found, interval, zone)
