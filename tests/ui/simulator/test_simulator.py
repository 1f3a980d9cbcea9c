import json
import os
import signal
from datetime import timedelta

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLineEdit

from bamstudio.runtime.outcomes import Fate
from bamstudio.simulator.snapshot import MOST_ROWS
from tests.support.commands import as_json, bamstudio
from tests.support.folders import replace_in


@pytest.fixture
def simulator(user, example):
    user.open(example)
    user.press("Ctrl+2")
    return user.window.modes.simulate


def test_a_value_of_the_wrong_type_is_not_sent(user, simulator):
    user.send("Refilled", machine="M1", cash="plenty")
    assert simulator.send.error_notes.text() == "In cash, 'plenty' is not an integer."
    assert not simulator.events.rows


def test_the_clock_moves_by_a_length_or_to_the_next_timer(user, simulator):
    user.send("Refilled", machine="M1", cash=5000)
    user.send("Card_Moved", card="0042", direction="in")
    start = user.window.simulation.snapshot.clock
    user.press("Shift+F10")
    user.settle()
    assert user.window.simulation.snapshot.clock == start + timedelta(minutes=1)
    user.click_button("+1 h")
    user.settle()
    assert [(alert.type, alert.time - start) for alert in simulator.alerts.rows] == [
        ("Stuck_Card", timedelta(minutes=11))
    ]


def test_instances_can_be_searched_and_ended(user, simulator):
    for machine in ("M1", "M2"):
        user.send("Refilled", machine=machine, cash=5000)
    user.fill(simulator.instances.search, "m2")
    user.wait(lambda: len(simulator.instances.table.rows) == 1)
    user.click_row(simulator.instances.table, 0)
    user.click(simulator.instances.end_button)
    user.send("Paid_Out", machine="M2", amount=10)
    assert simulator.instances.table.rows[0].state == "ended"
    assert simulator.events.rows[0].fate is Fate.UNMATCHED


def test_a_paused_or_reset_file_gives_the_results_of_an_unbroken_run(user, simulator, example):
    simulation = user.window.simulation
    expected = as_json("run", example, example.with_name("monday.jsonl"))
    for pauses in (True, False):
        user.pick(simulator.clock_bar.speed, "1 h a second")
        user.press("F5")
        if pauses:
            user.wait(lambda: simulation.snapshot.event_count >= 40)
            user.press("F6")
            user.settle()
            assert simulation.snapshot.waiting_count > 0
            user.press("F6")
        user.pick(simulator.clock_bar.speed, "Full speed")
        user.wait(lambda: not simulation.is_playing and simulation.is_idle)
        assert [alert.data for alert in reversed(simulator.alerts.rows)] == [
            each["data"] for each in expected["outbound"]
        ]
        assert simulation.snapshot.clock.isoformat().replace("+00:00", "Z") == expected["clock"]
        user.press("Shift+F5")
        user.settle()
        assert not simulator.events.rows


def test_a_run_is_out_of_date_after_an_edit_until_it_has_been_replayed(user, simulator):
    user.send("Refilled", machine="M1", cash=5000)
    user.press("Ctrl+1")
    user.go_to("cash is low")
    user.enter("Condition")
    user.type("0")
    assert "out of date" in user.window.statusBar().data.text()
    user.settle()
    assert user.window.statusBar().data.text() == "Simulation: 1 event, 1 alert"
    assert [alert.type for alert in simulator.alerts.rows] == ["Low_Cash"]


def test_a_model_with_errors_does_not_run(user, example):
    replace_in(example, "cash lt 2000", "cash lt")
    user.open(example)
    user.press("F5")
    assert user.window.modes.simulate.notice.text == "The model has 1 error, so it cannot run yet."
    user.click_button("Show problems")
    assert user.mode.below.problems.table.hasFocus()


def test_the_window_outlives_the_engine(user, simulator):
    user.send("Refilled", machine="M1", cash=5000)
    os.kill(user.window.simulation.model_run.worker.process_id, signal.SIGKILL)
    user.click_button("+1 h")
    user.wait(lambda: "process has ended" in simulator.notice.text)
    user.click_button("Replay the events")
    user.send("Refilled", machine="M2", cash=5000)
    assert [row.key for row in simulator.instances.table.rows] == [["M1"], ["M2"]]
    assert simulator.events.rows[0].time - simulator.events.rows[-1].time == timedelta(hours=1)


