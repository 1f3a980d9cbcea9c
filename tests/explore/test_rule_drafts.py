"""These tests check that the forecast of a drafted rule is what the engine gives once the rule is added."""

import random
from datetime import timedelta
from functools import partial

import pytest

from bamstudio.editing.edit import Place
from bamstudio.editing.rules.drafted_rules import add_drafted_rule
from bamstudio.editing.rules.limit_edits import working_calendar
from bamstudio.errors import InputError
from bamstudio.explore.filters import CaseFilter, HasValue
from bamstudio.explore.rule_drafts import Demand, RuleDraft, RuleTally, Tally
from bamstudio.explore.time_scale import bar_widths, round_limits
from bamstudio.project.formats.dashboard_layout import Gadget, read_layout
from bamstudio.replay.inputs import Advance, Feed, Send
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.sentences.durations import parse_typed_duration, says_working_time
from bamstudio.simulator.inputs import MoveTo, RunOptions
from bamstudio.workspace.open_folder import OpenFolder
from bamstudio.workspace.open_model import OpenModel
from tests.support.commands import bamstudio
from tests.support.folders import replace_in
from tests.support.models import context, inbound, key, thing, trigger, write_model
from tests.support.simulating import START, Simulating

HOUR = timedelta(hours=1)
NAMED = {"bs:activity": "step/extendedData/text"}
STAGED = NAMED | {"bs:lifecycle": "step/extendedData/part"}


class Drafting:
    """This is an open model with its run, to which drafts are added."""

    def __init__(self, path, *inputs):
        self.model, self.run = OpenModel(OpenFolder(path.parent), path), Simulating(path)
        assert self.model.snapshot.can_run, self.model.snapshot.errors
        self.run.after(*inputs)

    def ask(self, query, **view):
        return self.run.after(queries=(query,), **view).exploration.answers[query]

    def add(self, draft, limit=""):
        """Add a draft, and return its forecast and the id of its rule."""
        forecast = self.ask(draft)
        predicted = forecast.whole
        if limit:
            calendar = working_calendar(self.model.snapshot.project) if says_working_time(limit) else None
            predicted = forecast.whole.times(calendar).at(parse_typed_duration(limit, calendar))
        plan = partial(add_drafted_rule, context_id="", draft=draft, limit=limit)
        edit = self.model.perform(partial(plan, completions_vary=forecast.completions_vary), Place(self.model.path))
        snapshot = self.model.current_snapshot()
        assert snapshot.can_run, snapshot.errors
        return predicted, snapshot.require(edit.added[0]).id

    def check(self, *drafts):
        """Add drafts with their limits, check that the engine agrees with each forecast, and return the forecasts."""
        added = [self.add(*draft) for draft in drafts]
        self.run.load(self.model.path, self.model.snapshot.sources, RunOptions(START))
        assert [self.ask(RuleTally(rule))[:3] for _, rule in added] == [predicted[:3] for predicted, _ in added]
        return [predicted for predicted, _ in added]


def log_model(folder, attributes, **options):
    events = inbound("step", creates=True), inbound("close"), trigger("done", onEvent="close", ends=True)
    return write_model(folder, context("Thing", *events, key("step/extendedData/id"), **attributes), **options)


def steps(case, *activities):
    return [given for name in activities for given in (Send("Step", {"id": case, "text": name}), Advance(HOUR))]


def random_inputs(chance, sent):
    """Yield events with ties, late arrivals and times that fall on the limits, over some nights and a weekend."""
    clock = START
    for _ in range(150):
        clock += HOUR * chance.choice((0, 0, 1, 1, 2, 5))
        yield sent(str(chance.randrange(25)), clock - HOUR * chance.choice((0,) * 6 + (1, 7)))


def all_drafts(chance, names):
    def limit():
        return chance.choice(
            (f"{chance.randrange(60)} h", f"{chance.randrange(1, 16)} working hours", "2 working days")
        )

    first, then = chance.sample(names, 2)
    pairs = (None, then), (first, then), (then, then)
    yield from ((RuleDraft(Demand.WITHIN, *pair), limit()) for pair in pairs)
    yield from ((RuleDraft(Demand.NEVER, *pair),) for pair in pairs)
    yield (RuleDraft(Demand.ONLY_AFTER, first, then),)


