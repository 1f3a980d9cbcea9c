"""These tests cover the planted mistakes, and the trial of a model's tests on them."""

import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bamstudio.project.folders import scenario_files
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Feed
from bamstudio.runtime.engine import Engine
from bamstudio.scenarios.fed_logs import KeptLogs
from bamstudio.scenarios.mutation.mutants import runnable_mutants
from bamstudio.scenarios.mutation.reach import measured_tests
from bamstudio.scenarios.mutation.trials import trials_of
from bamstudio.scenarios.processes import ProjectSource
from bamstudio.scenarios.scenario_file import read_scenario
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.models import counter, every, function, inbound, metric, tag, thing, trigger, write_model

MODELS = Path(__file__).parents[2] / "models"
LIMIT = tag("bs:parameter", id="limit", type="xsd:integer", value="1000")


def planted(folder, *members, **options):
    project = load_project(write_model(folder, thing(*members), **options))
    return {mutant.sentence: (mutant, changed) for mutant, changed in runnable_mutants(project)}


def write_tests(folder, n, expected, settings=""):
    steps = f"[{{send: Open, data: {{id: a, n: {n}}}}}, {{expect: Thing, key: a, values: {{low: {expected}}}}}]"
    file = folder / f"at-{n}.scenario.yaml"
    file.write_text(f"model: M.mm\n{settings}\ntests:\n- name: at {n}\n  steps: {steps}\n")
    return file


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path, thing(metric("low", "boolean", "open/extendedData/n < limit")), more=LIMIT)


@pytest.mark.parametrize(
    ("type", "expression", "clause", "result"),
    [
        ("boolean", "n<1000", "1,000 becomes 999", "n<(999)"),
        ("boolean", "n<1000", "“is below 1,000” becomes “is at most 1,000”", "n <= 1000"),
        ("boolean", "(abs(n)) (: lt :) lt 2", "“is below 2” becomes “is at most 2”", "(abs(n)) (: lt :)  le  2"),
        ("boolean", "n gt -18", "-18 becomes -19", "n gt (-19)"),
        ("boolean", "not(n = 1 or n = 2)", "“or” becomes “and”", "not(n = 1  and  n = 2)"),
        ("boolean", "not(n = 1)", "“not” is dropped", "boolean(n = 1)"),
        ("integer", "n+n", "“plus n” becomes “minus n”", "n - n"),
        ("decimal", "n * 0.50", "0.50 becomes 0.51", "n * (0.51)"),
        ("duration", "n * duration('PT1H')", "1 h becomes 59 min", "n * duration('PT59M')"),
        ("duration", "n * duration('PT24H')", "24 h becomes 25 h", "n * duration('P1DT1H')"),
        ("duration", "n * duration('PT120M')", "2 h becomes 2 h 1 min", "n * duration('PT2H1M')"),
    ],
)
def test_a_mistake_in_an_expression_does_what_its_sentence_says(tmp_path, type, expression, clause, result):
    mistakes = planted(tmp_path, metric("n", "integer", "open/extendedData/n"), metric("m", type, expression))
    mutant, changed = mistakes[f"In “m”, in the map for “n”, {clause}"]
    assert changed.model.find(mutant.element.address).get(mutant.field) == result


def test_what_is_invalid_or_makes_no_difference_is_not_planted(tmp_path):
    members = inbound("close"), trigger("done", onEvent="close", ends=True), trigger("tick", every(minutes=1))
    sentences = "\n".join(planted(tmp_path, *members, more=LIMIT))
    assert "In “tick”, the period of 1 min becomes 2 min" in sentences
    assert "In “tick”, “Repeatable” is turned off" in sentences
    for absent in ("1 min becomes 59 s", "“done”, “Repeatable”", "If several match", "“limit”", "In “key”"):
        assert absent not in sentences


def test_times_of_day_move_by_a_minute_across_midnight(tmp_path):
    daily = trigger("daily", tag("evaluateAtTimeEachDay", value="00:00:00+01:00"))
    mutant, changed = planted(tmp_path, daily)["In “daily”, 00:00 becomes 23:59"]
    assert changed.model.find(mutant.element.address).get(mutant.field) == "23:59:00+01:00"


def test_ids_outlive_edits_of_other_elements(tmp_path):
    watch = trigger("twice", onEvent="open", when="open/extendedData/n gt 1 + 1")
    before = planted(tmp_path, watch)
    after = planted(tmp_path, counter("c", incrementedWhen="open"), trigger("other", onEvent="open"), watch)
    assert all(mutant.id == after[sentence][0].id for sentence, (mutant, _) in before.items())
    ids = [mutant.id for mutant, _ in runnable_mutants(load_project(tmp_path))]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("example", ["atm", "orders"])
