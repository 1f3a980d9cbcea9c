import os
import signal
from datetime import timedelta

import pytest

from bamstudio.runtime.outcomes import Fate
from tests.support.commands import as_json
from tests.support.folders import replace_in


@pytest.fixture
def simulator(user, example):
    user.open(example)
    user.press("Ctrl+2")
    return user.window.simulate_mode


def test_a_value_of_the_wrong_type_is_not_sent(user, simulator):
    user.send("Refilled", machine="M1", cash="plenty")
    assert simulator.send.complaints.text() == "In cash, 'plenty' is not an integer."
    assert not simulator.events.rows


def test_the_clock_moves_by_a_length_or_to_the_next_timer(user, simulator):
    user.send("Refilled", machine="M1", cash=5000)
    user.send("Card_Moved", card="0042", direction="in")
    start = user.window.simulation.snapshot.clock
    user.press("F10")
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
            assert simulation.snapshot.feed_share < 1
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


def test_a_run_is_out_of_date_after_an_edit_and_replayed_on_return(user, simulator):
    user.send("Refilled", machine="M1", cash=5000)
    user.press("Ctrl+1")
    user.go_to("cash is low")
    user.enter("Condition")
    user.type("0")
    user.settle()
    assert "out of date" in user.window.statusBar().data.text()
    user.press("Ctrl+2")
    user.settle()
    assert [alert.type for alert in simulator.alerts.rows] == ["Low_Cash"]


def test_a_model_with_errors_does_not_run(user, example):
    replace_in(example, "cash lt 2000", "cash lt")
    user.open(example)
    user.press("F5")
    assert user.window.simulate_mode.notice.text == "The model has 1 error, so it cannot run yet."
    user.click_button("Show problems")
    assert user.mode.below.problems.table.hasFocus()


def test_the_window_outlives_the_engine(user, simulator):
    user.send("Refilled", machine="M1", cash=5000)
    os.kill(user.window.simulation.worker.process_id, signal.SIGKILL)
    user.click_button("+1 h")
    user.wait(lambda: "process has ended" in simulator.notice.text)
    user.send("Refilled", machine="M2", cash=5000)
    assert simulator.instances.table.rows[-1].key == ["M2"]
