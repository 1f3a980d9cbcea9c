"""This module measures how well columns would serve as the case, the activity or the time of a log."""

from functools import cache
from typing import NamedTuple

import polars as pl

from bamstudio.errors import counted
from bamstudio.events.readers.tables.columns import OF_OBJECTS
from bamstudio.importing.logs.sample import Sample

_NEARLY_ALL = 0.95


class Candidate(NamedTuple):
    """A candidate is a column for a role, with the figures that the log's first rows would then have."""

    column: str
    cases: int
    events_per_case: float
    activities: int

    def __str__(self) -> str:
        activities = "1 activity" if self.activities == 1 else f"{self.activities:,} activities"
        return f"{self.column} ({counted(self.cases, 'case')} of {self.events_per_case:.1f} events, {activities})"


class Evidence:
    """The evidence consists of counts of the distinct values and pairs of values in a sample's first rows."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self.rows = sample.frame.height
        self._codes = cache(self._coded)
        self.pairs = cache(self._pairs)

    def filled(self, column: str) -> int:
        return self._codes(column).count()

    def distinct(self, column: str) -> int:
        return self._codes(column).drop_nulls().n_unique()

    def is_unique(self, column: str) -> bool:
        """Tell whether a column has another value in each row, but for the odd row that was exported twice."""
        doubles = self._sample.frame.height - self._sample.frame.n_unique()
        return self.distinct(column) > 0 and self.distinct(column) >= _NEARLY_ALL * (self.filled(column) - doubles)

    def varies(self, column: str, case: str) -> bool:
        """Tell whether a column changes within some case."""
        has_both = self._codes(column).is_not_null()
        return self.pairs(case, column) > self._codes(case).filter(has_both).drop_nulls().n_unique()

    def repeats(self, case: str, activity: str) -> float:
        """Return how often an activity occurs on average in a case that has it."""
        return self.filled(case) / max(self.pairs(case, activity), 1)

    def constant_columns(self, case: str) -> int:
        """Count the columns that differ between cases, and within none."""
        others = (column for column in self._sample.columns if self.distinct(column) > 1)
        return sum(not self.varies(column, case) for column in others)

    def are_alike(self, one: str, other: str) -> bool:
        """Tell whether two columns group the rows in the same way."""
        return self.distinct(one) == self.distinct(other) == self.pairs(one, other)

    def regularity(self, case: str, activity: str) -> float:
        """Return by how much the commonest first or last activity of a case is commoner there than in all rows."""
        rows = pl.DataFrame({"case": self._codes(case), "activity": self._codes(activity)}).drop_nulls()
        gains = [0.0]
        for keep in ("first", "last") if rows.height else ():
            outer = rows.unique("case", keep=keep)["activity"]
            commonest, count = outer.value_counts().sort("count", "activity").row(-1)
            gains.append(count / outer.len() - (rows["activity"] == commonest).sum() / rows.height)
        return max(gains)

    def candidate(self, column: str, case: str, activity: str) -> Candidate:
        if case.startswith(OF_OBJECTS):
            objects = (
                self._sample.cells(case).str.extract_all(r"[^\s,'\"\[\]]+").explode(empty_as_null=True).drop_nulls()
            )
            cases, events = objects.n_unique(), objects.len()
        else:
            cases, events = (self.distinct(case), self.filled(case)) if case else (0, 0)
        return Candidate(column, cases, events / max(cases, 1), self.distinct(activity) if activity else 0)

    def _coded(self, column: str) -> pl.Series:
        cells, day = self._sample.cells(column), self._sample.date_column(column)
        return (self._sample.cells(day) + cells if day else cells).rank("dense").cast(pl.Int64)

    def _pairs(self, one: str, other: str) -> int:
        return (self._codes(one) * (self.rows + 1) + self._codes(other)).drop_nulls().n_unique()
