"""The figures of a process map equal a plain recomputation, and its drawing is connected and legible."""

import random
from collections import defaultdict
from datetime import timedelta
from itertools import combinations, pairwise
from statistics import median

import networkx as nx
import pytest
from lxml import etree

from bamstudio.explore.filters import PassesThrough
from bamstudio.explore.process_map import wording
from bamstudio.explore.process_map.conditions import open_at, passing
from bamstudio.explore.process_map.counting import process_map
from bamstudio.explore.process_map.drawing import MapDrawing
from bamstudio.explore.process_map.figures import MAX_ACTIVITIES, Activity, Edge, MapQuery
from bamstudio.explore.process_map.hits import Hit, hit_at
from bamstudio.explore.process_map.labels import points_along
from bamstudio.explore.process_map.paths import MAX_OPTIONAL
from bamstudio.explore.process_map.svg import EstimatedFont, as_svg, map_svg
from bamstudio.explore.process_map.wording import Measure
from bamstudio.flow.shapes import Box
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.step_logs import BEGINNING, CLOSE, log_of, rows_of, step_model, write_log

SEEDS = range(12)


@pytest.fixture
def model(tmp_path):
    return step_model(tmp_path)


def random_cases(seed):
    """Return, for each case, its steps as (activity, start or None, completion), and whether it is closed."""
    rng, cases = random.Random(seed), []
    names = "ABCDEFGHIJKLMN"[: rng.randint(1, 14)]
    for _ in range(rng.randint(1, 30)):
        time, steps, at = BEGINNING, [], 0
        for _ in range(rng.randint(1, 12)):
            at = (at + rng.choice([-2, 0, 1, 1, 1, 1, 2, 5])) % len(names)
            started = time + timedelta(microseconds=rng.randrange(10 ** rng.randint(0, 13)))
            time = started + timedelta(microseconds=rng.randrange(10 ** rng.randint(0, 10)))
            steps.append((names[at], started if seed % 2 and rng.random() < 0.7 else None, time))
        cases.append((steps, rng.random() < 0.7))
    return cases


def log_of_cases(model, cases):
    rows = []
    for case, (steps, is_closed) in enumerate(cases):
        for name, started, time in steps:
            rows += [(f"{case}", name, "start", started)] * bool(started) + [(f"{case}", name, "complete", time)]
        rows += [(f"{case}", CLOSE, "", steps[-1][-1])] * is_closed
    return log_of(model, rows)


def middle(times):
    return median(times) if times else None


def recomputed_activities(cases, shown):
    for name in shown:
        own = [step for steps, _ in cases for step in steps if step[0] == name]
        having = sum(any(step[0] == name for step in steps) for steps, _ in cases)
        waiting = sum(steps[-1][0] == name and not is_closed for steps, is_closed in cases)
        yield Activity(name, len(own), having, waiting, middle([time - start for _, start, time in own if start]))


def recomputed_edges(cases, shown, has_starts):
    taken, terminal = defaultdict(list), (None, None, None)
    for case, (steps, is_closed) in enumerate(cases):
        kept = [(at, step) for at, step in enumerate(steps) if step[0] in shown]
        path = [(-1, terminal), *kept, *[(len(steps), terminal)] * is_closed] if kept else []
        for (before, (source, _, left)), (at, (target, started, time)) in pairwise(path):
            times = (time - left, max((started or time) - left, timedelta())) if source and target else None
            taken[source, target, at - before > 1].append((case, target in [step[0] for step in steps[:at]], times))
    for ends, own in taken.items():
        numbers, repeats, times = zip(*own, strict=True)
        gap, wait = (middle([pair[side] for pair in times if pair]) for side in (0, 1))
        yield Edge(*ends, len(own), len(set(numbers)), sum(repeats), gap, wait if has_starts else None)


