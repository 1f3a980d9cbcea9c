import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.project.formats.traffic_plan import traffic_for
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, Feed, Send
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.simulator import timeline
from bamstudio.simulator.inputs import Generate, MoveTo, MoveToNext, RunOptions, Seek
from bamstudio.simulator.random_traffic import generate
from bamstudio.simulator.run import Run
from bamstudio.ui.kit.time_input import typed_move
from tests.support.examples import examples
from tests.support.folders import ROOT
from tests.support.models import context, every, inbound, key, mapping, outbound, thing, trigger, write_model
from tests.support.simulating import START, Simulating

TO_THE_END = MoveTo(END_OF_TIME, stops_with_feed=True)
PROJECTS = [load_project(ROOT / "models" / name) for name in ("atm/CashMachines.mm", "orders/Orders.mm")]


def state(engine, alerts, failures):
    instances = [(each.key, each.state, each.read_all(engine.clock)) for each in engine.population.instances]
    return (
        instances,
        [(each.time, each.type, each.data) for each in alerts],
        [each.reason for each in failures],
        +engine.fates,
    )


@settings(max_examples=examples(60))
@given(
    project=st.sampled_from(PROJECTS),
    seed=st.integers(0, 1000),
    per_hour=st.sampled_from([1, 30, 600]),
    delay=st.sampled_from([None, timedelta(minutes=20)]),
    positions=st.lists(st.integers(0, 120), min_size=1, max_size=4),
)
def test_traced_untraced_and_rewound_runs_agree(project, seed, per_hour, delay, positions):
    traffic = replace(
        traffic_for(project.analysis), seed=seed, events=120, keys=3, per_hour=per_hour, disorder=delay or timedelta()
    )
    arrivals = list(generate(traffic, project.analysis, START))
    end = arrivals[-1][0] + timedelta(days=2)
    results = []
    for is_traced in (False, True):
        engine = Engine(project, EngineOptions(delay))
        engine.set_tracing(is_traced)
        engine.advance(START)
        for clock, event in arrivals:
            engine.advance(clock)
            engine.replay([event])
        engine.advance(end)
        results.append(state(engine, engine.outbound, engine.failures))
        assert not is_traced or engine.tracer.take()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timeline, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(timeline, "_WORK_PER_CHECKPOINT", 0)
        run = Run(project, RunOptions(START, delay))
        for step in (Generate(traffic), MoveTo(end)):
            list(run.take(step))
        for position in positions:
            list(run.take(Seek(position)))
            run.timeline.trace(position // 2)
            list(run.take(MoveTo(end)))
    outputs = ([each for _, each in listed] for listed in (run.timeline.alerts, run.timeline.failures))
    assert results[0] == results[1] == state(run.engine, *outputs)


def test_the_timeline_shows_each_state_as_it_was(example):
    simulation = Simulating(example)
    simulation.after(Feed((example.with_name("monday.jsonl"),)))
    seen = [simulation.after(MoveToNext(), context="Machine") for _ in range(60)]
    for then in seen[::-7]:
        now = simulation.after(Seek(then.position), context="Machine")
        assert (now.clock, now.instances, now.alerts, now.lines) == (
            then.clock,
            then.instances,
            then.alerts,
            then.lines,
        )


@pytest.mark.parametrize("place", range(3))
def test_a_file_as_excel_saves_it_keeps_its_key_and_its_zero(example, place):
    rows = ["machine", "amount"], ["007", "0"]
    for row, cell in zip(rows, ("time", "2026-01-05T10:00:00Z"), strict=True):
        row.insert(place, cell)
    log = example.with_name("Paid_Out.csv")
    log.write_text("\n".join(map(";".join, rows)), "utf-8-sig")
    [event] = Simulating(example).after(Feed((log,), ReadOptions(type="Paid_Out")), TO_THE_END).events
    assert event.data == {"machine": "007", "amount": 0}


def test_a_daily_trigger_fires_three_times_in_72_hours_over_a_change_of_clocks(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    time.tzset()
    try:
        model = write_model(tmp_path, thing(trigger("daily", every(days=1)), outbound("note", "daily")))
        simulation = Simulating(model, datetime(2026, 3, 28, 12, tzinfo=UTC))
        alerts = simulation.after(Send("Open", {"id": "a"}), Advance(timedelta(hours=72))).alerts
    finally:
        monkeypatch.undo()
        time.tzset()
    assert [(each.time.day, each.time.hour) for each in alerts] == [(31, 12), (30, 12), (29, 12)]


def test_a_feed_paused_at_row_40_or_reset_equals_an_unbroken_one(example):
    feed = Feed((example.with_name("monday.jsonl"),))
    unbroken = Simulating(example).after(feed, TO_THE_END, context="Machine")
    simulation = Simulating(example)
    assert simulation.after(feed, *[MoveToNext()] * 40).position == 40
    assert simulation.after(TO_THE_END, context="Machine") == unbroken
    simulation.reset(RunOptions(START))
    assert simulation.after(feed, TO_THE_END, context="Machine") == unbroken


@pytest.mark.parametrize(
    ("event", "stage"),
    [
        (Send("Paid_Out", {"machine": "M9", "amount": 1}), "paid out: no instance matches, so: ignore"),
        (Send("Card_Moved", {"machine": "M9", "direction": "sideways"}), "card inserted: the filter turns away"),
        (Send("Paid_out", {}), "No inbound event takes this type"),
    ],
)
def test_the_trace_names_the_stage_that_dropped_an_event(example, event, stage):
    assert any(each.text.startswith(stage) for each in Simulating(example).after(event, moment=0).steps)


def test_the_trace_shows_a_namespace_that_differs_by_a_slash(tmp_path):
    opening = inbound("open", creates=True, type="", match="", rootElement="s:order")
    model = write_model(
        tmp_path, context("Thing", opening, key(mapping("'a'", "open"))), namespaces='xmlns:s="http://shop.example/v1"'
    )
    log = tmp_path / "order.xml"
    log.write_text('<order xmlns="http://shop.example/v1/"/>')
    steps = Simulating(model).after(Feed((log,)), TO_THE_END, moment=0).steps
    assert "{http://shop.example/v1/}order" in steps[0].detail
    assert steps[1].text == "open: the root element is not order in the namespace 'http://shop.example/v1'"


def test_held_events_are_listed_until_their_release(tmp_path):
    model = write_model(tmp_path, thing())
    simulation = Simulating(model, reorder_delay=timedelta(minutes=5))
    assert [each.type for each in simulation.after(Send("Open", {"id": "a"})).held] == ["Open"]
    released = simulation.after(Advance(timedelta(minutes=5)), context="Thing")
    assert (released.held, released.instance_count) == ([], 1)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("35 min", 35), ("1h30m", 90), ("pt5m", 5), ("+2 days", 2880), ("9:30", 30), ("8:00", 23 * 60)],
)
def test_lengths_and_times_of_day_are_read_as_typed(text, minutes):
    assert typed_move(text, START, UTC) == Advance(timedelta(minutes=minutes))


@pytest.mark.parametrize("text", ["35", "soon", "-PT1H", "2020-01-01 10:00", "9" * 30 + " d"])
def test_other_text_does_not_move_the_clock(text):
    with pytest.raises(InputError):
        typed_move(text, START, UTC)


@pytest.mark.parametrize("pieces_of_work", [0, 3])
def test_edits_that_overtake_a_load_lose_no_input(tmp_path, pieces_of_work):
    model = write_model(tmp_path, thing())
    simulation, sends = Simulating(model), [Send("Open", {"id": str(number)}) for number in range(300)]
    for send in sends:
        simulation.add(send)
    if pieces_of_work:
        simulation.after()
    for _ in range(2):
        simulation.load(model, ProjectSnapshot(model, {}).sources, RunOptions(START))
        for _ in range(pieces_of_work):
            simulation.work(1e-5)
    assert simulation.after(context="Thing").instance_count == len(sends)
