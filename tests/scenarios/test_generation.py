"""These tests check that generated tests pass, cover a model, notice mistakes in it, and never replace a file."""

import os
import re
import subprocess
import sys

import pytest

from bamstudio.project.loading import load_project
from bamstudio.scenarios.coverage import Coverage, CoverageItem
from bamstudio.scenarios.generation.generator import generate_test_of, generate_tests
from bamstudio.scenarios.mutation.mutants import mutants_of
from bamstudio.scenarios.runner import run_scenario
from bamstudio.scenarios.scenario_file import read_scenario
from tests.benchmarks.generation import unnoticed_by
from tests.support.commands import bamstudio, refusal
from tests.support.models import agent, context, inbound, key, metric, outbound, tag, thing, trigger, write_model

LOW = trigger("low", onEvent="step", when="step/extendedData/n lt 100") + outbound("alert", "low")
OTHER_MISTAKES = {
    "atm": [
        ("PT30M", "PT30M1S"),
        ("PT30M", "PT29M59S"),
        ("error_code ne 0", "error_code gt 0"),
        ("error_code ne 0", "error_code lt 0"),
        ("then time_operational div", "then time_since_login div"),
        ("(current-dateTime() - first_time_up)))", "(current-dateTime() - aux_last_refilled)))"),
        ('<setToZeroWhen ref="customer_login"/>', '<setToZeroWhen ref="customer_logout"/>'),
        ("amount_withdrawn", "amount_withdrawn * 2"),
    ],
    "rules": [
        ("PT50M", "PT50M1S"),
        ("PT15M", "PT14M59S"),
        ("PT2H", "PT2H1S"),
        ("""count="2" within="duration('PT1H')""", """count="2" within="duration('PT59M59S')"""),
        ("""first" within="duration('PT1H')""", """first" within="duration('PT1H1S')"""),
        ("lt limit - 1", "lt limit - 2"),
    ],
}


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path, thing(inbound("step"), LOW))


def generate(model, name="new.scenario.yaml", *options):
    result = bamstudio("test", model, "--generate", model.parent / name, *options)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("case", OTHER_MISTAKES)
def test_few_tests_cover_a_published_model_and_notice_its_mistakes(shared, tmp_path, case):
    project, file = load_project(shared / "cases" / case), tmp_path / "new.scenario.yaml"
    generated = generate_tests(project, file, {})
    scenario, coverage = read_scenario(file, generated.text), Coverage(project.analysis)
    assert not any(result.failure for result in run_scenario(scenario, project, coverage))
    assert len({test.name for test in scenario.cases}) == len(scenario.cases) < 40
    assert coverage.missed == generated.uncovered == []
    mutants, unnoticed = unnoticed_by(generated.text, file, project)
    assert len(unnoticed) <= 0.03 * len(mutants)
    assert [mutant.sentence for mutant in unnoticed if mutant.is_limit] == []
    assert sorted(mutant.sentence for mutant in unnoticed) == sorted(generated.unnoticed)
    (tmp_path / "events.cbe").write_bytes((shared / "cases" / case / "events.cbe").read_bytes())
    for old, new in OTHER_MISTAKES[case]:
        assert old in project.model.text
        (tmp_path / "Changed.mm").write_text(project.model.text.replace(old, new), encoding="utf-8")
        assert any(result.failure for result in run_scenario(scenario, load_project(tmp_path / "Changed.mm"))), new


def test_the_file_tests_both_sides_of_a_limit_from_another_folder_and_then_nothing_is_left(model):
    output = generate(model, "else/where/new.scenario.yaml")
    assert "low fires when n is 99, just below the limit" in output
    assert "low does not fire when n is 100, exactly the limit" in output
    file = model.parent / "else/where/new.scenario.yaml"
    assert "They record what the model does now" in file.read_text().partition("\n")[0]
    assert "model: ../../M.mm" in file.read_text()
    assert bamstudio("test", file).exit_code == 0
    assert "Nothing is left to test" in generate(model, "else/where/more.scenario.yaml")
    assert list(file.parent.iterdir()) == [file]


def test_only_what_passing_tests_leave_out_is_added(model):
    opened = "{send: Open, data: {id: a}}, {send: Step, data: {id: a, n: %d}}"
    (model.parent / "own.scenario.yaml").write_text(
        "model: M.mm\ntests:\n"
        f"- {{name: passes, steps: [{opened % 99}, {{expect_events: [{{type: Alert, data: {{id: a}}}}]}}]}}\n"
        f"- {{name: fails, steps: [{opened % 100}, {{expect_events: [{{type: Alert}}]}}]}}\n"
    )
    output = generate(model)
    assert "n is 100" in output
    assert "n is 99" not in output
    assert "because they fail: 1 existing test" in output


