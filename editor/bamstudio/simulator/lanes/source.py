"""This module answers requests for the timeline of an instance of a run."""

from datetime import datetime

from bamstudio.simulator.followed import followed
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.lanes.assembly import assembled
from bamstudio.simulator.lanes.data import InstanceLanes, Viewport
from bamstudio.simulator.lanes.life import Life
from bamstudio.simulator.run import Run
from bamstudio.simulator.timeline import Moment


class LaneSource:
    """A lane source keeps the life of the instance that was last asked for, so that zooming and rewinding are quick."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._life: Life | None = None
        self._answer: InstanceLanes | None = None
        self._wanted: InstanceRef | None = None
        self._end: tuple[int, Moment, datetime] | None = None
        """This has the number of moments, the last of them and the clock, as they were when the life was read."""

    def lanes(self, wanted: InstanceRef | None, viewport: Viewport) -> InstanceLanes | None:
        """Return an instance's whole timeline, even if the run is rewound. With None, the last one reached is meant."""
        timeline = self._run.timeline
        if not (moments := timeline.moments):
            return None
        if self._end and not (len(moments) >= self._end[0] and moments[self._end[0] - 1] is self._end[1]):
            self._life = self._end = None  # The run has been rewound, and has taken another course.
        end = len(moments), moments[-1], timeline.latest_clock
        if end != self._end or wanted != self._wanted:
            self._end, self._wanted, self._answer = end, wanted, None
            with timeline.at_end():
                self._read(wanted)
        if self._life and (self._answer is None or self._answer.viewport != viewport):
            self._answer = assembled(self._life, viewport, timeline.latest_clock)
        return self._answer

    def _read(self, wanted: InstanceRef | None) -> None:
        instance = followed(self._run, wanted)
        if instance is None or not instance.context.key_columns:
            self._life = None
            return
        if self._life is None or self._life.instance.number != instance.number:
            self._life = Life(self._run, instance)
        self._life.read(instance)
