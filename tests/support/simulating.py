"""Drives a simulation without the window and its process."""

from datetime import UTC, datetime

from bamstudio.editing.study import Study
from bamstudio.simulation.live.inputs import Setup
from bamstudio.simulation.live.simulation import Simulation
from bamstudio.simulation.live.snapshot import View

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


class Simulating(Simulation):
    def __init__(self, model, start=START, reorder_delay=None):
        super().__init__()
        self.load(model, Study(model, {}).sources, Setup(start, reorder_delay))

    def after(self, *inputs, **view):
        for given in inputs:
            self.add(given)
        self.work(float("inf"))
        return self.snapshot(View(**view))
