import difflib
import os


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
    simulator = user.window.simulate_mode
    user.send("ATM_Ready", ATM_number="007", initial_cash_level=3000)
    user.click_button("+10 min")
    user.send("Cash_Withdrawal", amount_withdrawn=500)
    assert not simulator.alerts.rows
    user.send("Cash_Withdrawal", amount_withdrawn=1)
    assert [alert.data for alert in simulator.alerts.rows] == [{"ATM_number": "007", "remaining_cash_level": 2499}]
    assert list(simulator.chart.curves[0].getData()[1])[-3:] == [2499] * 3
    assert user.window.simulation.worker.process_id != os.getpid()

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


def test_two_clicks_from_the_welcome_page_a_chart_moves_and_an_alert_fires(user):
    user.click(user.window.welcome.examples[0])
    user.click(user.window.top_bar.run_button)
    chart = user.window.simulate_mode.chart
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
