from datetime import UTC, datetime, timedelta
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.model.monitor import Model
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.validation.validator import require_valid
from tests.support import models
from tests.support.examples import examples
from tests.support.models import context, counter, every, inbound, key, mapping, metric, outbound, tag, thing, trigger


def test_every_kind_of_schedule_and_those_that_coincide(trial):
    schedules = [
        every(hours=10),
        tag("evaluateAtDateTime", value="2026-01-05T09:30:00Z"),
        tag("evaluateAtDateTime", value="2026-01-05T09:00:00Z"),
        tag("evaluateAtTimeEachDay", value="21:00:00+02:00"),
    ]
    run = trial(thing(trigger("tick", *schedules), outbound("alert", "tick"))).send("Open").wait(hours=35)
    assert [minute / 60 for minute, _ in run.alerts] == [0.5, 10, 20, 30, 34]


def test_timers_run_before_an_event_of_the_same_instant_and_oldest_first(trial):
    members = trigger("tick", every(minutes=5)), outbound("alert", "tick"), outbound("seen", "step", id="'event'")
    run = trial(thing(inbound("step"), *members)).send("Open", "b").send("Open", "a").send("Step", minute=5)
    assert run.alerts == [(5, "b"), (5, "a"), (5, "event")]


def test_a_failed_timer_keeps_its_schedule(trial):
    run = trial(thing(trigger("tick", every(minutes=1), when="1 div c > 0"), counter("c"))).send("Open").wait(minutes=3)
    assert len(run.failures) == 3


def test_a_change_to_summer_time_moves_no_timer(trial, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    run = trial(thing(trigger("daily", every(days=1)), counter("days", incrementedWhen="daily")))
    run.monitor.send("Open", {"id": "a"}, "2026-03-28T12:00:00Z")
    assert run.wait(hours=72)["days"] == 3


CONDITIONS = st.sampled_from(
    [
        None,
        "n > 1",
        "ticks < 3",
        "ticks mod 2 = 0",
        "6 div n > 2",
        "twice > 3 and ticks > 0",
        "watch > duration('PT4M')",
        "minutes-from-dateTime(current-dateTime()) mod 7 = 0",
        "lines > 1",
    ]
)
TIMERS = st.lists(st.tuples(st.integers(1, 4), CONDITIONS, st.booleans(), st.integers(0, 4)), min_size=1, max_size=4)
EVENTS = st.tuples(
    st.sampled_from([0, 0.5, 1, 2, 9]),
    st.sampled_from(["Open", "Step", "Close", "Add"]),
    st.sampled_from("ab"),
    st.integers(0, 3),
)


def timed_project(timers):
    names = [f"t{number}" for number in range(len(timers))]

    def those(effect):
        return " ".join(name for name, timer in zip(names, timers, strict=True) if timer[3] == effect)

    child = context(
        "Line",
        inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/n = part"),
        key("add/extendedData/n", name="part", type="integer"),
        trigger("own", every(minutes=2), when="../n > 1", repeats=False),
    )
    members = [
        *(
            trigger(name, every(minutes=minutes), when=when, repeats=repeats)
            for name, (minutes, when, repeats, _) in zip(names, timers, strict=True)
        ),
        *(outbound(f"{name}_alert", name, id="key", text=f"'{name}'") for name in names),
        metric("n", "integer", "step/extendedData/n", *(mapping("0", name) for name in those(0).split())),
        metric("twice", "integer", "n * 2"),
        counter("ticks", incrementedWhen=those(1), setToZeroWhen="close"),
        counter("lines", incrementedWhen="Line/own Line/add"),
        models.stopwatch("watch", startedWhen=f"step {those(2)}", stoppedWhen="close", resetWhen=those(3)),
    ]
    text = models.model_text(thing(inbound("step"), inbound("close"), child, *members))
    return require_valid(Project(Model(text, Path("M.mm")), Catalog([Path("e.cbe")], lambda _: models.definitions())))


@settings(max_examples=examples(200))
@given(TIMERS, st.lists(EVENTS, min_size=6, max_size=25))
def test_sleeping_timers_give_the_results_of_running_them_all(timers, events):
    project, outcomes = timed_project(timers), []
    for timers_sleep in (True, False):
        engine, time = Engine(project, EngineOptions(timers_sleep=timers_sleep)), datetime(2026, 1, 5, tzinfo=UTC)
        for minutes, type, id, n in [(0, "Open", "a", 0), *events]:
            time += timedelta(minutes=minutes)
            engine.send(Event(type, time, {"id": id, "n": n}))
        engine.advance_by(timedelta(minutes=30))
        outcomes.append(
            ([each.read_all(engine.clock) for each in engine.population.instances], engine.outbound, engine.failures)
        )
    assert outcomes[0] == outcomes[1]


def test_a_quiet_instance_leaves_nothing_on_the_agenda():
    engine = Engine(timed_project([(1, "n > 1", True, 4)]))
    engine.send(Event("Open", datetime(2026, 1, 5, tzinfo=UTC), {"id": "a"}))
    engine.advance_by(timedelta(minutes=1))
    assert engine.next_due is None
