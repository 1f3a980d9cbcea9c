"""Every figure under a filter is compared with working it out plainly from the instances."""

import statistics
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import pytest

from bamstudio.dashboard.case_conditions import CountsIn, InGroup, RelatedTo, narrowed
from bamstudio.explore.causes.factors import Factor, FactorKind
from bamstudio.explore.causes.query import HadFactor
from bamstudio.explore.filter_choices import flaw_of
from bamstudio.explore.filters import CaseFilter, HasValue, InRange, StartedBetween, StartedWithin
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.replay.inputs import Advance, Send
from bamstudio.simulator.inputs import Seek
from tests.support.examples import examples
from tests.support.filtered_model import ZONE, write_filtered_model
from tests.support.simulating import Simulating

START = datetime(2026, 2, 24, 3, tzinfo=UTC)  # The clocks of the zone change twelve days later.
DAY = timedelta(days=1)


def column(rows, name):
    return [row[name] for row in rows if row[name] is not None]


def total(values):
    return sum(values) if values else None


def share(truths):
    return pytest.approx(Decimal(sum(truths)) / len(truths)) if truths else None


def kept(rows):
    return share([verdict == "met" for verdict in column(rows, "reply/verdict") if verdict in ("met", "violated")])


COUNTING = {
    "cases": lambda row: True,
    "total": lambda row: row["x"] is not None,
    "middle": lambda row: row["x"] is not None and row["n"] > 1,
    "old": lambda row: row["age"] > 2 * DAY,
    "recent": lambda row: row["now"] - 3 * DAY < row["at"] <= row["now"],
    "big": lambda row: row["x"] is not None,
    "oldest": lambda row: True,
    "double": lambda row: True,
}
FUNCTIONS = {
    "cases": len,
    "total": lambda rows: total(column(rows, "x")),
    "middle": lambda rows: statistics.median(column(rows, "x")) if rows else None,
    "old": len,
    "recent": lambda rows: total(column(rows, "n")),
    "big": lambda rows: share([row["n"] > 2 for row in rows]),
    "oldest": lambda rows: max(column(rows, "age"), default=None),
    "double": lambda rows: 2 * sum(column(rows, "x")) + len(rows) if column(rows, "x") else None,
}
PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}
GADGETS = (
    *(Gadget("tile", kpi=name) for name in (*FUNCTIONS, "weights", "others")),
    *(Gadget("trend", kpi=name, by=grain) for name in FUNCTIONS for grain in PERIODS),
    *(Gadget("trend", rule="reply", by=grain) for grain in PERIODS),
    *(Gadget(show, rule="reply") for show in ("tile", "at-risk", "instances")),
    Gadget("at-risk", rule="never"),
    Gadget("rules"),
    Gadget("pivot", cube="Cube", measure="sum_x", by="kind:n"),
    Gadget("bar", cube="Part", by="weight"),
    *(Gadget(show, context="Thing") for show in ("instances", "diagram")),
    Gadget("diagram", context="All"),
    Gadget("alerts"),
)


def plain(name, rows):
    return FUNCTIONS[name](list(filter(COUNTING[name], rows)))


def random_inputs(random, count):
    for _ in range(count):
        data = {
            "id": random.choice("abcdefgh"),
            "text": random.choice(["north", "south", None]),
            "part": random.choice("FFUUCX"),
            "n": random.randrange(5),
            "x": random.choice([None, Decimal(random.randint(-300, 300)) / 100]),
            "at": START + random.randrange(30 * 24) * timedelta(hours=1),
        }
        yield Advance(timedelta(minutes=random.choice([0, 1, 2, 3, 600, 2000])))
        yield Send(random.choices(["Open", "Step", "Close", "Add", "Begin"], [5, 9, 2, 3, 1])[0], data)


def random_conditions(random):
    """Return some conditions, each with a plain test of a row."""
    start, low = START + random.randrange(15) * DAY, random.randrange(4)
    text, verdict = random.choice(["north", None]), random.choice(["met", "violated", None])
    choices = {
        StartedBetween(start, start + 9 * DAY): lambda row: start <= row["created"] < start + 9 * DAY,
        StartedWithin(8 * DAY): lambda row: row["now"] - row["created"] < 8 * DAY,
        HasValue("text", (text,)): lambda row: row["text"] == text,
        HasValue("reply/verdict", (verdict,), is_negated=True): lambda row: row["reply/verdict"] != verdict,
        InRange("n", low, None): lambda row: row["n"] >= low,
    }
    return dict(random.sample(list(choices.items()), random.choice([0, 1, 1, 2])))


