"""This module has the tracks of limits: the due times of triggers and of timed rules, and what became of each."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from bamstudio.expressions.local_times import localized
from bamstudio.model.elements import Element
from bamstudio.runtime.deadlines import Deadline, is_pending
from bamstudio.simulator.lanes.data import Style, Topic
from bamstudio.simulator.lanes.series import Entry
from bamstudio.simulator.lanes.track import Latest, Track
from bamstudio.simulator.lanes.value_tracks import SlotTrack
from bamstudio.simulator.run import Run
from bamstudio.simulator.value_history import Transaction, Values

_ENDED = "the instance ended"


class Limit(Struct, gc=False):
    """A limit is a due time, with the time and the moment at which it was set."""

    due: datetime
    since: datetime
    moment: int
    episode: int | None = None


class Outcome(Struct, gc=False):
    """An outcome says when a limit ceased to be in force, and for what other limit or other reason."""

    limit: Limit
    time: datetime
    reason: datetime | str = ""


class LimitTrack(Track):
    """This track has a point at each due time, and a bar for as long as that was in force."""

    def __init__(self, run: Run, element: Element) -> None:
        super().__init__(run, Topic.LIMIT, f"{element.name}: limit", element)
        self.limit: Limit | None = None

    def settle(self, style: Style, time: datetime, moment: int, reason: datetime | str = "") -> None:
        """Say what has become of the limit that was in force, if one was."""
        if self.limit:
            bar, point = _entries(self.limit, style, time, moment, reason)
            self.bars.add(bar)
            self.points.add(point)
            self.limit = None

    def unsettled(self, latest: Latest) -> list[Entry]:
        if self.limit is None:
            return []
        if latest.ending is not None:
            return _entries(self.limit, Style.LIMIT_DROPPED, latest.time, latest.ending, _ENDED)
        return _entries(self.limit, Style.LIMIT_AHEAD, self.limit.due, None)

    def _words(self, entry: Entry) -> tuple[str, str]:
        limit, time, reason = astuple(entry.facts)
        since, then = map(self._readable, (limit.since, time))
        local_due, local_since = localized((limit.due, limit.since), self._zone)
        due = local_due.strftime("due %a %d %b %H:%M" if local_due.year == local_since.year else "due %d %b %Y %H:%M")
        match entry.style:
            case Style.LIMIT_IN_FORCE:
                return due, f"Due time: {self._readable(limit.due)}"
            case Style.LIMIT_MOVED:
                return "moved", f"It was set at {since}, and moved at {then} to {self._readable(reason)}."
            case Style.LIMIT_DROPPED:
                return "not reached", f"It was set at {since}, and dropped at {then}, as {reason}."
        return "reached" if entry.style is Style.LIMIT_REACHED else due, f"It was set at {since}."

    def _particulars(self, entry: Entry, merged: Sequence[Entry]) -> dict[str, Any]:
        return {"episode": entry.facts.limit.episode}


class DeadlineTrack(LimitTrack, SlotTrack):
    """This track follows one deadline of a trigger."""

    def __init__(self, run: Run, deadline: Deadline) -> None:
        super().__init__(run, deadline.timer.trigger)
        self._deadline, self.slots = deadline, [deadline.due]

    def take(self, transaction: Transaction) -> None:
        moment, _, before, after = transaction
        clock, due = self._run.timeline.moments[moment].clock, after[self._deadline.due]
        if reaching := self._reaching(before):
            self.settle(Style.LIMIT_REACHED, *reaching)
        elif due:
            self.settle(Style.LIMIT_MOVED, clock, moment, due)
        else:
            self.settle(Style.LIMIT_DROPPED, clock, moment, "the trigger no longer had a due time")
        self.limit = due and Limit(due, clock, moment)

    def unsettled(self, latest: Latest) -> list[Entry]:
        if self.limit and (reaching := self._reaching(latest.values)):
            return _entries(self.limit, Style.LIMIT_REACHED, *reaching)
        return super().unsettled(latest)

    def _reaching(self, values: Values) -> tuple[datetime, int] | None:
        """Return the time and the moment at which the limit fell due, if these later values say that it has.

        A test that fires nothing is no transaction of the instance, so the moment is found by its clock.
        """
        if self.limit is None or is_pending(values[self._deadline.due], values[self._deadline.stage]):
            return None
        moments, time = self._run.timeline.moments, max(self.limit.due, self.limit.since)
        return time, min(bisect_left(moments, time, self.limit.moment, key=attrgetter("clock")), len(moments) - 1)


def _entries(
    limit: Limit, style: Style, time: datetime, moment: int | None, reason: datetime | str = ""
) -> list[Entry]:
    outcome = Outcome(limit, time, reason)
    return [
        Entry(limit.since, max(time, limit.since), Style.LIMIT_IN_FORCE, limit.moment, outcome),
        Entry(limit.due, limit.due, style, moment, outcome),
    ]
