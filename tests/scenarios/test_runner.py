import re

import pytest
from lxml import etree

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.folders import ROOT
from tests.support.models import inbound, mapping, metric, thing, write_model

REFILL = "{send: Refilled, data: {machine: 007, cash: 1500}}"


def write(example, *steps, head="model: CashMachines.mm"):
    path = example.with_name("own.scenario.yaml")
    path.write_text(f"{head}\ntests:\n  - name: it\n    steps:\n" + "".join(f"      - {step}\n" for step in steps))
    return path


def test_scalars_are_text_until_the_model_types_them(example):
    scenario = write(example, REFILL, "{expect: Machine, key: ['007'], values: {cash: '1500', place: null}}")
    assert bamstudio("test", scenario).exit_code == 0


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("{expect: Machine, key: 7}", "no instance with the key '7'"),
        ("{expect: Machin, key: 007}", "Did you mean 'Machine'?"),
        ("{expect: Machine, key: 007, values: {cahs: 1}}", "no value 'cahs'"),
        ("{expect: Machine, key: 007, values: {cash: null}}", "cash is 1500, not empty"),
        ("{expect: Machine, key: 007, state: ended}", "active, not ended"),
        ("{expect: Machine, key: 007, value: {cash: 1}}", "Did you mean 'values'?"),
        ("{expect_events: []}", "Got: Low_Cash"),
        ("{expect_events: [{type: Low_Cash, data: {cahs: 1}}]}", "no field 'cahs'"),
        ("{send: Paid, data: {}}", "'Paid' is not defined"),
        ("{send: Paid_Out, data: {machine: 007, amount: lots}}", "An event failed"),
        ("{advance: 10 minutes}", "is not a duration"),
    ],
)
def test_nothing_passes_silently(example, step, complaint):
    result = bamstudio("test", write(example, REFILL, step, "{expect: Machine, key: 007}"))
    assert result.exit_code == 1
    assert complaint in result.stdout
    assert "own.scenario.yaml:6" in result.stdout


def test_a_test_that_expects_nothing_fails(example):
    assert "expects nothing" in bamstudio("test", write(example, REFILL)).stdout


@pytest.mark.parametrize(
    ("head", "complaint"),
    [
        ("model: [", "not valid YAML"),
        ("model: Gone.mm", "No such file"),
        ("version: 2\nmodel: CashMachines.mm", "has version 2"),
        ("model: &a [*a]", "nested deeper"),
    ],
)
def test_a_file_that_cannot_run(example, head, complaint):
    assert complaint in refusal("test", write(example, REFILL, head=head))


def test_junit(example):
    write(example, REFILL, "{expect_events: []}")
    report = example.parent / "new folder" / "report.xml"
    bamstudio("test", example.parent, "--junit", report)
    assert [(suite.get("tests"), suite.get("failures")) for suite in etree.parse(report).getroot()] == [
        ("6", "0"),
        ("1", "1"),
    ]


@pytest.mark.parametrize("name", ["api-traffic", "atm", "orders"])
def test_the_examples_cover_every_outcome(name):
    result = bamstudio("test", ROOT / "models" / name, "--coverage")
    assert result.exit_code == 0
    assert re.search(r"(\d+) of \1 outcomes covered", result.stdout)


def test_coverage_lists_what_no_test_brings_about(example):
    assert (
        "paid_out: never seen: one matches"
        in bamstudio("test", write(example, REFILL, "{expect: Machine, key: 007}"), "--coverage").stdout
    )


def test_three_tenths_add_up_exactly(tmp_path):
    total = metric("total", "decimal", mapping("total + add/extendedData/x", "add"), default="0")
    model = write_model(tmp_path, thing(inbound("add"), total))
    steps = "{send: Open, data: {id: a}}", *["{send: Add, data: {id: a, x: 0.1}}"] * 3
    scenario = write(model, *steps, "{expect: Thing, key: a, values: {total: 0.3}}", head=f"model: {model.name}")
    assert bamstudio("test", scenario).exit_code == 0


@pytest.mark.parametrize(("within", "status"), [("10", 0), ("9.5", 1)])
def test_shared_set_up_and_a_tolerance(example, within, status):
    step = f"{{expect: Machine, key: 007, values: {{cash: 1510}}, within: {within}}}"
    assert (
        bamstudio("test", write(example, step, head=f"model: CashMachines.mm\nsetup: [{REFILL}]")).exit_code == status
    )


def test_a_fed_file_gives_the_values_of_run(example):
    first = as_json("run", example, example.with_name("monday.jsonl"))["instances"][0]
    step = f"{{expect: Machine, key: {first['key']}, values: {{cash: {first['values']['cash']}}}}}"
    assert bamstudio("test", write(example, "{feed: monday.jsonl}", step)).exit_code == 0


@pytest.mark.parametrize(("reasons", "status"), [("[not an integer]", 0), ("[]", 1), ("[division]", 1)])
def test_a_failure_can_be_expected(example, reasons, status):
    scenario = write(example, "{send: Refilled, data: {machine: M1, cash: plenty}}", f"{{expect_failures: {reasons}}}")
    assert bamstudio("test", scenario).exit_code == status


def test_a_reorder_delay_holds_events_back(example):
    steps = REFILL, "{expect_events: []}", "{advance: PT5M}", "{expect_events: [{type: Low_Cash}]}"
    assert bamstudio("test", write(example, *steps, head="model: CashMachines.mm\nreorder_delay: PT5M")).exit_code == 0