def rows_of(engine, context_id):
    return [
        instance.read_all(engine.now) | {"created": instance.created, "now": engine.now, "instance": instance}
        for instance in engine.population.instances
        if instance.context.id == context_id
    ]


def numbers(rows):
    return sorted(row["instance"].number for row in rows)


def listed(figure):
    return sorted(case[0] for case in figure.content.cases) if figure.content else []


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def check_trends(figures, rows):
    for gadget in (gadget for gadget in GADGETS if gadget.show == "trend"):
        pattern, series = PERIODS[gadget.by], figures[gadget].content
        groups = grouped(rows, lambda row, pattern=pattern: row["created"].astimezone(ZoneInfo(ZONE)).strftime(pattern))
        points = zip(series.labels, series.values, series.counts, strict=True) if series else ()
        assert {label: (value, count) for label, value, (count, _) in points if count or value is not None} == {
            label: (plain(gadget.kpi, own) if gadget.kpi else kept(own), len(own)) for label, own in groups.items()
        }, gadget


def check_rules(figures, rows):
    verdicts = Counter(column(rows, "reply/verdict"))
    assert figures[Gadget("tile", rule="reply")].content.value == kept(rows)
    assert figures[Gadget("rules")].content.rows[0][2:6] == [
        verdicts[verdict] for verdict in ("met", "violated", "pending", "cancelled")
    ]
    assert listed(figures[Gadget("instances", rule="reply")]) == numbers(row for row in rows if row["reply/verdict"])
    assert listed(figures[Gadget("at-risk", rule="never")]) == numbers(row for row in rows if row["never/violations"])


def check_others(figures, rows, parts):
    by_kind = grouped(rows, lambda row: f"{row['text'] or '(empty)'} / {row['n']}")
    pivot = figures[Gadget("pivot", cube="Cube", measure="sum_x", by="kind:n")].content
    assert (dict(pivot.rows[:-1]) if pivot else {}) == {label: plain("total", own) for label, own in by_kind.items()}
    bars = figures[Gadget("bar", cube="Part", by="weight")].content
    assert (dict(zip(bars.labels, bars.values, strict=True)) if bars else {}) == Counter(
        map(str, column(parts, "weight"))
    )
    assert figures[Gadget("tile", kpi="weights")].content.value == total(column(parts, "weight"))
    assert listed(figures[Gadget("instances", context="Thing")]) == numbers(rows)
    diagram = figures[Gadget("diagram", context="Thing")].content
    assert sorted(diagram.choices if diagram else ()) == numbers(rows)
    assert figures[Gadget("diagram", context="All")].content.drawn[0].looks["word"].text == str(len(rows))


def check_lists(figures, whole, rows, parts):
    """Check that the alerts and the cases at risk are those of the chosen cases, among those of the whole run."""
    own = set(numbers([*rows, *parts]))
    for gadget in (Gadget("alerts"), Gadget("at-risk", rule="reply")):
        grids = (board[gadget].content for board in (figures, whole))
        shown, everything = (list(zip(grid.rows, grid.cases, strict=False)) if grid else [] for grid in grids)
        of_things = [(row, case) for row, case in shown if case and case[1] != "Other"]
        assert of_things == [(row, case) for row, case in everything if case and case[0] in own]


def check_cases_behind(simulation, case_filter, figures, rows, random):
    """Check that a tile, a point of a trend and a row of a pivot each lead to just their cases."""

    def behind(gadget):
        run = simulation._run
        return [case.number for case in run.case_logs.log(narrowed(case_filter, gadget, run.project)).chosen]

    name = random.choice(list(COUNTING))
    assert behind(Gadget("instances", kpi=name)) == numbers(filter(COUNTING[name], rows))
    if series := figures[Gadget("trend", rule="reply", by=random.choice(list(PERIODS)))].content:
        at = random.randrange(len(series.steps))
        assert len(behind(series.steps[at].gadget)) == series.counts[at][0]
    if bars := figures[Gadget("bar", cube="Part", by="weight")].content:
        assert len(behind(bars.steps[0].gadget)) == bars.values[0]


def board(simulation, *inputs, conditions=()):
    figures = simulation.after(*inputs, gadgets=GADGETS, filter=CaseFilter("Thing", tuple(conditions))).figures
    assert not any(figure.is_broken for figure in figures)
    return dict(zip(GADGETS, figures, strict=True))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_filtered_model(tmp_path_factory.mktemp("model"))


