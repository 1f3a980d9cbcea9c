"""This module moves an engine's clock and samples its KPIs on the way, for replays, the simulator and the service."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from bamstudio.dashboard.kpi_history import KpiHistory
from bamstudio.events.event import Event
from bamstudio.runtime.engine import Engine


class ClockDriver:
    """A clock driver moves an engine forward in time, and stops at each instant at which a KPI sample is due."""

    def __init__(self, engine: Engine, history: KpiHistory | None) -> None:
        """Drive this engine, and record samples in `history`. Without a history, no samples are taken."""
        self.engine = engine
        self.history = history

    def advance(self, time: datetime) -> None:
        """Move the clock up to `time`, and run the timers that fall due on the way."""
        self._sample_before(time)
        self.engine.advance(time)

    def advance_idle(self, time: datetime) -> None:
        """Move the clock up to `time`. This is faster than `advance`, but no timer may be due on the way."""
        self._sample_before(time)
        self.engine.advance_idle(time)

    def replay(self, timed_events: Iterable[Event]) -> None:
        """Deliver events in the order given, and move the clock to the time of each."""
        self.engine.replay(self._sampled(timed_events) if self.history else timed_events)

    def _sampled(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            self._sample_before(event.time or self.engine.now)
            yield event

    def _sample_before(self, time: datetime) -> None:
        # A sample includes all that happens at its own instant, so one that is due at `time` has to wait.
        if self.history and time > self.history.next_due:
            for due in self.history.times_due_before(time):
                self.engine.advance(due)
                self.history.take_sample()
