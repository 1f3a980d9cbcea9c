"""These tests check that scenarios can expect verdicts and rules' alerts, and that coverage knows their outcomes."""

import pytest

from bamstudio.project.loading import load_project
from bamstudio.scenarios.coverage import Coverage
from tests.support.commands import bamstudio
from tests.support.models import inbound, metric, minutes, role, rule, tag, thing, write_model

REPLY = rule(
    "promise", "reply", role("until", "step", "step/extendedData/text = 'Replied'"), within=minutes(10), warnAt="0.5"
)
LATE = "{send: Open, data: {id: a}}", "{advance: PT11M}"


def model_with(folder, *members):
    return write_model(folder, thing(inbound("step"), metric("n", "integer", "step/extendedData/n"), *members))


def run(folder, members, *steps):
    model_with(folder, members)
    listed = "".join(f"      - {step}\n" for step in steps)
    (folder / "it.scenario.yaml").write_text(f"model: M.mm\ntests:\n  - name: it\n    steps:\n{listed}")
    return bamstudio("test", folder, "--coverage")


def test_a_verdict_and_its_alerts_are_expected(tmp_path):
    result = run(
        tmp_path,
        REPLY,
        *LATE,
        "{expect: Thing, key: a, values: {reply/verdict: violated, reply/elapsed: PT11M, reply/due: null}}",
        "{expect_events: [{type: Rule_At_Risk}, "
        "{type: Rule_Violated, time: 2026-01-01T00:10:00Z, data: {rule: reply, context: Thing, key: a}}]}",
    )
    assert result.exit_code == 0, result.stdout
    assert "a violated round closes" in result.stdout
    assert "it warns" not in result.stdout


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("{expect: Thing, key: a, values: {reply/verdict: met}}", "reply/verdict is 'violated', not 'met'"),
        ("{expect: Thing, key: a, values: {reply: met}}", "Did you mean 'reply/verdict'?"),
        ("{expect_events: []}", "Got: Rule_At_Risk (reply), Rule_Violated (reply)"),
        ("{expect_events: [{type: Rule_Violate}]}", "Did you mean 'Rule_Violated'?"),
        ("{expect_events: [{type: Rule_Violated, data: {rule: repli}}]}", "no rule 'repli'"),
        ("{expect_events: [{type: Rule_Violated, data: {case: a}}]}", "no field 'case'"),
    ],
)
def test_a_wrong_expectation_says_what_is_wrong(tmp_path, step, complaint):
    result = run(tmp_path, REPLY, *LATE, step)
    assert result.exit_code == 1
    assert complaint in result.stdout


ON = role("on", "step")
COUNTED = tag("counter", tag("incrementedWhen", ref="step", **{"bs:if": "n gt 5"}), id="it")
OUTCOMES = {
    rule("promise", "it", role("until", "step")): ["it is kept", "it is violated", "step counts as 'Until'"],
    rule("forbids", "it", ON): ["it is violated", "step counts as 'On'"],
    rule("atMost", "it", ON, count=1): ["it is kept", "it is violated", "step counts as 'On'"],
    rule("sustained", "it", condition="n gt 5", for_=minutes(5), warnAt="0.5"): [
        "its condition becomes false in time",
        "it is violated",
        "it warns",
        "its violation clears",
    ],
    rule(
        "promise",
        "it",
        role("from", "step"),
        role("until", "step", "n = 1"),
        role("cancelledBy", "step", "n = 2"),
        paused="n = 3",
        within=minutes(5),
        repeats="true",
    ): [
        "it is kept",
        "it is violated",
        "it is cancelled",
        "it is paused",
        "it resumes",
        "a violated round closes",
        "step counts as 'From'",
        "step (if n is 1) counts as 'Until'",
        "step (if n is 2) counts as 'Cancelled by'",
    ],
    COUNTED: ["add one on step", "the condition of 'add one on step' is false"],
    tag("stopwatch", id="it", **{"bs:while": "n gt 5"}): ["its condition starts it", "its condition stops it"],
}


@pytest.mark.parametrize("written", OUTCOMES, ids=range(len(OUTCOMES)))
def test_coverage_lists_just_the_outcomes_that_a_test_can_reach(tmp_path, written):
    coverage = Coverage(load_project(model_with(tmp_path, written)).analysis)
    assert [what for element, what in coverage.missed if element.owner.id == "it"] == OUTCOMES[written]
    steps = [f"{{send: Step, data: {{id: a, n: {n}}}}}" for n in (9, 3, 9, 2, 9, 1, 9)]
    ending = "{send: Open, data: {id: b}}", "{end: Thing, key: b}", "{expect: Thing, key: a}"
    result = run(tmp_path, written, LATE[0], *steps, LATE[1], steps[-2], *ending)
    assert result.exit_code == 0
    assert not any(outcome in result.stdout for outcome in OUTCOMES[written])
