"""This module tells from the times of neighbouring rows whether a log has its oldest or its newest rows first."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_CLEAR_SHARE = 0.9
_FEWEST_TIES = 8


@dataclass
class Directions:
    """Directions count how often the time rises and falls from one row to the next, in all and within a case."""

    rises: int = 0
    falls: int = 0
    rises_in_case: int = 0
    falls_in_case: int = 0
    first: tuple[int, str | None] | None = None
    """This is the time and the case of the first row, and `last` has those of the last."""
    last: tuple[int, str | None] | None = None
    successions: Counter[tuple[str, str]] = field(default_factory=Counter)
    """This counts the pairs of an earlier and a later activity in neighbouring rows of a case."""
    ties: Counter[tuple[str, str]] = field(default_factory=Counter)
    """This counts the pairs of activities that have one time, as they stand in the file."""

    @property
    def reverses_ties(self) -> bool | None:
        """Tell whether rows of one time stand newest first, or return None if the rows do not show it.

        A table that was sorted by falling days keeps the rows of each day in their old order. Its activities show that.
        """
        if not self.is_newest_first:
            return self.is_newest_first
        votes = Counter[bool]()
        for (above, below), count in self.ties.items():
            forward, backward = self.successions[above, below], self.successions[below, above]
            if max(forward, backward) > 2 * min(forward, backward):
                votes[forward > backward] += count
        return votes[True] < max(_FEWEST_TIES, _CLEAR_SHARE * votes.total())

    @property
    def is_newest_first(self) -> bool | None:
        """Tell whether nearly every step goes back in time, or return None if the rows do not show it."""
        if steps := self.rises_in_case + self.falls_in_case:
            return self.falls_in_case >= _CLEAR_SHARE * steps
        has_cases = bool(self.first and self.first[1])
        if not self.rises and self.falls < (1 if has_cases else 2):  # One late event does not make a reversed file.
            return None
        return self.falls >= _CLEAR_SHARE * (self.rises + self.falls)

    def add(self, rows: "pl.DataFrame") -> None:
        """Count the next rows, whose two columns are the time and the case."""
        if rows.is_empty():
            return
        times, cases = rows.get_columns()
        steps = times.diff()
        in_case = steps.filter(cases == cases.shift())
        counts = (int(test.sum()) for test in (steps > 0, steps < 0, in_case > 0, in_case < 0))
        self.absorb(Directions(*counts, first=rows.row(0), last=rows.row(-1)))  # type: ignore[misc, arg-type]

    def add_activities(self, rows: "pl.DataFrame") -> None:
        """Count the pairs of activities in some rows, whose three columns are the time, the case and the activity."""
        import polars as pl

        time, case, activity = map(pl.col, rows.columns)
        pairs = rows.select(step=time.diff().sign().over(case), above=activity.shift().over(case), below=activity)
        for step, above, below, count in pairs.drop_nulls().group_by(pl.all()).len().rows():
            counts = self.successions if step else self.ties
            counts[(below, above) if step < 0 else (above, below)] += count

    def absorb(self, later: "Directions") -> None:
        """Add the counts of the rows that follow these."""
        self.rises, self.falls = self.rises + later.rises, self.falls + later.falls
        self.rises_in_case += later.rises_in_case
        self.falls_in_case += later.falls_in_case
        self.successions += later.successions
        self.ties += later.ties
        if self.last and later.first:
            step, is_one_case = later.first[0] - self.last[0], later.first[1] == self.last[1] is not None
            self.rises, self.falls = self.rises + (step > 0), self.falls + (step < 0)
            self.rises_in_case += is_one_case and step > 0
            self.falls_in_case += is_one_case and step < 0
        self.first, self.last = self.first or later.first, later.last or self.last
