"""This module sums up a file, or a part of one, so that the reading of all files can be planned."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from bamstudio.events.readers.directions import Directions
from bamstudio.replay.logs.missing_fields import MissingFields

if TYPE_CHECKING:
    import polars as pl

YEAR = 31_557_600_000_000
"""This is the length of a year in microseconds. Years are counted from 1970."""
_UNITS = 1_000, 1_000_000, 60_000_000
_ENOUGH_EVENTS = 3


class Period(NamedTuple):
    """A period gives the earliest and the latest of some times, in microseconds since 1970, and their number."""

    first: int
    last: int
    events: int

    def joined(self, other: "Period | None") -> "Period":
        if other is None:
            return self
        return Period(min(self.first, other.first), max(self.last, other.last), self.events + other.events)


@dataclass
class LogSurvey:
    """A log survey says when a file's events happened, in which order they stand, and what they are like."""

    missing_fields: MissingFields
    events: int = 0
    years: dict[int, Period] = field(default_factory=dict)
    directions: Directions = field(default_factory=Directions)
    units: set[int] = field(default_factory=lambda: set(_UNITS))
    """These are the units, in microseconds, of which all times are whole multiples."""
    has_ids: bool = False
    is_of_cases: bool = False
    activities: Counter[str] = field(default_factory=Counter)
    known_activities: tuple[str, ...] = ()

    @property
    def precision(self) -> int:
        """Return the unit in microseconds to which the file's times were cut, as far as it has enough to show that."""
        return max(self.units, default=1) if self.events >= _ENOUGH_EVENTS else 1

    def period(self, far_years: Collection[int] = ()) -> Period | None:
        """Return the period of all events outside these years, or None if none has a time."""
        whole = None
        for year, period in self.years.items():
            whole = whole if year in far_years else period.joined(whole)
        return whole

    def add_times(self, times: "pl.Series") -> None:
        import polars as pl

        self.events += times.len()
        self.units = {unit for unit in self.units if not (times % unit).max()}
        time = pl.col("time")
        by_year = (
            times.drop_nulls()
            .to_frame("time")
            .group_by(year=time // YEAR)
            .agg(time.min(), time.max().alias("last"), pl.len())
        )
        for year, *period in by_year.rows():
            self.years[year] = Period(*period).joined(self.years.get(year))

    def absorb(self, later: "LogSurvey") -> None:
        """Add the survey of the next part of the same file."""
        self.events += later.events
        self.years |= {year: period.joined(self.years.get(year)) for year, period in later.years.items()}
        self.directions.absorb(later.directions)
        self.missing_fields.absorb(later.missing_fields)
        self.units &= later.units
        self.has_ids |= later.has_ids
        self.is_of_cases |= later.is_of_cases
        self.activities += later.activities
        self.known_activities = self.known_activities or later.known_activities
