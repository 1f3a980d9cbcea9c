"""These tests cover which element and instance a failed test is traced to."""

import pytest

from bamstudio.project.loading import load_project
from bamstudio.scenarios.failure_sites import site_of
from bamstudio.scenarios.runner import run_scenario
from bamstudio.scenarios.scenario_file import read_scenario
from tests.support.folders import ROOT

REFILL = "{send: Refilled, data: {machine: M1, cash: 100}}"
LATE = "{send: Opened, data: {ticket: T1, priority: usual}}, advance: P30D"


def site_for(example, steps):
    project = load_project(model := next((ROOT / "models" / example).glob("*.mm")))
    text = f"model: {model.name}\ntests:\n- name: a\n  steps: [{steps}]\n"
    [result] = run_scenario(read_scenario(model.with_name("a.scenario.yaml"), text), project, detailed=True)
    site = site_of(result, text, project)
    return site, [project.model.find(address) for address in site.addresses]


@pytest.mark.parametrize(
    ("step", "names", "differences", "instance"),
    [
        ("{expect: Machine, key: M1, values: {cash: 5}}", ["cash"], [("5", "100")], ("Machine", ("M1",))),
        ("{expect: Machine, key: M1, state: ended}", ["Machine"], [("ended", "active")], ("Machine", ("M1",))),
        ("{expect: Machine, key: M2}", ["Machine"], [("M2", "no such instance")], None),
        ("{expect: Machine, key: M1, values: {gone: 5}}", [], [], None),
        ("expect_kpis: {lowest_cash: null}", ["lowest cash"], [("empty", "100")], None),
        ("expect_events: []", ["send the van"], [("none", "emitted")], None),
        ("expect_failures: [zero]", [], [("zero", "none")], None),
    ],
)
def test_a_difference_leads_to_its_element_and_instance(step, names, differences, instance):
    site, elements = site_for("atm", f"{REFILL}, {step}")
    assert [element.name for element in elements] == names
    assert [(difference.expected, difference.actual) for difference in site.differences] == differences
    assert site.instance == instance


def test_a_verdict_and_an_alert_lead_to_their_rule():
    for step in ("{expect: Ticket, key: T1, values: {reply/verdict: met}}", "expect_events: []"):
        assert "reply" in [element.id for element in site_for("service-desk", f"{LATE}, {step}")[1]]
