"""These tests check the activity log, from which the canvas gets its counts."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from bamstudio.project.folders import sample_event_files
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, Feed, Send
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.runtime.engine import Engine
from bamstudio.simulator import activity
from bamstudio.simulator.inputs import Breakpoint, MoveTo, RunOptions, Seek
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import node_key
from tests.support.folders import ROOT

MODELS = ROOT / "models"
START = datetime(2026, 6, 1, tzinfo=UTC)
COLD_CHAIN = MODELS / "cold-chain" / "ColdChain.mm"
EXAMPLES = [model for model in sorted(MODELS.glob("*/*.mm")) if sample_event_files(model)]


def take(run, *inputs):
    for given in inputs:
        for _ in run.take(given):
            pass


def played(model, breakpoints=()):
    run = Run(load_project(model, trusts_code=True), RunOptions(START))
    run.break_on(breakpoints)
    take(run, Feed((sample_event_files(model)[0],)), MoveTo(END_OF_TIME, stops_with_feed=True))
    return run


def counts(run, instance=None):
    counted = run.timeline.activity.counts(run.timeline.position, instance)
    return {(source and node_key(source), target.path): count for (source, target), count in counted.items()}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(activity, "_BLOCK", 64)


@pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.parent.name)
def test_only_edges_of_the_flow_are_counted(model):
    run = played(model)
    log, graph = run.timeline.activity, run.project.flow.graph
    assert all(graph.has_edge(*passage) for passage in log.counts(run.timeline.position) if passage.source)


@pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.parent.name)
def test_counts_are_the_same_after_a_rewind_and_with_tracing(model):
    run = played(model)
    whole, clock, length = counts(run), run.clock, run.timeline.position
    take(run, Seek(length // 3))
    assert sum(counts(run).values()) < sum(whole.values())
    take(run, MoveTo(clock))
    assert counts(run) == whole
    assert counts(played(model, [Breakpoint("/nothing")])) == whole


def test_the_instances_counts_add_up_to_those_of_all_at_any_moment():
    run = played(COLD_CHAIN)
    for position in (run.timeline.position, 17, 90, 0):
        take(run, Seek(position))
        assert sum((Counter(counts(run, one)) for one in run.engine.population.instances), Counter()) == counts(run)


def test_a_watched_value_counts_only_when_it_starts_or_stops_something():
    run = Run(load_project(COLD_CHAIN), RunOptions(START))
    readings = [Send("Reading", {"shipment": "a", "temperature": degrees}) for degrees in (1, 9, 10, 2)]
    take(run, Send("Loaded", {"shipment": "a", "limit": 5}), *readings, Advance(timedelta(minutes=5)))
    found = {(source and Path(source).name, Path(target).name): n for (source, target), n in counts(run).items()}
    assert found["reading", "temperature"] == found["reading", "keeps_reporting"] == 4
    assert found["temperature", "stays_cold"] == found["temperature", "time_above_limit"] == 2
    assert not found.keys() & {("limit", "stays_cold"), (None, "stays_cold"), (None, "has_arrived")}


def test_a_failed_event_counts_nowhere(tmp_path):
    for file in COLD_CHAIN.parent.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    model = tmp_path / COLD_CHAIN.name
    model.write_text(
        model.read_text().replace('condition="temperature gt limit"', 'condition="1 div temperature gt limit"')
    )
    run = Run(load_project(model), RunOptions(START))
    take(run, Send("Loaded", {"shipment": "a", "limit": 5}))
    before = counts(run)
    take(run, Send("Reading", {"shipment": "a", "temperature": 0}))
    assert run.timeline.failures
    assert counts(run) == before


def test_an_engine_outside_the_simulator_has_no_code_for_counting():
    def has_counting(engine):
        return any("instance.number))" in line for line in engine.program._source._lines)

    project = load_project(COLD_CHAIN)
    assert has_counting(Run(project, RunOptions(START)).engine)
    assert not has_counting(Engine(project))
