"""An instance's lanes are compared with what the engine shows at each moment, and with its alerts and counts."""

import pickle
import random
from collections import Counter
from datetime import timedelta

import pytest

from bamstudio.expressions.display import readable
from bamstudio.model import kinds
from bamstudio.project.folders import sample_event_files
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.simulator.followed import reference_to
from bamstudio.simulator.inputs import MoveTo, RunOptions, Seek
from bamstudio.simulator.lanes.assembly import MOST_CHILDREN
from bamstudio.simulator.lanes.data import Period, Style, Topic, Viewport
from bamstudio.simulator.lanes.source import LaneSource
from bamstudio.simulator.run import Run
from tests.support import rule_oracle
from tests.support.folders import ROOT
from tests.support.models import (
    calendar,
    context,
    counter,
    deadline,
    every,
    inbound,
    key,
    mapping,
    metric,
    minutes,
    outbound,
    role,
    rule,
    stopwatch,
    thing,
    trigger,
    write_model,
)
from tests.support.simulating import START, Simulating

MINUTE, HOUR, NOTHING = timedelta(minutes=1), timedelta(hours=1), timedelta()
IN_DETAIL = Viewport(Period(START - 20 * MINUTE, START + 4 * HOUR), 300)
ACTING_KINDS = (kinds.INBOUND, kinds.TRIGGER, *kinds.AGENTS)
EXAMPLES = [model for model in sorted(ROOT.glob("models/*/*.mm")) if sample_event_files(model)]
COUNTING = (Style.RUNNING, Style.AT_RISK, Style.OVERDUE)


def send(minute, type, id="a", **data):
    return Send(type, {"id": id, **data}, START + minute * MINUTE)


def lane(lanes, name):
    [found] = (lane for lane in lanes.lanes if lane.name == name)
    return found


def marks(lanes, name, *styles):
    """Return a lane's marks one by one. In these tests, only those of one instant are merged."""
    found = [mark for lane in lanes.lanes if lane.name == name for mark in lane.marks]
    assert all(len(mark.parts) == mark.merged for mark in found if mark.merged > 1)
    return [part for mark in found for part in mark.parts or [mark] if not styles or part.style in styles]


def told(lanes, name, *styles):
    return [
        (mark.style, (mark.start - START) / MINUTE, (mark.end - START) / MINUTE, mark.text)
        for mark in marks(lanes, name, *styles)
    ]


def length(bars, office=None):
    return sum((office.between(bar.start, bar.end) if office else bar.end - bar.start for bar in bars), NOTHING)


def played_rules(folder, seed, late_share):
    settings, steps = rule_oracle.random_case(seed)
    draw, simulation = random.Random(seed), Simulating(rule_oracle.write_rules_model(folder, settings))
    for step in steps:
        delay = draw.randrange(1, 9) * MINUTE * (draw.random() < late_share)
        simulation.after(Send(step.type, step.data, step.time - delay), lanes=IN_DETAIL)
    simulation.after(Advance(20 * MINUTE))
    return simulation


@pytest.mark.parametrize("late_share", [0, 0.3])
@pytest.mark.parametrize("seed", range(20))
def test_rounds_verdicts_and_alerts_agree_with_the_engine(tmp_path, seed, late_share):
    simulation = played_rules(tmp_path, seed, late_share)
    run, alerts, failed = simulation._run, [], set()
    for instance in run.engine.population.instances:
        lanes = simulation.after(instance=reference_to(instance), lanes=IN_DETAIL).lanes
        values, rules = instance.read_all(run.clock), {one.id: its for one, its in instance.context.rules.items()}
        for name in rule_oracle.RULES:
            withdrawn = sum("after all" in mark.text for mark in marks(lanes, name, Style.KEPT))
            assert len(marks(lanes, name, Style.VIOLATED)) - withdrawn == values[f"{name}/violations"]
            assert lane(lanes, name).verdict == (values[f"{name}/verdict"] or "")
        assert len(marks(lanes, "promise", Style.KEPT)) == values["promise/kept"]
        assert len({mark.episode for mark in marks(lanes, "promise")}) == values["promise/rounds"]
        for name in ("promise", "warm", "beat"):
            last = max((mark.episode for mark in marks(lanes, name)), default=None)
            bars = [bar for bar in marks(lanes, name, *COUNTING) if bar.episode == last]
            # An end that arrives late does not take back a silence's or a spell's warning or violation.
            until = max([instance.ended or run.clock, *(bar.start for bar in bars)])
            counted = rules[name].stopwatch.read(instance.values, until)
            assert length(bars, rules[name].calendar) == (counted or NOTHING)
        assert length(marks(lanes, "warm_time", Style.RUNNING)) == values["warm_time"]
        alerts += (mark.alert for mark in marks(lanes, "Alerts of rules"))
        failed |= {mark.moment for mark in marks(lanes, "Failures")}
    assert sorted(alerts) == list(range(len(run.timeline.alerts)))
    assert failed == {moment for moment, _ in run.timeline.failures}


