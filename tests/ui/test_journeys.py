import difflib
import os

from tests.support.commands import bamstudio


def test_change_a_limit_simulate_save_and_undo(user, atm):
    original = atm.read_bytes()
    user.open(atm)
    user.go_to("out of cash")
    user.enter("Condition")
    user.press(*["Backspace"] * 4)
    user.type("2500")
    user.click_tab(user.mode.tabs, "XML")
    assert 'expression="current_cash_level lt 2500"' in user.mode.source.toPlainText()

    user.press("Ctrl+2")
    simulator = user.window.modes.simulate
    user.send("ATM_Ready", ATM_number="007", initial_cash_level=3000)
    user.click_button("+10 min")
    user.send("Cash_Withdrawal", amount_withdrawn=500)
    assert not simulator.alerts.rows
    user.send("Cash_Withdrawal", amount_withdrawn=1)
    assert [alert.data for alert in simulator.alerts.rows] == [{"ATM_number": "007", "remaining_cash_level": 2499}]
    user.click_tab(simulator.results, "Chart")
    assert list(simulator.chart.curves[0].getData()[1])[-3:] == [2500, 2499, 2499]
    assert user.window.simulation.model_run.worker.process_id != os.getpid()

    user.press("Ctrl+S")
    difference = difflib.ndiff(original.decode().splitlines(), atm.read_text().splitlines())
    assert [line[0] + line[1:].strip() for line in difference if line[0] in "+-"] == [
        '-<gatingCondition expression="current_cash_level lt 1000"/>',
        '+<gatingCondition expression="current_cash_level lt 2500"/>',
    ]
    user.press("Ctrl+Z", "Ctrl+S")
    assert atm.read_bytes() == original
    user.settle()
    assert not simulator.alerts.rows


def test_two_clicks_from_the_welcome_page_a_timeline_moves_and_an_alert_fires(user):
    user.click_button("Cash machines")
    user.click(user.window.top_bar.run_button)
    mode = user.window.modes.simulate
    view, chart = mode.lanes.view, mode.chart
    user.wait(lambda: view.timeline)
    first = view.timeline.latest
    user.wait(lambda: view.timeline.latest > first and mode.alerts.rows)
    assert view.isVisible()
    user.click_tab(mode.results, "Chart")
    user.wait(lambda: "Low_Cash" in chart.latest.text())
    drawn_up_to = chart.curves[0].getData()[0][-1]
    user.wait(lambda: chart.curves[0].getData()[0][-1] > drawn_up_to)
    assert chart.isVisible()
    assert len(chart.markers.data) >= 1


def test_a_file_that_is_not_well_formed_opens_in_the_xml_tab(user, shared):
    user.open(shared / "cases/drafts/not-well-formed.mm")
    assert user.mode.tabs.currentWidget() is user.mode.text_page
    assert user.problems == ["CWMMV5000E"]
    user.click_row(user.mode.below.problems.table, 0)
    assert user.mode.source.textCursor().selectedText() == "=h"


def test_ask_why_rewind_change_a_limit_and_keep_the_run_as_a_test(user, atm):
    def change_limit(length):
        user.press("Ctrl+1")
        user.go_to("runaway session")
        user.set("Condition", f"time_since_login gt duration('{length}')")
        user.press("Ctrl+S", "Ctrl+2")
        user.settle()

    user.open(atm)
    user.press("Ctrl+2")
    simulator = user.window.modes.simulate
    inspector = simulator.inspector
    user.send("ATM_Ready", ATM_number="007", initial_cash_level=3000)
    user.send("Customer_Action", customer_account="4711", customer_action="login")
    user.fill(simulator.advancing.line, "35 min")
    user.press("Return")
    user.settle()
    [alert] = simulator.alerts.rows
    assert "Runaway" in alert.type

    user.click_tab(simulator.results, "Alerts")
    user.click_row(simulator.alerts, 0)
    user.settle()
    user.click_text(inspector.answer, "time since login")
    assert any(each.text.startswith("Customer_Action arrived") for each in inspector.answer.remarks)
    user.click_text(inspector.answer, "Customer_Action arrived")
    assert simulator.events.chosen[0].data["customer_action"] == "login"

    simulator.timeline.slider.setFocus()
    user.press("Home", "Right")
    user.settle()
    assert [row.type for row in simulator.events.rows] == ["ATM_Ready"]
    assert not simulator.alerts.rows
    user.press("End")
    user.settle()
    assert simulator.alerts.rows == [alert]

    change_limit("PT40M")
    assert simulator.differences.isVisible()
    assert any(alert.type in each.what for each in simulator.differences.rows)
    assert not simulator.alerts.rows

    user.with_dialog(
        lambda: user.click_button("Save as a test…"), lambda dialog: (user.type("Long visits"), user.press("Return"))
    )
    user.settle()
    saved = atm.with_name("long-visits.scenario.yaml")
    assert bamstudio("test", saved).exit_code == 0
    change_limit("PT30M")
    result = bamstudio("test", saved)
    assert result.exit_code == 1
    assert alert.type in result.stdout
