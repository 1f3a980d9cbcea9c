"""This module converts between times and horizontal positions, and zooms and pans the period on show."""

from datetime import datetime, timedelta
from typing import NamedTuple

from bamstudio.simulator.lanes.data import SHORTEST_PERIOD_SECONDS, Period

COLUMN_WIDTH = 15
"""A point takes this many pixels."""
_SHORTEST = timedelta(seconds=SHORTEST_PERIOD_SECONDS)
_FAR = 10_000
"""Positions are kept this near to the widget, since Qt draws badly with huge coordinates."""


class Scale(NamedTuple):
    """A scale lays a period between two horizontal positions."""

    period: Period
    left: float
    right: float

    @property
    def length(self) -> timedelta:
        return self.period.end - self.period.start

    def x(self, time: datetime) -> float:
        x = self.left + (time - self.period.start) / self.length * (self.right - self.left)
        return min(max(x, self.left - _FAR), self.right + _FAR)

    def time(self, x: float) -> datetime:
        return self.period.start + self.length * min(max(self._share(x - self.left), 0), 1)

    def zoomed(self, factor: float, around: datetime, extent: Period) -> Period:
        """Return the period that is so many times as long, with one time staying where it is."""
        length = _fitting(self.length * factor, extent)
        return _placed(around, (around - self.period.start) / self.length, length, extent)

    def panned(self, pixels: float, extent: Period) -> Period:
        return _placed(self.period.start, -self._share(pixels), _fitting(self.length, extent), extent)

    def centred(self, time: datetime, extent: Period) -> Period:
        return _placed(time, 0.5, _fitting(self.length, extent), extent)

    def _share(self, pixels: float) -> float:
        return pixels / max(self.right - self.left, 1)


def period_around(start: datetime, end: datetime, extent: Period) -> Period:
    """Return the period that has a stretch of time in its middle half."""
    return _placed(start + (end - start) / 2, 0.5, _fitting((end - start) * 2, extent), extent)


def _fitting(length: timedelta, extent: Period) -> timedelta:
    return min(max(length, _SHORTEST), extent.end - extent.start)


def _placed(time: datetime, share: float, length: timedelta, extent: Period) -> Period:
    """Return the period of this length that has a time at a share of it, moved so as to lie within the extent."""
    offset = min(max(time - extent.start - length * share, timedelta()), extent.end - extent.start - length)
    return Period(extent.start + offset, extent.start + offset + length)
