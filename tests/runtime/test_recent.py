from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine
from bamstudio.validation.validator import require_valid
from tests.support.examples import examples
from tests.support.models import every, inbound, mapping, metric, outbound, thing, trigger, write_model

START, LENGTH = datetime(2026, 1, 5, tzinfo=UTC), timedelta(minutes=10)
FUNCTIONS = ("sum", "avg", "min", "max")
COUNT = "bs:recent-count(step, duration('PT10M'))"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    calls = {name: f"bs:recent-{name}(step/extendedData/x, duration('PT10M'))" for name in FUNCTIONS} | {"count": COUNT}
    members = (metric(name, "decimal", mapping(call, "step"), mapping(call, "add")) for name, call in calls.items())
    may_fail = metric("share", "decimal", "1 div step/extendedData/n")
    model = write_model(tmp_path_factory.mktemp("model"), thing(inbound("step"), inbound("add"), *members, may_fail))
    return require_valid(load_project(model))


STEPS = st.tuples(
    st.sampled_from(["Step"] * 8 + ["Add", "fail", "save", "rewind"]),
    st.sampled_from([0, 0, 1, 1, 2, 5, 11]),
    st.sampled_from([0, 0, 0, 1, 4, 9, 10, 30]),
    st.none() | st.integers(-50, 50).map(lambda tenths: Decimal(tenths) / 10),
)


@settings(max_examples=examples(150))
@given(st.lists(STEPS, min_size=10, max_size=60))
def test_windows_equal_a_recount_through_late_events_failures_and_rewinds(project, steps):
    engine, past = Engine(project), []
    engine.send(Event("Open", START, {"id": "a"}))
    saved = engine.checkpoint(), []
    for action, minutes, lateness, x in steps:
        engine.advance_by(timedelta(minutes=minutes))
        time = engine.clock - timedelta(minutes=lateness)
        if action == "save":
            saved = engine.checkpoint(), list(past)
        elif action == "rewind":
            saved[0].restore()
            past = list(saved[1])
        elif action == "fail":
            engine.send(Event("Step", time, {"id": "a", "x": x, "n": 0}))
        else:
            engine.send(Event(action, time, {"id": "a", "x": x, "n": 1}))
            past += [(time, x)] * (action == "Step")
            inside = [value for at, value in past if engine.clock - LENGTH < at]
            values = [each for each in inside if each is not None]
            actual = engine.population.instances[0].read_all(engine.clock)
            assert (actual["count"], actual["sum"]) == (len(inside), sum(values))
            assert (actual["min"], actual["max"]) == (min(values, default=None), max(values, default=None))
            assert actual["avg"] == (pytest.approx(sum(values) / len(values)) if values else None)


def test_a_timer_sees_events_leave_the_window(trial):
    quiet = trigger("quiet", every(minutes=1), when=f"{COUNT} = 0", repeats=False)
    run = (
        trial(thing(inbound("step"), quiet, outbound("alert", "quiet")))
        .send("Open")
        .send("Step")
        .send("Step", minute=3)
    )
    assert run.wait(hours=1).alerts == [(13, "a")]


def test_old_events_are_dropped_and_a_full_window_can_be_saved_and_freed(project):
    engine = Engine(project)
    engine.send(Event("Open", START, {"id": "a"}))
    engine.replay(Event("Step", START, {"id": "a", "x": 1}) for _ in range(20_000))
    checkpoint = engine.checkpoint()
    engine.send(Event("Step", START + LENGTH, {"id": "a", "x": 1}))
    [instance] = engine.population.instances
    windows = [instance.values[each.slot] for each in instance.context.memories.values()]
    assert [(each.older or each.newer)[1:3] for each in windows] == [(None, 1)] * 4
    checkpoint.restore()
    assert instance.read_all(START)["count"] == 20_000
