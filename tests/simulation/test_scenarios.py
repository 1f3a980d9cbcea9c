import pytest
from lxml import etree

from tests.support.commands import bamstudio, refusal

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
    report = example.with_name("report.xml")
    bamstudio("test", example.parent, "--junit", report)
    assert [(suite.get("tests"), suite.get("failures")) for suite in etree.parse(report).getroot()] == [
        ("4", "0"),
        ("1", "1"),
    ]
