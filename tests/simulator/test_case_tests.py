"""A case of a run becomes a test that passes, and holds only what the case needs."""

from datetime import timedelta

from bamstudio.replay.inputs import Advance, Feed, Send
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.simulator.inputs import MoveTo, Seek
from bamstudio.simulator.instance_ref import InstanceRef
from tests.support.commands import bamstudio
from tests.support.folders import replace_in
from tests.support.models import (
    context,
    counter,
    every,
    inbound,
    key,
    mapping,
    metric,
    minutes,
    outbound,
    role,
    rule,
    thing,
    trigger,
    write_model,
)
from tests.support.simulating import Simulating
from tests.support.summaries import aggregate, kpi, kpis

MINUTE = Advance(timedelta(minutes=1))


def sent(type, id="a", **data):
    return Send(type, {"id": id, "text": "Ann Smith", **data})


def written(model, *inputs, case=("Thing", ("a",))):
    """Write a case's test, check that it passes, and return its events, its text and its summary."""
    simulation = Simulating(model)
    simulation.after(*inputs)
    simulation.write_tests(InstanceRef(0, *case, "a"))
    snapshot = simulation.after()
    if not snapshot.written:
        return None, None, snapshot.error_message
    [tests], file = snapshot.written, model.with_name("case.scenario.yaml")
    file.write_text(tests.text, encoding="utf-8")
    assert bamstudio("test", file).exit_code == 0
    actions = (step.action for step in read_scenario(file).cases[0].steps)
    return [(action.type, action.data) for action in actions if isinstance(action, Send)], tests.text, tests.summary


def alarm(when, *members):
    return thing(inbound("step"), *members, trigger("high", onEvent="step", when=when), outbound("alert", "high"))


def test_a_violation_keeps_its_start_and_the_time_that_passed_and_no_personal_data(tmp_path):
    promise = rule("promise", "reply", role("until", "close"), within=minutes(5))
    model = write_model(tmp_path, thing(inbound("step"), inbound("close"), promise))
    steps = [sent("Open"), sent("Open", "b"), *[MINUTE, sent("Step")] * 9]
    events, text, summary = written(model, *steps)
    assert events == [("Open", {"id": "a"})]
    assert "name: Thing a violates “reply”, and stays open" in text
    assert summary == "Thing a has 10 events, and its test needs 1."
    assert "violat" not in written(model, *steps, Seek(3))[1]
    written(model, *steps)
    replace_in(model, "PT5M", "PT6M")
    assert bamstudio("test", tmp_path).exit_code == 1


def test_a_kept_promise_takes_as_long_as_it_really_did(tmp_path):
    promise = rule("promise", "reply", role("until", "close"), within=minutes(5))
    model = write_model(tmp_path, thing(inbound("close", creates=True), promise))
    replace_in(model, "</map>", "</map>" + mapping("close/extendedData/id"))
    events, text, _ = written(model, sent("Open"), MINUTE, sent("Open"), MINUTE, sent("Close"))
    assert ([type for type, _ in events], "advance: PT2M" in text) == (["Open", "Close"], True)


def test_of_thousands_of_events_the_one_that_raises_the_alert_is_left(tmp_path):
    model = write_model(tmp_path, alarm("step/extendedData/n = 1234"))
    events, _, _ = written(model, sent("Open"), *(sent("Step", n=n) for n in range(5000)))
    assert events == [("Open", {"id": "a"}), ("Step", {"id": "a", "n": "1234"})]


def test_a_case_that_needs_too_many_events_is_refused_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setattr("bamstudio.simulator.case_tests.cutting.MAX_EVENTS", 10)
    model = write_model(tmp_path, alarm("seen > 20", counter("seen", incrementedWhen="step")))
    events, _, message = written(model, sent("Open"), *[sent("Step")] * 30)
    assert events is None
    assert "It could only be cut down to 22 events, and the limit is 10." in message


def test_a_failure_is_kept_and_expected(tmp_path):
    model = write_model(tmp_path, thing(inbound("step"), metric("share", "integer", "10 idiv step/extendedData/n")))
    events, text, _ = written(model, sent("Open"), *(sent("Step", n=n) for n in (1, 2, 0, 3)))
    assert ("Step", {"id": "a", "n": "0"}) in events
    assert "expect_failures" in text


def test_a_child_keeps_what_it_needs_of_its_parent_and_nothing_of_its_siblings(tmp_path):
    add = inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part")
    child = context("Part", add, key("add/extendedData/part", name="part"))
    steps = sent("Open"), sent("Add", part="x"), sent("Add", part="y")
    events, _, summary = written(write_model(tmp_path, thing(child)), *steps, case=("Part", ("a", "y")))
    assert events == [("Open", {"id": "a"}), ("Add", {"id": "a", "part": "y"})]
    assert "other instances" in summary


def test_cases_of_the_published_model_become_passing_tests(shared, tmp_path):
    for name in ("ATM.mm", "events.cbe"):
        (tmp_path / name).write_bytes((shared / "cases/atm" / name).read_bytes())
    inputs = Feed((shared / "cases/atm/events.jsonl",)), MoveTo(END_OF_TIME, True)
    events, text, _ = written(tmp_path / "ATM.mm", *inputs, case=("ATM_MC", ("009",)))
    assert len(events) < 30
    assert all(alert in text for alert in ("Invalid_PINs_Alert", "Runaway_Session_Alert", "Out_Of_Cash_Alert"))


def test_a_case_that_looks_up_another_keeps_that_one(tmp_path):
    other = context(
        "Other", inbound("add", creates=True), key("add/extendedData/id"), metric("n", "integer", "add/extendedData/n")
    )
    model = write_model(tmp_path, other, alarm("bs:lookup('Other', step/extendedData/part, 'n') > 5"))
    events, _, _ = written(model, sent("Add", "y", n=9), sent("Add", "z", n=7), sent("Open"), sent("Step", part="z"))
    assert events == [("Add", {"id": "z", "n": "7"}), ("Open", {"id": "a"}), ("Step", {"id": "a", "part": "z"})]


def test_a_case_that_a_kpi_acts_on_keeps_the_cases_that_the_kpi_needs(tmp_path):
    members = metric("n", "integer", "open/extendedData/n"), inbound("step"), trigger("done", onEvent="step", ends=True)
    telling = trigger("big", every(minutes=1), when="total > 10"), outbound("tell", "big", type="Step", id="'a'")
    model = write_model(tmp_path, thing(*members), more=kpis(kpi("total", aggregate("sum", "n")), *telling))
    events, text, _ = written(model, sent("Open", n=1), sent("Open", "b", n=20), sent("Open", "c", n=2), MINUTE)
    assert events == [("Open", {"id": "a"}), ("Open", {"id": "b", "n": "20"})]
    assert "state: ended" in text