@pytest.mark.parametrize("seed", range(8))
def test_each_moment_has_the_values_and_limits_that_the_rewound_engine_shows(tmp_path, seed):
    simulation = played_rules(tmp_path, seed, late_share=0)
    run = simulation._run
    references = list(map(reference_to, run.engine.population.instances))
    whole = {one.number: simulation.after(instance=one, lanes=IN_DETAIL).lanes for one in references}
    for position in range(1, len(run.timeline.moments)):
        simulation.after(Seek(position))
        for instance in (instance for instance in run.engine.population.instances if instance.is_active):
            lanes, values = whole[instance.number], instance.read_all(run.clock)
            for name in ("limit", "heat", "waits"):
                begun = [bar for bar in marks(lanes, name) if bar.moment < position]
                if values[name] is not None:
                    assert begun[-1].text == readable(values[name])
                else:
                    assert all(bar.end <= run.clock for bar in begun)
            if due := values["promise/due"]:
                in_force = [
                    bar for bar in marks(lanes, "promise: limit", Style.LIMIT_IN_FORCE) if bar.moment < position
                ]
                assert in_force[-1].detail == f"Due time: {readable(due)}"
    for one in references:  # A source that begins while the run is rewound finds the same.
        assert LaneSource(run).lanes(one, IN_DETAIL) == whole[one.number]


def timed_model(folder):
    controls = {"startedWhen": "go", "stoppedWhen": "halt", "resetWhen": "zero"}
    members = [
        inbound("step"),
        inbound("close"),
        trigger("ends", onEvent="close", ends=True),
        *(
            trigger(name, onEvent="step", when=f"contains(step/extendedData/text, '{name}')")
            for name in controls.values()
        ),
        stopwatch("plain", **controls),
        stopwatch("working", calendar="Office", **controls),
        stopwatch("summed", accumulates=True, **controls),
        metric("due", "dateTime", "step/extendedData/at"),
        trigger("at", deadline("due")),
        trigger("long", deadline(minutes(7), "working")),
        counter("steps", incrementedWhen="step"),
        outbound("alarm", on="long"),
    ]
    hours = [("Mon", "09:00", "09:20"), ("Mon", "09:30", "09:45"), ("Mon", "10:00", "24:00")]
    return write_model(folder, thing(*members), more=calendar(hours=hours))


@pytest.mark.parametrize("seed", range(15))
def test_stopwatch_runs_deadlines_and_emissions_agree_with_the_engine(tmp_path, seed):
    draw, simulation, minute = random.Random(seed), Simulating(timed_model(tmp_path)), 0
    simulation.after(send(0, "Open"), send(0, "Open", "b"))
    for _ in range(50):
        minute += draw.randrange(4)
        text = " ".join(word for word, share in (("go", 0.4), ("halt", 0.3), ("zero", 0.1)) if draw.random() < share)
        due = draw.choice((None, START + (minute + draw.randrange(-2, 9)) * MINUTE))
        simulation.after(send(minute, "Step", draw.choice("ab"), text=text, at=due), lanes=IN_DETAIL)
    simulation.after(send(minute + 1, "Close"), Advance(2 * MINUTE))
    run, alerts = simulation._run, []
    [office] = run.project.analysis.calendars.values()
    for instance in run.engine.population.instances:
        lanes = simulation.after(instance=reference_to(instance), lanes=IN_DETAIL).lanes
        values = instance.read_all(run.clock)
        for name in ("plain", "working", "summed"):
            reset = max((mark.moment for mark in marks(lanes, name, Style.RESET)), default=0)
            bars = [bar for bar in marks(lanes, name, Style.RUNNING) if bar.moment >= reset]
            runs = [int(bar.text.split()[-4]) if "at once" in bar.text else 1 for bar in bars]
            its_calendar = office if name == "working" else None
            assert (
                sum((length([bar], its_calendar) * n for bar, n in zip(bars, runs, strict=True)), NOTHING)
                == values[name]
            )
        for name in ("at", "long"):
            reached = sorted(mark.moment for mark in marks(lanes, f"{name}: limit", Style.LIMIT_REACHED))
            assert reached == [mark.moment for mark in marks(lanes, name, Style.FIRED)]
        ahead = {mark.start for name in ("at", "long") for mark in marks(lanes, f"{name}: limit", Style.LIMIT_AHEAD)}
        assert ahead == {due.time for due in run.engine.deadlines.pending(9)[0] if due.instance == instance.number}
        assert len(marks(lanes, "step")) == values["steps"]
        for mark in marks(lanes, "alarm"):
            assert run.timeline.alerts[mark.alert][1].data == {"id": instance.label}
            alerts.append(mark.alert)
    assert sorted(alerts) == list(range(len(run.timeline.alerts)))


@pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.parent.name)
def test_the_lanes_of_the_examples_have_each_delivery_firing_and_alert(model):
    run = Run(load_project(model, trusts_code=True), RunOptions(START))
    for given in (Feed((sample_event_files(model)[0],)), MoveTo(END_OF_TIME, stops_with_feed=True)):
        list(run.take(given))
    source, roots = LaneSource(run), [instance for instance in run.engine.population.instances if not instance.parent]
    for instance in roots[:20]:
        drawn, expected = Counter(), Counter()
        for lane in source.lanes(reference_to(instance), Viewport()).lanes:
            if lane.topic in (Topic.EVENTS, Topic.TRIGGER, Topic.ALERTS) and lane.element:
                drawn[lane.address] += sum(mark.merged for mark in lane.marks)
        for (cause, element), count in run.timeline.activity.counts(run.timeline.position, instance).items():
            is_own = element.context is instance.context.element and element.kind in ACTING_KINDS
            if cause is None and (is_own or element.kind is kinds.OUTBOUND):
                expected[element.address] += count
        assert drawn == expected


@pytest.fixture
def desk(tmp_path):
    promise = rule("promise", "solve", role("until", "close"), within=minutes(60), paused="text = 'wait'", warnAt="0.5")
    members = inbound("step"), inbound("close"), metric("text", "string", "step/extendedData/text"), promise
    return Simulating(write_model(tmp_path, thing(*members), zone="Europe/Berlin"))


def test_a_late_case_shows_its_pause_its_moved_limit_and_by_how_much_it_was_late(desk):
    inputs = send(0, "Open"), send(10, "Step", text="wait"), send(25, "Step", text="go"), send(90, "Close")
    lanes = desk.after(*inputs, lanes=IN_DETAIL).lanes
    assert told(lanes, "solve") == [
        (Style.RUNNING, 0, 10, "10 min of 1 h"),
        (Style.PAUSED, 10, 25, "paused"),
        (Style.RUNNING, 25, 45, "30 min of 1 h"),
        (Style.AT_RISK, 45, 75, "at risk"),
        (Style.VIOLATED, 75, 75, "violated"),
        (Style.OVERDUE, 75, 90, "15 min over"),
        (Style.CLEARED, 90, 90, "15 min late"),
    ]
    dropped, reached = marks(lanes, "solve: limit", Style.LIMIT_DROPPED, Style.LIMIT_REACHED)
    assert (readable(dropped.start), readable(reached.start)) == ("2026-01-05 11:00:00", "2026-01-05 11:15:00")
    assert dropped.detail.endswith("dropped at 2026-01-05 10:10:00, as the round paused.")
    assert (lanes.title, lanes.summary) == ("Thing a", "Violated: solve. Its events span 1 h 30 min.")


def test_an_event_that_arrives_late_stands_at_its_own_time_and_takes_back_a_violation(desk):
    lanes = desk.after(send(0, "Open"), Advance(70 * MINUTE), send(20, "Close"), lanes=IN_DETAIL).lanes
    assert told(lanes, "close") == [(Style.LATE_EVENT, 20, 20, "delivered 50 min late")]
    assert marks(lanes, "close")[0].delivered == START + 70 * MINUTE
    assert told(lanes, "solve", Style.KEPT, *COUNTING) == [
        (Style.RUNNING, 0, 20, "20 min of 1 h"),
        (Style.KEPT, 20, 20, "kept after all, in 20 min of 1 h"),
    ]


def test_a_rewound_run_keeps_the_whole_life_until_it_takes_another_course(desk):
    whole = desk.after(send(0, "Open", "b"), send(0, "Open"), send(20, "Close"), Advance(MINUTE), lanes=IN_DETAIL)
    view = {"instance": whole.lanes.instance, "lanes": IN_DETAIL}
    before_it_began = desk.after(Seek(1), **view)
    assert (before_it_began.position, before_it_began.lanes) == (1, whole.lanes)
    lanes = desk.after(Seek(2), send(5, "Step", text="x"), **view).lanes
    assert not marks(lanes, "close")
    assert told(lanes, "solve: limit", Style.LIMIT_AHEAD) == [(Style.LIMIT_AHEAD, 60, 60, "due Mon 05 Jan 11:00")]
    lanes = desk.after(End("Thing", ["a"]), **view).lanes
    assert told(lanes, "solve", Style.VIOLATED) == [(Style.VIOLATED, 5, 5, "ended without being kept")]


