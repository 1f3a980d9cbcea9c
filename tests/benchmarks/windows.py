"""This benchmark times an event as the window of a `bs:recent-*` function grows, and in the card-fraud example."""

import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path

from bamstudio import garbage_collection
from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine
from tests.benchmarks.measuring import report, seconds_for
from tests.support.folders import ROOT
from tests.support.models import inbound, mapping, metric, thing, write_model

START, EVENTS = datetime(2026, 1, 5, tzinfo=UTC), 200_000


def per_event(engine, events, number):
    return min(seconds_for(partial(engine.replay, list(islice(events, number)))) for _ in range(3)) / number * 1e6


def window(folder, size):
    calls = {name: f"bs:recent-{name}(step/extendedData/n, duration({size}))" for name in ("avg", "max")}
    members = (metric(name, "decimal", mapping(call, "step")) for name, call in calls.items())
    engine = Engine(load_project(write_model(folder, thing(inbound("step"), *members))))
    engine.send(Event("Open", START, {"id": "a"}))
    events = (Event("Step", START + timedelta(seconds=at), {"id": "a", "n": at % 97}) for at in count())
    engine.replay(islice(events, size))
    report(f"An average and a maximum over {size:,} events", f"{per_event(engine, events, EVENTS):.1f} µs", "no growth")


def card_fraud():
    engine = Engine(load_project(ROOT / "models/card-fraud", trusts_code=True))
    engine.replay(Event("Card_Issued", START, {"card": str(at), "account": "a"}) for at in range(1000))
    data = {"merchant": "bakery-berlin", "amount": 10}
    events = (Event("Payment", START + timedelta(seconds=at), data | {"card": str(at % 1000)}) for at in count())
    report("A payment in the card-fraud example", f"{per_event(engine, events, EVENTS // 10):.0f} µs")
    assert not engine.failures


if __name__ == "__main__":
    garbage_collection.tune(garbage_collection.REPLAY)  # as `bamstudio run` does
    with tempfile.TemporaryDirectory() as name:
        for events_held in (10, 1_000, 100_000):
            window(Path(name), events_held)
    card_fraud()
