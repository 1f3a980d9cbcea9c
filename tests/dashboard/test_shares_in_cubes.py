"""A cube's shares, percentiles and figures of rules, on the command line and as they change step by step."""

import json
import statistics
from collections import Counter, defaultdict
from datetime import timedelta
from fractions import Fraction

import pytest

from bamstudio.project.loading import load_project
from bamstudio.runtime.aggregation.pivots import Pivot
from bamstudio.runtime.engine import Engine
from bamstudio.validation.validator import require_valid
from tests.support import models as m
from tests.support import summaries as s
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.promised_cases import REPLY, START, as_log, random_events, share, ticket

TICKETS = [
    *ticket("kept", "north", "F", 5, "U"),
    *ticket("late", "north", "F", 20, "U", "F", 1, "U", "F", "U"),
    *ticket("withdrawn", "north", "F", 1, "C"),
    *ticket("waiting", "south", 55, "F"),
    *ticket("never_asked", "south"),
]
MEASURES = (
    share("quick", "reply/elapsed le duration('PT5M')", "reply/elapsed"),
    share("northern", "text = 'north'"),
    m.tag("measure", id="p75", aggregationType="bs:percentile", source="reply/elapsed", **{"bs:percentile": 75}),
)
CUBES = s.cubes(s.cube(*MEASURES, s.dimension("team", "text")))


@pytest.fixture
def run(tmp_path):
    def start(*parts):
        model = s.write_summarised(tmp_path, *parts, members=[REPLY])
        return "run", model, as_log(tmp_path, TICKETS), "--until", (START + timedelta(hours=1)).isoformat()

    return start


@pytest.mark.parametrize(("cube", "by"), [("Cube", "team"), ("Thing", "text")])
def test_every_cube_splits_a_rule_by_its_dimensions(run, cube, by):
    rows = as_json(*run(CUBES), "--cube", cube, "--by", by)["rows"]
    names = (
        "share_kept",
        "met",
        "violated",
        "pending",
        "cancelled",
        "share_of_rounds",
        "rounds_kept",
        "rounds_violated",
    )
    assert [[row[f"reply/{name}"] for name in names] for row in rows] == [
        [0.5, 1, 1, 0, 1, 0.75, 3, 1],
        [None, 0, 0, 1, 0, None, 0, 0],
    ]


def test_the_verdict_is_a_dimension_and_a_measure_can_be_a_share_or_a_percentile(run):
    rows = as_json(*run(CUBES), "--cube", "Cube", "--by", "reply/verdict")["rows"]
    assert [(row["reply/verdict"], row["quick"], row["northern"]) for row in rows] == [
        ("cancelled", 1, 1),
        ("met", 1, 1),
        ("pending", 1, 0),
        ("violated", 1, 1),
        (None, None, 0),
    ]
    [total] = as_json(*run(CUBES), "--cube", "Cube")["rows"]
    assert (str(total["northern"]), total["p75"]) == ("0.6", "PT5M")


def test_kpis_read_the_values_of_a_rule_and_pass_over_a_time_that_is_still_empty(run):
    kpis = s.kpis(
        s.kpi("timed", s.aggregate("count", "reply/elapsed")),
        s.kpi("mean", s.aggregate("avg", "reply/elapsed"), type="duration"),
        s.kpi("untimed", s.aggregate("count", "key", s.where("reply/elapsed", "isNull"))),
        s.kpi("slow", s.aggregate("count", "key", s.where("reply/elapsed", "greaterThan", m.minutes(4)))),
        s.kpi("rounds", s.aggregate("sum", "reply/rounds", s.where("reply/verdict", "equals", "'violated'"))),
    )
    assert as_json(*run(kpis))["kpis"] == {"timed": 4, "mean": "PT2M45S", "untimed": 1, "slow": 2, "rounds": 3}


def test_the_text_of_a_run_lists_the_rules(run):
    lines = bamstudio(*run()).stdout.splitlines()
    header, _, row = lines[lines.index("Rules: 1") + 1 :][:3]
    assert header.split() == ["rule", "share", "kept", "met", "violated", "pending", "cancelled"]
    assert row.split() == ["reply", "50%", "1", "1", "1", "1"]


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        (s.measure("m", "bs:share", "key"), "Fill in 'Condition'"),
        (s.measure("m", "bs:percentile", "n"), "Fill in 'Percentile'"),
        (MEASURES[2].replace('"75"', '"175"'), "not between 0 and 100"),
        (share("m", "open/extendedData/n > 1"), "cannot be read here"),
    ],
)
def test_a_measure_that_lacks_its_setting_is_refused(run, measure, words):
    command = run(s.cubes(s.cube(measure)))
    assert words in json.dumps(as_json("validate", command[1], status=1))
    assert refusal(*command)


@pytest.mark.parametrize("seed", range(4))
def test_groups_that_are_kept_up_step_by_step_equal_a_recomputation(tmp_path, seed):
    recent = share("recent", "at > current-dateTime() - duration('PT20M')")
    model = s.write_summarised(
        tmp_path, s.cubes(s.cube(*MEASURES, recent, s.dimension("team", "text"))), members=[REPLY]
    )
    engine = Engine(require_valid(load_project(model)))
    cube = engine.project.cubes["Cube"]
    names = ("quick", "recent", "reply/share_kept", "reply/share_of_rounds", "p75")
    by, seen = [cube.axis("team")], set()
    pivots = [Pivot(cube, engine.population, by, [cube.measure(name)]) for name in names]
    for number, event in enumerate(random_events(seed, 200)):
        engine.send(event)
        if number == 60:
            checkpoint = engine.checkpoint()
        elif number == 90:
            checkpoint.restore()
        now, groups = engine.now, defaultdict(list)
        for instance in engine.population.instances:
            row = instance.read_all(now)
            groups[row["text"],].append(row)
        verdicts = Counter(row["reply/verdict"] for rows in groups.values() for row in rows)
        assert +Counter(engine.verdicts.read_all(now)["reply"]) == {word: n for word, n in verdicts.items() if word}
        seen |= verdicts.keys()
        for pivot in pivots:
            pivot.refresh(now)
        for key, rows in groups.items():
            *shares, p75 = (pivot.cells(by).results(key)[0] for pivot in pivots)
            times = [row["reply/elapsed"].total_seconds() for row in rows if row["reply/elapsed"] is not None]
            outcomes = [
                [time <= 300 for time in times],
                [row["at"] > now - timedelta(minutes=20) for row in rows],
                [row["reply/verdict"] == "met" for row in rows if row["reply/verdict"] in ("met", "violated")],
                [kept for row in rows for kept in [True] * row["reply/kept"] + [False] * row["reply/violations"]],
            ]
            assert [value if value is None else round(Fraction(value), 9) for value in shares] == [
                round(Fraction(sum(truths), len(truths)), 9) if truths else None for truths in outcomes
            ]
            if len(times) > 1:
                assert p75.total_seconds() == statistics.quantiles(times, n=4, method="inclusive")[2]
    assert {"met", "violated", "cancelled"} <= seen
