"""These tests check that the search finds short examples of what can happen, and says when it finds none."""

import pickle
from datetime import timedelta
from threading import Event as Flag

import pytest

from bamstudio.cancellation import unless_cancelled
from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, End, Send
from bamstudio.runtime.engine import Engine
from bamstudio.scenarios.coverage import CoverageItem
from bamstudio.scenarios.search.finding import Differs, Happens, find_example, find_failures
from bamstudio.validation.validator import require_valid
from tests.support.models import (
    calendar,
    counter,
    inbound,
    mapping,
    metric,
    outbound,
    role,
    rule,
    table,
    tag,
    thing,
    trigger,
    write_model,
)

N = "step/extendedData/n"


def project_of(folder, *members, **options):
    return require_valid(load_project(write_model(folder, thing(inbound("step"), *members), **options)))


def address(project, id_):
    return next(element.address for element in project.model.elements if element.id == id_)


def example_of(project, id_):
    return find_example(project, Happens(address(project, id_)))


def replayed(project, example):
    engine = Engine(project)
    engine.advance(example.start)
    for step in example.steps:
        if isinstance(step, Send):
            engine.send(Event(step.type, None, step.data))
        elif isinstance(step, Advance):
            engine.advance_by(step.duration)
        else:
            engine.end(step.context, step.key)
    return engine


def alert_when(condition):
    return trigger("hit", onEvent="step", when=condition) + outbound("alert", "hit")


def test_a_value_behind_arithmetic_is_found_and_the_example_can_be_pickled(tmp_path):
    project = project_of(tmp_path, alert_when(f"{N} * 7 + 3 = 86383"))
    example = example_of(project, "alert")
    assert example.steps == (Send("Open", {"id": "thing-1"}), Send("Step", {"id": "thing-1", "n": 12340}))
    assert pickle.loads(pickle.dumps(example)) == example


def test_a_high_count_is_reached_with_no_event_too_many(tmp_path):
    project = project_of(tmp_path, counter("steps", incrementedWhen="step"), alert_when("steps gt 60"))
    example = example_of(project, "alert")
    assert [step.type for step in example.steps] == ["Open", *["Step"] * 61]
    assert len(replayed(project, example).outbound) == 1


@pytest.mark.parametrize(
    ("condition", "file", "content"),
    [
        ("bs:lookup('Rates', step/extendedData/text, 'rate') = 7", "rates.csv", "word,rate\nalpha,1\nomega,7\n"),
        ("matches(step/extendedData/text, '^om.g[a]$')", "sample.jsonl", '{"type": "Step", "data": {"text": "omega"}}'),
    ],
)
def test_values_come_from_tables_and_samples(tmp_path, condition, file, content):
    (tmp_path / file).write_text(content)
    more = table(word="string", rate="integer") if file == "rates.csv" else ""
    example = example_of(project_of(tmp_path, alert_when(condition), more=more), "alert")
    assert example.steps[-1].data["text"] == "omega"


def test_a_rule_in_working_time_is_violated_across_a_weekend(tmp_path):
    promise = rule("promise", "reply", role("until", "step"), within="duration('PT44H')", calendar="Office")
    project = project_of(tmp_path, promise, more=calendar())
    example = example_of(project, "reply")
    assert [type(step) for step in example.steps] == [Send, Advance]
    assert example.steps[1].duration > timedelta(days=7)
    assert [alert.type for alert in replayed(project, example).outbound] == ["Rule_Violated"]


def test_an_instance_that_nothing_ends_is_ended_by_hand(tmp_path):
    project = project_of(tmp_path, rule("promise", "reply", role("until", "step")))
    example = find_example(project, CoverageItem(address(project, "reply"), "it is violated"))
    assert example.steps[1:] == (End("Thing", ["thing-1"]),)


def test_a_timer_at_a_moment_long_ago_is_reached(tmp_path):
    project = project_of(tmp_path, trigger("once", tag("evaluateAtDateTime", value="2007-05-01T12:30:00Z")))
    assert example_of(project, "once").start.year == 2007


def test_what_cannot_happen_gives_no_example(tmp_path):
    assert example_of(project_of(tmp_path, alert_when(f"{N} gt 5 and {N} lt 5")), "alert") is None


def test_a_changed_model_is_told_apart_at_its_limit(tmp_path):
    changed = project_of(tmp_path, alert_when(f"{N} ge 4711"))
    example = find_example(project_of(tmp_path, alert_when(f"{N} gt 4711")), Differs(changed))
    assert example.steps[-1].data["n"] == 4711


def test_each_place_of_a_failure_is_listed_once(tmp_path):
    members = (
        metric("ratio", "decimal", f"100 div ({N} - 8)"),
        metric("parsed", "integer", mapping("integer(open/extendedData/text)")),
        inbound("close", noCorrelationMatches="raiseException"),
    )
    project = project_of(tmp_path, *members)
    failures = {project.model.find(failure.address).owner.id: failure for failure in find_failures(project)}
    assert {id_: failure.is_policy for id_, failure in failures.items()} == {
        "ratio": False,
        "parsed": False,
        "close": True,
    }
    for failure in failures.values():
        assert [one.reason for one in replayed(project, failure.example).failures] == [failure.reason]


def test_a_loop_of_outbound_events_is_a_possible_failure(tmp_path):
    [failure] = find_failures(project_of(tmp_path, outbound("again", "step", type="Step")))
    assert "feedback loop" in failure.reason
    assert len(failure.example.steps) == 2


def test_the_division_by_zero_of_the_atm_model_is_found_with_the_alert_that_it_undoes(atm):
    project = load_project(atm)
    failure = find_failures(project)[0]
    assert failure.text == "/ATM/MDM/ATM_MC/aux_slope: division by zero. This undoes the alert “out of cash alert”."
    assert len(failure.example.steps) == 2
    engine = replayed(project, failure.example)
    assert (len(engine.failures), engine.outbound) == (1, [])


def test_a_search_reports_progress_and_can_be_cancelled(tmp_path):
    project, cancelled, reports = project_of(tmp_path), Flag(), []

    def progress(done, total):
        reports.append((done, total))
        if done == 1:
            cancelled.set()

    assert unless_cancelled(lambda: find_failures(project, progress=progress), cancelled) is None
    assert reports == [(0, 10), (1, 10)]