@pytest.mark.parametrize("seed", range(examples(5)))
def test_they_equal_a_plain_recomputation_and_leave_the_run_alone(model, seed):
    random, simulation, unwatched = Random(seed), Simulating(model, START), Simulating(model, START)
    board(simulation)
    for _ in range(14):
        inputs = list(random_inputs(random, 10))
        inputs += [Seek(max(1, simulation._run.timeline.position - 4))] * (random.random() < 0.2)
        conditions = random_conditions(random)
        figures, engine = board(simulation, *inputs, conditions=conditions), simulation._run.engine
        everything = rows_of(engine, "Thing")
        rows = [row for row in everything if all(test(row) for test in conditions.values())]
        parts = [row for row in rows_of(engine, "Part") if row["instance"].parent.number in numbers(rows)]
        for name in FUNCTIONS:
            tile = figures[Gadget("tile", kpi=name)]
            assert tile.content.value == plain(name, rows), name
            assert tile.covers.startswith(f"{len(rows)} of {len(everything)} " if conditions else f"{len(rows)} case")
            assert not conditions or (len(tile.content.trend), tile.content.change) == (1, "")
        check_trends(figures, rows)
        check_rules(figures, rows)
        check_others(figures, rows, parts)
        check_cases_behind(simulation, CaseFilter("Thing", tuple(conditions)), figures, rows, random)
        watched, alone = simulation.after(), unwatched.after(*inputs)
        assert (watched.kpis, watched.alerts) == (alone.kpis, alone.alerts)
        if random.random() < 0.5:
            whole = board(simulation)
            check_lists(figures, whole, rows, parts)
            values = {gadget.kpi: whole[gadget].content.value for gadget in GADGETS[: len(engine.kpis.by_id)]}
            assert values == engine.kpis.read_all(engine.now)


@pytest.fixture
def small(model):
    """Return a run with two cases a day apart. Each has a part, and an unrelated instance of the same age."""
    simulation = Simulating(model, START)
    for name, text, time in (("a", "north", START), ("b", "south", START + DAY)):
        data = {"id": name, "text": text, "part": "p", "n": 4, "at": time}
        simulation.after(*(Send(type_, data) for type_ in ("Open", "Add", "Begin", "Close")), Advance(DAY))
    return simulation


def shown(simulation, case_filter, gadget):
    return simulation.after(gadgets=(gadget,), filter=case_filter).figures[0]


NORTH, FIRST_DAY = HasValue("text", ("north",)), StartedBetween(START, START + DAY)


@pytest.mark.parametrize(
    ("conditions", "value", "covers", "is_beyond"),
    [
        ((), 2, "2 cases of Other", False),
        ((NORTH,), 2, "2 cases of Other, which the filter does not reach", True),
        ((FIRST_DAY,), 1, "1 of 2 cases of Other", False),
        ((NORTH, FIRST_DAY), 1, "1 of 2 cases of Other, which only the filter's dates reach", True),
    ],
)
def test_only_dates_reach_an_unrelated_context(small, conditions, value, covers, is_beyond):
    figure = shown(small, CaseFilter("Thing", conditions), Gadget("tile", kpi="others"))
    assert (figure.content.value, figure.covers, figure.is_beyond_filter) == (value, covers, is_beyond)


def test_alerts_that_the_filter_cannot_judge_are_left_out_and_counted(small):
    small.after(*(Send("Open", {"id": name}) for name in "cde"))
    of_north = shown(small, CaseFilter("Thing", (NORTH,)), Gadget("alerts"))
    assert [(row[1], case[2]) for row, case in zip(of_north.content.rows, of_north.content.cases, strict=True)] == [
        ("Heavy", ("a", "p"))
    ]
    assert of_north.note == "1 alert. Left out: 3 alerts that the filter does not reach."
    lately = shown(small, CaseFilter("Thing", (StartedWithin(1.5 * DAY),)), Gadget("alerts"))
    assert ([row[1] for row in lately.content.rows], lately.note) == (["Many", "Said", "Heavy"], "3 alerts")


def test_a_filter_on_parts_chooses_the_cases_that_hold_them(small):
    figure = shown(
        small, CaseFilter("Part", (HasValue("/M/MDM/Thing/key", ("b",)),)), Gadget("instances", context="Thing")
    )
    assert ([row[0] for row in figure.content.rows], figure.covers) == (["b"], "1 of 2 cases of Thing")


