"""A detailed run shows every difference, and accepting mends just those that can be mended."""

import shutil

import pytest

from bamstudio.document.text import splice
from bamstudio.editing.scenarios import changes
from bamstudio.editing.scenarios.accepting import accept
from bamstudio.editing.scenarios.rows import lines, sentence, step_rows
from bamstudio.editing.scenarios.vocabulary import Vocabulary
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.failing_places import failing_places
from bamstudio.scenarios.observation import observe
from bamstudio.scenarios.runner import run_scenario
from bamstudio.scenarios.scenario_file import read_scenario
from tests.support.folders import ROOT

HEAD = """\
model: CashMachines.mm
setup:
  - {send: Refilled, data: {machine: "007", place: "null", cash: 2200}}
tests:
  - name: one
    steps:
      - {send: Paid_Out, data: {machine: "007", amount: 300}}
"""
WRONG = """\
      - expect: Machine  # after paying
        key: "007"
        state: ended
        values: {cash: 1800, payments: 1.0e0x, total_paid: 0300, place: null}
      - expect_events:
          - {type: Stuck_Card}
          - {type: Low_Cash, data: {cash: 5}}  # the van
      - expect_failures: [by zero]
"""


class Case:
    def __init__(self, folder, steps):
        self.file, self.text = folder / "alerts.scenario.yaml", HEAD + steps
        self.snapshot = ProjectSnapshot(folder / "CashMachines.mm", {self.file: self.text})
        self.scenario = read_scenario(self.file, self.text)
        [self.result] = run_scenario(self.scenario, self.snapshot.project, detailed=True)

    def accepted(self, positions=None):
        edit = accept(self.result, positions or range(len(self.result.steps)), self.snapshot, self.snapshot)
        return splice(self.text, edit.changes.get(self.file, []))[0].removeprefix(HEAD), edit.remark


@pytest.fixture
def case(tmp_path):
    folder = shutil.copytree(ROOT / "models" / "atm", tmp_path / "atm")
    return lambda steps: Case(folder, steps)


def test_a_detailed_run_goes_on_but_has_the_failure_and_the_coverage_of_a_plain_one(case):
    ran = case(WRONG + "      - {send: Broke_Down, data: {machine: '007'}}\n      - send: Gone\n      - advance: P1D\n")
    assert [step.status for step in ran.result.steps] == ["passed"] * 2 + ["failed"] * 3 + [
        "passed",
        "failed",
        "not_run",
    ]
    outcomes = []
    for detailed in (False, True):
        coverage = Coverage(ran.snapshot.project.analysis)
        [result] = run_scenario(ran.scenario, ran.snapshot.project, coverage, detailed=detailed)
        outcomes.append((str(result.failure), coverage.seen))
    assert outcomes[0] == outcomes[1]
    marked = [ran.text[place.start : place.end] for place in failing_places(ran.result, ran.text)]
    assert marked == ["ended", "1800", "1.0e0x", "null", "{type: Stuck_Card}", "5", "by zero", "send: Gone"]


def test_rows_read_as_sentences_with_actual_beside_expected(case):
    ran = case(WRONG)
    words, rows = Vocabulary(ran.snapshot.project), step_rows(changes.TestPlace(ran.file, 0), ran.text)[2]
    assert sentence(rows[0], words) == "Setup: Send Refilled with machine 007, place null, cash 2,200"
    assert lines(rows[2], words, ran.result.steps[2])[:2] == [
        ("state: ended", "active", True),
        ("cash: 1,800", "1,900", True),
    ]
    assert lines(rows[3], words, ran.result.steps[3]) == [
        ("Stuck_Card", "did not occur", True),
        ("Low_Cash with cash 5", "occurred", False),
        ("    cash: 5", "1,900", True),
    ]


def test_accepting_changes_only_what_differs(case):
    mended, remark = case(WRONG).accepted()
    wanted = WRONG.replace("          - {type: Stuck_Card}\n", "")
    for old, new in {
        "ended": "active",
        "1800": "1900",
        "1.0e0x": "1",
        "null": '"null"',
        "5": "1900",
        "by zero": "",
    }.items():
        wanted = wanted.replace(old, new)
    assert (mended, remark) == (wanted, "")
    assert case(mended).result.failure is None
    assert case(WRONG).accepted([4])[0] == WRONG.replace("by zero", "")


def test_accepting_lists_the_alerts_and_failures_that_were_not_expected(case):
    steps = """\
      - {send: Paid_Out, data: {machine: "007", amount: lots}}
      - expect_failures: []
      - expect_events: []
      - expect_kpis: {lowest_cash: 1}
"""
    mended, _ = case(steps).accepted()
    assert "'lots' is not" in mended
    assert "- {type: Low_Cash, time: 2026-01-01T00:00:00Z" in mended
    assert case(mended).result.failure is None


@pytest.mark.parametrize(
    ("step", "remark"),
    [
        ('{expect: Machine, key: "007", values: {csh: 1}}', "Machine has no value 'csh'"),
        ('{expect: Machine, key: "008", values: {cash: 1}}', "no instance"),
        ('{expect: Mchine, key: "007", values: {cash: 1}}', "no context 'Mchine'"),
        ("expect_kpis: {gone: 1}", "no KPI 'gone'"),
        ("expect_events: [{type: Gone}]", "'Gone' is not defined"),
        ("expect_events: [{type: Low_Cash, data: {gone: 1}}]", "no field 'gone'"),
        ("expect_events: [{type: Low_Cash}, {type: Rule_Violated, data: {rule: gone}}]", "no rule"),
        ('{send: Paid_Out, data: {machine: "007", amount: lots}}', "An event failed"),
    ],
)
def test_what_the_model_lacks_is_never_accepted(case, step, remark):
    text, said = case(f"      - {step}\n").accepted()
    assert text == f"      - {step}\n"
    assert said.startswith("Line 8 needs your decision")
    assert remark in said


def test_outdated_results_are_not_accepted(case):
    old, new = case(WRONG), case("      - advance: P1D\n" + WRONG)
    with pytest.raises(InputError, match="has not run since"):
        accept(old.result, [2], old.snapshot, new.snapshot)


def test_an_observation_has_what_the_latest_input_changed(case):
    ran = case(WRONG)
    seen = observe(ran.snapshot.project, ran.file, ran.scenario.cases[0], 3)
    [machine] = seen.instances["Machine"]
    assert (machine.key, machine.values["cash"]) == (["007"], 1900)
    assert "cash" in machine.changed
    assert "place" not in machine.changed
    assert [event.type for event in seen.events] == ["Low_Cash"]