def test_an_engine_that_dies_as_it_starts_waits_to_be_started_again(user, example):
    user.open(example)
    user.window.modes.show_simulate()
    os.kill(user.window.simulation.model_run.worker.process_id, signal.SIGKILL)
    user.wait(lambda: "process has ended" in user.window.modes.simulate.notice.text)
    assert user.window.simulation.model_run.worker is None
    user.click_button("Replay the events")
    user.send("Refilled", machine="M1", cash=5000)
    assert len(user.window.modes.simulate.instances.table.rows) == 1


def test_an_event_shows_the_instance_that_it_reached_and_forms_show_its_values(user, simulator):
    user.send("Refilled", machine="M1", cash=1500)
    user.send("Refilled", machine="M2", cash=5000)
    user.click_row(simulator.instances.table, 1)
    user.click_row(simulator.events, 1)
    user.settle()
    assert "1,500" in [row.text(1) for row in simulator.inspector.values.rows]
    user.press("Ctrl+1")
    user.go_to("cash is low")
    user.settle()
    assert "true" in user.editor("Condition").live_value.text()


def texts(remarks):
    return [each.text for each in remarks.remarks]


def test_keys_of_live_instances_are_offered(user, simulator):
    for machine in ("M1", "M2"):
        user.send("Refilled", machine=machine, cash=5000)
    user.click(simulator.send.inputs["machine"])
    user.press("Alt+Down")
    user.click_text(QApplication.activePopupWidget(), "M1")
    assert simulator.send.inputs["machine"].text() == "M1"


def test_an_event_is_stepped_through_and_its_values_are_explained(user, simulator):
    def cash():
        return next(row.text(1) for row in inspector.values.rows if row.text(0) == "cash")

    inspector = simulator.inspector
    user.send("Refilled", machine="M1", cash=5000)
    user.send("Paid_Out", machine="M1", amount=300)
    assert "cash" in simulator.instances.table.rows[0].changed
    user.click_row(simulator.events, 0)
    user.settle()
    assert "cash: 5,000 → 4,700" in texts(inspector.steps)
    seen = []
    for _ in inspector.steps.remarks:
        user.press("F11")
        seen.append(cash())
    assert list(dict.fromkeys(seen)) == ["5,000", "4,700"]

    user.click_tab(simulator.results, "Flow")
    user.settle()
    marks = {element.id: node.mark for element, node in simulator.flow.view.drawn.nodes.items()}
    assert (marks["cash"].note, marks["paid_out"].is_lit, marks["refilled"].is_lit) == ("4,700", True, False)
    user.click_text(inspector.values, "cash is low")
    assert any("cash = 4,700" in f"{each.text} {each.detail}" for each in inspector.answer.remarks)
    user.fill(inspector.scratch, "cash div 100")
    user.press("Return")
    user.settle()
    assert "47" in texts(inspector.answer)[0]
    user.click_button("Back to the question before")
    user.settle()
    user.click_button("Open its form")
    assert user.session.element.name == "cash is low"


@pytest.mark.parametrize("condition", ["", "cash lt 2000"])
def test_playing_stops_at_a_breakpoint(user, simulator, condition):
    user.click_tab(simulator.results, "Stop at")
    if condition:
        user.fill(simulator.breakpoints.condition, condition)
        user.press("Return")
    else:
        user.click_text(simulator.breakpoints.list, "cash is low fires")
        user.press("Space")
    user.pick(simulator.clock_bar.speed, "Full speed")
    user.press("F5")
    user.wait(lambda: "Stopped at a breakpoint" in simulator.notice.text)
    user.settle()
    assert [alert.type for alert in simulator.alerts.rows].count("Low_Cash") == 1
    assert simulator.alerts.rows[0].time == user.window.simulation.snapshot.clock
    assert any("cash is low fires" in text for text in texts(simulator.inspector.steps))


