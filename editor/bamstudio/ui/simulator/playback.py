"""This module moves a run's clock along with real time."""

import time
from datetime import timedelta

from bamstudio.replay.inputs import Advance
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.simulator.inputs import AdvanceWithinFeed, MoveTo
from bamstudio.simulator.simulation import Simulation
from bamstudio.ui.simulator.model_run import ModelRun

SPEEDS = {
    "Real time": timedelta(seconds=1),
    "1 min a second": timedelta(minutes=1),
    "10 min a second": timedelta(minutes=10),
    "1 h a second": timedelta(hours=1),
    "1 day a second": timedelta(days=1),
    "Full speed": None,
}
_MIN_TICK_SECONDS = 0.08
_MAX_TICK_SECONDS = 0.5


class Playback:
    """A playback advances one run in ticks, at a chosen speed. If events wait, it pauses after the last of them."""

    def __init__(self, run: ModelRun, earlier: "Playback | None" = None) -> None:
        self.run = run
        self.earlier = earlier
        """This is the playback whose run was set aside for this one, and waits as it is."""
        self.speed: timedelta | None = timedelta(minutes=10)
        """This is how far the clock moves in one real second. None plays the rest of a file as fast as it can."""
        self.is_playing = self._plays_feed = False
        self._played_at = 0.0
        self._played_to: MoveTo | None = None
        """This one input stands in the run's inputs for all the ticks of one uninterrupted period of playing."""

    @property
    def is_due(self) -> bool:
        return self.is_playing and self.run.is_idle and time.monotonic() - self._played_at > _MIN_TICK_SECONDS

    @property
    def _is_ticking(self) -> bool:
        return bool(self.run.inputs) and self.run.inputs[-1] is self._played_to

    def play(self, has_new_feed: bool = False) -> None:
        self.is_playing, self._played_at = True, time.monotonic()
        self.run.notice = self.run.stopped_for = ""
        self.run.is_just_edited = False
        self._plays_feed = has_new_feed or self.run.snapshot.is_partial

    def pause(self) -> None:
        self.is_playing = self._plays_feed = False
        if self.run.worker:
            self.run.call(Simulation.stop)

    def close(self) -> None:
        """End the run, and those that were set aside for it."""
        self.run.close()
        self.pause()
        if self.earlier:
            self.earlier.close()

    def tick(self) -> None:
        """Advance the clock in proportion to the real time since the last tick."""
        run, before, self._played_at = self.run, self._played_at, time.monotonic()
        if not self._is_ticking:
            self._played_to = MoveTo(run.snapshot.clock or run.options.start)
            run.inputs.append(self._played_to)
        duration = (self.speed or timedelta(days=30)) * min(self._played_at - before, _MAX_TICK_SECONDS)
        if self.speed is None and self._plays_feed:
            run.call(Simulation.add, MoveTo(END_OF_TIME, stops_with_feed=True))
        else:
            run.call(Simulation.add, AdvanceWithinFeed(duration) if self._plays_feed else Advance(duration))

    def follow_snapshot(self) -> None:
        """Note how far the clock has got, and pause at a breakpoint, at an error and at the end of the feed."""
        snapshot = self.run.snapshot
        if self._played_to and self._is_ticking and snapshot.clock:
            self._played_to.time = snapshot.clock
        is_played = self._plays_feed and self._is_ticking and self.run.is_idle and not snapshot.waiting_count
        if self.is_playing and (snapshot.stopped_for or snapshot.error_message or is_played):
            self.pause()
