"""This benchmark makes the timeline of one instance that has had 100,000 events, and measures CPU time."""

import pickle
import random
import tempfile
from datetime import timedelta
from pathlib import Path
from statistics import median

from bamstudio import garbage_collection
from bamstudio.replay.inputs import Send
from bamstudio.simulator.lanes.data import Period, Viewport
from bamstudio.simulator.lanes.source import LaneSource
from tests.benchmarks.measuring import report, seconds_for
from tests.support.models import counter, inbound, metric, minutes, role, rule, tag, thing, write_model
from tests.support.simulating import START, Simulating

EVENTS = 100_000


def played(folder):
    """Return a simulation in which every event changes two values and a heartbeat, and many a stopwatch and a spell."""
    members = (
        inbound("step"),
        metric("heat", "decimal", "step/extendedData/x"),
        counter("steps", incrementedWhen="step"),
        tag("stopwatch", id="warm_time", **{"bs:while": "heat gt 7"}),
        rule("sustained", "warm", condition="heat gt 7", for_=minutes(3)),
        rule("heartbeat", "beat", role("on", "step"), every=minutes(5)),
    )
    simulation, draw = Simulating(write_model(folder, thing(*members))), random.Random(1)
    steps = (Send("Step", {"id": "a", "x": draw.randrange(10)}, START + timedelta(minutes=n)) for n in range(EVENTS))
    simulation.after(Send("Open", {"id": "a"}, START), *steps)
    return simulation


def main():
    garbage_collection.tune(garbage_collection.SIMULATION)
    with tempfile.TemporaryDirectory() as folder:
        simulation = played(Path(folder))
    source, draw = LaneSource(simulation._run), random.Random(2)
    report(f"The first timeline of {EVENTS:,} events", f"{seconds_for(lambda: source.lanes(None, Viewport())):.2f} s")
    report("Its size", f"{len(pickle.dumps(source.lanes(None, Viewport()))) / 1000:.0f} kB")
    periods = [Period(START, START + timedelta(minutes=EVENTS ** draw.random())) for _ in range(30)]
    zooms = [seconds_for(lambda period=period: source.lanes(None, Viewport(period))) for period in periods]
    report("A zoom", f"{median(zooms) * 1000:.0f} ms, at worst {max(zooms) * 1000:.0f}")
    simulation.after(Send("Step", {"id": "a", "x": 1}))
    report("After one more event", f"{seconds_for(lambda: source.lanes(None, Viewport())) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
