"""These tests guard against ways in which simulating and testing could mislead or lose work."""

import shutil

import pytest

from bamstudio.model import rule_kinds
from tests.support.commands import bamstudio
from tests.support.folders import ROOT, replace_in
from tests.support.logs_in_window import played

TICKETS = """case,activity,time
T-1,Opened,2026-01-05 09:00
T-2,Opened,2026-01-05 09:30
T-1,Closed,2026-01-05 10:00
T-2,Closed,2026-01-07 11:00
"""


@pytest.fixture
def simulator(user, example):
    user.open(example)
    user.press("Ctrl+2")
    return user.window.modes.simulate


def cells(table):
    model = table.model()
    return [[model.index(row, column).data() for column in range(3)] for row in range(model.rowCount())]


def test_each_open_model_keeps_its_run_until_it_is_closed(user, simulator, tmp_path):
    user.send("Refilled", machine="M1", cash=5000)
    user.send("Paid_Out", machine="M1", amount=300)
    first = user.window.simulation.model_run
    user.open(shutil.copytree(ROOT / "models" / "cold-chain", tmp_path / "other") / "ColdChain.mm")
    user.press("Ctrl+2")
    user.settle()
    assert not simulator.events.rows
    user.send("Loaded", shipment="S-1")
    picker = user.window.top_bar.picker
    user.pick(picker, "CashMachines.mm")
    user.press("Ctrl+2")
    user.settle()
    assert [row.type for row in simulator.events.rows] == ["Paid_Out", "Refilled"]
    user.send("Paid_Out", machine="M1", amount=200)
    assert simulator.instances.table.rows[0].values["cash"] == 4500
    user.menu("File", "Close Model")
    user.settle()
    assert first.worker is None
    assert [row.type for row in simulator.events.rows] == ["Loaded"]


def test_the_flow_shows_a_past_event_with_the_values_of_its_time_and_lights_only_what_happened(user, simulator):
    def shown():
        user.settle()
        marks = {element.id: node.mark for element, node in simulator.flow.view.drawn.nodes.items()}
        return marks["cash"].note, {id for id in ("refilled", "paid_out", "cash_is_low") if marks[id].is_lit}

    user.send("Refilled", machine="M1", cash=5000)
    for amount in (300, 3000):
        user.send("Paid_Out", machine="M1", amount=amount)
    user.click_tab(simulator.results, "Flow")
    assert shown() == ("1,700", {"paid_out", "cash_is_low"})
    user.click_row(simulator.events, 1)
    assert shown() == ("4,700", {"paid_out"})
    assert simulator.flow.when.text().startswith("As of Paid_Out at ")
    user.click_row(simulator.events, 2)
    assert shown() == ("5,000", {"refilled"})


@pytest.mark.parametrize(("row", "machine", "cash"), [(0, "M3", "300"), (1, "M2", "200")])
def test_an_alert_is_explained_below_the_values_of_its_own_instance(user, simulator, row, machine, cash):
    for key, amount in (("M1", 5000), ("M2", 200), ("M3", 300), ("M4", 9000)):
        user.send("Refilled", machine=key, cash=amount)
    user.click_tab(simulator.results, "Alerts")
    user.click_row(simulator.alerts, row)
    user.settle()
    values = simulator.inspector.values.rows
    assert values[0].text(0).endswith(machine)
    assert next(line.text(1) for line in values if line.text(0) == "cash") == cash
    assert any(machine in line.text for line in simulator.inspector.answer.remarks)


def test_the_tests_mode_returns_to_its_scenario_after_a_selection_in_the_model(user, example):
    scenario = example.with_name("alerts.scenario.yaml")
    replace_in(scenario, "total_paid: 1000", "total_paid: 999")
    user.open(example)
    user.press("Ctrl+4")
    tests = user.window.modes.tests
    user.wait(lambda: "1 failed" in tests.summary.text())
    user.click_tab(tests.editors, "YAML")
    user.press("Ctrl+1")
    user.go_to("cash")
    user.press("Ctrl+4")
    user.settle()
    assert tests.difference.text == "Line 18: total_paid is 1000, not 999."
    assert tests.source.text == scenario.read_text()


def test_the_events_of_a_log_have_day_case_and_activity_and_timers_have_their_owner_and_instance(user, tmp_path):
    (tmp_path / "tickets.csv").write_text(TICKETS)
    options = "--end", "Closed", "--within", "Closed", "PT4H", "", "--timezone", "UTC"
    assert bamstudio("import", tmp_path / "tickets.csv", "-o", tmp_path / "desk", *options).exit_code == 0
    user.open(tmp_path / "desk")
    user.press("Ctrl+2")
    played(user)
    [rule] = user.session.snapshot.project.model.of_kind(rule_kinds.PROMISE)
    assert cells(user.window.modes.simulate.events)[::-1] == [
        ["2026-01-05 09:00:00", "T-1", "Opened"],
        ["2026-01-05 09:30:00", "T-2", "Opened"],
        ["2026-01-05 10:00:00", "T-1", "Closed"],
        ["2026-01-05 13:30:00", "T-2", f"Timer of {rule.name}"],
        ["2026-01-07 11:00:00", "T-2", "Closed"],
    ]
