from datetime import timedelta

from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.replay.inputs import Advance, Send
from bamstudio.simulator.inputs import Seek
from tests.support.models import every, outbound, trigger
from tests.support.simulating import START, Simulating
from tests.support.summaries import (
    aggregate,
    kpi,
    kpis,
    write_summarised,
)

LINE = (Gadget("line", kpi="total"),)
HOUR = Advance(timedelta(hours=1))


def started(folder):
    hourly = trigger("hourly", every(hours=1)), outbound("tell", "hourly", x="total")
    return Simulating(write_summarised(folder, kpis(kpi("total", aggregate("sum", "n")), *hourly)))


def history(snapshot):
    series = snapshot.figures[0].content
    return {(time - START.timestamp()) / 60: value for time, value in zip(series.positions, series.values, strict=True)}


def test_history_follows_the_clock_and_a_rewind(tmp_path):
    simulation, wait = started(tmp_path), Advance(timedelta(minutes=20))
    whole = simulation.after(
        wait, Send("Open", {"id": "a", "n": 1}), HOUR, Send("Open", {"id": "b", "n": 2}), HOUR, gadgets=LINE
    )
    assert [history(whole)[minute] for minute in (19, 20, 79, 80, 140)] == [None, 1, 1, 3, 3]
    earlier = simulation.after(Seek(2), gadgets=LINE)
    assert (earlier.kpis, max(history(earlier)), [each.time.minute for each in earlier.alerts]) == (
        {"total": 1},
        60,
        [0],
    )
    resumed = simulation.after(Advance(timedelta(minutes=80)), gadgets=LINE)
    assert (resumed.figures, resumed.alerts) == (whole.figures, whole.alerts)


def test_a_long_history_stays_small(tmp_path):
    snapshot = started(tmp_path).after(
        Send("Open", {"id": "a", "n": 1}), *[Advance(timedelta(days=3))] * 20, gadgets=LINE
    )
    assert 50 < len(history(snapshot)) <= 201
