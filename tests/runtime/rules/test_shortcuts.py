from datetime import timedelta
from decimal import Decimal

import pytest

from tests.support.models import counter, deadline, inbound, metric, minutes, refs, tag, thing, trigger

STEP = inbound("step")
N = metric("n", "integer", "step/extendedData/n")


def control(name, condition=None, ref="step"):
    return tag(name, ref=ref, **{"bs:if": condition})


def updates_of(value):
    return trigger("updated", onValueChange=value) + counter("updates", incrementedWhen="updated")


@pytest.mark.parametrize(
    ("keeps", "expected"), [("first", -4), ("highest", -1), ("lowest", -7), ("sum", -2), ("average", Decimal(-4))]
)
def test_a_metric_folds_its_results_and_only_a_sum_starts_from_the_default(trial, keeps, expected):
    kept = metric("kept", "decimal", "step/extendedData/n", default="10", **{"bs:keep": keeps})
    run = trial(thing(STEP, kept, updates_of("kept"))).send("Open").send("Step")
    assert (run["kept"], run["updates"]) == (10, 0)
    for n in (-4, None, -1, -7):
        run.send("Step", n=n)
    assert (run["kept"], run["updates"]) == (expected, 3)


def test_a_failed_event_leaves_an_average_as_it_was(trial):
    mean = metric("mean", "duration", "duration(step/extendedData/n)", **{"bs:keep": "average"})
    run = trial(thing(STEP, mean, metric("inverse", "integer", "6 idiv step/extendedData/n"))).send("Open")
    assert run.send("Step", n=1).send("Step", n=0).send("Step", n=2)["mean"] == timedelta(seconds=1.5)


def test_a_condition_on_a_control_sees_derived_values_and_a_false_one_updates_nothing(trial):
    big = tag("counter", control("incrementedWhen", "twice gt 10"), control("incrementedWhen", "n = 9"), id="big")
    total = metric("total", "integer", "big + n", **{"bs:keep": "sum"})
    run = trial(thing(STEP, N, metric("twice", "integer", "n * 2"), big, total, updates_of("big"))).send("Open")
    for n in (6, 2, 9):
        run.send("Step", n=n)
    assert (run["big"], run["updates"], run["total"]) == (2, 2, 7 + 3 + 11)


def test_controls_keep_their_order_when_one_has_a_condition(trial):
    streak = tag("counter", control("incrementedWhen"), control("setToZeroWhen", "n = 0"), id="streak")
    run = trial(thing(STEP, N, streak)).send("Open")
    assert [run.send("Step", n=n)["streak"] for n in (1, 1, 0, 1)] == [1, 2, 1, 2]


def test_a_stopwatch_runs_while_its_condition_is_true_and_can_be_watched_and_reset(trial):
    watch = tag("stopwatch", refs(resetWhen="close"), id="high", isAccumulated="true", **{"bs:while": "n gt 5"})
    long = trigger("long", deadline(minutes(10), "high")) + counter("reached", incrementedWhen="long")
    run = trial(thing(STEP, inbound("close"), N, watch, long)).send("Open")
    for minute, n in ((1, 6), (3, 7), (5, None), (20, 9)):
        run.send("Step", n=n, minute=minute)
    assert (run.wait(minutes=5)["high"], run["reached"]) == (timedelta(minutes=9), 0)
    assert run.wait(minutes=1)["reached"] == 1
    assert run.send("Close").wait(minutes=2)["high"] == timedelta(minutes=2)