def test_a_column_mapping_is_previewed_and_kept_for_run(user, simulator, example):
    log = example.with_name("till.tsv")
    log.write_text("when\tterminal\tnotes\n2026-03-02 08:00\t007\t1500\n")

    def map_columns(dialog):
        assert not dialog.play_button.isEnabled()
        user.pick(dialog.type, "Refilled")
        for column, meaning in {"when": "Event time", "terminal": "machine", "notes": "cash"}.items():
            user.pick(dialog.columns[column], meaning)
        user.fill(dialog.time_format, "%M%M")
        assert not dialog.play_button.isEnabled()
        user.fill(dialog.time_format, "%Y-%m-%d %H:%M")
        assert dialog.events.rows[0].data == {"machine": "007", "cash": 1500}
        user.click(dialog.play_button)

    def name_file(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(log))
        QTimer.singleShot(0, lambda: user.press("Return"))
        user.wait(lambda: not dialog.isVisible())

    user.click_tab(simulator.sources, "File")
    user.with_dialog(lambda: user.click_button("Preview and play a file…"), name_file, map_columns)
    user.wait(lambda: simulator.alerts.rows)
    assert as_json("run", example, log)["outbound"][0]["data"]["machine"] == "007"


def test_random_traffic_is_that_of_generate(user, simulator, example):
    user.pick(simulator.clock_bar.speed, "Full speed")
    user.click_tab(simulator.sources, "Random")
    user.fill(simulator.traffic.numbers["events"], "60")
    user.click(simulator.traffic.button)
    user.wait(lambda: user.window.simulation.snapshot.event_count == 60 and user.window.simulation.is_idle)
    played = [row.type for row in reversed(simulator.events.rows) if row.fate is not None]
    assert played == [json.loads(line)["type"] for line in bamstudio("generate", example).stdout.splitlines()]


def test_pause_cuts_a_long_run_short(user, simulator):
    simulation = user.window.simulation
    user.pick(simulator.clock_bar.speed, "Full speed")
    user.click_tab(simulator.sources, "Random")
    user.fill(simulator.traffic.numbers["events"], "900000")
    user.click(simulator.traffic.button)
    user.wait(lambda: simulation.snapshot.event_count > 1000)
    user.press("F6")
    user.settle()
    assert simulation.snapshot.waiting_count > 0
    assert len(simulator.events.rows) == MOST_ROWS


def test_a_failing_test_shows_its_difference_and_opens_in_the_simulator(user, example):
    replace_in(example.with_name("alerts.scenario.yaml"), "total_paid: 1000", "total_paid: 999")
    user.open(example)
    user.press("Ctrl+4")
    tests = user.window.modes.tests
    user.wait(lambda: "1 failed" in tests.summary.text())
    assert tests.difference.text == "Line 18: total_paid is 1000, not 999."
    user.click(tests.open_button)
    user.settle()
    assert user.window.modes.simulate.instances.table.rows[0].values["total_paid"] == 1000

    user.press("Ctrl+4")
    user.click_tab(tests.editors, "YAML")
    tests.source.setFocus()
    assert tests.source.find("999")
    user.type("1000")
    user.wait(lambda: "0 failed" in tests.summary.text())
    user.press("Ctrl+1")
    assert user.item("cash is low").text(1) == "2/2"
    user.go_to("cash is low")
    user.press("Alt+3")
    user.press("Shift+F5")  # While there is a run, its figures stand in the place of the coverage.
    user.settle()
    notes = {element.name: node.mark.note for element, node in user.mode.flow.view.drawn.nodes.items()}
    assert notes["cash is low"] == "2/2"


def test_the_file_tab_follows_the_folder_and_keeps_an_exact_delay(user, example):
    user.open(example)
    user.press("Ctrl+2")
    mode = user.window.modes.simulate
    user.click_tab(mode.sources, "File")
    user.fill(mode.files.delay, "1 h 5 s")
    user.press("Tab")
    example.with_name("monday.jsonl").rename(example.with_name("friday.jsonl"))
    user.window.files.autosave.do_round()
    assert mode.files.delay.text() == "PT1H5S"
    user.click_button("friday.jsonl")
    user.wait(lambda: user.window.simulation.snapshot.waiting_count)