@pytest.mark.parametrize("seed", SEEDS)
def test_figures_equal_a_recomputation_under_any_filter_and_detail(model, seed):
    cases = random_cases(seed)
    whole, has_starts = log_of_cases(model, cases), any(step[1] for steps, _ in cases for step in steps)
    with_b = [case for case in cases if any(step[0] == "B" for step in case[0])]
    for log, chosen in ((whole, cases), (whole.where([PassesThrough("B")]), with_b)):
        pairs = [(one[0], other[0]) for steps, _ in chosen for one, other in pairwise(steps)]
        names = {step[0] for steps, _ in chosen for step in steps}
        for most in (None, 1, 4):
            found = process_map(log, most)
            shown = {activity.name for activity in found.activities}
            assert len(shown) == min(most or len(names), len(names))
            assert set(found.activities) == set(recomputed_activities(chosen, shown))
            assert set(found.edges) == set(recomputed_edges(chosen, shown, has_starts))
            for hidden in recomputed_activities(chosen, names - shown):
                assert hidden.cases <= min(activity.cases for activity in found.activities)
            events, still_open = sum(len(steps) for steps, _ in chosen), sum(not closed for _, closed in chosen)
            assert found.totals == (len(chosen), still_open, len(names), events, len(set(pairs)), len(pairs))


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_each_part_of_a_map_filters_to_the_cases_that_it_counts(model, seed):
    log = log_of_cases(model, random_cases(seed))
    found = process_map(log, 3)
    for item in (*found.activities, *found.edges):
        assert log.where([passing(item, found)]).cases.height == item.cases
        assert log.where([passing(item, found, is_negated=True)]).cases.height == found.totals.cases - item.cases
    for activity in found.activities:
        assert log.where(open_at(activity)).cases.height == activity.open_cases


def test_hiding_an_activity_does_not_add_its_cases_to_a_direct_edge(model):
    log = log_of(model, rows_of("AC", "AC", "ABC"))
    found = process_map(log, 2)
    direct, indirect = (edge for edge in found.edges if edge.joins_activities)
    assert (direct.occurrences, direct.median) == (2, timedelta(minutes=1))
    assert wording.details(indirect, 3).splitlines() == [
        "A → C, through hidden activities",
        "1 time, in 1 of 3 cases",
        "Median time: 2 min (120 s)",
    ]
    words = [passing(edge, found).in_words(log.context.element) for edge in found.edges]
    assert words == ["begins with A", "ends with C", "passes through A → C", "goes A → rarer activities → C"]


def test_only_the_way_back_is_marked_as_rework(model):
    drawing = MapDrawing(process_map(log_of(model, rows_of("ABCBCBCD", "ABCDD", "AXY", "AXY", "AYX"))), EstimatedFont)
    assert {edge[:2] for edge in drawing.rework} == {("C", "B"), ("D", "D")}


def test_overlapping_work_is_no_wait(model):
    steps = [("A", "start"), ("B", "start"), ("A", "complete"), ("B", "complete")]
    rows = [("1", *step, BEGINNING + timedelta(minutes=minute)) for minute, step in enumerate(steps)]
    _, edge = process_map(log_of(model, rows)).edges
    assert (edge.median, edge.waiting) == (timedelta(minutes=1), timedelta())


def assert_legible(drawing):
    boxes = [*(node.box for node in drawing.nodes), *drawing.terminals.values()]
    labels = [connection.label for connection in drawing.connections if connection.label]
    assert not any(one.overlaps(other) for one, other in combinations([*boxes, *labels], 2))
    inner = [box.grown(-2) for box in boxes]
    for connection in drawing.connections:
        assert not any(box.overlaps(Box(*point, 0, 0)) for point in points_along(connection.route) for box in inner)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_drawing_is_connected_and_legible_at_any_detail(model, seed):
    log = log_of_cases(model, random_cases(seed))
    for most, optional in ((1, None), (5, 0), (None, None), (20, 0), (20, 15)):
        found = MapQuery(most).answer(log)
        drawing = MapDrawing(found, EstimatedFont, optional_paths=optional)
        shown, whole = (
            nx.DiGraph((edge.source or "start", edge.target or "end") for edge in edges)
            for edges in (drawing.edges, found.edges)
        )
        assert nx.descendants(shown, "start") == set(whole) - {"start"}
        assert "end" not in whole or nx.ancestors(shown, "end") == nx.ancestors(whole, "end")
        assert_legible(drawing)
        for edge, _, label in drawing.connections:
            assert not label or hit_at(drawing, (label.centre, label.middle), 5) == Hit(edge)
        by_time = MapDrawing(found, EstimatedFont, Measure.WAITING if found.has_starts else Measure.TIME, optional)
        assert by_time.nodes == drawing.nodes
        assert f"{found.totals.cases} case" in as_svg(by_time)


