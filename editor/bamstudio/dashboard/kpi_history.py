"""This module records the values that KPIs have had, for charts and trends."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, chain, repeat
from operator import itemgetter, mul
from typing import Any

from bamstudio.model import fields
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME
from bamstudio.runtime.engine import Engine

_MAX_SAMPLES = 200
_ORIGIN = datetime(1, 1, 1, tzinfo=UTC)
# Each divides the next, so that thinning keeps what a coarser history would have had.
_INTERVALS = list(accumulate(chain([4, 5, 3, 2, 2, 3], repeat(2, 18)), mul, initial=timedelta(seconds=15)))


class KpiHistory:
    """A KPI history holds samples taken at round times of the clock, which get further apart as the run gets longer."""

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
            self.samples = [sample for sample in self.samples if not (sample[0] - _ORIGIN) % interval]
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

    def of(self, kpi_id: str, after: datetime, before: datetime) -> list[tuple[datetime, Any]]:
        """Return the times and values of one KPI's samples, from `after` up to but not including `before`."""
        return [(time, values[kpi_id]) for time, values in self.samples if after <= time < before and kpi_id in values]

    def _first_from(self, time: datetime) -> datetime:
        return time + min((_ORIGIN - time) % self._interval, END_OF_TIME - time)