def test_held_events_that_are_released_together_go_to_their_own_instances(tmp_path):
    model = write_model(tmp_path, thing(inbound("step")))
    simulation = Simulating(model, reorder_delay=5 * MINUTE)
    steps = (send(n, "Step", id, n=n) for id, n in (("a", 3), ("b", 2), ("a", 1)))
    simulation.after(send(0, "Open", "b"), send(0, "Open"), *steps, Advance(HOUR))
    events = marks(simulation.after(lanes=IN_DETAIL, context="Thing", search="a").lanes, "step")
    assert [(mark.detail.splitlines()[-1], mark.delivered) for mark in events] == [
        (f"n: {n}", START + 8 * MINUTE) for n in (1, 3)
    ]


def test_a_calendar_s_closed_hours_are_listed_and_a_timer_s_failure_is_marked(tmp_path):
    members = (
        stopwatch("working", calendar="Office", startedWhen="open"),
        trigger("breaks", every(hours=20), when="1 idiv (string-length(key) - 1) = 1"),
    )
    simulation = Simulating(write_model(tmp_path, thing(*members), more=calendar()))
    viewport = Viewport(Period(START, START + 30 * HOUR))
    lanes = simulation.after(send(0, "Open"), Advance(26 * HOUR), lanes=viewport).lanes
    assert lane(lanes, "working").closed == (Period(START + 8 * HOUR, START + 24 * HOUR),)
    assert told(lanes, "working") == [(Style.RUNNING, 0, 26 * 60, "10 h")]
    assert told(lanes, "Failures") == [(Style.FAILED, 1200, 1200, "A timer failed")]


def test_children_have_lanes_and_timelines_of_their_own(tmp_path):
    same = "add/extendedData/id = ../key and add/extendedData/part = part"
    line = context(
        "Line",
        inbound("add", creates=True, match=same),
        key(mapping("add/extendedData/part"), name="part"),
        rule("heartbeat", "alive", role("on", "add"), every=minutes(30)),
    )
    ending = inbound("close"), trigger("ends", onEvent="close", ends=True)
    simulation = Simulating(write_model(tmp_path, thing(*ending, line)))
    inputs = send(0, "Open"), send(5, "Add", part="x"), send(20, "Add", part="y"), send(40, "Close")
    lanes = simulation.after(*inputs, lanes=IN_DETAIL, context="Thing").lanes
    assert told(lanes, "Line x") == [(Style.EVENT, 5, 5, "add"), (Style.LIFE, 5, 40, "ended after 35 min")]
    assert [lane(lanes, name).verdict for name in ("Line x", "Line y")] == ["violated", ""]
    assert told(lanes, "Alerts of rules") == [(Style.ALERT, 35, 35, "Line x: alive violated")]
    own = simulation.after(instance=lane(lanes, "Line y").child, lanes=IN_DETAIL).lanes
    assert own.parent == lanes.instance
    assert [lane.name for lane in own.lanes] == ["alive", "alive: limit", "add", "close"]

    many = (send(50, "Add", "b", part=str(number)) for number in range(100))
    lanes = simulation.after(send(50, "Open", "b"), *many, lanes=IN_DETAIL, context="Thing", search="b").lanes
    assert sum(lane.topic is Topic.CHILD for lane in lanes.lanes) == MOST_CHILDREN
    assert lanes.notes[-1].startswith("30 of 100 child instances are shown")


def test_a_long_life_is_merged_without_losing_a_mark_and_a_zoom_separates_them(tmp_path):
    members = inbound("step"), counter("steps", incrementedWhen="step")
    simulation = Simulating(write_model(tmp_path, thing(*members)))
    lanes = simulation.after(send(0, "Open"), *(send(n, "Step") for n in range(5000)), lanes=Viewport()).lanes
    assert len(pickle.dumps(lanes)) < 40_000
    assert sum(mark.merged for mark in lane(lanes, "step").marks) == 5000
    assert sum(mark.merged for mark in lane(lanes, "steps").marks) == 5001
    assert "close marks are merged into" in lanes.notes[0]
    zoomed = simulation.after(lanes=Viewport(Period(START + 100 * MINUTE, START + 110 * MINUTE))).lanes
    assert [(mark.start - START) / MINUTE for mark in lane(zoomed, "step").marks] == list(range(99, 112))
    assert not zoomed.notes


def test_a_limit_in_the_year_9999_does_not_squeeze_the_life(tmp_path):
    simulation = Simulating(timed_model(tmp_path))
    inputs = send(0, "Open"), send(30, "Step", at="9999-12-31T23:59:59Z")
    lanes = simulation.after(*inputs, lanes=Viewport()).lanes
    assert lanes.fitted.end < START + HOUR
    assert simulation.after(lanes=Viewport(lanes.extent)).lanes.extent.end.year >= 9998
