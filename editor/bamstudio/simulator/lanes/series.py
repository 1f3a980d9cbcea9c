"""This module keeps all the bars or all the points of a lane, and merges those of a period into a bounded number."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any

from msgspec import Struct

from bamstudio.simulator.lanes.data import Period, Style

_start = attrgetter("start")


class Entry(Struct, gc=False):
    """An entry is a mark that has not been put into words yet, since few of them are ever looked at."""

    start: datetime
    end: datetime
    style: Style
    moment: int | None
    facts: Any = None
    """This is whatever the entry's track needs in order to describe it."""


class Series:
    """A series is a list of entries in order of their starts."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._styles = bytearray()
        """Styles are counted for every zoom, which is quickest in bytes."""
        self._has_overlaps = False
        """Only events that arrive late make bars overlap."""

    def add(self, entry: Entry) -> None:
        entries = self.entries
        if entries and entry.start < entries[-1].end:
            position = bisect_right(entries, entry.start, key=_start)
            self._has_overlaps |= entry.style.is_bar
            entries.insert(position, entry)
            self._styles.insert(position, entry.style)
        else:
            entries.append(entry)
            self._styles.append(entry.style)

    def styles(self, group: range) -> dict[Style, int]:
        """Return how many entries of a group have each style, from the highest style down."""
        styles = self._styles[group.start : group.stop]
        return {Style(style): styles.count(style) for style in sorted(set(styles), reverse=True)}

    def last_of(self, style: Style, group: range) -> Entry:
        return self.entries[self._styles.rindex(style, group.start, group.stop)]

    def groups(self, period: Period, gap: timedelta) -> Iterator[range]:
        """Yield the positions of a period's entries, in groups that start within `gap`, and of one on either side."""
        entries = self.entries
        position, stop = bisect_left(entries, period.start, key=_start), bisect_right(entries, period.end, key=_start)
        if position:
            ends = list(map(attrgetter("end"), entries[:position])) if self._has_overlaps else []
            if ends and (longest := ends.index(max(ends))) < position - 1:
                yield range(longest, longest + 1)
            yield range(position - 1, position)
        while position < stop:
            following = bisect_left(entries, entries[position].start + gap, position + 1, stop, key=_start)
            last = entries[following - 1]
            if following - position > 1 and last.end - last.start > gap:  # That bar is long enough to be seen.
                following -= 1
            yield range(position, following)
            position = following
        if stop < len(entries):
            yield range(stop, stop + 1)
