from datetime import timedelta
from decimal import Decimal

import pytest

from tests.support.models import context, counter, inbound, key, mapping, metric, outbound, stopwatch, thing, trigger

N = metric("n", "integer", "step/extendedData/n")


def line(*members, match="add/extendedData/id = ../key and add/extendedData/part = part"):
    return context(
        "Line", inbound("add", creates=True, match=match), key("add/extendedData/part", name="part"), *members
    )


def test_a_value_derived_from_two_updates_is_computed_once(trial):
    members = [
        metric("c", "integer", "a + b"),
        metric("a", "integer", "step/extendedData/n"),
        metric("b", "integer", "a * 2"),
        trigger("changed", onValueChange="c"),
        counter("changes", incrementedWhen="changed"),
    ]
    run = trial(thing(inbound("step"), *members)).send("Open").send("Step", n=2)
    assert (run["c"], run["changes"]) == (6, 1)


def test_decimals_are_exact_and_an_empty_result_clears(trial):
    run = trial(thing(inbound("step"), metric("sum", "decimal", "sum + step/extendedData/x", default="0"))).send("Open")
    assert run.send("Step", x=0.1).send("Step", x=0.1).send("Step", x=0.1)["sum"] == Decimal("0.3")
    assert run.send("Step")["sum"] is None


@pytest.mark.parametrize(
    ("repeats", "condition", "fired"),
    [(True, "n > 0", [1, 2, 3]), (True, None, [1, 2, 0, 3]), (False, "n > 0", [1, 3]), (False, None, [1])],
)
def test_when_triggers_fire(trial, repeats, condition, fired):
    test = trigger("test", onValueChange="n", when=condition, repeats=repeats)
    run = trial(thing(inbound("step"), N, test, outbound("alert", "test", n="n"))).send("Open")
    for n in (1, 2, 0, 3):
        run.send("Step", n=n)
    assert [n for _, n in run.alerts] == fired


def test_triggers_on_updates_go_first_and_each_runs_to_its_end(trial):
    triggers = trigger("c", onEvent="step"), trigger("a", onValueChange="n"), trigger("b", onTrigger="a")
    log = metric("log", "string", *(mapping(f"concat(log, '{name}')", name) for name in "abc"))
    assert trial(thing(inbound("step"), N, *triggers, log)).send("Open").send("Step", n=1)["log"] == "abc"


def test_a_failure_undoes_values_trigger_states_and_alerts(trial):
    members = [
        trigger("low", onValueChange="n", when="n < 5", repeats=False),
        trigger("later", onEvent="step"),
        metric("ratio", "decimal", mapping("1 div n", "later")),
        outbound("alert", "low", n="n"),
    ]
    run = trial(thing(inbound("step"), N, *members)).send("Open").send("Step", n=0)
    assert (run["n"], run.alerts, run.failures) == (None, [], ["/M/MDM/Thing/ratio: division by zero"])
    assert run.send("Step", n=1).alerts == [(0, 1)]


def test_a_value_too_large_for_its_outbound_field_undoes_the_new_instance(trial):
    run = trial(thing(outbound("alert", "open", n="open/extendedData/n * 1000000"))).send("Open", n=5000)
    assert run.column("key") == []
    assert "does not fit the field n" in run.failures[0]


def test_children_drive_their_parent_and_end_with_it(trial):
    members = [
        line(metric("price", "integer", "add/extendedData/n"), stopwatch("age", startedWhen="add")),
        metric("total", "integer", "total + Line/price", default="0"),
        counter("lines", incrementedWhen="Line/add"),
    ]
    run = trial(thing(*members)).send("Open").send("Add", part="x", n=3).send("Add", part="y", n=4, minute=1)
    run.send("Add", "unknown", part="z").wait(minutes=1).monitor.end("Thing", "a")
    run.wait(hours=1)
    assert (run["total"], run["lines"], run.column("state")) == (7, 2, ["ended"] * 3)
    assert run.column("age") == [timedelta(minutes=2), timedelta(minutes=1)]
    assert "no active instance of Thing can be the parent" in run.failures[0]


@pytest.mark.parametrize(("accumulates", "minutes"), [(False, 5), (True, 5 + 8)])
def test_stopwatches(trial, accumulates, minutes):
    watch = stopwatch("watch", accumulates, startedWhen="step", stoppedWhen="close", resetWhen="add")
    run = trial(thing(inbound("step"), inbound("close"), inbound("add"), watch)).send("Open")
    run.send("Step").send("Step", minute=2).send("Close", minute=5).send("Close", minute=10).wait(hours=1)
    assert run["watch"] == timedelta(minutes=minutes)
    assert run.send("Step").wait(minutes=3).send("Add").wait(minutes=4)["watch"] == timedelta(minutes=4)


def test_feedback_runs_before_the_next_event(trial):
    echo = outbound("echo", "step", type="Add", id="key", n="step/extendedData/n + 1")
    run = trial(thing(inbound("step"), inbound("add"), echo, metric("n", "integer", "add/extendedData/n")))
    assert run.send("Open").send("Step", n=1)["n"] == 2


def test_a_feedback_loop_is_cut_and_named(trial):
    run = trial(thing(inbound("step"), outbound("echo", "step", type="Step"), counter("steps", incrementedWhen="step")))
    assert run.send("Open").send("Step")["steps"] == 1001
    assert run.failures == ["the feedback loop Step → Step went past the limit of 1,000 generations"]


def test_model_text_never_becomes_code(trial):
    text = '"); raise SystemExit # {0} \\'
    assert (
        trial(thing(metric("m", "string", f"concat(open/extendedData/id, '{text}')"))).send("Open")["m"] == f"a{text}"
    )


@pytest.mark.parametrize(("type", "default", "growth"), [("string", "'ab'", "concat(m, m)"), ("integer", "3", "m * m")])
def test_values_cannot_grow_without_end(trial, type, default, growth):
    run = trial(thing(inbound("step"), metric("m", type, mapping(growth, "step"), default=default))).send("Open")
    for _ in range(25):
        run.send("Step")
    assert "is over the limit of" in run.failures[0]


@pytest.mark.parametrize(("note", "is_listed"), [("a", True), ("b", True), ("c", True), ("d", False), (None, False)])
def test_a_text_is_found_among_alternatives(trial, note, is_listed):
    test = "note = 'a' or note = 'b' or key = 'd' or key = 'e' or note = 'c'"
    run = trial(thing(metric("note", "string", "open/extendedData/text"), metric("listed", "boolean", test)))
    assert run.send("Open", text=note)["listed"] is is_listed
