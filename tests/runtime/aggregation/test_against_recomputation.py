"""KPIs and cube cells are kept up step by step. Here they are compared with working them out from the instances."""

import statistics
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import product
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.aggregation.pivots import Pivot, shown_member
from bamstudio.runtime.engine import Engine
from bamstudio.validation.validator import require_valid
from tests.support.examples import examples
from tests.support.models import calendar, inbound, stopwatch, tag, trigger
from tests.support.summaries import (
    aggregate,
    cube,
    cubes,
    dimension,
    during,
    kpi,
    kpis,
    measure,
    where,
    write_summarised,
)

BERLIN = ZoneInfo("Europe/Berlin")
CLOCK_CHANGES = [datetime(2026, 3, 29, 1, tzinfo=UTC), datetime(2026, 10, 25, 1, tzinfo=UTC)]
PLAIN = {
    "count": len,
    "sum": lambda values: sum(values) if values else None,
    "avg": lambda values: statistics.mean(values) if values else None,
    "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
    "median": lambda values: statistics.median(values) if values else None,
    "stddev": lambda values: statistics.stdev(values) if len(values) > 1 else None,
}
OF_CUBES = PLAIN | {
    "countdistinct": lambda values: len(set(values)),
    "variance": lambda values: statistics.variance(values) if len(values) > 1 else None,
}


def local_day(time):
    return time.astimezone(BERLIN).date()


