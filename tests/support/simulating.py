"""This module drives a simulation without the window and without a worker process."""

from datetime import UTC, datetime

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.simulator.inputs import RunOptions
from bamstudio.simulator.simulation import Simulation
from bamstudio.simulator.snapshot import SnapshotRequest

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


class Simulating(Simulation):
    def __init__(self, model, start=START, reorder_delay=None):
        super().__init__()
        self.load(model, ProjectSnapshot(model, {}).sources, RunOptions(start, reorder_delay))

    def after(self, *inputs, **view):
        for given in inputs:
            self.add(given)
        self.work(float("inf"))
        return self.snapshot(SnapshotRequest(**view))