def test_the_same_seed_gives_the_same_file_in_any_process(model, tmp_path):
    texts = []
    for hash_seed in "12":
        file = tmp_path / hash_seed / "new.scenario.yaml"
        command = [sys.executable, "-m", "bamstudio", "test", model, "--generate", file, "--seed", "7"]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": hash_seed})
        texts.append(file.read_text())
    assert texts[0] == texts[1]
    assert "the seed 7" in texts[0]


def test_no_file_is_replaced(model):
    (file := model.with_name("own.scenario.yaml")).write_text("# mine")
    assert "already exists" in refusal("test", model, "--generate", file)
    assert "must end in .scenario.yaml" in refusal("test", model, "--generate", model)
    assert file.read_text() == "# mine"
    assert "need --generate" in refusal("test", model, "--seed", "1")


def test_gaps_and_failures_are_printed_and_parameters_are_kept(tmp_path):
    never = trigger("never", onEvent="step", when="ratio gt bound and ratio lt bound")
    bound = tag("bs:parameter", id="bound", type="xsd:integer", value="5")
    model = write_model(
        tmp_path, thing(inbound("step"), metric("ratio", "decimal", "10 div step/extendedData/n"), never), more=bound
    )
    output = generate(model, "new.scenario.yaml", "--set", "bound=8")
    assert re.search(r"no proof that there is none\.\n  line \d+, never: its condition is true\n", output)
    assert "ratio: division by zero.\n      send Open (id: thing-1)\n      send Step (id: thing-1, n: 0)\n" in output
    assert "parameters: {bound: 8}" in (tmp_path / "new.scenario.yaml").read_text()


def test_one_test_is_written_for_one_mistake_or_one_outcome(model):
    project = load_project(model)
    mutant = next(mutant for mutant in mutants_of(project) if "100 becomes 101" in mutant.sentence)
    assert "Wrote 1 test" in generate(model, "new.scenario.yaml", "--mistake", mutant.id)
    scenario = read_scenario(model.with_name("new.scenario.yaml"))
    assert [bool(run_scenario(scenario, one)[0].failure) for one in (project, mutant.planted_in(project))] == [
        False,
        True,
    ]
    assert "no planted mistake" in refusal(
        "test", model, "--generate", model.with_name("x.scenario.yaml"), "--mistake", "x"
    )

    item, coverage = CoverageItem(mutant.element.address, "its condition is false"), Coverage(project.analysis)
    generated = generate_test_of(project, item, scenario.file)
    [result] = run_scenario(read_scenario(scenario.file, generated.text), project, coverage)
    assert result.failure is None
    assert item in coverage.seen


def test_python_code_needs_trust_and_tests_that_it_does_not_repeat_are_left_out(tmp_path):
    (tmp_path / "agents.py").write_text(
        "import time\nimport bamstudio\n\nclass Stamp(bamstudio.Agent):\n"
        "    def process(self, event):\n        self.instance['stamp'] = time.perf_counter_ns()\n"
    )
    model = write_model(
        tmp_path,
        thing(
            inbound("step"),
            metric("stamp", "integer"),
            agent("stamp_it", its_class="Stamp", sets="stamp", onEvent="step"),
        ),
    )
    assert "--trust-code" in refusal("test", model, "--generate", tmp_path / "new.scenario.yaml")
    assert "gave another result when run again" in generate(model, "new.scenario.yaml", "--trust-code")
    assert bamstudio("test", model, "--trust-code").exit_code == 0


PART = tag("eventPart", id="body", path="refund")
ODD_MODELS = {
    "XML parts": thing(
        inbound("refund", type="", match="refund/body/card = key", inner=PART, rootElement="refund"),
        metric("why", "string", "refund/body/@why"),
    ),
    "retry": thing(inbound("step", noCorrelationMatches="retry"), metric("n", "integer", "step/extendedData/n")),
    "times": thing(
        inbound("step", creationTimePath="step/extendedData/at"),
        metric("due", "dateTime", "open/extendedData/at"),
        trigger("late", onEvent="step", when="step/extendedData/at gt due"),
        outbound("alert", "late", at="due"),
    ),
    "key of a time": context(
        "Day", inbound("open", True, "open/extendedData/at = key"), key("open/extendedData/at", type="dateTime")
    ),
    "odd words": thing(inbound("step", accepts="step/extendedData/text = 'null' or step/extendedData/text = ' a: #b'")),
}


@pytest.mark.parametrize("name", ODD_MODELS)
def test_the_tests_of_unusual_models_pass_and_cover_them(tmp_path, name):
    model = write_model(tmp_path, ODD_MODELS[name], zone="America/New_York")
    output = generate(model)
    assert re.search(r"^(\d+) of \1 outcomes covered", output, re.MULTILINE)
    assert "Left out" not in output
    assert bamstudio("test", model).exit_code == 0
