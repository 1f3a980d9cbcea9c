"""These tests compare the cases, their steps and each filter with a plain recomputation."""

import random
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

import pytest

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.explore.columns import DURATION, STATE
from bamstudio.explore.filters import (
    CaseFilter,
    FollowsVariant,
    HasValue,
    InRange,
    PassesThrough,
    StartedBetween,
    StartedWithin,
)
from bamstudio.explore.variants import VariantsQuery
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.replay.inputs import Send
from bamstudio.simulator import simulation
from bamstudio.simulator.inputs import RunOptions, Seek
from bamstudio.simulator.snapshot import SnapshotRequest
from tests.support.folders import replace_in
from tests.support.models import context, inbound, key, metric, thing, write_model
from tests.support.simulating import START, Simulating

HOUR = timedelta(hours=1)
NAMED = {"bs:activity": "step/extendedData/text", "bs:lifecycle": "step/extendedData/part", "bs:closedAt": "done"}
AMOUNTS = [None, Decimal("0.1"), Decimal("0.1000000000000000000000001"), Decimal(7)]


def cases_model(folder):
    done = "if (step/extendedData/text = 'D') then step/predefinedData/creationTime else ()"
    members = (
        inbound("step", creates=True),
        key("step/extendedData/id"),
        metric("amount", "decimal", "step/extendedData/x"),
        metric("done", "dateTime", done),
        metric("quotient", "decimal", "1 div step/extendedData/n"),
    )
    return write_model(folder, context("Case", *members, **NAMED))


def step(case, activity, hours=0, **more):
    return Send("Step", {"id": case, "text": activity, **more}, START + hours * HOUR)


def variants(simulating, *inputs, conditions=()):
    query = VariantsQuery()
    found = simulating.after(*inputs, filter=CaseFilter("", conditions), queries=(query,)).exploration
    return {"".join(row.activities): row.cases for row in found.answers[query].rows}


def random_condition(chance, clock, histories):
    """Return a condition, and a test of a case's events that means the same."""
    a, b, is_negated = chance.choice("ABCD"), chance.choice("ABCD"), chance.random() < 0.3
    time, span, amount = START + chance.randrange(40) * HOUR, chance.randrange(40) * HOUR, chance.choice(AMOUNTS)
    variant = path(chance.choice(histories))
    return chance.choice(
        [
            (PassesThrough(a, None, is_negated), lambda own: (a in path(own)) != is_negated),
            (PassesThrough(a, b, is_negated), lambda own: ((a, b) in pairwise(path(own))) != is_negated),
            (FollowsVariant(variant, is_negated), lambda own: (path(own) == variant) != is_negated),
            (HasValue("amount", (amount,), is_negated), lambda own: (own[-1].data["x"] == amount) != is_negated),
            (InRange("amount", AMOUNTS[2], None), lambda own: own[-1].data["x"] in AMOUNTS[2:]),
            (HasValue(STATE, ("closed",)), lambda own: path(own)[-1] == "D"),
            (InRange(DURATION, None, span, True), lambda own: own[-1].time - own[0].time <= span),
            (StartedBetween(time, time + span), lambda own: time <= own[0].time < time + span),
            (StartedWithin(span), lambda own: clock - own[0].time < span),
        ]
    )


def path(events):
    return tuple(event.data["text"] for event in events)


@pytest.mark.parametrize("seed", range(6))
def test_each_filter_leaves_the_cases_that_a_plain_test_leaves_also_after_failures_and_rewinds(tmp_path, seed):
    chance, simulating = random.Random(seed), Simulating(cases_model(tmp_path))
    events = [
        step(str(chance.randrange(25)), chance.choice("ABCD"), at // 3, x=chance.choice(AMOUNTS), n=chance.randrange(6))
        for at in range(120)
    ]
    simulating.after(*events)
    for position in (120, chance.randrange(20, 120), chance.randrange(20, 120), 120):
        clock, by_case = simulating.after(Seek(position)).clock, {}
        for event in (event for event in events[:position] if event.data["n"]):  # The others divide by zero.
            by_case.setdefault(event.data["id"], []).append(event)
        for _ in range(15):
            chosen = [random_condition(chance, clock, list(by_case.values())) for _ in range(chance.randrange(3))]
            left = ["".join(path(own)) for own in by_case.values() if all(test(own) for _, test in chosen)]
            conditions = tuple(condition for condition, _ in chosen)
            assert variants(simulating, conditions=conditions) == {name: left.count(name) for name in left}, conditions


def test_steps_are_in_order_of_their_own_times_and_only_completions_count(tmp_path):
    steps = [step("1", "A", part="START"), step("1", "C", 3), step("1", "A", 1, part="Complete")]
    steps += [step("1", "B", 3, part="schedule"), step("1", "", 3), step("1", "B", 3)]
    assert variants(Simulating(cases_model(tmp_path)), *steps) == {"ACB": 1}


def test_an_event_that_the_activity_does_not_read_keeps_its_name_and_an_error_in_it_fails_nothing(tmp_path):
    named = {"bs:activity": "string(6 idiv step/extendedData/n)"}
    simulating = Simulating(write_model(tmp_path, thing(inbound("step"), **named)))
    inputs = [Send("Open", {"id": "1"}), *(Send("Step", {"id": "1", "n": n}) for n in (2, 0, 3))]
    assert variants(simulating, *inputs) == {"open32": 1}
    assert simulating.after().failure_count == 0


def test_a_filter_on_a_value_that_is_gone_or_has_another_type_says_so(tmp_path):
    simulating = Simulating(cases_model(tmp_path))
    simulating.after(step("1", "A", x=1))
    for condition, reason in ((HasValue("amuont", (1,)), "amuont"), (InRange("amount", HOUR, None), "no longer fits")):
        found = simulating.after(filter=CaseFilter("", (condition,)), queries=(VariantsQuery(),)).exploration
        assert reason in found.filter_error
        assert not found.answers


def test_a_long_run_that_gave_up_its_past_is_whole_again_even_if_the_next_model_cannot_load(tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "_MOMENTS_HELD_TWICE", 10)
    model, count = cases_model(tmp_path), 600
    simulating = Simulating(model)
    simulating.after(*(step(str(number // 2), "AB"[number % 2]) for number in range(count)))
    request = SnapshotRequest(context="Case", charted="amount", gadgets=(Gadget("tile", cube="Case"),))
    for version, (old, new) in enumerate((('"amount"', '"amount" displayName="sum"'), ("1 div", "nothing div")), 1):
        replace_in(model, old, new)
        simulating.load(model, ProjectSnapshot(model, {}).sources, RunOptions(START), version)
        if version == 1:
            simulating.work(0.001)
            assert simulating.snapshot(request).figures[0].content.value == count // 2
    assert "nothing" in simulating.after().error_message
    assert variants(simulating) == {"AB": count // 2}
    assert variants(simulating, Seek(3)) == {"AB": 1, "A": 1}
