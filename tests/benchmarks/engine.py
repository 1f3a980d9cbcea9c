"""This benchmark shows how the engine's cost depends on the number of instances and on idle time."""

import random
import tracemalloc
from datetime import timedelta
from functools import partial
from statistics import median

from bamstudio import garbage_collection
from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine, EngineOptions
from tests.benchmarks.measuring import report, seconds_for
from tests.support.cash_traffic import MODEL, START

MONTH = timedelta(days=30)
PROJECT = load_project(MODEL)


def started(machines, options=None):
    engine = Engine(PROJECT, options)
    refills = ({"machine": str(number), "place": "Station", "cash": 10**7} for number in range(machines))
    engine.replay(Event("Refilled", START, data) for data in refills)
    engine.advance(START + timedelta(hours=1))
    return engine


def visits(numbers, start, gap=timedelta(milliseconds=20)):
    for position, number in enumerate(numbers):
        time, machine = start + gap * position, {"machine": str(number)}
        card = machine | {"card": f"{position:06}"}
        yield Event("Card_Moved", time, card | {"direction": "in"})
        yield Event("Paid_Out", time, machine | {"amount": 20 + position % 400})
        yield Event("Card_Moved", time, card | {"direction": "out"})


def per_event(name, gap_for):
    choose = random.Random(1).choices
    engines, rounds = {count: started(count) for count in (100, 100_000)}, []
    for _ in range(7):
        costs = []
        for count, engine in engines.items():
            log = list(visits(choose(range(count), k=30_000), engine.clock, gap_for(count)))
            costs.append(seconds_for(partial(engine.replay, log)) / len(log) * 1e6)
        rounds.append(costs)
    assert not any(engine.failures for engine in engines.values())
    few, many = map(median, zip(*rounds, strict=True))
    ratio = median(many / few for few, many in rounds)
    report(f"100 and 100,000 instances, {name}", f"{few:.1f}, {many:.1f} µs, ratio {ratio:.2f}", "at most 1.5")


def per_instance(machines=10_000):
    tracemalloc.start()
    engine = started(machines)
    for _ in range(2):
        engine.replay(visits(range(machines), engine.clock))
        engine.advance_by(timedelta(days=1))
    report(
        "An instance with all of its values set",
        f"{tracemalloc.get_traced_memory()[0] / machines:,.0f} bytes",
        "under 2,000",
    )
    tracemalloc.stop()


def idle_month():
    sleeping = seconds_for(partial(started(10_000).advance_by, MONTH))
    awake = seconds_for(partial(started(10, EngineOptions(timers_sleep=False)).advance_by, MONTH)) * 1000
    report("A month for 10,000 quiet machines", f"{sleeping * 1000:.2f} ms")
    report("The same with every timer run, scaled up from 10", f"{awake:.0f} s")


if __name__ == "__main__":
    garbage_collection.tune(garbage_collection.REPLAY)  # as `bamstudio run` does
    per_event("each as busy", lambda count: timedelta(minutes=30) / count)
    # With the same traffic in all, timers of the many sleep between visits and must be woken; those of the few do not.
    per_event("the same traffic in all", lambda _count: timedelta(milliseconds=18))
    per_instance()
    idle_month()
