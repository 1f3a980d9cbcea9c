"""Someone has IBM's published model and nothing else."""

import pytest


@pytest.fixture
def heir(user, atm):
    for file in set(atm.parent.iterdir()) - {atm}:
        file.unlink()
    user.open(atm)
    user.go_to("ATM ready")
    user.click_button("Create events.cbe with all 7 missing event types")
    user.settle()
    return user


def test_a_first_run_says_what_to_send_and_why_it_fails(heir):
    heir.press("F5")
    heir.settle()
    simulator = heir.window.modes.simulate
    assert "no file of events" in simulator.notice.text
    heir.send("ATM_Ready", ATM_number="A1", initial_cash_level=5000)
    heir.click_tab(simulator.results, "Chart")
    assert simulator.chart.curves[0].opts["symbol"]
    heir.send("Cash_Withdrawal", amount_withdrawn=4500)
    assert "aux_slope" in simulator.send.error_notes.text()
    heir.click_row(simulator.events, 0)
    heir.wait(lambda: "aux_slope" in simulator.inspector.failure.text())
    heir.pick(simulator.send.type, "Customer_Action")
    assert simulator.send.inputs["customer_action"].placeholderText() == "login, logout, invalid PIN"

    heir.press("Ctrl+1")
    heir.click_row(heir.mode.below.problems.table, 0)
    notes = heir.editor("Set to", 1).error_notes
    heir.wait(lambda: notes.visibleRegion().boundingRect().height() == notes.height())
    while heir.problems:
        heir.click_row(heir.mode.below.problems.table, 0, column=4)
        heir.choose_offer("Give no value when the divisor is zero")
    heir.press("Ctrl+2")
    heir.wait(lambda: [alert.type for alert in simulator.alerts.rows] == ["Out_Of_Cash_Alert"])


def test_a_new_metric_is_in_sight_and_saving_empties_the_comparison(heir):
    heir.menu("Add", "Metric")
    navigator, below = heir.mode.navigator, heir.mode.below
    assert navigator.viewport().rect().contains(navigator.visualItemRect(navigator.currentItem()).center())
    heir.menu("File", "Compare with Saved")
    assert len(below.changes.rows) == 1
    heir.press("Ctrl+S")
    assert below.changes.rows == []


def test_an_unreadable_model_does_not_show_the_flow_of_another(user, example, tmp_path):
    below = user.mode.below
    user.open(example)
    user.click_tab(below, "Flow")
    (broken := tmp_path / "broken.mm").write_text("<monitor id=M/>")
    user.open(broken)
    assert below.currentWidget() is below.problems
    assert not below.isTabEnabled(below.indexOf(below.flow))
