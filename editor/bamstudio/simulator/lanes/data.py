"""This module defines an instance's timeline as plain data, which any front end can draw.

It knows nothing of runs. All times have the offset of the model's zone.
"""

from datetime import datetime, tzinfo
from enum import Enum, IntEnum, auto
from typing import NamedTuple

import msgspec

from bamstudio.model.elements import Address
from bamstudio.simulator.instance_ref import InstanceRef


class Style(IntEnum):
    """A style says what a mark stands for. Merged marks take the highest style among them."""

    VALUE = auto()
    LIFE = auto()
    LIMIT_IN_FORCE = auto()
    PAUSED = auto()
    RUNNING = auto()
    AT_RISK = auto()
    OVERDUE = auto()
    """This is the last style of a bar. The others are of points."""
    NOTED = auto()
    EVENT = auto()
    LATE_EVENT = auto()
    FIRED = auto()
    RESET = auto()
    LIMIT_MOVED = auto()
    LIMIT_DROPPED = auto()
    LIMIT_AHEAD = auto()
    LIMIT_REACHED = auto()
    CANCELLED = auto()
    KEPT = auto()
    CLEARED = auto()
    WARNED = auto()
    ALERT = auto()
    VIOLATED = auto()
    FAILED = auto()

    @property
    def is_bar(self) -> bool:
        return self <= Style.OVERDUE


class Topic(Enum):
    """A topic says what a lane is about. Lanes are listed in this order, and a rule's limit follows its rule."""

    RULE = auto()
    LIMIT = auto()
    ALERTS = auto()
    FAILURES = auto()
    EVENTS = auto()
    CHILD = auto()
    STOPWATCH = auto()
    VALUE = auto()
    TRIGGER = auto()


class Period(NamedTuple):
    """A period is a stretch of the time axis."""

    start: datetime
    end: datetime


class Viewport(NamedTuple):
    """A viewport says which part of a timeline is wanted, and in how much detail."""

    period: Period | None = None
    """With None, the period is the one that fits the instance's life."""
    columns: int = 60
    """This many marks fit side by side. Marks that are closer than that allows are merged."""


class Mark(msgspec.Struct, frozen=True):
    """A mark is a point or a bar in a lane, or several of them that are too close to tell apart."""

    style: Style
    start: datetime
    end: datetime
    text: str
    detail: str
    """This has the exact values, in lines."""
    moment: int | None
    """This is the number of the input that brought the mark. It is None for what has yet to come.

    Merged marks have the moment, the episode and the alert of the last among them that has their style.
    """
    merged: int = 1
    alike: int = 1
    """This counts those of the merged marks that have the style of the whole."""
    parts: "tuple[Mark, ...]" = ()
    """These are the first and last of merged marks that are so close that no zoom would separate them."""
    levels: tuple[float, float] | None = None
    """For a quantity, this has the lowest and the highest value, where 0 and 1 are the extremes of the whole lane."""
    delivered: datetime | None = None
    """This is when a late event reached the instance."""
    is_open: bool = False
    """This is true for a bar that still goes on."""
    episode: int | None = None
    """This is the position of a timed rule's round."""
    alert: int | None = None
    """This is the number of an alert."""


class Lane(msgspec.Struct, frozen=True):
    """A lane is one row of a timeline."""

    topic: Topic
    name: str
    marks: list[Mark]
    """These are the marks of the period and the nearest on either side of it, in order of their starts."""
    ends: tuple[Mark, ...] = ()
    """These are the lane's very first and last marks."""
    element: str = ""
    """This is the id of the element that the lane is about, if it is about one."""
    address: Address | None = None
    verdict: str = ""
    closed: tuple[Period, ...] = ()
    """In these periods, the calendar by which the lane counts time is closed."""
    child: InstanceRef | None = None


class InstanceLanes(msgspec.Struct, frozen=True):
    """This is the timeline of one instance. Its size depends on the viewport, and not on the length of the life."""

    instance: InstanceRef
    parent: InstanceRef | None
    title: str
    summary: str
    zone: tzinfo
    viewport: Viewport
    """This is the viewport that was asked for."""
    fitted: Period
    """This period shows the life. It leaves out limits and idle time that lie far after all that happened."""
    extent: Period
    """This period has every mark in it."""
    latest: datetime
    """Nothing is known of the time after this."""
    lanes: list[Lane]
    notes: list[str]
    """These sentences say what is merged or left out."""


SHORTEST_PERIOD_SECONDS = 4
"""A timeline cannot be zoomed in further than this."""