def test_a_skipped_test_would_have_passed(example):
    project = load_project(MODELS / example)
    tests, _ = measured_tests(project, map(read_scenario, scenario_files(MODELS / example)))
    skipped = [
        (mutant, changed, test)
        for mutant, changed in runnable_mutants(project)
        for test in tests
        if not test.can_notice(mutant, changed)
    ]
    assert skipped
    assert not [mutant.sentence for mutant, changed, test in skipped if test.notices(changed)]


def test_a_log_is_read_once_and_each_run_gives_its_own_times(model):
    log = model.with_name("log.jsonl")
    log.write_text('{"type": "Open", "data": {"id": "a", "n": 1}}\n')
    project, logs, times = load_project(model), KeptLogs(), []
    for start in (datetime(2026, 1, day, tzinfo=UTC) for day in (1, 2)):
        engine = Engine(project)
        engine.advance(start)
        engine.replay(events := list(logs(Feed((log,)), engine, False)))
        times += (event.time.day for event in events)
        log.unlink(missing_ok=True)
    assert times == [1, 2]


def test_the_command_lists_what_is_unnoticed_and_changes_no_file(model):
    write_tests(model.parent, 999, "true")
    before = {file: file.read_bytes() for file in model.parent.iterdir()}
    result = bamstudio("test", model, "--mutate")
    assert result.exit_code == 0
    line = model.read_text().partition("<bs:parameter")[0].count("\n") + 1
    [listed] = [text for text in result.stdout.splitlines() if "the parameter" in text]
    assert listed.startswith(f"{model}:{line}:")
    assert listed.endswith("In the parameter “limit”, 1,000 becomes 1,001")
    assert result.stdout.endswith("3 of 8 planted mistakes noticed\n")
    assert before == {file: file.read_bytes() for file in model.parent.iterdir()}


def test_a_test_with_its_own_parameter_notices_no_mistake_in_it(model):
    write_tests(model.parent, 999, "true", "parameters: {limit: 1000}")
    write_tests(model.parent, 1000, "false")
    limits = [each for each in as_json("test", model.parent, "--mutate")["mistakes"] if each["kind"] == "limit"]
    assert [(each["message"][-5:], each["noticed_by"]) for each in limits] == [("s 999", None), ("1,001", "at 1000")]


def test_the_offered_command_writes_a_test_that_notices_the_mistake(tmp_path):
    folder = tmp_path / "my models"
    folder.mkdir()
    model = write_model(folder, thing(metric("low", "boolean", "open/extendedData/n < limit")), more=LIMIT)
    write_tests(folder, 999, "true")
    offered = bamstudio("test", model, "--mutate").stdout.partition("1,001\n")[2].splitlines()[0]
    assert bamstudio(*shlex.split(offered)[1:]).exit_code == 0
    assert "1,001" not in bamstudio("test", model, "--mutate").stdout


def test_nothing_is_planted_without_tests_that_pass(model):
    assert "--generate" in refusal("test", model, "--mutate")
    write_tests(model.parent, 999, "false")
    result = as_json("test", model, "--mutate", status=1)
    assert (result["planted"], [test["name"] for test in result["failed_tests"]]) == (0, ["at 999"])


def test_a_mutant_that_loops_or_crashes_is_noticed_and_the_rest_are_tried(tmp_path):
    code = "import os\ndef f(n):\n    while n == 4:\n        pass\n    return os._exit(1) if n == 6 else n\n"
    (tmp_path / "agents.py").write_text(code)
    low = metric("low", "boolean", "py:f(5) gt open/extendedData/n")
    model = write_model(tmp_path, thing(low), more=function("f", "integer", "integer") + LIMIT)
    scenarios = {write_tests(tmp_path, 1, "true"): None}
    trials = list(trials_of(ProjectSource(model, trusts_code=True), scenarios, least_patience=1))
    endless = {trial.sentence.rpartition(", ")[2] for trial in trials if trial.never_ends and trial.noticed_by}
    assert endless >= {"5 becomes 4", "5 becomes 6"}
    assert len(trials) == len(list(runnable_mutants(load_project(model))))


def test_python_code_needs_trust():
    assert "--trust-code" in refusal("test", MODELS / "card-fraud")
    assert "--trust-code" in refusal("test", MODELS / "card-fraud", "--mutate")
