"""This benchmark times KPIs and the dashboard with 100,000 instances. Run it on a screen, or under xvfb-run."""

import gc
import os
import random
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio.events.event import Event
from bamstudio.events.writers.json_text import write_json_lines
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Feed, Send
from bamstudio.runtime.engine import Engine
from bamstudio.ui.window import MainWindow
from tests.benchmarks.editor import Waiting, elapsed
from tests.benchmarks.measuring import report, seconds_for
from tests.support.driver import Driver
from tests.support.folders import ROOT
from tests.support.models import inbound, trigger
from tests.support.summaries import aggregate, during, kpi, kpis, write_summarised

START = datetime(2026, 1, 5, tzinfo=UTC)
MANY = 100_000
DEFINITIONS = {
    "an average": aggregate("avg", "x"),
    "a median": aggregate("median", "x"),
    "a sum over a rolling day": aggregate("sum", "x", during("rolling", numPeriods=1, periodType="days")),
}


def things(type, numbers, start):
    for position, number in enumerate(numbers):
        time = start + timedelta(seconds=position)
        yield Event(type, time, {"id": str(number), "x": f"{random.random():.2f}", "at": time})


def read_at_every_event(folder, name, definition):
    watching = kpis(kpi("k", definition), inbound("step", match=""), trigger("t", onEvent="step", when="k < 0"))
    project, engines = load_project(write_summarised(folder, watching)), {}
    for count in (100, MANY):
        engines[count] = Engine(project)
        engines[count].replay([*things("Open", range(count), START), Event("Step", START, {"id": "0"})])
    rounds = []
    gc.collect()
    for _ in range(7):
        logs = {
            count: list(things("Step", random.choices(range(count), k=10_000), engines[count].clock))
            for count in engines
        }
        rounds.append(
            [seconds_for(partial(engines[count].replay, log)) / len(log) * 1e6 for count, log in logs.items()]
        )
    few, many = map(median, zip(*rounds, strict=True))
    report(f"A trigger reads {name}, {MANY:,} against 100", f"{many / few:.2f} ({many:.0f} and {few:.0f} µs)", "2")


def orders(open_share):
    """Yield the events of 50,000 orders with one parcel each. The given share of the parcels is never delivered."""
    for number in range(MANY // 2):
        time, order = START + timedelta(seconds=number), {"order": str(number)}
        yield Event("Order_Placed", time, order | {"items": 1, "value": number % 500})
        yield Event("Parcel_Dispatched", time, order | {"parcel": 1, "items": 1, "carrier": "abc"[number % 3]})
        if random.random() >= open_share:
            yield Event("Parcel_Delivered", time, order | {"parcel": 1})


def refreshing(user, folder, open_share):
    simulation, log = user.window.simulation, folder / "many.log.jsonl"
    with log.open("wb") as file:
        write_json_lines(orders(open_share), file)
    user.window.modes.show_model()
    simulation.reset()
    simulation.set_speed(None)
    simulation.play(Feed((log,)))
    user.wait(lambda: simulation.is_idle and not simulation.is_playing)

    def after(act):
        return elapsed(lambda: (act(), user.settle(), user.window.repaint())) * 1000

    def order(number):
        simulation.add(
            Send("Order_Placed", {"order": f"new {number}"}, simulation.snapshot.clock + timedelta(seconds=1))
        )

    report(
        f"Opening the dashboard, {open_share:.0%} with a running stopwatch",
        f"{after(user.window.modes.show_dashboard):.0f} ms",
    )
    times = [after(partial(order, number)) for number in range(15)]
    report("  from an event to the repainted window", f"{median(times):.0f} ms, at worst {max(times):.0f}", "200")


def main():
    random.seed(1)
    with tempfile.TemporaryDirectory() as name:
        os.environ["BAMSTUDIO_HOME"], folder = name, Path(name)
        for title, definition in DEFINITIONS.items():
            read_at_every_event(folder, title, definition)
        application, window = QApplication([]), MainWindow()
        window.show()
        QTest.qWaitForWindowExposed(window)
        user = Driver(Waiting(), window)
        user.open(shutil.copytree(ROOT / "models/orders", folder / "orders"))
        window.modes.show_dashboard()
        for open_share in (0, 0.1, 1):
            refreshing(user, folder, open_share)
        window.close()
        application.quit()


if __name__ == "__main__":
    main()