@pytest.mark.parametrize("seed", range(9))
def test_a_forecast_is_what_the_engine_gives_for_named_activities(tmp_path, seed):
    chance = random.Random(seed)
    stages = [["start", "complete", "complete", "schedule"], ["start", "complete", "COMPLETE", "", None], [None]]

    def sent(case, time):
        data = {"id": case, "text": chance.choice(("A", "B", "C", None)), "part": chance.choice(stages[seed % 3])}
        return Send("Close" if chance.random() < 0.08 else "Step", data, time)

    path = log_model(tmp_path, NAMED if seed % 3 == 2 else STAGED, zone="Europe/Berlin")
    forecasts = Drafting(path, *random_inputs(chance, sent)).check(*all_drafts(chance, ["A", "B", "close"]))
    assert any(tally.met and tally.violated for tally in forecasts)


@pytest.mark.parametrize("seed", range(4))
def test_a_forecast_is_what_the_engine_gives_for_inbound_events(tmp_path, seed):
    chance = random.Random(seed)
    events = inbound("step", displayName="Take a step"), inbound("add"), inbound("close")
    path = write_model(tmp_path, thing(*events, trigger("done", onEvent="close", ends=True)))

    def sent(case, time):
        return Send(chance.choice(("Open", "Open", "Step", "Step", "Add", "Close")), {"id": case}, time)

    drafting = Drafting(path, *random_inputs(chance, sent))
    forecasts = drafting.check(*all_drafts(chance, ["open", "Take a step", "add", "close"]))
    assert any(tally.met and tally.violated for tally in forecasts)
    assert " if=" not in drafting.model.snapshot.texts[path]


@pytest.mark.parametrize(
    "name", ['it\'s "so" <&>', "a\nb\tc", "(: no :)", " padded ", "???", "²", "审批", "a.b\x0b[c]-$", "x" * 400]
)
def test_an_activity_can_have_any_name(tmp_path, name):
    inputs = *steps("1", "A", name), *steps("2", "A", "other", name), *steps("3", "A", f"{name}s", "other")
    drafts = (RuleDraft(Demand.WITHIN, "A", name), "1 h"), (RuleDraft(Demand.ONLY_AFTER, name, "other"),)
    kept, ordered = Drafting(log_model(tmp_path, NAMED), *inputs).check(*drafts)
    assert (kept, ordered) == (Tally(1, 2, missing=1), Tally(1, 2, unconcerned=1))


@pytest.mark.parametrize(
    ("activity", "name"),
    [
        ("step/extendedData/n", "2"),
        ("if (step/extendedData/n = 2) then 'two' else 'other'", "two"),
        ("if (exists(close/extendedData/id)) then 'end' else string(step/extendedData/n)", "2"),
    ],
)
def test_an_activity_can_be_any_expression(tmp_path, activity, name):
    inputs = [Send("Step", {"id": case, "n": number}) for case, number in (("1", 1), ("1", 2), ("2", 1), ("3", 3))]
    drafting = Drafting(log_model(tmp_path, {"bs:activity": activity}), *inputs, Send("Close", {"id": "2"}))
    assert drafting.check((RuleDraft(Demand.NEVER, None, name),)) == [Tally(2, 1, unconcerned=2)]


def test_a_forecast_is_of_all_cases_and_also_tells_of_the_filtered_ones(tmp_path):
    drafting = Drafting(log_model(tmp_path, NAMED), *steps("1", "A", "B"), *steps("2", "A", "C", "B"))
    forecast = drafting.ask(RuleDraft(Demand.WITHIN, "A", "B"), filter=CaseFilter("", (HasValue("key", ("2",)),)))
    assert (forecast.whole.times().at(HOUR), forecast.filtered.times().at(HOUR)) == (Tally(1, 1), Tally(0, 1))