@pytest.mark.parametrize(
    ("by", "labels"),
    [
        ("kind:text", ["north", "4"]),
        ("when:month", ["2026-02", "2026-02-23", "2026-02-23 22:00-05:00"]),
        ("CreationTime:week", ["2026-W09", "2026-02-23", "2026-02-23 22:00-05:00"]),
        ("TerminationTime:day", ["2026-02-23", "2026-02-23 22:00-05:00"]),
    ],
)
def test_a_chosen_group_is_broken_down_by_the_next_finer_level(small, by, labels):
    case_filter, gadget = CaseFilter(), Gadget("pivot", cube="Cube", by=by)
    for label in labels:
        step = shown(small, case_filter, gadget).content.steps[0]
        assert step.label == label
        case_filter = narrowed(case_filter, step.gadget, small._run.project)
    assert shown(small, case_filter, gadget).covers == "1 of 2 cases of Thing"


def test_the_history_of_a_kpi_gives_way_to_its_trend_under_a_filter(small):
    figure = shown(small, CaseFilter("Thing", (NORTH,)), Gadget("line", kpi="cases"))
    assert (figure.title, figure.content.values) == ("Cases by day started", [1])
    assert "has no history" in figure.note


def test_a_filter_that_does_not_fit_shows_no_figure(small):
    figure = shown(small, CaseFilter("Thing", (HasValue("gone", (1,)),)), Gadget("tile", kpi="cases"))
    assert figure.content is None
    assert "gone" in figure.note


def test_a_chosen_month_is_worded_by_its_days(small):
    step = shown(small, CaseFilter(), Gadget("bar", cube="Cube", by="when:month")).content.steps[0]
    project = small._run.project
    [condition] = narrowed(CaseFilter(), step.gadget, project).conditions
    assert condition.in_words(project.cubes["Cube"].context) == "at is from 2026-02-01 to 2026-02-28"


@pytest.mark.parametrize(
    ("kept", "lost"),
    [
        (CountsIn("cases"), CountsIn("gone")),
        (InGroup("Thing", "TerminationTime:day", None, ""), InGroup("Gone", "TerminationTime:day", None, "")),
        (InGroup("Cube", "when:day", None, ""), InGroup("Cube", "gone:day", None, "")),
        (RelatedTo(CaseFilter("Part")), RelatedTo(CaseFilter("Gone"))),
        tuple(RelatedTo(CaseFilter("Part", (HasValue(name, (4,)),))) for name in ("weight", "gone")),
        tuple(HadFactor(rule, Factor(FactorKind.STEP, "activity", "open")) for rule in ("reply", "gone")),
        tuple(HadFactor("", Factor(FactorKind.VALUE, "text", "north", name)) for name in ("text", "gone")),
    ],
)
def test_a_condition_on_what_the_model_has_lost_is_marked_and_gives_no_figure(small, kept, lost):
    context = small._run.project.cubes["Cube"].context
    for condition, flaw in ((kept, ""), (lost, "no longer in the model")):
        figure = shown(small, CaseFilter("Thing", (condition,)), Gadget("tile", kpi="cases"))
        assert (flaw_of(condition, context), figure.content is None) == (flaw, condition is lost)


@pytest.mark.parametrize("grain", ["year", "week", "day"])
def test_the_first_period_of_the_calendar_leads_to_its_cases_west_of_greenwich(small, grain):
    small.after(Send("Open", {"id": "blank", "at": datetime.min.replace(tzinfo=UTC)}))
    gadget = Gadget("pivot", cube="Cube", by=f"when:{grain}")
    step = shown(small, CaseFilter(), gadget).content.steps[0]
    case_filter = narrowed(CaseFilter(), step.gadget, small._run.project)
    assert [case.label for case in small._run.case_logs.log(case_filter).chosen] == ["blank"]


def test_a_range_that_ends_with_the_first_instant_can_be_worded(small):
    condition = StartedBetween(None, datetime.min.replace(tzinfo=UTC))
    assert condition.in_words(small._run.project.cubes["Cube"].context).startswith("started up to ")


def test_the_last_hour_may_reach_back_beyond_the_calendar(model):
    simulation, last_hour = Simulating(model, datetime.min.replace(tzinfo=UTC)), StartedWithin(timedelta(hours=1))
    simulation.after(Send("Open", {"id": "a"}), Advance(timedelta(minutes=30)))
    assert shown(simulation, CaseFilter("Thing", (last_hour,)), Gadget("tile", kpi="cases")).content.value == 1