def texts(svg):
    return [element.text for element in etree.fromstring(svg).iter("{*}text")]


def test_names_stay_text_and_cannot_be_taken_for_the_ends(model, tmp_path):
    names = ["Start", "<b>&amp;", 'a "b" \\', "End", "x" * 5000, "bell\a"]
    drawn = texts(map_svg(log_of(model, rows_of(names))))
    assert [drawn.count(name) for name in names[:4]] == [2, 1, 1, 2]
    assert max(map(len, drawn)) < 60
    bamstudio("explore", model, write_log(tmp_path / "log.jsonl", rows_of(names)), "-o", tmp_path / "map.dot")
    assert r'[label="a \"b\" \\\n1", shape=box' in (dot := (tmp_path / "map.dot").read_text())
    assert "\a" not in dot


def test_a_map_says_what_it_leaves_out(model):
    assert texts(map_svg(log_of(model, []))) == ["There are no cases."]
    log = log_of(model, rows_of(*(["In", f"step {number}"] for number in range(2000)), is_closed=False))
    drawing = MapDrawing(MapQuery(5000).answer(log), EstimatedFont, optional_paths=MAX_OPTIONAL)
    assert len(drawing.nodes) == MAX_ACTIVITIES
    assert wording.summary(drawing.map, drawing.edges) == (
        "2,000 cases, 2,000 open (1,901 at no activity shown). "
        "Activities: 100 of 2,001 (52% of events). Paths: 99 of 2,000 (4% of steps)."
    )


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "0 s"), (0.25, "250 ms"), (31.055, "31 s"), (90, "1.5 min"), (86_400 * 12.4, "12 d")]
)
def test_short_times(seconds, text):
    assert wording.short_time(timedelta(seconds=seconds)) == text


@pytest.mark.parametrize("suffix", [".svg", ".dot"])
def test_the_command_replaces_only_an_earlier_map(model, tmp_path, suffix):
    arguments = "explore", model, write_log(tmp_path / "log.jsonl", rows_of("AB")), "-o", tmp_path / f"map{suffix}"
    assert [bamstudio(*arguments).exit_code for _ in range(2)] == [0, 0]
    assert "1 case. Activities: all 2." in arguments[-1].read_text()
    arguments[-1].write_text("my own drawing")
    assert "something other than a drawing of a process map" in refusal(*arguments)


INCIDENTS = "--case-column", "number", "--activity-column", "incident_state", "--time-column", "sys_updated_at"


@pytest.mark.parametrize(
    ("name", "options", "summary"),
    [
        ("receipt.csv", (), ("1,434 cases", "Activities: 6 of 27 ", " of 99 ")),
        ("repair.xes.gz", (), ("1,104 cases", "Activities: all 8")),
        ("incidents.csv", INCIDENTS, ("890 cases. ", "Activities: all 8")),
    ],
)
def test_public_logs_fit_a_laptop_as_they_open(shared, tmp_path, name, options, summary):
    assert bamstudio("import", shared / "logs" / name, "-o", tmp_path / "project", *options).exit_code == 0
    found = as_json("explore", tmp_path / "project", "-o", tmp_path / "map.svg")
    svg = (tmp_path / "map.svg").read_text()
    assert all(part in texts(svg)[-1] for part in summary)
    assert int(etree.fromstring(svg).get("width")) < 1400
    assert int(etree.fromstring(svg).get("height")) < 580
    if name == "receipt.csv":
        edge = found["edges"][0]
        assert (edge["from"][:3], edge["to"][:3], edge["count"], edge["median"]) == ("T04", "T05", 1177, "PT31.055S")
