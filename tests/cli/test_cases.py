"""The acceptance cases, whose expected values were computed without the product."""

import csv
import json
import subprocess
import sys

import pytest

from tests.benchmarks import baseline
from tests.support.cash_traffic import MODEL, write_cash_log
from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT, replace_in
from tests.support.results import assert_matches


@pytest.mark.parametrize(
    ("name", "options"), [("atm", ""), ("orders", ""), ("claims", "--order arrival --reorder-delay PT30S")]
)
def test_case(shared, name, options):
    folder = shared / "cases" / name
    result = as_json("run", folder, folder / "events.jsonl", *options.split(), status=1)
    assert_matches(result, json.loads((folder / "expected.json").read_text()))


def test_the_case_of_rules_with_its_alerts(shared):
    folder = shared / "cases/rules"
    result = as_json("run", folder, folder / "events.jsonl", "--until", "2026-03-30T08:00:00Z")
    assert_matches(result, json.loads((folder / "expected.json").read_text()))
    alerts = [
        [alert["time"], alert["data"]["key"], alert["data"]["rule"], alert["type"]] for alert in result["outbound"]
    ]
    assert sorted(alerts) == sorted(list(csv.reader((folder / "alerts.csv").read_text().splitlines()))[1:])


@pytest.mark.parametrize("seed", [2, 3, 5, 8])
def test_the_atm_model_agrees_with_plain_python(shared, atm, seed):
    def tool(*arguments):
        return subprocess.check_output([sys.executable, shared / "tools/atm.py", *map(str, arguments)])

    events = atm.with_name("other.jsonl")
    events.write_bytes(tool("make", seed, 12, 250))
    assert_matches(as_json("run", atm, events, status=1), json.loads(tool("replay", events)))


@pytest.mark.parametrize("seed", [1, 2, 3, None])
def test_the_cash_machine_example_agrees_with_the_baseline_of_the_benchmarks(tmp_path, seed):
    log = write_cash_log(tmp_path / "log.jsonl", 10_000, 200, seed) if seed else MODEL.with_name("monday.jsonl")
    result, expected = as_json("run", MODEL, log), baseline.replay(log.read_text().splitlines())
    assert {alert["type"] for alert in expected["outbound"]} == {"Low_Cash", "Suspect_Card", "Stuck_Card"}
    assert result["outbound"] == expected["outbound"]
    assert_matches(result, expected)


def test_the_walkthrough_passes_until_an_expected_value_changes(atm):
    scenario = atm.with_name("walkthrough.scenario.yaml")
    assert bamstudio("test", scenario).exit_code == 0
    replace_in(scenario, "remaining_cash_level: 900", "remaining_cash_level: 901")
    result = bamstudio("test", scenario)
    assert result.exit_code == 1
    assert "is 900, not 901" in result.stdout


def test_our_examples_pass_their_scenarios_and_have_no_problems():
    pytest.importorskip("onnxruntime", reason="the extra 'scoring' is not installed")
    assert bamstudio("test", ROOT / "models", "--trust-code").exit_code == 0
    assert as_json("validate", *ROOT.glob("models/*/*.mm")) == {"problems": []}


def test_a_reorder_delay_rescues_the_cancellations_that_overtook_their_orders():
    def cancelled(*options):
        result = as_json("run", ROOT / "models/orders", ROOT / "models/orders/week.jsonl", *options)
        return sum(each["values"].get("outcome") == "cancelled" for each in result["instances"])

    assert cancelled() == cancelled("--order", "arrival", "--reorder-delay", "PT1M") == 2
    assert cancelled("--order", "arrival") == 0