@pytest.mark.parametrize(
    "layout",
    [
        "# Mine\ngadgets:\n  # First\n  - {show: alerts}\n",
        "# Mine\r\ngadgets:\r\n- show: alerts  # First\r\n  width: full\r\n",
        "gadgets: [{show: alerts}]\n",
        "gadgets: []\n",
    ],
)
def test_one_edit_adds_the_rule_its_parameter_and_its_tile(tmp_path, layout):
    path, file = log_model(tmp_path, NAMED), tmp_path / "M.dashboard.yaml"
    file.write_bytes(layout.encode())
    drafting = Drafting(path, *steps("1", "Ask", "Pay out"))
    before = dict(drafting.model.snapshot.texts)
    _, rule = drafting.add(RuleDraft(Demand.WITHIN, "Ask", "Pay out"), "5 working days")
    texts = drafting.model.snapshot.texts
    assert 'displayName="Pay out in time after Ask" within="limit_for_Pay_out" calendar="Office"' in texts[path]
    assert 'id="limit_for_Pay_out" type="xsd:duration" value="P1DT16H" description="From Ask"' in texts[path]
    assert read_layout(texts[file], file) == [Gadget("tile", rule=rule), *read_layout(layout, file)]
    assert texts[file].count("#") == layout.count("#")
    assert drafting.add(RuleDraft(Demand.WITHIN, "Ask", "Pay out"), "1 h")[1] == f"{rule}_2"
    for _ in range(2):
        drafting.model.folder.undo()
    assert drafting.model.current_snapshot().texts == before


def test_a_model_with_errors_gets_no_rule(tmp_path):
    path = log_model(tmp_path, NAMED)
    replace_in(path, "step/extendedData/id = key", "nothing")
    with pytest.raises(InputError, match="has errors"):
        add_drafted_rule(OpenModel(OpenFolder(tmp_path), path).snapshot, "", RuleDraft(Demand.NEVER, None, "A"))


@pytest.mark.parametrize("late", [("A", "C", "B"), ("A", "C", "C")])
def test_a_test_of_two_real_cases_passes_under_another_limit_and_fails_for_another_rule(tmp_path, late):
    path = log_model(tmp_path, NAMED)
    drafting = Drafting(path, *steps("long", "C", "A", "B"), *steps("quick", "A", "B"), *steps("slow", *late))
    drafting.check((RuleDraft(Demand.WITHIN, "A", "B"), "150 min" if "B" not in late else "1 h"))
    drafting.run.write_tests("B_in_time_after_A")
    [(name, written, *_)] = drafting.run.after().written
    drafting.model.add_tests(name, written, Place(path))
    drafting.model.folder.save()
    assert "name: B in time after A is kept by quick" in written
    assert "name: B in time after A is violated by slow" in written
    assert "long" not in written
    replace_in(path, 'value="PT', 'value="P9DT')
    assert bamstudio("test", tmp_path).exit_code == 0
    replace_in(path, "= 'B'", "= 'C'")
    assert bamstudio("test", tmp_path).exit_code == 1


@pytest.mark.parametrize(
    ("log", "options", "first", "then", "limit", "expected"),
    [
        ("repair.xes.gz", (), "Register", "Analyze Defect", "5 min", (177, 927)),
        (
            "incidents.csv",
            ("--case-column", "number", "--activity-column", "incident_state", "--time-column", "sys_updated_at"),
            None,
            "Resolved",
            "5 working days",
            None,
        ),
    ],
)
def test_forecasts_on_public_logs(shared, tmp_path, log, options, first, then, limit, expected):
    assert bamstudio("import", shared / "logs" / log, "-o", tmp_path / "p", *options).exit_code == 0
    drafting = Drafting(next(tmp_path.glob("p/*.mm")), Feed((shared / "logs" / log,)), MoveTo(END_OF_TIME, True))
    promise, _ = drafting.check((RuleDraft(Demand.WITHIN, first, then), limit), (RuleDraft(Demand.NEVER, then, then),))
    assert promise[:2] == expected if expected else min(promise[:2]) > 100


def test_times_with_a_long_tail_get_growing_bars_and_others_even_ones():
    minutes = [timedelta(minutes=number) for number in range(4, 12)]
    assert round_limits(minutes) == [timedelta(minutes=number) for number in range(1, 11)]
    limits = round_limits(sorted(timedelta(seconds=1.2**power) for power in range(20, 95)))
    assert (limits[0], limits[-1]) == (timedelta(minutes=1), timedelta(days=365))
    assert len(limits) < 45
    assert set(bar_widths(round_limits(minutes))) == {1}
    assert bar_widths([HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR]) == pytest.approx([1, 1.71, 1, 1.71, 1], abs=0.01)
    assert timedelta(hours=40) in round_limits([HOUR, HOUR, 90 * HOUR, 99 * HOUR], day=8 * HOUR)
    for times in ([], [timedelta(microseconds=1)], [timedelta(days=3_000_000)], [HOUR, HOUR, *[10**7 * HOUR] * 2]):
        assert 1 < len(limits := round_limits(times)) < 70
        assert limits == sorted(set(limits))
