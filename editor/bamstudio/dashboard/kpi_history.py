"""This module records the values that KPIs have had, for charts and trends."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import accumulate, chain, groupby, repeat
from operator import itemgetter, mul
from typing import Any

from bamstudio.dashboard.round_times import first_round_time
from bamstudio.model import fields
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME
from bamstudio.runtime.engine import Engine

_MAX_SAMPLES = 200
# Each divides the next, so that thinning keeps what a coarser history would have had.
_INTERVALS = list(accumulate(chain([4, 5, 3, 2, 2, 3], repeat(2, 18)), mul, initial=timedelta(seconds=15)))


class KpiHistory:
    """A KPI history holds samples taken at round local times, which get further apart as the run gets longer."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._kpis = [
            kpi for kpi in engine.kpis.by_id.values() if kpi.is_quantity and kpi.choice(fields.KEEPS_HISTORY) == "true"
        ]
        self.samples: list[tuple[datetime, dict[str, Any]]] = []
        self._interval = _INTERVALS[0]
        self.next_due = BEFORE_TIME if self._kpis else END_OF_TIME
        """This is the earliest time at which the next sample can be due."""

    def times_due_before(self, time: datetime) -> Iterator[datetime]:
        """Yield the times, from the clock up to `time`, at which a sample is due, and thin out the older samples."""
        engine = self._engine
        if engine.clock is None or engine.started is None:
            return
        interval = next(duration for duration in _INTERVALS if time - engine.started <= duration * _MAX_SAMPLES)
        if interval > self._interval:
            self._interval = interval
            self._thin_out(engine.started)
        due = self._first_from(engine.clock)
        while due < time:
            yield due
            due = self._first_from(due + timedelta.resolution)
        self.next_due = due

    def take_sample(self) -> None:
        """Record the values that the KPIs have at the engine's clock."""
        now = self._engine.now
        self.samples.append((now, self._engine.kpis.read_all(now, self._kpis)))

    def cut(self, time: datetime) -> None:
        """Forget the samples from this time on."""
        del self.samples[bisect_left(self.samples, time, key=itemgetter(0)) :]
        self._interval, self.next_due = _INTERVALS[0], BEFORE_TIME if self._kpis else END_OF_TIME

    def of(self, kpi_id: str, before: datetime) -> list[tuple[datetime, Any]]:
        """Return the times and values of one KPI's samples from before a time."""
        return [(time, values[kpi_id]) for time, values in self.samples if time < before and kpi_id in values]

    def _thin_out(self, started: datetime) -> None:
        """Keep the first sample of each whole interval.

        That is the one at the round time, unless a store has samples from when the model had another time zone.
        """
        first = self._first_from(started)
        by_interval = groupby(self.samples, lambda sample: self._first_from(sample[0] + timedelta.resolution))
        self.samples = [next(samples) for end, samples in by_interval if end > first]

    def _first_from(self, time: datetime) -> datetime:
        return first_round_time(time, self._interval, self._engine.project.model.zone)