FILTERS = {
    "all": ("", lambda row, now: True),
    "big": (where("n", "greaterThan", "0"), lambda row, now: (row["n"] or 0) > 0),
    "old": (where("age", "greaterThan", "duration('PT2H')"), lambda row, now: row["age"] > timedelta(hours=2)),
    "rolling": (
        during("rolling", numPeriods=3, periodType="hours"),
        lambda row, now: row["at"] and now - timedelta(hours=3) < row["at"] <= now,
    ),
    "today": (
        during("repeating", periodType="daily", timezone="Europe/Berlin"),
        lambda row, now: row["at"] and local_day(row["at"]) == local_day(now),
    ),
    "yesterday": (
        during("repeating", periodType="daily", periodBasis="previousPeriod", timezone="Europe/Berlin"),
        lambda row, now: row["at"] and (local_day(now) - local_day(row["at"])).days == 1,
    ),
}
AXES = {
    "kind:text": lambda row: row["text"],
    "when:day": lambda row: row["at"] and str(local_day(row["at"])),
    "when:week": lambda row: row["at"] and row["at"].astimezone(BERLIN).strftime("%G-W%V"),
    "CreationTime:hour": lambda row: row["created"].astimezone(BERLIN).replace(minute=0).isoformat(" ", "minutes"),
    "TerminationTime:month": lambda row: row["ended"] and row["ended"].astimezone(BERLIN).strftime("%Y-%m"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    watched = [
        kpi(
            f"{function}_{value}_{name}",
            aggregate(function, value, xml),
            type="duration" if value == "age" and function != "count" else "decimal",
        )
        for function in PLAIN
        for value in ("x", "age")
        for name, (xml, _) in FILTERS.items()
    ]
    watched += [
        kpi("share", aggregate("bs:share", "x", tag("bs:condition", expression="n > 0"))),
        kpi("p90", aggregate("bs:percentile", "x", **{"bs:percentile": 90})),
        inbound("any", match="", type=""),
        # With n = 3 it fails the event, after KPIs have been read with the event's effects in them.
        trigger(
            "fails",
            onEvent="any",
            when="(exists(sum_x_all + median_x_rolling + share) or true()) and 1 div (poison - 3) = 0",
        ),
        kpi("poison", aggregate("max", "n")),
    ]
    measures = (measure(function, function, "x") for function in OF_CUBES)
    grouped = cube(
        *measures,
        measure("age", "avg", "age"),
        dimension("kind", "text", "n"),
        dimension("when", "at"),
        **{"bs:timezone": "Europe/Berlin"},
    )
    return require_valid(
        load_project(write_summarised(tmp_path_factory.mktemp("model"), kpis(*watched), cubes(grouped)))
    )


def exact(value):
    return (
        Fraction(value / timedelta(microseconds=1))
        if isinstance(value, timedelta)
        else None
        if value is None
        else Fraction(value)
    )


def assert_same(actual, expected, what):
    margin = 1 if isinstance(actual, timedelta) else 1e-12
    assert exact(actual) == (None if expected is None else pytest.approx(expected, abs=margin, rel=1e-12)), what


def column(rows, name):
    return [exact(row[name]) for row in rows if row[name] is not None]


def check_kpis(engine, rows):
    now, actual = engine.clock, engine.kpis.read_all(engine.clock)
    for name, (_, passes) in FILTERS.items():
        for value in ("x", "age"):
            values = column([row for row in rows if passes(row, now)], value)
            for function, plain in PLAIN.items():
                assert_same(actual[f"{function}_{value}_{name}"], plain(values), (function, value, name))
    values = column(rows, "x")
    truths = [(row["n"] or 0) > 0 for row in rows if row["x"] is not None]
    assert_same(actual["share"], Fraction(sum(truths), len(truths)) if truths else None, "share")
    assert_same(
        actual["p90"],
        statistics.quantiles(values, n=10, method="inclusive")[8] if len(values) > 1 else PLAIN["max"](values),
        "p90",
    )


def check_cells(cube, axis, pivot, rows):
    groups = defaultdict(list)
    for row in rows:
        groups[AXES[axis](row)].append(row)
    cells = pivot.cells([cube.axis(axis)])
    actual = {shown_member(key[0], cube.axis(axis), cube): cells.results(key) for key in cells.groups}
    assert actual.keys() == groups.keys()
    for member, group in groups.items():
        expected = [
            len(group),
            *(plain(column(group, "x")) for plain in OF_CUBES.values()),
            PLAIN["avg"](column(group, "age")),
        ]
        for pair in zip(actual[member], expected, strict=True):
            assert_same(*pair, (axis, member))


@settings(max_examples=examples(12))
@given(st.sampled_from(CLOCK_CHANGES), st.randoms(use_true_random=True))
def test_they_equal_a_plain_recomputation(project, change, random):
    engine, cube = Engine(project), project.cubes["Cube"]
    engine.advance(change - timedelta(hours=random.choice([2, 5, 26])))
    pivots = {axis: Pivot(cube, engine.population, [cube.axis(axis)], list(cube.measures.values())) for axis in AXES}
    checkpoints = [engine.checkpoint()]
    for _ in range(70):
        time = engine.clock + timedelta(minutes=random.choice([0, 30, 60, 90]))
        data = {
            "n": random.choice([None, -1, 0, 1, 2, 3]),
            "x": random.choice([None, Decimal(random.randint(-300, 300)) / 100]),
            "text": random.choice([None, "a", "b"]),
            "at": random.choice([None, time, time + timedelta(minutes=30 * random.randint(-50, 4))]),
        }
        engine.send(
            Event(random.choice(["Open", "Open", "Step", "Close"]), time, {"id": random.choice("abcdef"), **data})
        )
        if random.random() < 0.1:
            checkpoints.append(engine.checkpoint())
        elif random.random() < 0.04:
            random.choice(checkpoints).restore()
        if random.random() < 0.2:
            rows = [
                each.read_all(engine.clock) | {"created": each.created, "ended": each.ended}
                for each in engine.population.instances
            ]
            since = engine.clock - timedelta(hours=random.choice([4, 999]))
            check_kpis(engine, rows)
            for axis, pivot in pivots.items():
                pivot.refresh(
                    engine.clock, frozenset(each for each in engine.population.instances if each.created > since)
                )
                check_cells(cube, axis, pivot, [row for row in rows if row["created"] > since])
    assert engine.failures


OF_DURATIONS = [*PLAIN, "countdistinct"]
CONDITIONS = {
    "{} le duration('PT8H')": lambda length: length <= timedelta(hours=8),
    "duration('PT2H') = {}": lambda length: length == timedelta(hours=2),
    "{} gt duration('PT0S') and {} lt duration('PT7H')": lambda length: timedelta() < length < timedelta(hours=7),
    "{} * 2 lt duration('PT8H')": lambda length: length < timedelta(hours=4),
    "{} lt duration('P999999999D')": lambda length: True,
}
STOPWATCHES = {"plain": {}, "working": {"calendar": "Office"}, "accumulating": {"accumulates": True}}


@pytest.fixture(scope="module")
def timed_project(tmp_path_factory):
    members = [stopwatch(name, startedWhen="open", stoppedWhen="step", **kind) for name, kind in STOPWATCHES.items()]
    measures = (measure(f"{function}_{name}", function, name) for name in STOPWATCHES for function in OF_DURATIONS)
    shares = (
        kpi(f"{name}_{number}", aggregate("bs:share", "key", tag("bs:condition", expression=text.format(name, name))))
        for name in STOPWATCHES
        for number, text in enumerate(CONDITIONS)
    )
    late = kpi(
        "late", aggregate("sum", "accumulating", where("plain", "greaterThan", "duration('PT1H')")), type="duration"
    )
    folder = tmp_path_factory.mktemp("timed")
    return require_valid(
        load_project(write_summarised(folder, kpis(*shares, late), cubes(cube(*measures)), calendar(), members=members))
    )


@settings(max_examples=examples(12))
@given(st.randoms(use_true_random=True))
def test_running_stopwatches_count_as_what_they_show_at_any_time(timed_project, random):
    engine, cube = Engine(timed_project), timed_project.cubes["Cube"]
    engine.advance(CLOCK_CHANGES[0])
    pivot = Pivot(cube, engine.population, [], list(cube.measures.values()))
    for _ in range(60):
        time = engine.clock + timedelta(hours=random.choice([0, 1, 7]))
        engine.send(
            Event(random.choice(["Open", "Open", "Open", "Step", "Close"]), time, {"id": random.choice("abcdefg")})
        )
        now = time + timedelta(hours=random.choice([-9, 0, 0, 2]))
        pivot.refresh(now)
        rows = [each.read_all(now) for each in engine.population.instances]
        expected = [OF_CUBES[function](column(rows, name)) for name in STOPWATCHES for function in OF_DURATIONS]
        for name, *pair in zip(cube.measures, pivot.cells(()).results(()), [len(rows), *expected], strict=True):
            assert_same(*pair, name)
        actual = engine.kpis.read_all(now)
        late = column([row for row in rows if row["plain"] > timedelta(hours=1)], "accumulating")
        assert_same(actual["late"], PLAIN["sum"](late), "late")
        for name, (number, holds) in product(STOPWATCHES, enumerate(CONDITIONS.values())):
            assert_same(
                actual[f"{name}_{number}"], PLAIN["avg"]([int(holds(row[name])) for row in rows]), (name, number)
            )
